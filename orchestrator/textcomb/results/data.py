"""A finished job's data, and the tables that follow from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb.execution.request import Finished
from textcomb.results import given_names, naming, summary, tables
from textcomb.results.given_names import GivenName
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.job import Columns
from textcomb_workers.map.cut import cut
from textcomb_workers.map.data import MAP, PLACEMENT, REGIONS
from textcomb_workers.pipelines import MODEL
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.apply import corrected_texts
from textcomb_workers.spelling.data import CORRECTIONS, EDITS
from textcomb_workers.text.rows import texts_of
from textcomb_workers.weights.data import TERMS, WEIGHTS

if TYPE_CHECKING:
    from minisom import MiniSom

Level = Literal["cluster", "broad", "fine"]
EXAMPLE_CHARACTERS = 300


@dataclass(repr=False, eq=False)
class ResultData:
    """All of `textcomb.Result` that neither reads, writes nor runs a job."""

    info: dict[str, Any]  # run.json
    model: Blobs
    documents: pa.Table
    large_tables: dict[str, Callable[[], pa.Table]]  # by file name; each is built or read when first used
    given_names: list[GivenName] = field(default_factory=list)
    described: dict[str, list[naming.Description]] = field(default_factory=dict)  # by level

    @classmethod
    def from_finished(cls, finished: Finished) -> Self:
        blobs, columns, rows = finished.blobs, finished.job.columns, finished.input()
        model = blobs.only(MODEL)
        texts = texts_of(rows, columns)
        placed = blobs.load(PLACEMENT), blobs.load(REGIONS), blobs.load(DUPLICATES).duplicate_of
        documents = tables.documents(tables.ids_of(rows, columns), texts, *placed)
        large: dict[str, Callable[[], pa.Table]] = {"input": lambda: rows}
        large["neighbours"] = cache(lambda: tables.neighbours(finished))
        if finished.job.settings.all_pairs is not None:
            large["pairs"] = cache(lambda: tables.pairs(finished))
        result = cls(summary.describe_job(finished, documents), model, documents, large)
        result.texts = texts
        return result._scored()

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
        return self.model.load(CORRECTIONS)

    @cached_property
    def tfidf(self) -> csr_array:
        """A row for each input row: the very weights that the neighbours were scored on."""
        return self.model.load(WEIGHTS).matrix()

    @property
    def vocabulary(self) -> pa.Array:
        """The term of each column of `tfidf`."""
        return self.model.load(TERMS).terms

    @cached_property
    def som(self) -> "MiniSom":
        """A MiniSom that holds the codebook."""
        from minisom import MiniSom

        codebook = self.model.load(MAP).codebook
        som = MiniSom(*codebook.shape, topology="hexagonal", random_seed=0)
        som.get_weights()[:] = codebook
        return som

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

    def regions(self, level: Level = "cluster") -> np.ndarray:
        """Each cell's group at a level."""
        return getattr(self.model.load(REGIONS), level)

    def groups(self, level: Level = "cluster") -> np.ndarray:
        """Each row's group at a level, or -1 for a row that is not on the map."""
        return tables.groups_of(self.model.load(PLACEMENT).cell, self.regions(level))

    def describe(self, level: Level = "cluster") -> list[naming.Description]:
        """The name, the distinguishing terms and the typical rows of each group at a level."""
        regions = self.regions(level)
        if level != "cluster" and np.array_equal(regions, self.regions()):
            return self.describe()
        if level not in self.described:
            groups, count, fit = self.groups(level), int(regions.max()) + 1, self.model.load(PLACEMENT).fit
            corpus, language = (self.texts, self.tfidf, self.model.load(TERMS)), self.info["language"]
            self.described[level] = naming.describe(*corpus, groups, count, fit, self.settings, language)
        given = self.given_names if level == "cluster" else []
        shown = given_names.shown_names(given, regions, self.model.load(MAP).hits)
        return [
            replace(item, name=shown[group].name) if group in shown else item
            for group, item in enumerate(self.described[level])
        ]

    def recut(self, clusters: int | None = None) -> Self:
        """The same map, with its cells grouped into another number of clusters."""
        clusters = Settings.choose(clusters=clusters).clusters
        regions = cut(self.model.load(MAP), clusters)
        column = tables.unless_negative(tables.groups_of(self.model.load(PLACEMENT).cell, regions.cluster))
        documents = self.documents.set_column(self.documents.column_names.index("cluster"), "cluster", column)
        info = self.info | {"settings": self.info["settings"] | {"clusters": clusters}}
        model = Blobs(self.model)
        model.save(REGIONS, regions)
        return replace(self, info=info, model=model, documents=documents, described={})._scored()

    def corrected_texts(self) -> pa.Array:
        """Each row's text with the run's corrections made, and nothing else changed."""
        return corrected_texts(self.texts, self.model.load(EDITS), self.settings)

    def _scored(self) -> Self:
        """Bring the figures that depend on the clusters up to date."""
        counts = self.info["counts"] | {"clusters": int(self.regions().max()) + 1}
        quality = dict(self.info["quality"])
        if self.columns.label:
            quality |= summary.label_scores(self.input[self.columns.label], self.groups())
        self.info = self.info | {"counts": counts, "quality": quality}
        return self

    def __repr__(self) -> str:
        return "<textcomb.Result: {rows:,} rows in {clusters:,} clusters>".format(**self.info["counts"])
