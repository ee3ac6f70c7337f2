import numpy as np
import pytest

from benchmarks.corpora import run_part
from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Stage, single
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.weights import ranges
from textcomb_workers.weights.data import WEIGHTS

TAKEN = Key("taken", np.ndarray)


@pytest.mark.parametrize("rows", [[], [11], [0, 1, 2, 7, 11]])
def test_rows_from_their_ranges_equal_those_of_the_whole(rows):
    def take(unit):
        unit.save(TAKEN, ranges.weights_of(unit, np.array(rows, np.int32)).toarray())

    texts = ["late parcel", "", "card refund", "parcel refund login"] * 3
    stages = (*WEIGHING, Stage("take", "map", take, single, ranges.READS))
    blobs = run_part(stages, [WEIGHTS, TAKEN], texts, cores=5).blobs
    assert np.array_equal(blobs.load(TAKEN), blobs.load(WEIGHTS).matrix().toarray()[rows])
