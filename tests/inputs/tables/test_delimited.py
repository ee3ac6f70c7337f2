import csv
import io
import json

import pytest

from tests.inputs.conftest import read_all
from textcomb_workers.errors import InputError

ROWS = [
    ["001", "My parcel is late, again; why?", "12,50"],
    ["002", "The café charged me twice – €20 each", "3"],
    ["003", 'She said "no refund" and hung up', ""],
    ["004", "First line\nand the second line", "7"],
    ["005", "I can’t log in to my account", "0"],
]
TEXTS = [row[1] for row in ROWS]
HEADERS = [["id", "text", "amount"], ["ID", " Text ", "AMOUNT"], ["Ticket", "What went wrong", "Paid"]]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_each_way_of_saving_gives_the_same_rows(saved, header, delimiter, encoding):
    found = read_all(saved("a.csv", as_csv([header, *ROWS], delimiter=delimiter), encoding))
    assert [list(row.values()) for row in found.table.to_pylist()] == ROWS
    assert found.texts == TEXTS


LAYOUTS = {
    "title": lambda header: [["Complaints, March"], [], header, *ROWS],
    "padded title": lambda header: [["Complaints", "", ""], ["", "", ""], header, *ROWS],
    "title of two cells": lambda header: [["Exported", "2024-03-01"], [], header, *ROWS],
    "blank rows": lambda header: [[], header, ROWS[0], ["", "", ""], [], *ROWS[1:], ["", "", ""]],
    "empty columns": lambda header: [[*row, "", ""] for row in (header, *ROWS)],
    "empty first column": lambda header: [["", *row] for row in (header, *ROWS)],
    "no header": lambda header: ROWS,
}


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_the_header_is_found(saved, header, layout, ending):
    content = as_csv(LAYOUTS[layout](header), delimiter=";").replace("\r\n", ending)
    assert read_all(saved("a.csv", content)).texts == TEXTS


@pytest.mark.parametrize("header", HEADERS)
def test_a_footer_is_a_row_without_text(saved, header):
    content = as_csv([["Complaints"], header, *ROWS, [], ["End of report"]])
    assert read_all(saved("a.csv", content)).texts == [*TEXTS, ""]


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1252", ["La canción no llegó a tiempo", "¿Dónde está mi factura?", "Quiero una devolución"]),
        ("cp1252", ["Die Rechnung ist zu groß", "Bitte prüfen Sie meine Bestellung"]),
        ("cp1252", ["My parcel is late", "I paid £20 for it"]),
        ("cp1252", ["My parcel is late", "The café is closed"]),
        ("cp1252", ["I can’t log in", "My parcel hasn’t come", "It’s been a week and I don’t know why"]),
        ("cp1252", ["My parcel is late", "I can’t log in"]),
        ("cp1250", ["Zażółć płatności", *["the parcel is late and the refund never came"] * 10]),
        ("cp1252", ["Le colis est arrivé très tard", "Où est ma facture ?"]),
        ("cp1250", ["Przesyłka nie dotarła na czas", "Proszę o zwrot pieniędzy", "Nie mogę się zalogować"]),
        ("mac_roman", ["La canción no llegó a tiempo", "Quiero una devolución"]),
        ("cp850", ["La canción no llegó a tiempo", "Quiero una devolución"]),
        (
            "cp1250",
            ["The app crashes as soon as I open it after the update, Zażółć płatności", "It is late…"],
        ),
        ("cp1252", ["Hola¿dónde está mi envío?", "La canción no llegó", "¡Quiero una devolución!"]),
        ("cp1250", ["The app crashes as soon as I open it", "Zwrot pieniędzy, my parcel is late"]),
        ("cp1251", ["Посылка не пришла вовремя", "Прошу вернуть деньги"]),
        ("cp932", ["荷物がまだ届いていません", "返金をお願いします"]),
    ],
)
def test_windows_code_pages(saved, encoding, texts):
    found = read_all(saved("a.csv", as_csv([["id", "text"], *enumerate(texts)], delimiter=";"), encoding))
    assert found.texts == texts
    assert "--encoding" in found.notes


def test_a_code_page_that_shows_late_in_the_file(saved, small_batches):
    texts = ["plain words"] * 500 + ["La canción no llegó a tiempo"]
    assert read_all(saved("a.csv", as_csv([["id", "text"], *enumerate(texts)]), "cp1252")).texts == texts


def test_a_batch_may_end_inside_the_first_accent(saved, small_batches):
    assert read_all(saved("a.csv", "text\n" + "a" * 994 + "é\n")).texts == ["a" * 994 + "é"]


