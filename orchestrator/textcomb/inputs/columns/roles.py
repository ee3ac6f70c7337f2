"""Which column is the text, the id and the label; and one spelling of each column across all inputs."""

import re

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.columns.names import TEXT_NAMES, find_name, fold, unique_names
from textcomb.inputs.columns.values import storable
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import TEXT, ReadOptions, as_text
from textcomb_workers.engine.job import Columns
from textcomb_workers.errors import InputError

_LABEL_NAMES = frozenset({"label", "labels", "category", "class"})
_ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|key|uuid|number)$)|[a-z]I[dD]$")
_SAMPLE_ROWS = 500
_CLEAR_LEAD = 3  # the text column has this many times the words of any other
_NAMED_LEAD = 1.5  # a column with a usual name for text wins unless another has this many times its words
_SENTENCE_WORDS = 2.5  # names of people and places have fewer
# The start of a word, or two characters of a script that has no spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)[^\s\w]*[^\W\d]")


class Roles:
    """Settles the roles on the first table, and brings every table into line with them."""

    columns: Columns

    def __init__(self, options: ReadOptions, notes: Notes) -> None:
        self._options = options
        self._notes = notes
        self._spellings: dict[str, str] = {}
        self._origin: str | None = None
        self._renamed: dict[str, str] = {}

    def conform(self, table: pa.Table, origin: str) -> pa.Table:
        limits.check_columns(table.num_columns, origin)
        names = self._respell(table.column_names)
        table = self._lift_nested(pa.table(list(map(storable, table.columns)), names=names))
        if self._origin is None:
            self.columns = self._choose(table, origin)
        elif origin != self._origin:
            self._renamed = self._match(table, origin)
        self._origin = origin
        columns = {self._renamed.get(name, name): table[name] for name in table.column_names}
        for name in filter(None, (*self.columns.text, self.columns.id)):
            columns[name] = as_text(columns.get(name, pa.nulls(len(table))))
        if self.columns.label:
            columns.setdefault(self.columns.label, pa.nulls(len(table)))
        for name in self.columns.text:
            _check_lengths(columns[name], origin)
        return pa.table(columns)

    def _respell(self, names: list[str]) -> list[str]:
        names = unique_names(names)
        respelled = [self._spellings.setdefault(fold(name), name) for name in names]
        limits.check_columns(len(self._spellings), "The input")
        if len(set(respelled)) == len(respelled):
            return respelled
        return [new if respelled.count(new) == 1 else old for old, new in zip(names, respelled, strict=True)]

    def _lift_nested(self, table: pa.Table) -> pa.Table:
        """A field that the user names as `fields.summary` becomes a column of that name."""
        for name in self._options.named_columns:
            if "." in name and not find_name(name, table.column_names):
                flat = table
                for _ in range(name.count(".")):
                    flat = flat.flatten()
                if found := find_name(name, flat.column_names):
                    table = table.append_column(found, flat[flat.column_names.index(found)])
        return table

    def _choose(self, table: pa.Table, origin: str) -> Columns:
        options = self._options
        label = options.label_column and _require(options.label_column, "--label-column", table, origin)
        identity = self._choose_id(table, origin)
        texts = tuple(_require(name, "--text-column", table, origin) for name in options.text_columns)
        if label in texts:
            raise InputError(f"{label!r} is both the text and the label. A label must be another column.")
        texts = texts or self._usual_texts(table, origin)
        return Columns(texts or (self._find_text(table, origin, (identity, label)),), identity, label or None)

    def _choose_id(self, table: pa.Table, origin: str) -> str | None:
        options, names = self._options, table.column_names
        if options.id_column:
            return _require(options.id_column, "--id-column", table, origin)
        usual = options.usual and options.usual.id
        if found := (usual and find_name(usual, names)) or find_name("id", names):
            return found
        for name in filter(_ID_NAME.search, names):
            sample = as_text(table[name][:_SAMPLE_ROWS])
            if len(sample.unique()) == len(sample):
                self._notes.say(
                    f"Rows are numbered from 0. To use the ids in {name!r}, give it as --id-column."
                )
                break
        return None

    def _usual_texts(self, table: pa.Table, origin: str) -> tuple[str, ...]:
        wanted = self._options.usual.text if self._options.usual else ()
        found = tuple(filter(None, (find_name(name, table.column_names) for name in wanted)))
        if len(found) == len(wanted):
            return found
        if table.num_columns > 1 and wanted != ("text",):
            self._notes.say(
                f"The map's texts came from {' and '.join(map(repr, wanted))}, but {origin} has other "
                "columns (--text-column says which to read)."
            )
        return ()

    def _match(self, table: pa.Table, origin: str) -> dict[str, str]:
        """A further input may have another name for its text, unless the user named the column."""
        if self._options.text_columns:
            for name in self.columns.text:
                _require(name, "--text-column", table, origin)
        elif self.columns.text[0] not in table.column_names:
            found = self._find_text(table, origin, (self.columns.id, self.columns.label))
            return {found: self.columns.text[0]}
        return {}

    def _find_text(self, table: pa.Table, origin: str, taken: tuple[str | None, ...]) -> str:
        free = [name for name in table.column_names if name not in taken]
        if named := find_name("text", free):
            return named
        free = [name for name in free if fold(name) not in _LABEL_NAMES]
        likely = _likely_texts(table.select(free))
        if len(likely) != 1:
            doubt = (
                f"It could be {' or '.join(map(repr, likely[:5]))}" if likely else "None holds varied words"
            )
            raise InputError(
                f"Which column of {origin} is the text? {doubt}. Name it with --text-column; repeat the "
                f"option to join several. {_listing(table)}"
            )
        self._notes.say(f"The text of {origin} is in the column {likely[0]!r} (--text-column sets another).")
        return likely[0]


