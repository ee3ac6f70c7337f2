"""The arithmetic of the map: vectors, clusters, their regions, and the self-organising map itself."""
