import bz2
import datetime
import gzip
import io
import json
import lzma
import sys
import zipfile
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import feather, parquet

from tests.inputs.conftest import read_all
from textcomb.inputs.files.finding import relative_names
from textcomb_workers.errors import InputError

IDS = ["007", "8", "9"]
TEXTS = ["my parcel is late", "the café charged me twice", "N/A"]
COLUMNS = {"id": IDS, "text": TEXTS}
RECORDS = [{"id": id_, "text": text} for id_, text in zip(IDS, TEXTS, strict=True)]
CSV = "id,text\n" + "".join(f"{row['id']},{row['text']}\n" for row in RECORDS)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def columnar(write):
    out = io.BytesIO()
    write(pa.table(COLUMNS), out)
    return out.getvalue()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


FILES = {
    "a.csv": CSV.encode(),
    "a.jsonl": LINES.encode(),
    "lines.json": LINES.encode(),
    "array.json": json.dumps(RECORDS, indent=2).encode(),
    "wide.json": json.dumps(RECORDS).encode("utf-16"),
    "wrapped.json": json.dumps({"count": 3, "data": {"tickets": RECORDS}}).encode(),
    "columns.json": json.dumps(COLUMNS).encode(),
    "by_id.json": json.dumps({row["id"]: {"text": row["text"]} for row in RECORDS}).encode(),
    **{
        f"pandas_{orient}.json": pd.DataFrame(COLUMNS).to_json(orient=orient).encode()
        for orient in ("columns", "split", "index", "table")
    },
    "a.xlsx": workbook(Data=[["Report"], [], ["ID", "Text"], *zip(IDS, TEXTS, strict=True)]),
    "a.parquet": columnar(parquet.write_table),
    "a.feather": columnar(feather.write_feather),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", ["file", "gzip", "zip", "folder", "pipe"])
def test_every_format_by_every_way_in(saved, monkeypatch, name, way):
    content = FILES[name]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    given = {
        "file": saved(name, content),
        "gzip": saved(f"{name}.gz", gzip.compress(content)),
        "zip": saved("a.zip", zipped({name: content, f"__MACOSX/._{name}": b"\0"})),
        "folder": saved(f"folder/{name}", content).parent,
        "pipe": "-",
    }
    found = read_all(given[way])
    assert (found.ids, found.texts) == (IDS, TEXTS)


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("bz2", bz2.compress), ("xz", lzma.compress), ("zst", lambda raw: pa.compress(raw, "zstd", True))],
)
def test_other_compressions(saved, suffix, compress):
    assert read_all(saved(f"a.csv.{suffix}", compress(CSV.encode()))).texts == TEXTS


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.feather", "array.json", "a.csv.gz", "a.zip"])
def test_a_file_cut_short_is_refused(saved, name):
    whole = FILES | {"a.csv.gz": gzip.compress(CSV.encode()), "a.zip": zipped({"a.csv": CSV})}
    with pytest.raises(InputError, match=name):
        read_all(saved(name, whole[name][:-20]))


@pytest.mark.parametrize(
    ("name", "message"), [("a.pdf", "plain text or CSV"), ("a.tar.gz", "Unpack"), ("a.png", "not text")]
)
def test_other_formats_are_refused(saved, name, message):
    with pytest.raises(InputError, match=message):
        read_all(saved(name, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))))


def test_json_ids_keep_their_spelling(saved, small_batches):
    ids = ["1", "1.10", "123456789012345678901234567890", "1e3"] * 50
    path = saved("a.jsonl", "".join(f'{{"id": {id_}, "text": "late"}}\n' for id_ in ids))
    assert read_all(path).ids == ids
    ids = ["1"] * 100 + ["1.1", "1.10"]
    path = saved("a.json", "[" + ",".join(f'{{"id": {id_}, "text": "late"}}' for id_ in ids) + "]")
    assert read_all(path).ids == ids


def test_a_broken_json_line_is_named_or_left_empty(saved):
    path = saved("a.jsonl", LINES + '{"id": "10", "te\n')
    with pytest.raises(InputError, match=r"Line 4 of a\.jsonl.*--lenient"):
        read_all(path)
    assert read_all(path, lenient=True).texts == [*TEXTS, None]


def test_half_an_emoji_does_not_stop_a_file(saved):
    assert read_all(saved("a.jsonl", '{"text": "cut \\ud83d"}\n')).texts == ["cut \ufffd"]


def test_a_workbook_keeps_its_types_and_whole_ids(saved):
    day = datetime.date(2024, 3, 1)
    path = saved(
        "a.xlsx", workbook(Data=[["id", "text", "n", "day"], [7, "late", 2, day], [8, 404, None, day]])
    )
    assert read_all(path).table.to_pydict() == {
        "id": ["7", "8"],
        "text": ["late", "404"],
        "n": [2, None],
        "day": [day, day],
    }


def test_a_blank_cell_in_a_single_column_is_an_empty_text(saved):
    path = saved("a.xlsx", workbook(Data=[["text"], ["late"], [], ["lost"]]))
    assert read_all(path).texts == ["late", "", "lost"]


