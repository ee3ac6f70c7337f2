"""The method for short rows: each row looks itself up in an inverted index."""
