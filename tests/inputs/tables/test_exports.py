"""Tables as survey tools and ticket systems export them."""

import pytest

from tests.inputs.conftest import read_all
from tests.inputs.tables.test_delimited import as_csv
from tests.inputs.test_formats import workbook

ANSWERS = ["my parcel is very late", "the refund never came back", "I cannot log in at all"]
QUESTION = "What went wrong? Please tell us."
QUALTRICS = [["2025-03-03 09:00:00", f"R_{n}", "3", answer] for n, answer in enumerate(ANSWERS)]
CODES = ["StartDate", "ResponseId", "Q1", "Q2"]
LABELS = ["Start Date", "Response ID", "How was it?", QUESTION]
MONKEY = [[f"100{n}", "03/03/2025", "Price", "", answer] for n, answer in enumerate(ANSWERS)]
MONKEY_NAMES = ["Respondent ID", "Start Date", "Why? - Price", "Why? - Speed", QUESTION]
SURVEYS = {
    "Qualtrics": ([CODES, LABELS, ['{"ImportId":"x"}'] * 4, *QUALTRICS], CODES),
    "Qualtrics, 2016": ([CODES, [*CODES[:2], *LABELS[2:]], ["{'ImportId': 'x'}"] * 4, *QUALTRICS], CODES),
    "Qualtrics, two rows": ([CODES, LABELS, *QUALTRICS], CODES),
    "Qualtrics, in German": ([CODES, ["Startdatum", "Antwort-ID", "Wie?", "Was?"], *QUALTRICS], CODES),
    "Qualtrics, legacy": ([["V1", "V2", "Q1", "Q2"], [*CODES[:2], *LABELS[2:]], *QUALTRICS], CODES),
    "Qualtrics, questions only": ([CODES[2:], LABELS[2:], *(row[2:] for row in QUALTRICS)], CODES[2:]),
    **{
        f"SurveyMonkey, {option}": (
            [
                ["Respondent ID", "Start Date", "Why?", "", QUESTION],
                ["", "", "Price", "Speed", option],
                *MONKEY,
            ],
            MONKEY_NAMES,
        )
        for option in ("Open-Ended Response", "")
    },
}


@pytest.fixture(params=["csv", "xlsx", "utf-16 with a title"])
def table(request, saved):
    def save(rows, name="a"):
        if request.param == "xlsx":
            return saved(f"{name}.xlsx", workbook(Data=rows))
        if request.param == "csv":
            return saved(f"{name}.csv", as_csv(rows))
        return saved(f"{name}.tsv", as_csv([["March"], [], *rows], delimiter="\t"), "utf-16")

    return save


@pytest.mark.parametrize("survey", SURVEYS)
def test_no_header_row_becomes_an_answer(table, survey):
    rows, names = SURVEYS[survey]
    found = read_all(table(rows))
    assert (found.texts, found.table.column_names) == (ANSWERS, names)


def test_a_qualtrics_column_can_be_named_by_its_question(table):
    assert read_all(table(SURVEYS["Qualtrics"][0]), text_columns=(QUESTION,)).texts == ANSWERS


@pytest.mark.parametrize(
    "rows",
    [
        [["Respondent ID", "text"], *([f"10{n}", answer] for n, answer in enumerate(ANSWERS))],
        [["Respondent ID", "text"], ["", ANSWERS[0]], ["101", ANSWERS[1]], ["102", ANSWERS[2]]],
        [["StartDate", "EndDate", "text"], *(["soon", "later", answer] for answer in ANSWERS)],
        [CODES, *QUALTRICS],
        [
            ["n", "kind", "text"],
            *zip(["1", "", "3"], ["Request", "Response", "Request"], ANSWERS, strict=True),
        ],
        [["n", "kind", "text"], *([str(n), "Open-Ended Response", a] for n, a in enumerate(ANSWERS))],
    ],
)
def test_no_answer_becomes_a_header_row(table, rows):
    assert read_all(table(rows)).texts == ANSWERS


@pytest.mark.parametrize(
    ("name", "count", "column"),
    [
        ("qualtrics-insights.csv", 5, "Q18"),
        ("qualtrics-legacy.csv", 5, "Q18"),
        ("qualtrics-textentry.csv", 15, "MCSA_single_text_TEXT"),
    ],
)
def test_qualtrics_own_exports(data, name, count, column):
    found = read_all(data / "formats" / "surveys" / name, text_columns=(column,))
    assert [identity[:2] for identity in found.ids] == ["R_"] * count


def test_surveymonkeys_own_export(data):
    found = read_all(data / "formats" / "surveys" / "surveymonkey-midwest.csv")
    assert (len(found.texts), found.ids[0], found.texts[:2]) == (2778, "3126807211", ["Southern", "Midwest"])


def jira(comments):
    cells = [f"comment {number}" for number in range(comments)]
    return [["Issue key", *["Comment"] * comments, "Comment_9"], ["EX-1", *cells, "another field"]]


def test_a_repeated_name_means_all_its_columns(table):
    found = read_all(table(jira(3)), text_columns=("comment",))
    assert (found.ids, found.texts) == (["EX-1"], ["comment 0\ncomment 1\ncomment 2"])
    assert "Several columns are named 'Comment'" in found.notes


def test_exports_may_repeat_a_column_more_or_less_often(table):
    found = read_all([table(jira(count), f"a{count}") for count in (2, 1, 3)], text_columns=("Comment",))
    assert [text.count("comment") for text in found.texts] == [2, 1, 3]


def test_a_title_joins_its_body_unless_it_is_a_category():
    tickets = {"Summary": ["late", "refund", "login"], "Description": ANSWERS}
    assert read_all(tickets).columns.text == ("Summary", "Description")
    assert read_all({"subject": ["maths"] * 3, "body": ANSWERS}).columns.text == ("body",)


@pytest.mark.parametrize(
    ("name", "texts", "identity"),
    [
        ("airline_tweets.csv.gz", ("text",), None),
        ("alexa_reviews.tsv.gz", ("verified_reviews",), None),
        ("hadoop_bugs.csv.gz", ("Summary", "Description"), "Issue id"),
    ],
)
def test_the_columns_of_real_exports_need_no_options(data, name, texts, identity):
    columns = read_all(data / "raw" / name).columns
    assert (columns.text, columns.id) == (texts, identity)
