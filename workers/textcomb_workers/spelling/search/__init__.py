"""Finds and prices the words that a doubted word might have been meant to be."""
