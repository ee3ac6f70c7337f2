"""A finished job: its tables, its map, and what can be asked of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb.execution.request import Finished
from textcomb.results import given_names, naming, summary, tables
from textcomb.results.given_names import GivenName
from textcomb_workers.engine.job import Columns
from textcomb_workers.engine.stage import Blob, family
from textcomb_workers.map.cut import cut
from textcomb_workers.map.place import as_minisom
from textcomb_workers.pipelines import MODEL
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.correct import corrected_texts
from textcomb_workers.text.rows import texts_of
from textcomb_workers.weights.stages import matrix

if TYPE_CHECKING:
    from minisom import MiniSom

    from textcomb.execution.options import FileName

Level = Literal["cluster", "broad", "fine"]
EXAMPLE_CHARACTERS = 300


@dataclass(repr=False, eq=False)
class Result:
    """Made by `textcomb.run` and `textcomb.load`. docs/results.md has the columns of its Arrow tables."""

    info: dict[str, Any]  # run.json
    model: dict[str, Blob]
    documents: pa.Table
    large_tables: dict[str, Callable[[], pa.Table]]  # by file name; each is built or read when first used
    given_names: list[GivenName] = field(default_factory=list)
    described: dict[str, list[naming.Description]] = field(default_factory=dict)  # by level

    @classmethod
    def from_finished(cls, finished: Finished) -> "Result":
        blobs, columns, rows = finished.blobs, finished.job.columns, finished.input()
        model = {name: blob for name, blob in blobs.items() if family(name) in MODEL}
        texts = texts_of(rows, columns)
        documents = tables.documents(
            tables.ids_of(rows, columns),
            texts,
            blobs["placement"],
            blobs["regions"],
            blobs["duplicates"]["duplicate_of"],
        )
        large: dict[str, Callable[[], pa.Table]] = {"input": lambda: rows}
        large["neighbours"] = cache(lambda: tables.neighbours(finished))
        if finished.job.settings.all_pairs is not None:
            large["pairs"] = cache(lambda: tables.pairs(finished))
        result = cls(summary.describe_job(finished, documents), model, documents, large)
        result.texts = texts
        return result._scored()

    @classmethod
    def load(cls, path: Path) -> "Result":
        from textcomb.folder.reading import read_result

        return read_result(path)

    def save(self, path: "FileName", overwrite: bool = False, report_texts: bool = True) -> list[Path]:
        """Write the result folder. Returns the edited files that were renamed to make way, if any."""
        from textcomb.folder.writing import write_result

        return write_result(self, Path(path), overwrite, report_texts)

    @cached_property
    def settings(self) -> Settings:
        return Settings.from_json(self.info["settings"])

    @cached_property
    def columns(self) -> Columns:
        return Columns.from_json(self.info["columns"])

    @property
    def input(self) -> pa.Table:
        """The rows as read, with all their columns."""
        return self.large_tables["input"]()

    @cached_property
    def texts(self) -> pa.Array:
        return texts_of(self.input, self.columns)

    @property
    def neighbours(self) -> pa.Table:
        return self.large_tables["neighbours"]()

    @property
    def pairs(self) -> pa.Table | None:
        """Every pair that scores at least `all_pairs`, if that option was given."""
        return self.large_tables["pairs"]() if "pairs" in self.large_tables else None

    @property
    def corrections(self) -> pa.Table:
        return self.model["corrections"]["table"]

    @cached_property
    def tfidf(self) -> csr_array:
        """A row for each input row: the very weights that the neighbours were scored on."""
        return matrix(self.model["weights"])

    @property
    def vocabulary(self) -> pa.Array:
        """The term of each column of `tfidf`."""
        return self.model["terms"]["terms"]

    @cached_property
    def som(self) -> "MiniSom":
        return as_minisom(self.model["map"])

    @property
    def clusters(self) -> pa.Table:
        described, groups = self.describe(), self.groups()
        examples = (self.texts[item.typical[0]].as_py() if item.typical else "" for item in described)
        return pa.table(
            {
                "cluster": np.arange(len(described), dtype=np.int32),
                "name": [item.name for item in described],
                "size": np.bincount(groups[groups >= 0], minlength=len(described)),
                "terms": [", ".join(item.terms) for item in described],
                "example": [tables.excerpt(text, EXAMPLE_CHARACTERS) for text in examples],
            }
        )

    def groups(self, level: Level = "cluster") -> np.ndarray:
        """Each row's group at a level, or -1 for a row that is not on the map."""
        return tables.groups_of(self.model["placement"]["cell"], self.model["regions"][level])

    def describe(self, level: Level = "cluster") -> list[naming.Description]:
        """The name, the distinguishing terms and the typical rows of each group at a level."""
        regions = self.model["regions"][level]
        if level != "cluster" and np.array_equal(regions, self.model["regions"]["cluster"]):
            return self.describe()
        if level not in self.described:
            groups, count, fit = self.groups(level), int(regions.max()) + 1, self.model["placement"]["fit"]
            self.described[level] = naming.describe(
                self.texts,
                self.tfidf,
                self.model["terms"],
                groups,
                count,
                fit,
                self.settings,
                self.info["language"],
            )
        given = self.given_names if level == "cluster" else []
        shown = given_names.shown_names(given, regions, self.model["map"]["hits"])
        return [
            replace(item, name=shown[group].name) if group in shown else item
            for group, item in enumerate(self.described[level])
        ]

    def recut(self, clusters: int | None = None) -> "Result":
        """The same map, with its cells grouped into another number of clusters."""
        clusters = Settings.choose(clusters=clusters).clusters
        regions = cut(self.model["map"], clusters)
        column = tables.cluster_column(self.model["placement"]["cell"], regions)
        documents = self.documents.set_column(self.documents.column_names.index("cluster"), "cluster", column)
        info = self.info | {"settings": self.info["settings"] | {"clusters": clusters}}
        model = self.model | {"regions": regions}
        return Result(info, model, documents, self.large_tables, self.given_names)._scored()

    def assign(self, inputs: Any, **options: Any) -> pa.Table:
        """Place new texts on the map: the columns of `documents`, and `novel`."""
        from textcomb.results.queries import assign

        return assign(self, inputs, **options)

    def similar(self, text: str, count: int = 10) -> pa.Table:
        """The closest documents: `row`, `id`, `score`, `cluster`, the `shared` words, and their `text`."""
        from textcomb.results.queries import similar

        return similar(self, text, count)

    def export(self) -> pa.Table:
        """The input's rows with the results beside them."""
        from textcomb.results.export import export_table

        return export_table(self)

    def corrected_texts(self) -> pa.Array:
        """Each row's text with the run's corrections made, and nothing else changed."""
        return corrected_texts(self.texts, self.model["edits"], self.settings)

    def _scored(self) -> "Result":
        """Bring the figures that depend on the clusters up to date."""
        counts = self.info["counts"] | {"clusters": int(self.model["regions"]["cluster"].max()) + 1}
        quality = dict(self.info["quality"])
        if self.columns.label:
            quality |= summary.label_scores(self.input[self.columns.label], self.groups())
        self.info = self.info | {"counts": counts, "quality": quality}
        return self

    def __repr__(self) -> str:
        return "<textcomb.Result: {rows:,} rows in {clusters:,} clusters>".format(**self.info["counts"])

    def _repr_html_(self) -> str:
        from textcomb.outputs.report.notebook import html

        return html(self)
