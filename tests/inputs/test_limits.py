import gzip
import io
import subprocess
import sys

import pytest
import xlsxwriter

from tests.conftest import TICKETS
from tests.inputs.conftest import read_all
from tests.inputs.test_formats import zipped
from textcomb.inputs import limits, read
from textcomb_workers.errors import InputError

LONG = "word " * 4000
ONE_LONG_TEXT = {
    "a.csv": f'id,text\n1,"{LONG}"\n',
    "lines.csv": 'id,text\n1,"' + LONG.replace(" ", "\n") + '"\n',
    "a.jsonl": f'{{"text": "{LONG}"}}\n',
    "a.json": f'[{{"text": "{LONG}"}}]',
    "a.txt": LONG,
}


@pytest.mark.parametrize("name", ONE_LONG_TEXT)
def test_a_document_may_span_batches_up_to_the_limit(saved, small_batches, monkeypatch, name):
    path = saved(name, ONE_LONG_TEXT[name])
    assert [text.split() for text in read_all(path).texts] == [LONG.split()]
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 5000)
    with pytest.raises(InputError, match="limit"):
        read_all(path)


@pytest.mark.parametrize("name", ["a.txt.gz", "a.zip"])
def test_an_archive_may_not_expand_without_bound(saved, monkeypatch, name):
    content = b"a\n" * 500_000
    path = saved(name, zipped({"a.txt": content}) if name == "a.zip" else gzip.compress(content))
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="expands to more than 200 times"):
        read_all(path)


@pytest.mark.parametrize("before", [0, 10_000])
def test_nesting(saved, before):
    def nested(depth):
        line = '{"text": "late", "deep": %s}\n'
        return saved("a.jsonl", line % "[]" * before + line % ("[" * depth + "]" * depth))

    assert len(read_all(nested(500)).texts) == before + 1
    with pytest.raises(InputError, match="too deeply"):
        read_all(nested(200_000))


def test_too_many_columns(saved):
    with pytest.raises(InputError, match="4,096 columns"):
        read_all(saved("a.csv", "text," + ",".join(f"c{n}" for n in range(5000)) + "\nlate\n"))


def workbook_with_corner(value):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "late"])
        sheet.write("XFD1048576", value, book.add_format({"bold": True}))
    return out.getvalue()


def test_the_far_corner_of_a_sheet_may_be_formatted_but_not_filled(saved):
    assert read_all(saved("a.xlsx", workbook_with_corner(None))).texts == ["late"]
    with pytest.raises(InputError, match="XFD1048576"):
        read_all(saved("a.xlsx", workbook_with_corner("stray")))


def test_a_link_back_up_a_folder_is_not_followed(saved, tmp_path):
    saved("in/a.txt", "late")
    (tmp_path / "in" / "loop").symlink_to(tmp_path)
    assert read_all(tmp_path).texts == ["late"]


@pytest.mark.parametrize(("name", "line"), [("a.csv", "text\n"), ("a.jsonl", '{"text": "a"}\n')])
def test_reading_streams(saved, small_batches, name, line):
    sizes = [len(batch) for batch in read(saved(name, line * 5000)).batches]
    assert sum(sizes) >= 4999
    assert max(sizes) <= 200


def test_a_csv_file_needs_no_heavy_import():
    script = (
        "import sys; from textcomb.inputs import read; list(read(sys.argv[1]).batches); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, TICKETS], text=True).split()
    assert "pyarrow.csv" in loaded
    assert not {"chardet", "python_calamine", "xlsxwriter", "pyarrow.parquet", "numba"} & set(loaded)
