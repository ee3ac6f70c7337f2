"""Files, folders, chat exports and Python objects in; batches of rows out."""

from textcomb.inputs.reading import read
from textcomb.inputs.small import read_small_table, read_text

__all__ = ["read", "read_small_table", "read_text"]
