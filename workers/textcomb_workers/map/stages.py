"""From `weights` and the neighbour graph to a trained map, each row's cell, and the clusters.

One unit learns the map. Of a large corpus it sees a sample, with a neighbour graph of its own. The other
rows are then placed in two passes: first by their terms, then with their neighbours' first places as well.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from textcomb_workers.embeddings.data import EMBEDDINGS, embeddings_of
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.map.cut import cut
from textcomb_workers.map.data import CLASSIFIER, MAP, MAP_ERRORS, NORMS, PLACEMENT, REGIONS, Placement
from textcomb_workers.map.fit import Places, judge, norms
from textcomb_workers.map.model import Texts, Trained, locate, train
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.products import in_turn
from textcomb_workers.pairs.data import DISTINCT, GRAPH, MAP_NEIGHBOURS, Graph, whole_graph
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.weights.data import WEIGHTS

WHOLE_ROWS = 100_000  # the most distinct rows that are all learned from
SAMPLE_ROWS = 40_000
LINK_ROWS = 5_000
SPREAD_ENTRIES = 30_000  # with fewer weights, threads would only wait for one another


class Sample(NamedTuple):
    drawn: np.ndarray  # ascending: the distinct vectors that the map learns from
    block_starts: list[int]  # the first distinct vector of each block of the graph, then their number


SAMPLE = Key("sample", Sample)
SAMPLE_WEIGHTS = Key("sample_weights", SparseRows)
SAMPLE_GRAPH = Key("sample_graph", Graph)
TRAINED = Key("trained", Trained)
GUESSED = Key("guessed", Places)  # of a block of the graph, by its terms alone
PLACED = Key("placed", Places)


def draw_sample(unit: Unit) -> None:
    first = unit.load(DISTINCT).first
    if len(first) <= WHOLE_ROWS:
        return
    drawn = np.sort(np.random.default_rng(unit.settings.seed).choice(len(first), SAMPLE_ROWS, replace=False))
    starts = [0]
    while starts[-1] < len(first):
        starts.append(starts[-1] + len(unit.load(GRAPH[len(starts) - 1]).scores))
    unit.save(SAMPLE, Sample(drawn, starts))
    unit.save(SAMPLE_WEIGHTS, SparseRows.of(unit.load(WEIGHTS).matrix()[first[drawn]]))
    unit.plan("link sample", _labels(first[drawn[::LINK_ROWS]], unit.job))
    for stage in ("place", "place again"):
        unit.plan(stage, _labels(first[starts[:-1]], unit.job))


def link_sample(unit: Unit) -> None:
    sample, start = unit.load(SAMPLE_WEIGHTS), unit.index * LINK_ROWS
    queries = SparseRows.of(sample.matrix()[start : start + LINK_ROWS])
    found, scores = nearest(queries, sample, MAP_NEIGHBOURS + 1, unit.settings.measure, check=unit.check)
    others = np.argsort(found == start + np.arange(len(found))[:, None], axis=1, kind="stable")[:, :-1]
    unit.save(SAMPLE_GRAPH[unit.index], Graph(*(np.take_along_axis(t, others, 1) for t in (found, scores))))


def learn(unit: Unit) -> None:
    (of_row, rows), settings = unit.load(DISTINCT), unit.settings
    population = len(rows)
    if population <= WHOLE_ROWS:
        weights = unit.load(WEIGHTS).matrix()[rows]
        neighbours, scores = (table[:, :MAP_NEIGHBOURS] for table in whole_graph(unit))
    else:
        rows, weights = rows[unit.load(SAMPLE).drawn], unit.load(SAMPLE_WEIGHTS).matrix()
        neighbours, scores = concatenated(unit.load_all(SAMPLE_GRAPH, -(-len(rows) // LINK_ROWS)))
    texts = Texts(weights, neighbours, scores, embeddings_of(unit, rows, weights))
    spread = unit.spread if weights.nnz >= SPREAD_ENTRIES else in_turn
    copies = np.bincount(of_row + 1)[of_row[rows] + 1]
    trained = train(texts, copies, population, settings.clusters, settings.map, settings.seed, spread)
    unit.save(TRAINED, trained)


def place(unit: Unit) -> None:
    rows = _block_rows(unit)
    places = _locate(unit, rows, np.full((len(rows), 1), -1, np.int32), np.zeros((len(rows), 1), np.float32))
    unit.save(GUESSED[unit.index], Places(places.cell, places.agreement[:0], places.familiarity[:0]))


def place_again(unit: Unit) -> None:
    neighbours, scores = (table[:, :MAP_NEIGHBOURS] for table in unit.load(GRAPH[unit.index]))
    cells = np.append(_joined(unit, GUESSED).cell, np.int32(-1))[neighbours]
    unit.save(PLACED[unit.index], _locate(unit, _block_rows(unit), cells, scores))


def finish(unit: Unit) -> None:
    distinct, (trained, classifier, places, errors) = unit.load(DISTINCT), unit.load(TRAINED)
    if len(distinct.first) > WHOLE_ROWS:
        own, places = places, _joined(unit, PLACED)  # familiarity is by the whole graph, as a new text's is
        places.agreement[unit.load(SAMPLE).drawn] = own.agreement
    usual = norms(places.familiarity)
    fit, _ = judge(places, usual)
    cell = np.append(places.cell, np.int32(-1))[distinct.of_row]
    trained = trained._replace(hits=np.bincount(cell + 1, minlength=len(trained.hits) + 1)[1:])
    unit.save(MAP, trained)
    unit.save(CLASSIFIER, classifier)
    unit.save(NORMS, usual)
    unit.save(MAP_ERRORS, errors)
    unit.save(PLACEMENT, Placement(cell, np.append(fit, np.float32(0))[distinct.of_row]))
    unit.save(REGIONS, cut(trained, len(classifier.centres)))


def _block_rows(unit: Unit) -> np.ndarray:
    """The input rows that this unit's block of the graph stands for."""
    start, stop = unit.load(SAMPLE).block_starts[unit.index : unit.index + 2]
    return unit.load(DISTINCT).first[start:stop]


