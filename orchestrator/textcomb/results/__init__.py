"""A finished job's data, and what can be asked of it."""
