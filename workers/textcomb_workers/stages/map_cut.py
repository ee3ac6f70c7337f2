"""Groups the cells of a trained map into clusters."""

import numpy as np

from textcomb_workers.kernels import som
from textcomb_workers.stage import Blob


def cut(trained: Blob, clusters: int | None, seed: int) -> Blob:
    """The blob `regions` for the blob `map`. Without `clusters`, their number is chosen from the data."""
    hits = trained["hits"]
    codebook = trained["codebook"].reshape(len(hits), -1)
    used = np.flatnonzero(hits)
    count = clusters or max(2, round(len(used) ** 0.5))

    def level(wanted: int) -> np.ndarray:
        wanted = max(1, min(wanted, len(used)))
        centres = codebook[np.random.default_rng(seed).choice(used, wanted, replace=False)]
        for _ in range(20):
            group = som.best_cells(codebook, centres)
            sizes = np.bincount(group, hits, wanted)
            centres = som.group_sums(codebook * hits[:, None], group, wanted) / np.maximum(sizes, 1)[:, None]
        return np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int32)[group]

    return {"cluster": level(count), "broad": level(count // 3), "fine": level(count * 3)}
