import csv
import datetime
import decimal
import errno
import io
import json
import math
import os
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

import textcomb
from tests.inputs.conftest import read_all
from textcomb.outputs.writers import strings, workbook, write_table
from textcomb.outputs.writers.text import write_json_lines
from textcomb.results.export import export_table
from textcomb_workers.errors import InputError, TextcombError

ADDED = ["row", "status", "cluster", "name", "fit", "duplicate_of", "corrected_text"]
FORMULAS = [
    '=HYPERLINK("http://example.com")',
    "+1+1",
    "-2+3",
    "@SUM(A1)",
    "\t=1",
    " =1",
    "{=1+1}",
    "<r>a</r>",
]


@pytest.fixture(scope="module")
def folder(tickets, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "out"
    tickets.save(path)
    return path


def sheet_rows(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_the_results_stand_beside_the_rows(tickets):
    table = export_table(tickets)
    assert table.column_names == tickets.input.column_names + ADDED
    assert table.select(tickets.input.column_names) == tickets.input
    names = dict(enumerate(tickets.clusters["name"].to_pylist()))
    assert table["name"].to_pylist() == [names.get(cluster) for cluster in table["cluster"].to_pylist()]
    assert table["name"].null_count == len(table) - table["status"].to_pylist().count("ok") > 0
    assert (
        table["corrected_text"].to_pylist()
        == tickets.corrected_texts().to_pylist()
        != table["text"].to_pylist()
    )


def test_the_users_columns_are_never_overwritten():
    rows = {"text": ["late parcel", "lost parcel"], "Status": ["open", "shut"], "name": ["Ana", "Bo"]}
    rows["textcomb_name"] = ["from", "before"]
    table = export_table(textcomb.run(rows))
    assert table.select(list(rows)).to_pydict() == rows
    assert table["textcomb_status"].to_pylist() == ["ok", "ok"]
    assert "textcomb_name_2" in table.column_names


@pytest.mark.parametrize("texts", [["late parcel"], ["late parcel", "lost refund"], ["late parcel"] * 5])
def test_tiny_inputs(texts):
    table = export_table(textcomb.run(texts, clusters=8))
    assert table["corrected_text"].to_pylist() == texts
    assert table["duplicate_of"].null_count == len(set(texts))


def test_every_input_row_has_a_status(saved):
    content = (
        "id,text\n001,late refund\n002,\n003,N/A\n004,None\n005,the and of\n006,?!\n007,refund is late\n"
    )
    table = export_table(textcomb.run(saved("a.csv", content))).to_pydict()
    status = dict(zip(table["id"], table["status"], strict=True))
    assert list(status) == [f"00{number}" for number in range(1, 8)]
    assert [status[id_] for id_ in ("001", "002", "005", "006")] == ["ok", "empty", "no_terms", "no_terms"]
    assert "empty" not in (status["003"], status["004"])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"])
def test_the_command_writes_each_format(command, folder, tickets, tmp_path, suffix):
    assert command("export", folder, "-o", tmp_path / f"a.{suffix}").code == 0
    found = read_all(tmp_path / f"a.{suffix}")
    assert found.table.column_names == tickets.input.column_names + ADDED
    assert found.texts == tickets.texts.to_pylist()


@pytest.mark.parametrize("name", ["clusters.csv", "input.parquet", "run.json", "model/../corrections.csv"])
def test_the_results_own_files_are_safe(command, folder, name):
    before = (folder / name).read_bytes()
    outcome = command("export", folder, "-o", folder / name)
    assert (outcome.code, (folder / name).read_bytes()) == (2, before)
    assert "part of the result" in outcome.err


@pytest.mark.parametrize("count", [1, 5])
def test_the_original_files_are_safe(command, saved, tmp_path, count):
    content = "text\nlate parcel\nlost refund\n"
    inputs = [saved(f"in/{number}.csv", content) for number in range(count)]
    textcomb.run(inputs).save(tmp_path / "out")
    outcome = command("export", tmp_path / "out", "-o", inputs[-1])
    assert (outcome.code, inputs[-1].read_text()) == (2, content)
    assert command("export", tmp_path / "out", "-o", saved("in/10.csv", "an earlier export")).code == 0


def test_a_name_edited_in_another_code_page(command, tickets, tmp_path):
    tickets.save(tmp_path / "out")
    rows = tickets.clusters.to_pylist()
    rows[0]["name"] = "Zażółć płatności"
    with (tmp_path / "out" / "clusters.csv").open(
        "w", encoding="cp1250", errors="replace", newline=""
    ) as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    command("export", tmp_path / "out", "-o", tmp_path / "a.jsonl")
    assert rows[0]["name"] in read_all(tmp_path / "a.jsonl").table["name"].to_pylist()


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_text_is_never_a_formula_in_csv(tmp_path, suffix, delimiter):
    path = tmp_path / f"a.{suffix}"
    risky = FORMULAS[:6]
    write_table(pa.table({"=1+1": risky, "kind": pa.array(risky).dictionary_encode(), "n": ["-5"] * 6}), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter=delimiter))
    assert rows == [["'=1+1", "kind", "n"], *([f"'{text}", f"'{text}", "-5"] for text in risky)]


def test_nor_where_the_spreadsheet_expects_semicolons(tmp_path):
    texts = ["a;=1+1;", "a\n@SUM(A1)\n", "a;-1+cmd|x!A0;", 'a;"=A1;', "thanks ;-)", "to do:\n- call (soon)"]
    write_table(pa.table({"id": list("123456"), "text": texts}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=";") for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == ['-)"', '- call (soon)"']
    assert read_all(tmp_path / "a.csv").texts == texts


def test_text_is_never_a_formula_in_a_workbook(tmp_path):
    write_table(pa.table({"=1+1": FORMULAS}), tmp_path / "a.xlsx")
    cells = [row[0] for row in sheet_rows(tmp_path / "a.xlsx")]
    assert [(cell.data_type, cell.value) for cell in cells] == [("s", text) for text in ["=1+1", *FORMULAS]]


@pytest.mark.parametrize("letter", ["a", "😀"])
def test_a_text_too_long_for_a_cell_goes_on_in_the_next(tmp_path, letter):
    notes = write_table(pa.table({"text": [letter * 70_000]}), tmp_path / "a.xlsx")
    pieces = [cell.value for cell in sheet_rows(tmp_path / "a.xlsx")[1]]
    assert "".join(pieces) == letter * 70_000
    assert max(len(piece.encode("utf-16-le")) // 2 for piece in pieces) <= workbook.CELL_CHARACTERS
    assert "'text_continued'" in notes[0]


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"1,048,575 rows.*\.csv"):
        write_table(pa.table({"text": pa.repeat("a", workbook.SHEET_ROWS)}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_columns_of_any_type(tmp_path, suffix):
    row = {
        "text": "late",
        "big": 2**62 + 1,
        "nan": float("nan"),
        "tags": ["a", "b"],
        "day": datetime.date(1850, 1, 2),
        "at": datetime.datetime(2024, 1, 2, 3, 4, tzinfo=datetime.UTC),
        "price": decimal.Decimal("1.50"),
        "raw": b"\xff",
        "none": None,
    }
    write_table(pa.Table.from_pylist([row]), tmp_path / f"a.{suffix}")
    found = read_all(tmp_path / f"a.{suffix}").table.to_pylist()[0]
    assert (int(found["big"]), found["day"], found["price"]) == (row["big"], "1850-01-02", "1.50")
    assert found["at"] == "2024-01-02 03:04:00+00:00"
    assert found["tags"] in (["a", "b"], json.dumps(["a", "b"]))
    assert not found["nan"]
    assert not found["none"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_times_in_nanoseconds_at_any_depth(tmp_path, suffix):
    moment = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    columns = {
        "text": ["late"],
        "at": moment,
        "zoned": moment.cast(pa.timestamp("ns", "UTC")),
        "clock": pa.array([3_600_000_000_001], pa.time64("ns")),
        "wait": pa.array([90_000_000_001], pa.duration("ns")),
        "history": pa.ListArray.from_arrays([0, 1], pa.StructArray.from_arrays([moment], ["at"])),
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    # With pandas at hand, Arrow gives its types for nanoseconds. Users need not have it.
    (tmp_path / "pandas.py").write_text("raise ImportError")
    script = (
        "import sys; import pyarrow.parquet as pq; from pathlib import Path;"
        "from textcomb.outputs.writers import write_table;"
        "write_table(pq.ParquetFile(sys.argv[1]).read(), Path(sys.argv[2]))"
    )
    subprocess.run([sys.executable, "-c", script, "in.parquet", f"a.{suffix}"], check=True, cwd=tmp_path)
    found = read_all(tmp_path / f"a.{suffix}").table.to_pylist()[0]
    assert str(found["at"]).startswith("2023-11-14 22:13:20")
    assert found["zoned"].startswith("2023-11-14 22:13:20.123456789")
    assert (found["clock"], found["wait"]) == ("01:00:00.000000001", "0:01:30")
    assert "22:13:20.123456789" in str(found["history"])


def test_a_workbook_has_a_csvs_numbers_and_dates_as_such(run_rows, tmp_path):
    columns = {
        "id": ["1", "2", "3"],
        "text": ["late parcel", "10", "20"],
        "amount": ["4,120.55", "7", "N/A"],
        "price": ["$10.75", "$3", ""],
        "rate": ["21%", "5%", "0%"],
        "opened": ["25/10/2024", "07/10/2024", "08/10/2024"],
        "unsure": ["01/02/2024", "03/04/2024", "05/06/2024"],
        "postcode": ["01234", "12345", "54321"],
        "zoned": ["2024-01-02T03:04:05+02:00"] * 3,
    }
    result = run_rows(pa.table(columns).to_pylist(), text_column="text", id_column="id")
    notes = write_table(export_table(result), tmp_path / "a.xlsx", result)
    sheet = {cells[0].value: cells[1:] for cells in zip(*sheet_rows(tmp_path / "a.xlsx"), strict=True)}
    assert {name: [cell.value for cell in sheet[name]] for name in columns} == columns | {
        "amount": [4120.55, 7, "N/A"],
        "price": [10.75, 3, None],
        "rate": [0.21, 0.05, 0],
        "opened": [datetime.datetime(2024, 10, day) for day in (25, 7, 8)],
    }
    assert [sheet[name][0].number_format for name in ("price", "rate")] == ['"$"#,##0.00', "#,##0%"]
    assert any("unsure" in note and "--date-order" in note for note in notes)


def test_export_takes_the_order_of_day_and_month(command, saved, tmp_path):
    path = saved("in.csv", "text,opened\nlate parcel,01/02/2024\nlost refund,03/04/2024\n")
    textcomb.run(path).save(tmp_path / "out")
    assert "--date-order" in command("export", tmp_path / "out", "-o", tmp_path / "a.xlsx").err
    command("export", tmp_path / "out", "-o", tmp_path / "a.xlsx", "--date-order", "dmy")
    assert sheet_rows(tmp_path / "a.xlsx")[1][1].value == datetime.datetime(2024, 2, 1)
    assert command("trends", tmp_path / "out", "-o", path, "--date-order", "dmy").code == 2


@given(
    st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("_x000D<&\r"), min_size=1), min_size=1)
)
@example(["_x000D_", "_x005F_x000D_", "a\x00\x0b\r\n\uffff", " padded ", "]]>&amp;"])
def test_any_text_comes_back_from_a_workbook(texts):
    workbook.write_workbook(pa.table({"text": texts}), file := io.BytesIO(), {}, {})
    assert [unescape(row[0].value) for row in sheet_rows(file)[1:]] == texts


def test_a_workbook_of_many_batches_keeps_its_rows_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(strings, "BATCH_BYTES", 100)
    rows = [{"n": at if at % 3 else None, "text": f"t{at}", "new": at % 2 == 0} for at in range(50)]
    write_table(pa.concat_tables([pa.Table.from_pylist(rows)] * 2), tmp_path / "a.xlsx")
    found = [[cell.value for cell in row] for row in sheet_rows(tmp_path / "a.xlsx")[1:]]
    assert found == [list(row.values()) for row in rows] * 2


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl.gz", "parquet"])
@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), TextcombError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_full_disk_or_ctrl_c_leaves_the_earlier_file(saved, monkeypatch, suffix, fault, raised):
    def fail(descriptor):
        raise fault

    path = saved(f"a.{suffix}", "earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_table(pa.table({"text": ["late"]}), path)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "earlier")


@given(st.lists(st.tuples(st.none() | st.text(), st.none() | st.floats(), st.none() | st.booleans())))
def test_json_lines_read_back_as_they_were(rows):
    kinds = {'te"xt\u2028': pa.string(), "number": pa.float64(), "flag": pa.bool_()}
    table = pa.Table.from_pylist([dict(zip(kinds, row, strict=True)) for row in rows], pa.schema(kinds))
    write_json_lines(table, file := io.BytesIO())
    found = [tuple(json.loads(line).values()) for line in file.getvalue().decode().splitlines()]
    finite = [(text, x if x is not None and math.isfinite(x) else None, flag) for text, x, flag in rows]
    assert repr(found) == repr(finite)
