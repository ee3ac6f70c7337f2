"""Exact nearest neighbours of sparse rows. docs/pairs.md explains the methods."""
