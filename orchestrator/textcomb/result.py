"""What `textcomb.run` and `textcomb.load` return. Slow parts are imported when they are first used."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from textcomb.execution.options import FileName
from textcomb.results import SIMILAR_COUNT, export, queries, updating
from textcomb.results.data import ResultData
from textcomb.results.editing import clusters, log, moving, recut
from textcomb.results.editing.clusters import Cluster
from textcomb.results.similar import similar
from textcomb.results.themes import tagging
from textcomb.results.trends import trends_of
from textcomb_workers.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Result(ResultData):
    """A finished job. docs/results.md has the columns of its Arrow tables.

    The methods that edit give a new result, and change neither this one nor its folder.
    """

    def save(self, path: FileName, overwrite: bool = False, report_texts: bool | None = None) -> list[Path]:
        """Write the result folder. Returns the edited files that were renamed to make way, if any."""
        from textcomb.folder.writing import write_result

        texts = self.info.get("report_texts", True) if report_texts is None and self.origin else report_texts
        return write_result(self, Path(path), overwrite, texts is not False)

    def assign(self, inputs: Any, **options: Any) -> pa.Table:
        """Place new texts on the map: the columns of `documents`, `novel`, `name`, and the input's own."""
        return queries.assign(self, inputs, **options)

    def similar(self, text: Any, count: int = SIMILAR_COUNT, **options: Any) -> pa.Table:
        """The closest documents: `row`, `id`, `score`, `cluster`, the `shared` words, and their `text`.

        Given any input in place of one text, it adds `query`, `query_id` and `query_text`.
        """
        return similar(self, text, count, **options)

    def export(self) -> pa.Table:
        """The input's rows with the results beside them."""
        return export.export_table(self)

    def to_pandas(self) -> "pd.DataFrame":
        """The export, on the index of the frame or column that was given."""
        return export.export_frame(self)

    def trends(
        self,
        time_column: str | None = None,
        by: str | None = None,
        column: str | None = None,
        themes: bool = False,
        **conventions: str,
    ) -> pa.Table:
        """`cluster`, `name`, `period`, `count` and `share`; with `column`, `value` in place of `period`."""
        return trends_of(self.with_settings(**conventions), time_column, by, column, themes).table()

    def tag(self, themes: Any = None, one: bool = False, **options: Any) -> Self:
        """Give each text its themes: from a file, a table or `{theme: keywords}`, or else the clusters."""
        return tagging.tag(self, themes, one, **options)

    @property
    def themes(self) -> pa.Table | None:
        """After `tag`: `row`, `theme`, `score` and `quote`, for each theme of each text."""
        return tagging.tags_of(self)

    def summaries(self) -> dict[str, pa.Table]:
        """The sheets that follow the rows in an exported workbook, by their titles."""
        from textcomb.results.breakdown import Breakdown

        return Breakdown(self).tables()

    def recut(self, clusters: int | None = None) -> Self:
        """The same map, with its cells grouped into this number of clusters, or one chosen from the data."""
        return recut.recut(self, clusters)

    def update(self, inputs: Any, **options: Any) -> Self:
        """Add the rows that the map lacks. Old rows keep their clusters, and a new subject gets a new one."""
        return updating.update(self, inputs, **options)

    def merge(self, *merged: Cluster, name: str | None = None) -> Self:
        """Join clusters, given by their numbers or names. The first keeps its number."""
        return clusters.merge(self, merged, name)

    def split(self, cluster: Cluster, into: int = 2) -> Self:
        """Split one cluster. The largest part keeps its number."""
        return clusters.split(self, cluster, into)

    def move(
        self, ids: Iterable[str | int] | str | int = (), *, to: Cluster, rows: Iterable[int] = ()
    ) -> Self:
        """Move texts, given by their ids or rows. New texts like them will follow."""
        return moving.move(self, [*moving.rows_with_ids(self, ids), *rows], to)

    def rename(self, cluster: Cluster, name: str) -> Self:
        """A blank name brings back the automatic one."""
        return clusters.rename(self, cluster, name)

    def ignore(self, cluster: Cluster, ignored: bool = True) -> Self:
        """Keep a cluster's texts, and later ones like them, out of counts and charts."""
        return clusters.ignore(self, cluster, ignored)

    def undo(self) -> Self:
        """Take back the last of `edits`."""
        return log.undo(self)

    @property
    def edits(self) -> list[log.Entry]:
        """The edits that stand, oldest first: each with its `time`, `action` and `text`."""
        return log.standing(self)

    def serve(self, port: int = 0) -> None:
        """Serve the folder that this result was loaded from, until Ctrl-C. It prints the page's address."""
        from textcomb.server.listening import serve

        if not self.origin:
            raise InputError('Only a folder can be served. Save it, then use textcomb.load("out").serve().')
        serve(self.origin.folder, port, lambda address: print(address, flush=True))

    def _repr_html_(self) -> str:
        from textcomb.outputs.report.notebook import html

        return html(self)
