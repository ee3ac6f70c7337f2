"""Learns the clusters. In a large corpus a sample shows them, with a neighbour graph of its own."""

import numpy as np

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Unit
from textcomb_workers.map.clustering.learning import Texts, learn_clusters
from textcomb_workers.map.clustering.vectors import shared_terms
from textcomb_workers.map.data import CLASSIFIER
from textcomb_workers.map.stages.blocks import (
    BLOCKS,
    CLUSTERED,
    NEIGHBOURS,
    Blocks,
    block_starts,
    graph_of,
    labels_of,
    planned_stage,
    single_stage,
)
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.products import in_turn
from textcomb_workers.pairs.data import DISTINCT, MAP_NEIGHBOURS, Graph
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.weights.data import TERMS, WEIGHTS

WHOLE_ROWS = 100_000  # the most distinct rows that are all in the sample
SAMPLE_ROWS = 40_000
LINK_ROWS = 5_000
SPREAD_ENTRIES = 30_000  # with fewer weights, threads would only wait for one another

SAMPLE_WEIGHTS = Key("sample_weights", SparseRows)
SAMPLE_GRAPH = Key("sample_graph", Graph)


def draw_sample(unit: Unit) -> None:
    first, weights = unit.load(DISTINCT).first, unit.load(WEIGHTS)
    drawn = np.arange(min(len(first), WHOLE_ROWS))
    if len(first) > WHOLE_ROWS:
        drawn = np.sort(
            np.random.default_rng(unit.settings.seed).choice(len(first), SAMPLE_ROWS, replace=False)
        )
        unit.save(SAMPLE_WEIGHTS, SparseRows.of(weights.take(first[drawn])))
        unit.plan("link sample", labels := labels_of(first[drawn[::LINK_ROWS]], unit.job))
        unit.join(SAMPLE_GRAPH, len(labels))
    starts = block_starts(len(first), len(weights.data) / unit.job.rows)
    terms = shared_terms(unit.load(TERMS).df)
    unit.save(BLOCKS, blocks := Blocks(starts, labels_of(first[starts[:-1]], unit.job), drawn, terms))
    unit.plan("survey terms", blocks.labels)


def link_sample(unit: Unit) -> None:
    sample, start = unit.load(SAMPLE_WEIGHTS), unit.index * LINK_ROWS
    queries = SparseRows.of(sample.matrix()[start : start + LINK_ROWS])
    found, scores = nearest(queries, sample, MAP_NEIGHBOURS + 1, unit.settings.measure, check=unit.check)
    others = np.argsort(found == start + np.arange(len(found))[:, None], axis=1, kind="stable")[:, :-1]
    unit.save(SAMPLE_GRAPH[unit.index], Graph(*(np.take_along_axis(t, others, 1) for t in (found, scores))))


def learn(unit: Unit) -> None:
    (of_row, first), drawn, settings = unit.load(DISTINCT), unit.load(BLOCKS).drawn, unit.settings
    rows, whole = first[drawn], len(drawn) == len(first)
    weights = unit.load(WEIGHTS).take(rows) if whole else unit.load(SAMPLE_WEIGHTS).matrix()
    graph = graph_of(unit, 0, len(rows)) if whole else unit.load(SAMPLE_GRAPH)
    copies = np.bincount(of_row + 1)[drawn + 1]
    texts = Texts(weights, *graph, embeddings_of(unit, rows, weights), None, copies)
    most = settings.map[0] * settings.map[1] if settings.map else len(rows)
    spread = unit.spread if weights.nnz >= SPREAD_ENTRIES else in_turn
    classifier, clustered = learn_clusters(texts, len(first), settings.clusters, most, settings.seed, spread)
    unit.save(CLASSIFIER, classifier)
    unit.save(CLUSTERED, clustered)


STAGES = (
    single_stage("sample", draw_sample, DISTINCT, WEIGHTS, TERMS),
    planned_stage("link sample", link_sample, SAMPLE_WEIGHTS),
    single_stage(
        "learn clusters", learn, DISTINCT, WEIGHTS, *EMBEDDINGS, *NEIGHBOURS, SAMPLE_WEIGHTS, SAMPLE_GRAPH
    ),
)
