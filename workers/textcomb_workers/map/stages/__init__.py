"""From `weights` and the neighbour graph to a trained map, each row's cell, and the clusters.

Work on every text is done a block at a time. The single units between see a sample, or the blocks' totals,
so none of them grows much with the corpus.
"""

from textcomb_workers.map.stages import clusters, fine, grid

STAGES = (*clusters.STAGES, *fine.STAGES, *grid.STAGES)
