"""Finds the fine groups, from every text."""
