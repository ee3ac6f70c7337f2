"""From weights and the neighbour graph to a trained map, each row's cell, and the clusters."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.job import Job
from textcomb_workers.kernels import hexgrid, som
from textcomb_workers.stage import Stage, Unit, single
from textcomb_workers.stages.map_cut import cut
from textcomb_workers.stages.pairs import load_graph
from textcomb_workers.stages.weigh import matrix


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def train(unit: Unit) -> None:
    distinct, settings = unit.load("distinct"), unit.settings
    weights, graph = matrix(unit.load("weights"))[distinct["first"]], load_graph(unit)
    neighbours = (graph["neighbours"] if isinstance(graph, dict) else graph[0])[:, :15]
    count = len(neighbours)
    vectors = np.random.default_rng(settings.seed).standard_normal((count, min(128, count)), np.float32)
    for _ in range(2):
        vectors = np.linalg.qr(weights @ (weights.T @ vectors))[0]
    vectors = _unit_rows(weights @ (weights.T @ vectors))
    row, rank = np.nonzero(neighbours >= 0)
    links = csr_array((np.ones(len(row), np.float32), (row, neighbours[row, rank])), (count, count))
    for _ in range(4):
        vectors = _unit_rows(vectors + links @ vectors + links.T @ vectors)
    vectors = _unit_rows(vectors - vectors.mean(axis=0))
    side = int(np.clip(max(2 * count**0.25, (4 * (settings.clusters or 1)) ** 0.5), 1, 40))
    shape = settings.map or (side, side)
    codebook = som.train(vectors[:30_000], shape, settings.seed)
    cell = np.concatenate([som.best_cells(vectors[at : at + 9999], codebook) for at in range(0, count, 9999)])
    error = np.linalg.norm(vectors - codebook[cell], axis=1)
    second = np.argsort(((vectors[:200, None] - codebook) ** 2).sum(axis=2), axis=1)[:, :2][:, -1]
    torn = (hexgrid.neighbours(*shape)[cell[:200]] != second[:, None]).all(axis=1)
    row_cell = np.append(cell, np.int32(-1))[distinct["of_row"]]
    hits = np.bincount(row_cell[row_cell >= 0], minlength=len(codebook))
    unit.save("map", codebook=codebook.reshape(*shape, -1), hits=hits)
    fit = np.append(np.clip(1 - error / 2, 0, 1), np.float32(0))[distinct["of_row"]]
    unit.save("placement", cell=row_cell, fit=fit)
    unit.save("regions", **cut(unit.saved["map"], settings.clusters, settings.seed))
    unit.save("map_scores", quantisation_error=float(error.mean()), topographic_error=float(torn.mean()))


def _batch_only(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "batch" else []


STAGES = (Stage("map", "map", train, _batch_only, ("weights", "distinct", "graph")),)
RESULTS = ("map", "placement", "regions", "map_scores")
