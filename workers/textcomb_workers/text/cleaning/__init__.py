"""Finds the words that a text's writer wrote, before anything counts them. docs/cleaning.md has the rules."""
