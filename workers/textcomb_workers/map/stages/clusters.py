"""Learns the clusters. In a large corpus a sample shows them, with a neighbour graph of its own."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.partition import by_piece
from textcomb_workers.engine.stage import Unit
from textcomb_workers.map.clustering.learning import Texts, learn_clusters
from textcomb_workers.map.clustering.phrases import has_phrases, phrases_of
from textcomb_workers.map.clustering.vectors import shared_terms
from textcomb_workers.map.data import CLASSIFIER
from textcomb_workers.map.stages.blocks import (
    BLOCKS,
    CLUSTERED,
    GRAPH_READS,
    Blocks,
    block_starts,
    graph_of,
    labels_of,
    planned_stage,
    single_stage,
)
from textcomb_workers.numerics.arrays import SparseRows, tally
from textcomb_workers.numerics.products import in_turn
from textcomb_workers.pairs.data import DISTINCT, FIRST, MAP_NEIGHBOURS, Graph
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.spelling.data import SPELLING
from textcomb_workers.text.cleaning.data import TEMPLATES, templates_of
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import shard_texts
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.weights import ranges
from textcomb_workers.weights.data import TERMS

WHOLE_ROWS = 100_000  # the most distinct rows that are all in the sample
SAMPLE_ROWS = 32_000
LINK_ROWS = 1_000
SPREAD_ENTRIES = 30_000  # with fewer weights, threads would only wait for one another

SAMPLE_WEIGHTS = Key("sample_weights", SparseRows)
SAMPLE_GRAPH = Key("sample_graph", Graph)


def plan_blocks(unit: Unit) -> None:
    first, df = unit.load(FIRST), unit.load(TERMS).df
    drawn = np.arange(min(len(first), WHOLE_ROWS))
    if len(first) > WHOLE_ROWS:
        drawn = np.sort(
            np.random.default_rng(unit.settings.seed).choice(len(first), SAMPLE_ROWS, replace=False)
        )
        for stage, key in (("draw sample", SAMPLE_WEIGHTS), ("link sample", SAMPLE_GRAPH)):
            unit.plan(stage, labels := labels_of(first[drawn[::LINK_ROWS]], unit.job))
            unit.join(key, len(labels))
    starts = block_starts(len(first), df.sum() / unit.job.rows)
    terms = shared_terms(df)
    unit.save(BLOCKS, blocks := Blocks(starts, labels_of(first[starts[:-1]], unit.job), drawn, terms))
    unit.plan("survey terms", blocks.labels)


def draw_sample(unit: Unit) -> None:
    rows = unit.load(FIRST)[unit.load(BLOCKS).drawn[unit.index * LINK_ROWS :][:LINK_ROWS]]
    unit.save(SAMPLE_WEIGHTS[unit.index], SparseRows.of(ranges.weights_of(unit, rows)))


def link_sample(unit: Unit) -> None:
    sample, start = unit.load(SAMPLE_WEIGHTS), unit.index * LINK_ROWS
    queries = SparseRows.of(sample.matrix()[start : start + LINK_ROWS])
    found, scores = nearest(queries, sample, MAP_NEIGHBOURS + 1, unit.settings.measure, check=unit.check)
    others = np.argsort(found == start + np.arange(len(found))[:, None], axis=1, kind="stable")[:, :-1]
    unit.save(SAMPLE_GRAPH[unit.index], Graph(*(np.take_along_axis(t, others, 1) for t in (found, scores))))


def learn(unit: Unit) -> None:
    first, drawn, settings = unit.load(FIRST), unit.load(BLOCKS).drawn, unit.settings
    rows, whole = first[drawn], len(drawn) == len(first)
    weights = ranges.weights_of(unit, rows) if whole else unit.load(SAMPLE_WEIGHTS).matrix()
    graph = graph_of(unit, 0, len(rows)) if whole else unit.load(SAMPLE_GRAPH)
    phrases = _phrases(unit, rows) if whole and has_phrases(weights, settings) else None
    copies = tally(unit.load(DISTINCT).of_row + 1, len(first) + 1)[1:] if whole else np.ones(len(rows))
    texts = Texts(
        weights, unit.load(TERMS).terms, *graph, embeddings_of(unit, rows, weights), phrases, copies
    )
    most = settings.map[0] * settings.map[1] if settings.map else len(rows)
    spread = unit.spread if weights.nnz >= SPREAD_ENTRIES else in_turn
    classifier, clustered = learn_clusters(texts, len(first), settings.clusters, most, settings.seed, spread)
    unit.save(CLASSIFIER, classifier)
    unit.save(CLUSTERED, clustered)


def _phrases(unit: Unit, rows: np.ndarray) -> csr_array:
    parts = [shard_texts(unit, shard).take(held) for shard, held in by_piece(rows, unit.job.shard_starts)]
    tokens = tokens_of(pa.concat_arrays(parts), unit.settings, templates_of(unit, unit.settings))
    return phrases_of(tokens, unit.settings, unit.load(SPELLING).language)


_TEXTS = (DISTINCT, FIRST, *ranges.READS, TERMS, *EMBEDDINGS, INPUT, TEMPLATES, SPELLING)
STAGES = (
    single_stage("plan map", plan_blocks, FIRST, TERMS),
    planned_stage("draw sample", draw_sample, FIRST, *ranges.READS, work=0.2),
    planned_stage("link sample", link_sample, SAMPLE_WEIGHTS),
    single_stage("learn clusters", learn, *_TEXTS, *GRAPH_READS, SAMPLE_WEIGHTS, SAMPLE_GRAPH, work=10),
)
