"""Gives each text none, one or several themes, with the words that earned each. See docs/themes.md."""
