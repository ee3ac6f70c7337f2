"""Which rows of an update's input are new: exports often overlap."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.inputs.source import TEXT, as_text, unused_name
from textcomb.results.data import ResultData
from textcomb_workers.engine.job import Columns
from textcomb_workers.text.rows import texts_of

# What the readers add to say where a row came from. It differs between two exports of the same row.
_ORIGIN_COLUMN = re.compile(r"(file|folder|line)(_\d+)?")
_POSITION_ID = r".#\d+$"
EVIDENT_ROWS = 2


def in_stored_columns(rows: pa.Table, theirs: Columns, ours: Columns) -> pa.Table:
    """The rows, with their texts and ids in the columns where the map has its own."""
    roles: dict[str, pa.Array | pa.ChunkedArray] = {}
    if theirs.text != ours.text:
        roles = dict.fromkeys(ours.text, pa.nulls(len(rows), TEXT)) | {ours.text[0]: texts_of(rows, theirs)}
    if ours.id and theirs.id != ours.id:
        roles[ours.id] = rows[theirs.id] if theirs.id in rows.column_names else pa.nulls(len(rows), TEXT)
    for name, column in roles.items():
        if name in rows.column_names and name not in (*theirs.text, theirs.id):
            rows = rows.rename_columns({name: unused_name(name, rows.column_names)})
        rows = rows.drop_columns([name] if name in rows.column_names else []).append_column(name, column)
    for name in set(ours.text) - set(rows.column_names):
        rows = rows.append_column(name, pa.nulls(len(rows), TEXT))
    return rows


def new_rows(result: ResultData, rows: pa.Table, notes: list[str]) -> np.ndarray:
    """The rows that the result lacks. Says in `notes` how many it has."""
    texts, id_column = texts_of(rows, result.columns), result.columns.id
    has_ids = (
        bool(id_column) and pc.all(pc.match_substring_regex(rows[id_column], _POSITION_ID)).as_py() is False
    )
    shared = [name for name in rows.column_names if name in result.input.column_names]
    telling = [
        name
        for name in shared
        if name not in (*result.columns.text, id_column) and not _ORIGIN_COLUMN.fullmatch(name)
    ]
    alike = np.flatnonzero(pc.is_in(result.texts, texts))
    columns = [(result.input[name].take(alike), rows[name]) for name in ([id_column] if has_ids else telling)]
    stored, keys = _keys([(result.texts.take(alike), texts), *columns])

    copies = np.bincount(stored, minlength=keys.max() + 1)[keys]
    is_stored = _earlier_copies(keys) < copies
    if has_ids:
        is_stored |= _edited(result.input[id_column], rows[id_column], is_stored, notes)
    elif (copies > 1).any() and not _is_tail(result, texts, is_stored):
        is_stored = _in_evident_stretches(copies > 0, copies == 1) & is_stored
    if is_stored.any():
        by = "id" if has_ids else "text and other columns" if telling else "text"
        notes.append(
            f"Rows that the map already has, by their {by}, and that were not added again: "
            f"{np.count_nonzero(is_stored):,}. --repeats adds them all the same."
        )
    return np.flatnonzero(~is_stored)


def _keys(columns: list[tuple[pa.ChunkedArray, pa.ChunkedArray]]) -> list[np.ndarray]:
    """For the stored and the new rows, numbers that are equal where all of these pairs of columns are."""
    keys = np.zeros(sum(map(len, columns[0])), np.int64)
    for pair in columns:
        values = pa.chunked_array([chunk for column in pair for chunk in as_text(column).chunks], TEXT)
        codes = values.fill_null("").combine_chunks().dictionary_encode().indices.to_numpy()
        keys = np.unique(keys * len(keys) + codes, return_inverse=True)[1]
    return np.split(keys, [len(columns[0][0])])


def _earlier_copies(keys: np.ndarray) -> np.ndarray:
    """For each key, how many before it are the same."""
    order = np.argsort(keys, kind="stable")
    return (np.arange(len(keys)) - np.searchsorted(keys[order], keys[order]))[np.argsort(order)]


def _edited(
    stored: pa.ChunkedArray, ids: pa.ChunkedArray, is_same: np.ndarray, notes: list[str]
) -> np.ndarray:
    """The rows whose id is stored with another text, if that shows an edit of the text.

    It does not if an id is shared by several rows, or if most such ids have other texts: then each export
    numbers its rows afresh.
    """
    known = stored.filter(pc.is_in(stored, ids.combine_chunks(), skip_nulls=True))
    has_known_id = np.asarray(pc.is_in(ids, known.combine_chunks()))
    differs, count = has_known_id & ~is_same, np.count_nonzero(has_known_id & ~is_same)
    is_edit = len(known) == len(known.unique()) == np.count_nonzero(has_known_id) > 2 * count
    if count:
        outcome = "were left as they are stored" if is_edit else "were added as new rows"
        notes.append(f"Rows whose id the map has with another text, which {outcome}: {count:,}.")
    return differs & is_edit


def _is_tail(result: ResultData, texts: pa.Array, is_stored: np.ndarray) -> bool:
    """Whether the batch is the map's last rows over again."""
    return bool(is_stored.all()) and result.texts[-len(texts) :].equals(texts)


def _in_evident_stretches(matches: np.ndarray, is_unique: np.ndarray) -> np.ndarray:
    """Where people often write the same, one more "thanks" is a new row. An overlap shows as an unbroken
    stretch of rows that match, of which some match a row that the map has only once."""
    stretch = np.cumsum(~matches)
    return matches & (np.bincount(stretch, is_unique) >= EVIDENT_ROWS)[stretch]