def test_a_nul_in_a_text_does_not_move_the_cells(saved):
    texts = ["late parcel"] * 9 + [
        "padded " * 9 + "a" * (row % 9) + '\0"x' * (row % 2) + "\0" for row in range(9000)
    ]
    assert read_all(saved("a.csv", as_csv([["id", "text"], *enumerate(texts)]))).texts == texts


def test_a_header_longer_than_a_batch_is_refused(saved, small_batches):
    with pytest.raises(InputError, match="too long"):
        read_all(saved("a.csv", "text," + "é" * 900 + "\nlate,1\n"))


def test_damaged_utf8_is_refused_unless_lenient(saved):
    path = saved("a.csv", "text\nzażółć gęślą\n".encode() + b"cut \xc5 here\n")
    with pytest.raises(InputError, match=r"not valid utf-8 at byte 29.*--lenient"):
        read_all(path)
    assert read_all(path, lenient=True).texts == ["zażółć gęślą", "cut \ufffd here"]


@pytest.mark.parametrize("mark", ",;|")
def test_a_stray_delimiter_does_not_split_a_list_of_texts(saved, mark):
    texts = [f"my parcel {number} is very late" for number in range(30)] + [f"late{mark}again", "lost"]
    assert read_all(saved("a.csv", "\n".join(texts))).texts == texts


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["lost", "lost, again", '"Lost" again'])
def test_a_blank_line_in_a_single_column_is_an_empty_text(saved, small_batches, ending, last):
    texts = ["", "late refund", "", ""] * 200 + [last]
    assert read_all(saved("a.csv", ending.join(["text", *texts, "", ""]))).texts == texts


def test_qualtrics_headers(saved):
    codes = ['{"ImportId":"startDate"}', '{"ImportId":"QID2_TEXT"}']
    rows = [["StartDate", "Q2"], ["Start Date", "Tell us more"], codes, *(["2024-01-02", t] for t in TEXTS)]
    assert read_all(saved("a.csv", as_csv(rows))).texts == TEXTS


def test_values_stay_as_typed(saved):
    found = read_all(saved("a.csv", "id,text\n001,late refund\n002,\n003,N/A\n004,None\n1e3,1.50\n"))
    assert found.ids == ["001", "002", "003", "004", "1e3"]
    assert found.texts == ["late refund", "", "N/A", "None", "1.50"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "sep=;\nid;text\n1;a, b, c\n", ["a, b, c"]),
        ("a.csv", 'id, text\n1, "late, again"\n2, lost\n', ["late, again", "lost"]),
        ("a.csv", "text\nlate, again\nlost; or, stolen\n", ["late, again", "lost; or, stolen"]),
        ("a.csv", "it is very late\nno refund ever came\n", ["it is very late", "no refund ever came"]),
        ("a.csv", 'id,text\n1,a 5" disk\n2,fine', ['a 5" disk', "fine"]),
        ("a.csv", 'id,text\n1,"Great" service\n', ['"Great" service']),
        ("a.csv", "id,text,note\n1,late\n", ["late"]),
        ("a.csv", ",text\n0,late parcel\n1,lost parcel\n", ["late parcel", "lost parcel"]),
        ("a.tsv", 'id\ttext\n1\t"open quote\n2\tclosing one"\n', ['"open quote', 'closing one"']),
        ("a.txt", "id\ttext\n1\tlate, again\n", ["late, again"]),
    ],
)  # fmt: skip
def test_files_as_people_type_them(saved, name, content, texts):
    assert read_all(saved(name, content)).texts == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,fine\n2,late, again\n", r"Line 3 of a\.csv has 3 cells.*--lenient"),
        ('id,text\n1,fine\n2,"never closed\n3,more\n', r"quote.*line 3 of a\.csv"),
        ('id,text\n1,"never closed\n2,"closed, this one"\n', r"quote.*line 2 of a\.csv"),
        ("id,text\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_all(saved("a.csv", content))


def test_options_override_what_is_detected(saved):
    path = saved("a.csv", "x:y\nid:text\n1:late: again\n")
    assert read_all(path, delimiter=":", header_row=2, lenient=True).texts == ["late: again"]
    assert read_all(saved("b.csv", "text\nlate\n"), header_row=0).texts == ["text", "late"]


def test_the_csv_spectrum_samples(data, saved):
    samples = sorted((data / "formats" / "csv-spectrum" / "csvs").glob("*.csv"))
    assert len(samples) == 11
    for sample in samples:
        expected = json.loads((sample.parents[1] / "json" / f"{sample.stem}.json").read_bytes())
        if sample.stem.endswith("_crlf"):  # a checkout may have changed their line ends
            sample = saved(sample.name, sample.read_text("utf-8").replace("\n", "\r\n"))
        assert read_all(sample, text_columns=(next(iter(expected[0])),)).table.to_pylist() == expected
