"""The method for long rows: a block of rows in vector registers, with all others streaming past it."""
