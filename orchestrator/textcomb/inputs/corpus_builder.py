"""Builds a labelled corpus from chat logs, as the vocabulary paper did."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.inputs.files.file import printable
from textcomb.inputs.reading import read
from textcomb.inputs.source import TEXT, ReadOptions, as_text, join_batches, joined_text
from textcomb_workers.errors import InputError


def corpus(
    inputs: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    min_words: int | None = None,
    max_words: int | None = None,
    label_by: str | None = None,
    balance: bool = False,
    per_label: int | None = None,
    seed: int = 0,
    report: Callable[[str], None] = lambda sentence: None,
    **reading: Any,
) -> pa.Table:
    """A table of `id`, `text`, `label`, `words` and what else the logs say of each document.

    `per` chooses the document: "message", "conversation", "day", "file" or a number of words. `report` is
    told what was dropped and what could not be read.
    """
    if (per_label is not None and per_label < 1) or seed < 0:
        raise InputError("--per-label must be at least 1, and --seed at least 0.")
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    table = _labelled(_read(paths, ReadOptions(**reading), report), label_by)

    words = table["words"].to_numpy()
    kept = np.ones(len(table), bool)
    if min_words is not None:
        kept &= _report_dropped(words >= min_words, f"Documents under {min_words:,} words dropped", report)
    if max_words is not None:
        kept &= _report_dropped(words <= max_words, f"Documents over {max_words:,} words dropped", report)
    if not kept.any():
        raise InputError(
            f"No document is in that range of lengths: they have {words.min():,} to {words.max():,} words. "
            "Widen the range, or make other documents with --per."
        )
    labels = table["label"].combine_chunks().dictionary_encode()
    codes = labels.indices.to_numpy()
    sizes = np.bincount(codes[kept], minlength=len(labels.dictionary))
    if balance and not sizes.all():
        raise InputError(
            f"No document labelled {labels.dictionary[sizes.argmin()].as_py()!r} is in that range, "
            "so the labels cannot be balanced. Widen the range, or leave that input out."
        )
    most = min(sizes.min() if balance else len(table), per_label or len(table))
    rows = np.flatnonzero(kept)
    drawn = _report_dropped(
        _draw(codes[rows], most, seed), f"Documents dropped to leave {most:,} a label", report
    )
    return table.take(rows[drawn])


def _read(paths: list[Path], options: ReadOptions, report: Callable[[str], None]) -> pa.Table:
    """Every input's rows, with the name of their input."""
    names = [printable(path.resolve().name) for path in paths]
    uses = Counter(names)
    tables = []
    for path, name in zip(paths, names, strict=True):
        name = name if uses[name] == 1 else printable(str(path))
        source = read(path, options)
        table = join_batches(list(source.batches))
        for note in source.notes:
            report(f"{name}: {note}" if len(paths) > 1 else note)
        texts = joined_text([table[column] for column in source.columns.text]).fill_null("")
        ids = table[source.columns.id] if source.columns.id else as_text(pa.array(np.arange(len(table))))
        if len(paths) > 1:
            ids = pc.binary_join_element_wise(pa.scalar(name, TEXT), ids, pa.scalar(":", TEXT))
        ours = {"id": ids, "text": texts, "words": pc.count_substring_regex(texts, r"[^\s\pZ]+")}
        ours["input"] = pa.repeat(pa.scalar(name, TEXT), len(table))
        others = [column for column in table.column_names if column not in (*ours, *source.columns.text)]
        tables.append(pa.table(ours | {column: table[column] for column in others}))
    return join_batches(tables)


def _labelled(table: pa.Table, label_by: str | None) -> pa.Table:
    """By default the label is the broadest source that tells documents apart."""
    columns = table.column_names
    if label_by is None:
        sources = [name for name in ("label", "input", "folder", "chat", "file") if name in columns]
        label_by = next((name for name in sources if len(table[name].unique()) > 1), "input")
    if label_by not in columns:
        raise InputError(
            f"--label-by is {label_by!r}. These documents can be labelled by {', '.join(columns[3:])}."
        )
    labels = as_text(table[label_by]).fill_null("")
    return table.drop_columns([name for name in columns if name == "label"]).add_column(2, "label", labels)


def _draw(codes: np.ndarray, most: int, seed: int) -> np.ndarray:
    """A mask that keeps at most `most` rows of each code, drawn at random."""
    order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
    drawn = np.empty(len(codes), bool)
    drawn[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order]) < most
    return drawn


def _report_dropped(kept: np.ndarray, what: str, report: Callable[[str], None]) -> np.ndarray:
    if not kept.all():
        report(f"{what}: {len(kept) - kept.sum():,}.")
    return kept
