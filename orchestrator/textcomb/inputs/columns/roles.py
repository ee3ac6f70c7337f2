"""Which column is the text, the id and the label; and one spelling of each column across all inputs."""

from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa

from textcomb.inputs import limits
from textcomb.inputs.columns import guessing
from textcomb.inputs.columns.names import find_name, fold, unique_names
from textcomb.inputs.columns.values import storable
from textcomb.inputs.notes import Notes
from textcomb.inputs.source import ReadOptions, as_text, joined_text, unused_name
from textcomb_workers.engine.job import Columns
from textcomb_workers.errors import InputError

_LABEL_NAMES = frozenset({"label", "labels", "category", "class"})


class Roles:
    """Settles the roles on the first table, and brings every table into line with them."""

    columns: Columns

    def __init__(self, options: ReadOptions, notes: Notes) -> None:
        self._options = options
        self._notes = notes
        self._spellings: dict[str, str] = {}
        self._origin: str | None = None
        self._repeats: dict[str, list[str]] = {}  # in this table, the columns that shared each one's name
        self._own_texts: tuple[str, ...] = ()  # of the present input
        self._own_id: str | None = None

    def conform(self, table: pa.Table, origin: str, known_texts: tuple[str, ...]) -> pa.Table:
        """`known_texts` are the text columns that the table's format has, if it has any."""
        limits.check_columns(table.num_columns, origin)
        names = self._respell(table.column_names)
        same = defaultdict[str, list[str]](list)
        for given, name in zip(table.column_names, names, strict=True):
            same[given].append(name)
        self._repeats = {group[0]: group for group in same.values() if len(group) > 1}
        table = self._lift_nested(pa.table(list(map(storable, table.columns)), names=names))
        if self._origin is None:
            self.columns = self._choose(table, origin, known_texts)
        elif origin != self._origin:
            self._own_texts = self._further_texts(table, origin, known_texts)
            self._own_id = self._further_id(table)
        self._origin = origin
        columns = dict(zip(table.column_names, table.columns, strict=True))
        self._line_up(columns)
        for name in filter(None, (*self.columns.text, self.columns.id)):
            columns[name] = as_text(columns.get(name, pa.nulls(len(table))))
        if self.columns.label:
            columns.setdefault(self.columns.label, pa.nulls(len(table)))
        for name in self.columns.text:
            _check_lengths(columns[name], origin)
        return pa.table(columns)

    def _line_up(self, columns: dict[str, pa.ChunkedArray]) -> None:
        """Move a further input's texts and ids into the first input's columns."""
        texts, identity = self.columns.text, self.columns.id
        extra = [name for name in self._own_texts if name in columns and name not in texts]
        missing = [name for name in texts if name not in columns]
        if len(extra) == len(missing):
            columns.update({new: columns.pop(old) for old, new in zip(extra, missing, strict=True)})
        elif extra:
            columns[texts[-1]] = joined_text(
                [columns.pop(name) for name in (texts[-1], *extra) if name in columns]
            )
        if identity and self._own_id in columns and self._own_id != identity:
            if identity in columns:  # and holds something else
                columns[unused_name(identity, list(columns))] = columns[identity]
            columns[identity] = columns[self._own_id]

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

    def _choose(self, table: pa.Table, origin: str, known: tuple[str, ...]) -> Columns:
        options = self._options
        label = options.label_column and _require(options.label_column, "--label-column", table, origin)
        identity = self._choose_id(table, origin)
        texts = self._named_texts(table, origin)
        if label in texts:
            raise InputError(f"{label!r} is both the text and the label. A label must be another column.")
        texts = texts or self._usual_texts(table, origin)
        texts = texts or self._find_texts(table, origin, known, (identity, label))
        return Columns(texts, identity, label or None)

    def _choose_id(self, table: pa.Table, origin: str) -> str | None:
        options, names = self._options, table.column_names
        if options.id_column:
            return _require(options.id_column, "--id-column", table, origin)
        usual = options.usual and options.usual.id
        if found := (usual and find_name(usual, names)) or guessing.usual_id(table):
            if fold(found) != "id" and found != usual:
                self._notes.say(f"The ids are in the column {found!r} (--id-column sets another).")
            return found
        if name := guessing.possible_id(table):
            self._notes.say(f"Rows are numbered from 0. To use the ids in {name!r}, give it as --id-column.")
        return None

    def _usual_texts(self, table: pa.Table, origin: str) -> tuple[str, ...]:
        """The columns that a map's own texts came from, if this table has them."""
        wanted = self._options.usual.text if self._options.usual else ()
        found = tuple(filter(None, (find_name(name, table.column_names) for name in wanted)))
        # Another export may repeat a column more or less often.
        if all(find_name(name, [*found]) or name.rpartition("_")[0] in found for name in wanted):
            return self._with_repeats(found)
        if table.num_columns > 1 and wanted != ("text",):
            self._notes.say(
                f"The map's texts came from {' and '.join(map(repr, wanted))}, but {origin} has other "
                "columns (--text-column says which to read)."
            )
        return ()

    def _named_texts(self, table: pa.Table, origin: str) -> tuple[str, ...]:
        named = self._options.text_columns
        return self._with_repeats(_require(name, "--text-column", table, origin) for name in named)

    def _with_repeats(self, names: Iterable[str]) -> tuple[str, ...]:
        """Jira gives each comment a column, all of one name."""
        found = []
        for name in names:
            found += self._repeats.get(name, [name])
            if name in self._repeats:
                self._notes.say(f"Several columns are named {name!r}, and all of them are read as text.")
        return tuple(dict.fromkeys(found))

    def _further_texts(self, table: pa.Table, origin: str, known: tuple[str, ...]) -> tuple[str, ...]:
        """A further input may have other names for its text, unless the user named the columns."""
        if self._options.text_columns:
            return self._named_texts(table, origin)
        shared = [name for name in self.columns.text if name in table.column_names]
        last = self.columns.text[-1]
        if not known and (last in shared or last.rpartition("_")[0] in shared):  # Comment, for Comment_3
            return self._with_repeats(shared)
        return self._find_texts(table, origin, known, (self.columns.id, self.columns.label))

    def _further_id(self, table: pa.Table) -> str | None:
        keeps = self._options.id_column or (self.columns.id != "id" and self.columns.id in table.column_names)
        return None if keeps else guessing.usual_id(table)

    def _find_texts(
        self, table: pa.Table, origin: str, known: tuple[str, ...], taken: tuple[str | None, ...]
    ) -> tuple[str, ...]:
        repeats = {name for group in self._repeats.values() for name in group[1:]}
        free = [name for name in table.column_names if name not in taken and name not in repeats]
        if named := find_name("text", free):
            return self._with_repeats([named])
        if known:
            return tuple(filter(None, (find_name(name, free) for name in known)))
        candidates = table.select([name for name in free if fold(name) not in _LABEL_NAMES])
        if pair := guessing.title_and_body(candidates):
            both = " and ".join(map(repr, pair))
            self._notes.say(f"The text of {origin} is in the columns {both} (--text-column sets others).")
            return self._with_repeats(pair)
        likely = guessing.likely_texts(candidates)
        if len(likely) != 1:
            rivals = " or ".join(map(repr, likely[:5]))
            doubt = f"It could be {rivals}" if likely else "None holds varied words"
            raise InputError(
                f"Which column of {origin} is the text? {doubt}. Name it with --text-column; repeat the "
                f"option to join several. {_listing(table)}"
            )
        self._notes.say(f"The text of {origin} is in the column {likely[0]!r} (--text-column sets another).")
        return self._with_repeats(likely)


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
