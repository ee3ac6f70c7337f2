"""Files, folders, chat exports and Python objects in; batches of rows out."""

from textcomb.inputs.edited import read_small_table, read_text
from textcomb.inputs.reading import read

__all__ = ["read", "read_small_table", "read_text"]
