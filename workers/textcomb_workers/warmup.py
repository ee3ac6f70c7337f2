"""Compiles or loads every kernel, by running tiny jobs. `python -m textcomb_workers.warmup` does it once."""

import random

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.job import Columns, Job, Kind
from textcomb_workers.engine.threads import run_stages
from textcomb_workers.languages.names import CORRECTED
from textcomb_workers.map.keeping.data import with_defaults
from textcomb_workers.map.keeping.neighbours import with_neighbours
from textcomb_workers.pairs import methods
from textcomb_workers.pairs.copies import RowGraph
from textcomb_workers.pairs.data import DISTINCT, GRAPH, Listed
from textcomb_workers.pipelines import MODEL, PIPELINES
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.dictionary.lexicon import lexicon
from textcomb_workers.text.data import INPUT, Shard

_TOPICS = (
    "my parcel is late and the courier lost the delivery delivry again",
    "please refund the payment because my card was charged twice paymnet",
    "the password reset link does not work for my account acount login",
)


def warm_up() -> None:
    methods.warm_up()
    generator = random.Random(0)
    texts = [" ".join(generator.sample(topic.split(), 6)) for topic in _TOPICS * 20]
    texts += [f"{_TOPICS[0]} {ending}" for ending in ("tomorrow", "tomorow", "tomorrow!")]
    model = _run("run", texts, Settings(), Blobs())
    for new in (texts, texts[:1]):  # a few texts are searched for in another way
        _run("assign", new, Settings(), with_defaults(model.only(MODEL)))
    # What the client calls, to build and to update the table of neighbours.
    RowGraph(model.load(DISTINCT), model.load_all(GRAPH), 1).of(one := np.arange(1))
    with_neighbours(pa.table(dict.fromkeys(("row", "neighbour", "score"), one)), Listed(one, one, one), 1)
    _run("run", texts, Settings(fuzzy=0.75, all_pairs=0.5), Blobs())


def _run(kind: Kind, texts: list[str], settings: Settings, blobs: Blobs) -> Blobs:
    blobs.save(INPUT[0], Shard(pa.table({"text": texts})))
    job = Job(kind, settings, Columns(("text",)), (0, len(texts)), 2)
    run_stages(PIPELINES[kind], job, blobs, 1, lambda phase, share: None)
    return blobs


if __name__ == "__main__":
    warm_up()
    for language in CORRECTED:  # an image is built once, so it may as well hold every word list
        lexicon(language)
