"""From the weights and the neighbour graph to clusters, and the map that shows them."""
