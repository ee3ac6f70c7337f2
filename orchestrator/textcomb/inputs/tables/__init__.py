"""Readers of tables: delimited text, JSON, workbooks, Parquet and Arrow."""
