"""The vocabulary paper's map, for recipes v1 to v3."""
