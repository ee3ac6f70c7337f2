"""A user's corrections to the clusters. Each takes a result and gives a new one, with a line in its log."""