def test_the_sheet_is_chosen_and_shown(saved):
    path = saved(
        "a.xlsx", workbook(Cover=[["About this"]], May=[["text"], ["late"]], June=[["text"], ["lost"]])
    )
    found = read_all(path)
    assert found.texts == ["late"]
    assert "'May'" in found.notes
    assert "'June'" in found.notes
    assert read_all(path, sheet="june").texts == ["lost"]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_all(path, sheet="July")


@pytest.mark.parametrize(
    ("per", "texts"),
    [
        (None, ["one, two", "three", "four five"]),
        ("paragraph", ["one, two\nthree", "four five"]),
        ("file", ["one, two\nthree\n\nfour five"]),
        ("3", ["one, two\nthree", "four five"]),
    ],
)
def test_plain_text(saved, per, texts):
    assert read_all(saved("a.txt", "one, two\r\nthree\r\n\r\nfour five\r\n"), per=per).texts == texts


def test_lines_that_each_hold_a_comma_are_not_a_table(saved):
    lines = ["Hello, my parcel is late", "Sorry, no refund", "Well, it broke", "Thanks, all good"]
    assert read_all(saved("a.txt", "\n".join(lines))).texts == lines


def test_a_folder_gives_a_document_for_each_file(saved, tmp_path):
    for name in ("cars/10.txt", "cars/2.txt", "space/49960", ".hidden", "photo.jpg"):
        saved(name, f"about\n{name}")
    saved("space/empty.txt", "")
    found = read_all(tmp_path)
    assert found.ids == ["cars/2.txt", "cars/10.txt", "space/49960", "space/empty.txt"]
    assert found.texts == [*(f"about\n{name}" for name in found.ids[:3]), ""]
    assert found.table["folder"].to_pylist() == ["cars", "cars", "space", "space"]
    assert "photo.jpg" in found.notes


WITH_A_GAP = [*TEXTS, None]


@pytest.mark.parametrize(
    "given",
    [
        WITH_A_GAP,
        (*TEXTS, float("nan")),
        [*TEXTS, pd.NA],
        [{"text": text} for text in WITH_A_GAP],
        np.array(WITH_A_GAP, object),
        np.array(WITH_A_GAP, np.dtypes.StringDType(na_object=None)),
        *(pd.Series(WITH_A_GAP, dtype=kind) for kind in (object, "string", "category")),
        pd.DataFrame({"text": WITH_A_GAP, "mixed": [1, "a", None, 2.5]}),
        *(pl.Series(WITH_A_GAP, dtype=kind) for kind in (pl.String, pl.Categorical)),
        pl.DataFrame({"text": WITH_A_GAP, "tags": [["a"], [], None, ["b"]]}),
        pl.LazyFrame({"text": WITH_A_GAP}),
        pa.array(WITH_A_GAP),
        pa.chunked_array([TEXTS, [None]], pa.string()),
        pa.table({"text": WITH_A_GAP}),
        pa.record_batch({"text": WITH_A_GAP}),
    ],
    ids=lambda given: f"{type(given).__module__}.{type(given).__name__}",
)
def test_python_objects(given):
    found = read_all(given)
    assert found.texts == WITH_A_GAP
    parquet.write_table(found.table, io.BytesIO())


def test_generators_and_numpy_strings():
    assert read_all(iter(TEXTS)).texts == read_all(np.array(TEXTS)).texts == TEXTS


def test_a_named_index_is_a_column():
    assert read_all(pd.DataFrame(COLUMNS).set_index("id")).ids == IDS


@pytest.mark.parametrize(
    ("given", "message"),
    [([], "no rows"), (7, "list of texts"), (np.zeros((2, 2)), "shape"), ("is it late?", "in a list")],
)
def test_what_cannot_be_read_says_so(given, message):
    with pytest.raises(InputError, match=message):
        read_all(given)


@pytest.mark.parametrize("oddity", ["NaN", '"a\x01b"', '"\\ude00"', "1" * 30])
def test_a_long_array_need_not_be_strict_json(saved, small_batches, oddity):
    items = [f'{{"text": "late {row}", "n": {oddity if row == 200 else 1}}}' for row in range(300)]
    assert read_all(saved("a.json", f"[{','.join(items)}]")).texts == [f"late {row}" for row in range(300)]


def test_a_fault_late_in_a_long_array_is_named_with_its_line(saved, small_batches):
    with pytest.raises(InputError, match=r"Line 302 of a\.json"):
        read_all(saved("a.json", "[\n" + '{"text": "late"},\n' * 300 + '{"text" "lost"}]'))


def test_inputs_on_two_drives_keep_their_whole_paths():
    def names(*paths):
        return relative_names(list(map(PureWindowsPath, paths)))

    assert names(r"C:\in\a.csv", r"D:\in\a.csv") == ["C:/in/a.csv", "D:/in/a.csv"]
    assert names(r"C:\in\a.csv", r"C:\in\old\a.csv") == ["a.csv", "old/a.csv"]


def test_a_note_that_is_made_again_is_counted_once(tmp_path):
    for number in range(22):  # a note for each table, and one for all the text files
        (tmp_path / f"{number}.csv").write_text(f"id,remark{number}\n{number},my parcel is late again\n")
    for number in range(30, 40):
        (tmp_path / f"{number}.txt").write_text("the café charged me twice")
    assert "Further notes, not shown: 3." in read_all(tmp_path).notes
