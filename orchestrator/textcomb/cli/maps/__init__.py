"""The commands that take OUT: a result folder."""
