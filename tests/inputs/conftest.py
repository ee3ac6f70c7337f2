from collections import namedtuple

import pytest

from textcomb.inputs import limits, read
from textcomb.inputs.source import ReadOptions, join_batches, joined_text

Read = namedtuple("Read", "table ids texts columns notes")


def read_all(inputs, **options):
    source = read(inputs, ReadOptions(**options))
    table = join_batches(list(source.batches))
    ids = table[source.columns.id].to_pylist() if source.columns.id else None
    texts = joined_text([table[name] for name in source.columns.text]).to_pylist()
    return Read(table, ids, texts, source.columns, " ".join(source.notes))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 1000)
    monkeypatch.setattr(limits, "BATCH_ROWS", 7)
