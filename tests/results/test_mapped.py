from pathlib import Path

import numpy as np
import pyarrow as pa

import textcomb
from textcomb.outputs.report.page import write_page
from textcomb.results import large, mapped
from textcomb_workers.engine import spill

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"


def test_a_result_that_lies_on_disk_equals_one_in_memory(monkeypatch, tmp_path):
    expected = textcomb.run(TICKETS)
    monkeypatch.setattr(spill, "MEMORY_BYTES", 0)
    monkeypatch.setattr(mapped, "CLIENT_BYTES", 0)
    monkeypatch.setattr(mapped, "SHARD_BYTES", 5000)
    result = textcomb.run(TICKETS, cores=3)
    result.save(tmp_path / "out")
    for found in (result, textcomb.load(tmp_path / "out")):
        for name in ("texts", "documents", "neighbours", "clusters", "corrections"):
            assert getattr(found, name).equals(getattr(expected, name)), name


def test_the_page_does_not_depend_on_the_rows_taken_at_once(monkeypatch, tickets, tmp_path):
    write_page(tickets.changed(described={}), tmp_path / "whole")
    monkeypatch.setattr(large, "ROWS_AT_ONCE", 7)
    write_page(tickets.changed(described={}), tmp_path / "sliced")
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "sliced").read_bytes()


def test_rows_are_taken_from_any_chunk_in_any_order():
    column, rows = (
        pa.chunked_array([["a", "b"], [], [None, "d"], ["e"]], pa.string()),
        np.array([4, 0, 2, 4, 3]),
    )
    assert large.taken(column, rows) == column.take(rows)
