"""What `textcomb.run` and `textcomb.load` return. Slow parts are imported when they are first used."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from textcomb.execution.options import FileName
from textcomb.results import SIMILAR_COUNT, queries
from textcomb.results.data import ResultData
from textcomb.results.export import export_table


class Result(ResultData):
    """A finished job. docs/results.md has the columns of its Arrow tables."""

    def save(self, path: FileName, overwrite: bool = False, report_texts: bool = True) -> list[Path]:
        """Write the result folder. Returns the edited files that were renamed to make way, if any."""
        from textcomb.folder.writing import write_result

        return write_result(self, Path(path), overwrite, report_texts)

    def assign(self, inputs: Any, **options: Any) -> pa.Table:
        """Place new texts on the map: the columns of `documents`, and `novel`."""
        return queries.assign(self, inputs, **options)

    def similar(self, text: str, count: int = SIMILAR_COUNT) -> pa.Table:
        """The closest documents: `row`, `id`, `score`, `cluster`, the `shared` words, and their `text`."""
        return queries.similar(self, text, count)

    def export(self) -> pa.Table:
        """The input's rows with the results beside them."""
        return export_table(self)

    def _repr_html_(self) -> str:
        from textcomb.outputs.report.notebook import html

        return html(self)
