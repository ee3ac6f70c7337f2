"""Tables out, in the formats that people open."""

from textcomb.outputs.writers.files import check_output, write_table

__all__ = ["check_output", "write_table"]
