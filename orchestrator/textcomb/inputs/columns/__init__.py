"""The names, types and roles of columns."""
