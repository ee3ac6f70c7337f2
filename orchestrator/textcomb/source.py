"""What readers take and give."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from textcomb_workers.job import Columns


@dataclass(frozen=True)
class ReadOptions:
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None


@dataclass
class Source:
    """Rows on their way in. Text and id columns are strings, which may be null."""

    name: str
    columns: Columns
    batches: Iterator[pa.Table]  # a few megabytes each; a later one may have more columns
    notes: list[str] = field(default_factory=list)  # choices made and lines left out; whole at the end


def join_batches(batches: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(batches, promote_options="permissive")
