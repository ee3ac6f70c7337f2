"""Delimited text, JSON and workbooks, and the roles of their columns."""