def _locate(unit: Unit, rows: np.ndarray, cells: np.ndarray, scores: np.ndarray) -> Places:
    weights = unit.load(WEIGHTS).matrix()[rows]
    texts = Texts(weights, cells, scores, embeddings_of(unit, rows, weights))
    return locate(unit.load(TRAINED).map, unit.load(TRAINED).classifier, texts)


def _joined(unit: Unit, key: Key[Places]) -> Places:
    """Of every distinct row. The sample's rows keep their cells, so no cluster is left empty."""
    sample = unit.load(SAMPLE)
    places = concatenated(unit.load_all(key, len(sample.block_starts) - 1))
    places.cell[sample.drawn] = unit.load(TRAINED).places.cell
    return places


def _labels(first_rows: np.ndarray, job: Job) -> list[str]:
    edges = [0, *first_rows[1:].tolist(), job.rows]
    return list(map(rows_label, edges, edges[1:]))


def _if_batch(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "batch" else []


def _if_large(job: Job) -> list[str]:
    return _if_batch(job) if job.rows > WHOLE_ROWS else []


def _stage(name: str, run: Callable[[Unit], None], units: Callable[[Job], list[str]], *reads: Key) -> Stage:
    return Stage(name, "map", run, units, (DISTINCT, SAMPLE, *reads))


_TEXTS = (WEIGHTS, *EMBEDDINGS)
STAGES = (
    _stage("sample", draw_sample, _if_large, WEIGHTS, GRAPH),
    _stage("link sample", link_sample, planned, SAMPLE_WEIGHTS),
    _stage("learn map", learn, _if_batch, *_TEXTS, GRAPH, SAMPLE_WEIGHTS, SAMPLE_GRAPH),
    _stage("place", place, planned, *_TEXTS, TRAINED),
    _stage("place again", place_again, planned, *_TEXTS, TRAINED, GRAPH, GUESSED),
    _stage("cut map", finish, _if_batch, TRAINED, PLACED),
)
