from collections import namedtuple

import pytest

from textcomb.readers import limits, read
from textcomb.source import ReadOptions, join_batches

Read = namedtuple("Read", "table ids texts columns notes")


def read_all(inputs, **options):
    source = read(inputs, ReadOptions(**options))
    table = join_batches(list(source.batches))
    ids = table[source.columns.id].to_pylist() if source.columns.id else None
    return Read(table, ids, table[source.columns.text[0]].to_pylist(), source.columns, " ".join(source.notes))


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file of the given name."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 1000)
    monkeypatch.setattr(limits, "BATCH_ROWS", 7)
