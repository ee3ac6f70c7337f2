"""The functions of the Python API. docs/python.md describes them."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from textcomb.execution.choice import finish
from textcomb.execution.options import FileName
from textcomb.folder.reading import read_result
from textcomb.result import Result
from textcomb.results import tables
from textcomb.results.export import with_index


def run(inputs: Any, **options: Any) -> Result:
    """Correct, compare and map some texts.

    `inputs` is a list of strings, a pandas, polars or Arrow column or table, or paths. The options are those
    of `textcomb run`, with underscores: `clusters=20`, `text_column="body"`, `correct=False`,
    `broker="redis://..."`. `progress` takes a function that is called with each `Progress` event.
    """
    return with_index(Result.from_finished(finish("run", inputs, **options)), inputs)


def correct(inputs: Any, **options: Any) -> pa.Table:
    """Correct spelling, and change nothing else: `id` and `text`, a row for each input row."""
    return tables.corrected(finish("correct", inputs, **options))


def duplicates(inputs: Any, **options: Any) -> pa.Table:
    """Find exact and near copies: `row`, `id`, `duplicate_of` and `score`, a row for each input row."""
    return tables.duplicates(finish("duplicates", inputs, **options))


def load(path: FileName) -> Result:
    """Open a result folder."""
    return read_result(Path(path), Result)


def edit(
    folder: FileName,
    change: Callable[[Result], Result],
    *,
    known: Result | None = None,
    draw: bool = True,
    patience: float = math.inf,
) -> Result:
    """Change a result folder in place: `edit("out", lambda result: result.merge(3, 7))`.

    No other command comes between the reading and the writing, and only what changed is written. `known` is
    a result that `load` or `edit` gave, and spares reading the folder again unless it has changed. Without
    `draw`, report.html and map.png wait for the next change. `patience` is how many seconds to wait for
    another command that is changing the folder.
    """
    from textcomb.folder.writing import change_result

    return change_result(Path(folder), change, Result, known, draw, patience=patience)
