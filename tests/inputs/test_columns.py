import pytest

import textcomb
from tests.inputs.conftest import read_all
from textcomb_workers.errors import InputError

SENTENCES = ["my parcel is very late", "the refund never came back", "I cannot log in at all"]


def test_the_one_wordy_column_is_the_text_and_the_choice_is_shown():
    found = read_all({"who": ["Ana Ruiz", "Bo Li", "Cy Young"], "Queja": SENTENCES, "n": [1, 2, 3]})
    assert found.texts == SENTENCES
    assert "'Queja'" in found.notes
    assert found.table.column_names == ["who", "Queja", "n"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"pros": SENTENCES, "cons": SENTENCES}, "could be 'pros' or 'cons'.*--text-column"),
        ({"id": [1], "fields": [{"body": "late"}]}, "Its columns are 'id', 'fields.body'"),
        ({"a": [1, 2], "b": [3, 4]}, "Its columns are 'a', 'b'"),
        ({"n": [1, 2, 3], "channel": ["chat", "email", "chat"]}, "Its columns are 'n', 'channel'"),
    ],
)
def test_a_doubt_lists_the_columns(columns, message):
    with pytest.raises(InputError, match=message):
        read_all(columns)


def test_named_columns_match_in_any_case():
    columns = {"Ticket No": [7], "Subject": ["late"], "BODY": ["very late"]}
    found = read_all(columns, text_columns=("subject", "body"), id_column="ticket_no")
    assert (found.columns.text, found.ids) == (("Subject", "BODY"), ["7"])


def test_a_missing_column_lists_those_there_are():
    with pytest.raises(InputError, match=r"no column 'body', which --text-column.*'id', 'text'"):
        read_all({"id": [1], "text": ["late"]}, text_columns=("body",))


def test_a_column_that_looks_like_ids_is_pointed_out():
    found = read_all({"userId": [1, 1, 2], "Ticket ID": [7, 8, 9], "text": SENTENCES})
    assert found.ids is None
    assert "'Ticket ID', give it as --id-column" in found.notes


def test_assign_reads_the_columns_that_made_the_map():
    rows = {"key": ["a", "b", "c"], "id": [1, 2, 3], "text": ["x"] * 3, "subject": SENTENCES}
    result = textcomb.run(rows, text_column=["subject", "text"], id_column="key")
    assert result.assign(rows).select(["id", "cell"]) == result.documents.select(["id", "cell"])
    assert result.assign(SENTENCES)["cell"].null_count == 0


def test_the_label_is_never_the_text():
    with pytest.raises(InputError, match="both the text and the label"):
        read_all({"a": SENTENCES}, text_columns=("a",), label_column="a")


def test_repeated_headers_keep_every_column(saved):
    found = read_all(saved("a.csv", "text,note,note,Note\nlate,1,2,3\n"))
    assert list(found.table.to_pylist()[0].values()) == ["late", "1", "2", "3"]


def test_a_nested_field_can_be_named():
    rows = [{"key": "A-1", "fields": {"summary": "late parcel"}}]
    assert read_all(rows, text_columns=("fields.summary",)).texts == ["late parcel"]


def test_inputs_that_spell_their_columns_differently_line_up(saved):
    first = saved("a.csv", "id,text,n\n1,late parcel,x\n")
    second = saved("b.jsonl", '{"ID": 2, "body": "lost parcel", "n": 5}\n')
    assert read_all([first, second]).table.to_pydict() == {
        "id": ["1", "2"],
        "text": ["late parcel", "lost parcel"],
        "n": ["x", "5"],
        "file": ["a.csv", "b.jsonl"],
    }
