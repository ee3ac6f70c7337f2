"""The hexagonal grid: a region for each cluster, and the self-organising map inside it."""
