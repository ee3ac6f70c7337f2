"""Our own parsers against the standard library's writers, wherever the batches are cut."""

import csv
import json
import random
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.inputs.conftest import read_all
from tests.inputs.tables.test_delimited import as_csv
from tests.inputs.test_formats import FILES
from textcomb.inputs import limits
from textcomb.inputs.tables.formulas import guard, unguard
from textcomb.outputs.writers import write_table
from textcomb_workers.errors import InputError

AWKWARD = st.text(" ,;\t|\"'\n\r\\=+-@{}[]ab1é😀\u2028\ufeff", max_size=12)
TEXTS = st.lists(AWKWARD, min_size=1, max_size=40)
BATCH_BYTES = st.integers(64, 400)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=4,
)


def read_bytes(name, content, batch_bytes=limits.BATCH_BYTES):
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(limits, "BATCH_BYTES", batch_bytes):
        Path(folder, name).write_bytes(content)
        return read_all(Path(folder, name))


@given(
    TEXTS,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-16"]),
    BATCH_BYTES,
)
def test_csv_reads_back(texts, delimiter, quoting, encoding, batch_bytes):
    content = as_csv([["id", "text"], *enumerate(texts)], delimiter=delimiter, quoting=quoting)
    assert read_bytes("a.csv", content.encode(encoding), batch_bytes).texts == texts


@given(st.lists(st.tuples(AWKWARD, VALUES), min_size=1, max_size=20), st.sampled_from([None, 2]), BATCH_BYTES)
def test_json_reads_back(rows, indent, batch_bytes):
    records = [{"text": text, "other": other} for text, other in rows]
    files = {
        "a.json": json.dumps(records, indent=indent, ensure_ascii=False),
        "a.jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
    }
    for name, content in files.items():
        found = read_bytes(name, content.encode(), batch_bytes)
        assert found.texts == [text for text, _ in rows]
        assert found.table["other"].is_null().to_pylist() == [other is None for _, other in rows]


@given(st.lists(st.text(";\n\t'\"=-a1(|!", max_size=10), min_size=20))
def test_the_guard_comes_off_again(texts):
    assert unguard(guard(pa.chunked_array([texts]))).to_pylist() == texts


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx"])
@given(texts=TEXTS)
def test_what_we_write_reads_back(suffix, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a.{suffix}")
        write_table(pa.table({"id": range(len(texts)), "text": texts}), path)
        assert read_all(path).texts == texts


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at, source = rng.randint(0, len(content)), rng.randint(0, len(content))
        pieces = [
            b"",
            rng.randbytes(1),
            bytes([rng.choice(b'",;\t\r\n{}[]:\\\0')]),
            content[source : source + 20],
        ]
        content[at : at + rng.choice([0, 1, 1, 1, 10, len(content)])] = rng.choice(pieces)
    return bytes(content)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_rows_or_a_message(name):
    rng = random.Random(name)
    for _ in range(40):
        with suppress(InputError):
            found = read_bytes(name, damaged(FILES[name], rng), rng.choice([64, 1 << 20]))
            found.table.validate(full=True)
            assert found.texts