def _likely_texts(table: pa.Table) -> list[str]:
    words = {name: _words_per_row(table[name]) for name in table.column_names if table[name].type == TEXT}
    most = max(words.values(), default=0)
    likely = [name for name, count in words.items() if count * _CLEAR_LEAD > most]
    named = [name for name in likely if fold(name) in TEXT_NAMES]
    if not most or (most < 1 < table.num_columns):  # a word or less, repeated, is a category
        return [name for name in table.column_names if fold(name) in TEXT_NAMES]
    sentences = [name for name in likely if words[name] > _SENTENCE_WORDS]
    if len(named) == 1 and words[named[0]] * _NAMED_LEAD >= most:
        return named
    return sentences or likely


def _words_per_row(column: pa.ChunkedArray) -> float:
    """Discounted, gently, where values repeat, so that a wordy category does not pass for the text."""
    sample = column[:_SAMPLE_ROWS].to_pylist()
    if not any(sample):
        sample = column.drop_null().unique()[:_SAMPLE_ROWS].to_pylist()
    filled = [text[:5000] for text in sample if text]
    if not filled:
        return 0
    distinct = set(filled)
    mean = sum(len(_WORD.findall(text)) for text in distinct) / len(distinct)
    return mean * (len(distinct) / len(filled)) ** 0.25


def _require(name: str, option: str, table: pa.Table, origin: str) -> str:
    if found := find_name(name, table.column_names):
        return found
    raise InputError(f"{origin} has no column {name!r}, which {option} asks for. {_listing(table)}")


def _listing(table: pa.Table) -> str:
    names = [repr(name[:80]) for name in table.flatten().flatten().column_names]  # such as 'fields.body'
    more = f" and {len(names) - 40:,} more" if len(names) > 40 else ""
    return f"Its columns are {', '.join(names[:40])}{more}."


def _check_lengths(texts: pa.ChunkedArray, origin: str) -> None:
    if texts.nbytes > limits.DOCUMENT_BYTES:
        import pyarrow.compute as pc

        limits.check_document(pc.max(pc.binary_length(texts)).as_py() or 0, f"A text in {origin}")
