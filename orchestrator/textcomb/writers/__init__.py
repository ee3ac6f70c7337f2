"""Tables out, in the formats that people open."""

from textcomb.writers.files import check_output, write_table

__all__ = ["check_output", "write_table"]
