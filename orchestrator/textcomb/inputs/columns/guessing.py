"""Which columns hold the text and the ids, when the user names none."""

import re

import pyarrow as pa

from textcomb.inputs.columns.names import TEXT_NAMES, find_name, fold
from textcomb.inputs.source import TEXT, as_text

# What exports call their ids: Jira, Qualtrics, SurveyMonkey, Scopus, PubMed, Web of Science, Twitter.
_EXPORT_IDS = (
    *("Issue key", "Issue id", "ResponseId", "Response ID", "RespondentID", "Respondent ID"),
    *("EID", "PMID", "UT (Unique WOS ID)", "id_str"),
)
_PAPER = (("title", "article_title", "document_title", "ti"), ("abstract", "abstract_note", "ab"))
_TICKET = (("subject", "summary", "title", "short_description"), ("body", "description", "selftext"))
_VARIED = 0.5  # a smaller share of distinct values makes a subject or a title a category
_ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|key|uuid|number)$)|[a-z]I[dD]$")
_SAMPLE_ROWS = 500
_CLEAR_LEAD = 3  # the text column has this many times the words of any other
_NAMED_LEAD = 1.5  # a column with a usual name for text wins unless another has this many times its words
_SENTENCE_WORDS = 2.5  # names of people and places have fewer
# The start of a word, or two characters of a script that has no spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)[^\s\w]*[^\W\d]")


def usual_id(table: pa.Table) -> str | None:
    names = table.column_names
    if {"TI", "UT"} <= set(names):  # Web of Science, whose column ID holds keywords
        return "UT"
    found = filter(None, (find_name(name, names) for name in _EXPORT_IDS))
    return find_name("id", names) or next((name for name in found if _is_unique(table[name])), None)


def possible_id(table: pa.Table) -> str | None:
    named = filter(_ID_NAME.search, table.column_names)
    return next((name for name in named if _is_unique(table[name])), None)


def _is_unique(column: pa.ChunkedArray) -> bool:
    sample = as_text(column[:_SAMPLE_ROWS]).to_pylist()
    return len(set(sample)) == len(sample)


def title_and_body(table: pa.Table) -> tuple[str, ...]:
    """The two columns of a paper or a ticket, if the table has them."""

    def first_of(names: tuple[str, ...]) -> str | None:
        return next(filter(None, (find_name(name, table.column_names) for name in names)), None)

    for pair in (_PAPER, _TICKET):
        title, body = map(first_of, pair)
        if title and body and table[title].type == TEXT:
            titles = list(filter(None, table[title][:_SAMPLE_ROWS].to_pylist()))
            if pair is _PAPER or len(set(titles)) > _VARIED * len(titles):
                return title, body
    return ()


def likely_texts(table: pa.Table) -> list[str]:
    texts = [name for name in table.column_names if table[name].type == TEXT]
    words = {name: _words_per_row(table[name], name) for name in texts}
    most = max(words.values(), default=0)
    likely = [name for name, count in words.items() if count * _CLEAR_LEAD > most]
    named = [name for name in likely if fold(name) in TEXT_NAMES]
    if not most or (most < 1 < table.num_columns):  # a word or less, repeated, is a category
        return [name for name in table.column_names if fold(name) in TEXT_NAMES]
    sentences = [name for name in likely if words[name] > _SENTENCE_WORDS]
    if len(named) == 1 and words[named[0]] * _NAMED_LEAD >= most:
        return named
    return sentences or likely


def _words_per_row(column: pa.ChunkedArray, name: str) -> float:
    """Discounted, gently, where values repeat, so that a wordy category does not pass for the text."""
    sample = column[:_SAMPLE_ROWS].to_pylist()
    if not any(sample):
        sample = column.drop_null().unique()[:_SAMPLE_ROWS].to_pylist()
    filled = [text[:5000] for text in sample if text]
    distinct = set(filled)
    if all(name.endswith(f" - {text.strip()}") for text in distinct):  # empty, or one of a survey's options
        return 0
    mean = sum(len(_WORD.findall(text)) for text in distinct) / len(distinct)
    return mean * (len(distinct) / len(filled)) ** 0.25
