import gc
import weakref

import numpy as np
import pyarrow as pa

import textcomb
from textcomb.folder import parquet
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


def test_a_stored_table_is_read_only_as_far_as_it_is_needed(monkeypatch, tickets, tmp_path):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 10_000)
    tickets.changed().save(tmp_path / "out")
    stored, decoded = textcomb.load(tmp_path / "out"), []
    read = parquet.StoredTable._row_group
    monkeypatch.setattr(parquet.StoredTable, "_row_group", lambda *a: decoded.append(a[1]) or read(*a))
    rows = np.array([len(tickets.documents) - 1, 0])
    assert stored.neighbours_of(rows) == tickets.neighbours_of(rows)
    assert len(decoded) <= 3 < decoded[-1]
    assert stored.column("topic") == tickets.input["topic"]
    assert list(stored.large_tables["input"]._columns) == ["topic"]
    assert stored.input == tickets.input


def test_columns_are_told_apart_whatever_their_names(tmp_path):
    columns = {"text": ["late parcel", "lost card"], "a": [{"b": 1, "c": 2}] * 2, "a.b": ["x", "y"]}
    result = textcomb.run(pa.table(columns), text_column="text")
    result.save(tmp_path / "out")
    assert textcomb.load(tmp_path / "out").input == result.input
    for name in result.column_names:
        assert textcomb.load(tmp_path / "out").column(name) == result.input[name]
    textcomb.load(tmp_path / "out").save(tmp_path / "copy")  # it has no neighbours
    assert textcomb.load(tmp_path / "copy").neighbours == result.neighbours


def test_a_results_tables_are_freed_with_it_and_not_by_the_garbage_collector(tmp_path):
    result = textcomb.run(["late parcel", "lost parcel", "lost card"])
    result.save(tmp_path)
    results = [result, textcomb.load(tmp_path)]
    tables = [weakref.ref(table) for one in results for table in one.large_tables.values()]
    gc.disable()
    try:
        del result, results
        assert [table() for table in tables] == [None] * 6
    finally:
        gc.enable()
