"""From `weights` and the neighbour graph to a trained map, each row's cell, and the clusters.

One unit learns the map. Of a large corpus it sees a sample, with a neighbour graph of its own. The other
rows are then placed in two passes: first by their terms, then with their neighbours' first places as well.
"""

from collections.abc import Callable

import numpy as np

from textcomb_workers.embeddings import stages as embed
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, planned, rows_label, single
from textcomb_workers.map.cut import cut
from textcomb_workers.map.fit import Places, judge, norms
from textcomb_workers.map.model import Texts, locate, train
from textcomb_workers.numerics.products import in_turn
from textcomb_workers.pairs.nearest import nearest
from textcomb_workers.pairs.stages import MAP_NEIGHBOURS, load_graph
from textcomb_workers.weights.stages import as_blob, matrix

WHOLE_ROWS = 100_000  # the most distinct rows that are all learned from
SAMPLE_ROWS = 40_000
LINK_ROWS = 5_000
SPREAD_ENTRIES = 30_000  # with fewer weights, threads would only wait for one another


def draw_sample(unit: Unit) -> None:
    first = unit.load("distinct")["first"]
    if len(first) <= WHOLE_ROWS:
        return
    drawn = np.sort(np.random.default_rng(unit.settings.seed).choice(len(first), SAMPLE_ROWS, replace=False))
    starts = [0]
    while starts[-1] < len(first):
        starts.append(starts[-1] + len(unit.load(f"graph/{len(starts) - 1}")["scores"]))
    unit.save("sample", drawn=drawn, block_starts=starts)
    unit.save("sample_weights", **as_blob(matrix(unit.load("weights"))[first[drawn]]))
    unit.plan("link sample", _labels(first[drawn[::LINK_ROWS]], unit.job))
    for stage in ("place", "place again"):
        unit.plan(stage, _labels(first[starts[:-1]], unit.job))


def link_sample(unit: Unit) -> None:
    sample, start = unit.load("sample_weights"), unit.index * LINK_ROWS
    queries = as_blob(matrix(sample)[start : start + LINK_ROWS])
    found, scores = nearest(queries, sample, MAP_NEIGHBOURS + 1, unit.settings.measure, check=unit.check)
    others = np.argsort(found == start + np.arange(len(found))[:, None], axis=1, kind="stable")[:, :-1]
    found, scores = (np.take_along_axis(table, others, axis=1) for table in (found, scores))
    unit.save(f"sample_graph/{unit.index}", neighbours=found, scores=scores)


def learn(unit: Unit) -> None:
    rows, settings = unit.load("distinct")["first"], unit.settings
    population, of_row = len(rows), unit.load("distinct")["of_row"]
    if population <= WHOLE_ROWS:
        weights = matrix(unit.load("weights"))[rows]
        neighbours, scores = (table[:, :MAP_NEIGHBOURS] for table in load_graph(unit))
    else:
        rows, weights = rows[unit.load("sample")["drawn"]], matrix(unit.load("sample_weights"))
        blocks = [unit.load(f"sample_graph/{index}") for index in range(-(-len(rows) // LINK_ROWS))]
        neighbours, scores = (np.concatenate([b[name] for b in blocks]) for name in ("neighbours", "scores"))
    texts = Texts(weights, neighbours, scores, embed.embeddings_of(unit, rows))
    spread = unit.spread if weights.nnz >= SPREAD_ENTRIES else in_turn
    copies = np.bincount(of_row + 1)[of_row[rows] + 1]
    trained = train(texts, copies, population, settings.clusters, settings.map, settings.seed, spread)
    unit.save("learned", **trained.model)
    unit.save("learned_places", **trained.places._asdict())
    unit.save("map_scores", **trained.errors)


def place(unit: Unit) -> None:
    rows = _block_rows(unit)
    places = _locate(unit, rows, np.full((len(rows), 1), -1, np.int32), np.zeros((len(rows), 1), np.float32))
    unit.save(f"guessed/{unit.index}", cell=places.cell)


def place_again(unit: Unit) -> None:
    graph = unit.load(f"graph/{unit.index}")
    neighbours, scores = (graph[name][:, :MAP_NEIGHBOURS] for name in ("neighbours", "scores"))
    cells = np.append(_joined(unit, "guessed", "cell"), np.int32(-1))[neighbours]
    unit.save(f"placed/{unit.index}", **_locate(unit, _block_rows(unit), cells, scores)._asdict())


def finish(unit: Unit) -> None:
    distinct, learned = unit.load("distinct"), unit.load("learned")
    if len(distinct["first"]) <= WHOLE_ROWS:
        places = Places(**unit.load("learned_places"))
    else:
        places = Places(*(_joined(unit, "placed", name) for name in Places._fields))
    usual = norms(places.familiarity)
    fit, _ = judge(places, usual)
    cell = np.append(places.cell, np.int32(-1))[distinct["of_row"]]
    hits = np.bincount(cell + 1, minlength=len(learned["home"]) + 1)[1:]
    unit.save("map", **learned, hits=hits, norms=usual)
    unit.save("placement", cell=cell, fit=np.append(fit, np.float32(0))[distinct["of_row"]])
    unit.save("regions", **cut(unit.saved["map"], len(learned["centres"])))


def _block_rows(unit: Unit) -> np.ndarray:
    """The input rows that this unit's block of the graph stands for."""
    start, stop = unit.load("sample")["block_starts"][unit.index : unit.index + 2]
    return unit.load("distinct")["first"][start:stop]


def _locate(unit: Unit, rows: np.ndarray, cells: np.ndarray, scores: np.ndarray) -> Places:
    texts = Texts(matrix(unit.load("weights"))[rows], cells, scores, embed.embeddings_of(unit, rows))
    return locate(unit.load("learned"), texts)


def _joined(unit: Unit, family: str, name: str) -> np.ndarray:
    """A value for every distinct row. The sample's rows keep their cells, so no cluster is left empty."""
    sample = unit.load("sample")
    blocks = range(len(sample["block_starts"]) - 1)
    values = np.concatenate([unit.load(f"{family}/{block}")[name] for block in blocks])
    if name != "familiarity":  # which must come from the whole graph, as a new text's does
        values[sample["drawn"]] = unit.load("learned_places")[name]
    return values


def _labels(first_rows: np.ndarray, job: Job) -> list[str]:
    edges = [0, *first_rows[1:].tolist(), job.rows]
    return list(map(rows_label, edges, edges[1:]))


def _if_batch(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "batch" else []


def _if_large(job: Job) -> list[str]:
    return _if_batch(job) if job.rows > WHOLE_ROWS else []


def _stage(name: str, run: Callable[[Unit], None], units: Callable[[Job], list[str]], *reads: str) -> Stage:
    return Stage(name, "map", run, units, ("distinct", "sample", *reads))


_TEXTS = ("weights", *embed.FAMILIES)
STAGES = (
    _stage("sample", draw_sample, _if_large, "weights", "graph"),
    _stage("link sample", link_sample, planned, "sample_weights"),
    _stage("learn map", learn, _if_batch, *_TEXTS, "graph", "sample_weights", "sample_graph"),
    _stage("place", place, planned, *_TEXTS, "learned"),
    _stage("place again", place_again, planned, *_TEXTS, "learned", "learned_places", "graph", "guessed"),
    _stage("cut map", finish, _if_batch, "learned", "learned_places", "placed"),
)
RESULTS = ("map", "placement", "regions", "map_scores")
