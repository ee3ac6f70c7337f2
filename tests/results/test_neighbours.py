import numpy as np
import pyarrow as pa

import textcomb
from textcomb.results import neighbours


def test_batches_and_chosen_rows_are_parts_of_the_whole_table(monkeypatch, tmp_path):
    monkeypatch.setattr(neighbours, "BATCH_ENTRIES", 200)
    words, generator = ["parcel", "late", "refund", "card", "login", "the", "of"], np.random.default_rng(0)
    result = textcomb.run([" ".join(generator.choice(words, 2)) for _ in range(120)], neighbours=4, cores=3)
    result.save(tmp_path / "out")
    stored, whole = textcomb.load(tmp_path / "out"), result.neighbours
    assert stored.neighbours == whole
    rows = np.array([119, 7, 7, 0, *np.setdiff1d(np.arange(120), whole["row"])])
    expected = pa.concat_tables(whole.filter(whole["row"].to_numpy() == row) for row in rows)
    assert len(rows) > 4
    assert result.neighbours_of(rows) == stored.neighbours_of(rows) == expected
