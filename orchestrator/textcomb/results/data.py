"""A finished job's data, and the tables that follow from it."""

import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeVar, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textcomb.execution.choice import available_cores
from textcomb.execution.request import Finished
from textcomb.results import given_names, naming, summary, tables
from textcomb.results.columns import Typed, typed
from textcomb.results.given_names import GivenName
from textcomb.results.large import LargeTable, LazyTable, held
from textcomb.results.mapped import all_texts, mapped_if_large
from textcomb.results.neighbours import NeighbourTable
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.engine.job import Columns
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import MAP, PLACEMENT, REGIONS, Placement, Regions
from textcomb_workers.map.keeping.data import PINNED, TRAINED_MAP
from textcomb_workers.pipelines import MODEL
from textcomb_workers.settings import Settings
from textcomb_workers.spelling.apply import corrected_texts
from textcomb_workers.spelling.data import CORRECTIONS, EDITS
from textcomb_workers.text.cleaning.data import templates_of
from textcomb_workers.weights.data import TERMS, WEIGHTS

if TYPE_CHECKING:
    from minisom import MiniSom

Level = Literal["cluster", "broad", "fine"]
Described = dict[str, list[naming.Description]]  # by level
EXAMPLE_CHARACTERS = 300
_CORRECTED_AT_ONCE = 2000  # rows


class Names(NamedTuple):
    """A result's names, as they are stored."""

    given: list[dict[str, Any]]  # each a `GivenName`
    described: dict[str, list[dict[str, Any]]]  # by level, each a `Description`

    @classmethod
    def of(cls, given: list[GivenName], described: Described) -> "Names":
        levels = {level: list(map(vars, described[level])) for level in get_args(Level) if level in described}
        return cls(list(map(vars, given)), levels)

    def parsed(self) -> tuple[list[GivenName], Described]:
        levels = self.described.items()
        described = {level: [naming.Description(**item) for item in items] for level, items in levels}
        return [GivenName(**name) for name in self.given], described


class Origin(NamedTuple):
    """The folder that a result, or one that it was made from, was read from."""

    folder: Path
    stamp: str  # of the folder at that time
    sources: dict[str, object]  # by file name, the very object that the file holds: it need not be rewritten
    is_behind: bool  # whether the folder's page lacks an edit


@dataclass(repr=False, eq=False)
class ResultData:
    """All of `textcomb.Result` that neither reads, writes nor runs a job. An edit makes a new one."""

    info: dict[str, Any]  # run.json
    model: Blobs
    large_tables: dict[str, LargeTable]  # by file name
    given_names: list[GivenName] = field(default_factory=list)
    described: Described = field(default_factory=dict)
    origin: Origin | None = None

    @classmethod
    def from_finished(cls, finished: Finished) -> Self:
        blobs, columns, rows = finished.blobs, finished.job.columns, finished.input()
        model = blobs.only(MODEL)
        texts = all_texts(rows, columns)
        placed = blobs.load(PLACEMENT), blobs.load(REGIONS), blobs.load(DUPLICATES).duplicate_of
        documents = mapped_if_large(tables.documents(tables.ids_of(rows, columns), texts, *placed))
        large = {"documents": held(documents), "input": held(rows), "neighbours": NeighbourTable(finished)}
        if finished.job.settings.all_pairs is not None:
            large["pairs"] = LazyTable(lambda: tables.pairs(finished))
        result = cls(summary.describe_job(finished, documents), model, large)
        result.texts = texts
        return result.counted()

    @cached_property
    def settings(self) -> Settings:
        settings = Settings.from_json(self.info["settings"])
        return replace(settings, model=None) if settings.trainer == "online" else settings  # 0.1 ignored it

    @cached_property
    def columns(self) -> Columns:
        return Columns.from_json(self.info["columns"])

    @property
    def documents(self) -> pa.Table:
        return self.large_tables["documents"]()

    @documents.setter
    def documents(self, table: pa.Table) -> None:
        self.large_tables = self.large_tables | {"documents": held(table)}

    @property
    def input(self) -> pa.Table:
        """The rows as read, with all their columns."""
        return self.large_tables["input"]()

    @property
    def column_names(self) -> list[str]:
        """Of the input."""
        return self.large_tables["input"].names

    @property
    def other_columns(self) -> list[str]:
        """All of the input's but the text and the id."""
        return [name for name in self.column_names if name not in (*self.columns.text, self.columns.id)]

    def column(self, name: str) -> pa.ChunkedArray:
        """One column of the input, without reading the others."""
        return self.large_tables["input"].select([name])[0]

    @cached_property
    def texts(self) -> pa.Array:
        names = [name for name in self.column_names if name in self.columns.text]
        return all_texts(self.large_tables["input"].select(names), self.columns)

    def typed(self, name: str) -> Typed:
        """One of the input's columns, as the numbers, dates or categories that people meant."""
        if name not in self._typed:
            self._typed[name] = typed(name, self.column(name), self.settings)
        return self._typed[name]

    @cached_property
    def _typed(self) -> dict[str, Typed]:
        return {}

    @property
    def neighbours(self) -> pa.Table:
        return self.large_tables["neighbours"]()

    def neighbours_of(self, rows: np.ndarray) -> pa.Table:
        """The part of `neighbours` that belongs to these rows, in their order."""
        return self.large_tables["neighbours"].of(rows)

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
        numbers = self.cluster_numbers
        described = list(map(self.describe().__getitem__, numbers))
        examples = (self.texts[item.typical[0]].as_py() if item.typical else "" for item in described)
        return pa.table(
            {
                "cluster": numbers,
                "name": pa.array([item.name for item in described], pa.string()),
                "size": self.sizes[numbers],
                "terms": pa.array([", ".join(item.terms) for item in described], pa.string()),
                "example": pa.array(
                    [tables.excerpt(text, EXAMPLE_CHARACTERS) for text in examples], pa.string()
                ),
            }
        )

    @property
    def hits(self) -> np.ndarray:
        """The number of rows in each cell."""
        return self.model.load(MAP).hits

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each cluster, by its number. Edits leave numbers that have none."""
        return np.bincount(self.regions(), self.hits).astype(np.int64)

    @property
    def ignored(self) -> list[int]:
        """The clusters that the user keeps out of counts and charts."""
        return self.info.get("ignored", [])

    @property
    def cluster_numbers(self) -> np.ndarray:
        """Of the clusters that have rows and are not ignored."""
        return np.setdiff1d(np.flatnonzero(self.sizes), self.ignored).astype(np.int32)

    @property
    def pinned(self) -> np.ndarray:
        return self.model.get_or(PINNED, np.zeros(0, np.int32))

    @property
    def next_number(self) -> int:
        """No cluster of this map has had this number, or a higher one."""
        return max(self.info.get("next_number", 0), int(self.regions().max()) + 1)

    def regions(self, level: Level = "cluster") -> np.ndarray:
        """Each cell's group at a level."""
        if level not in get_args(Level):
            raise InputError(f"There is no level {level!r}. Give one of {', '.join(get_args(Level))}.")
        return getattr(self.model.load(REGIONS), level)

    def groups(self, level: Level = "cluster") -> np.ndarray:
        """Each row's group at a level, or -1 for a row that is not on the map."""
        return tables.groups_of(self.model.load(PLACEMENT).cell, self.regions(level))

    def describe(self, level: Level = "cluster") -> list[naming.Description]:
        """The name, the distinguishing terms and the typical rows of each group at a level, by its number."""
        regions = self.regions(level)
        if level != "cluster" and np.array_equal(regions, self.regions()):
            return self.describe()
        with self._describing[level]:
            if level not in self.described:
                self.described[level] = self.describe_afresh(level)
        shown = self.shown_names if level == "cluster" else {}
        return [
            replace(item, name=shown[group]) if group in shown else item
            for group, item in enumerate(self.described[level][: regions.max() + 1])
        ]

    @cached_property
    def _describing(self) -> dict[str, threading.Lock]:
        """Levels are described side by side, and each only once."""
        return {level: threading.Lock() for level in get_args(Level)}

    def describe_afresh(self, level: Level) -> list[naming.Description]:
        """With automatic names, from the rows that the groups hold now."""
        groups, count, fit = (
            self.groups(level),
            int(self.regions(level).max()) + 1,
            self.model.load(PLACEMENT).fit,
        )
        corpus, language = (self.texts, self.tfidf, self.model.load(TERMS)), self.info["language"]
        templates = templates_of(self.model, self.settings)
        return naming.describe(*corpus, groups, count, fit, self.settings, language, templates)

    def names_of(self, clusters: pa.ChunkedArray) -> pa.ChunkedArray:
        return pa.array([item.name for item in self.describe()], pa.large_string()).take(clusters)

    @property
    def shown_names(self) -> dict[int, str]:
        """The user's name for each cluster that has one."""
        return given_names.shown_names(self.given_names, self.regions(), self.hits)

    def corrected_texts(self) -> pa.Array:
        """Each row's text with the run's corrections made, and nothing else changed."""
        templates, edits = templates_of(self.model, self.settings), self.model.load(EDITS)
        rows, place = np.unique(edits.row, return_inverse=True)
        edits = edits._replace(row=place.astype(edits.row.dtype))

        def corrected(start: int) -> pa.Array:
            texts = self.texts.take(rows[start : start + _CORRECTED_AT_ONCE])
            return corrected_texts(texts, edits, self.settings, templates, start)

        with ThreadPoolExecutor(available_cores()) as pool:
            parts = [self.texts[:0], *pool.map(corrected, range(0, len(rows), _CORRECTED_AT_ONCE))]
        is_changed = np.bincount(rows, minlength=len(self.texts)) > 0
        return pc.replace_with_mask(self.texts, is_changed, pa.concat_arrays(parts))

    def changed(self, **parts: Any) -> Self:
        """A copy with these fields replaced. It shares the rest."""
        parts.setdefault("described", dict(self.described))
        new = replace(self, **parts)
        if new.large_tables["input"] is self.large_tables["input"]:
            if "texts" in vars(self):
                new.texts = self.texts
            if (new.settings.date_order, new.settings.decimal) == (
                self.settings.date_order,
                self.settings.decimal,
            ):
                new._typed = self._typed
        return new

    def with_settings(self, date_order: str | None = None, decimal: str | None = None) -> Self:
        """The same result, with the settings for reading its columns that are given."""
        given = {name: value for name, value in (("date_order", date_order), ("decimal", decimal)) if value}
        return self.changed(info=self.info | {"settings": self.info["settings"] | given}) if given else self

    def regrouped(self, regions: Regions, ignored: Collection[int]) -> Self:
        """The same cells in other groups. The caller sees to the descriptions of the clusters."""
        model = Blobs(self.model)
        model.save(REGIONS, regions)
        same = {
            level for level in get_args(Level) if np.array_equal(self.regions(level), getattr(regions, level))
        }
        described = {level: items for level, items in self.described.items() if level in {"cluster", *same}}
        info = self.info | {
            "ignored": sorted({*ignored} & {*regions.cluster.tolist()}),
            "next_number": self.next_number,
        }
        return self.changed(info=info, model=model, described=described).tabulated()

    def with_rows_placed(self, rows: np.ndarray, placement: Placement) -> Self:
        """With these rows in other cells. The caller sees to the descriptions of the clusters."""
        model, grid = Blobs(self.model), self.model.load(MAP)
        cell, fit = (column.copy() for column in model.load(PLACEMENT))
        cell[rows], fit[rows] = placement
        model.setdefault(TRAINED_MAP.name, model[MAP.name])
        model.save(PLACEMENT, Placement(cell, fit))
        model.save(MAP, grid._replace(hits=np.bincount(cell + 1, minlength=len(grid.hits) + 1)[1:]))
        gone = set(rows.tolist())
        described = {
            level: [replace(item, typical=[row for row in item.typical if row not in gone]) for item in items]
            for level, items in self.described.items()
        }
        return self.changed(model=model, described=described).tabulated()

    def tabulated(self) -> Self:
        """With `documents`, the counts and the scores in step with the model."""
        ids, duplicate_of = self.documents["id"], self.documents["duplicate_of"].fill_null(-1).to_numpy()
        placed = self.model.load(PLACEMENT), self.model.load(REGIONS), duplicate_of, self.ignored
        new = self.changed()
        new.documents = tables.documents(ids, self.texts, *placed)
        return new.counted()

    def counted(self) -> Self:
        """Bring the figures that depend on the clusters up to date, in place."""
        ignored, quality = self.sizes[self.ignored], dict(self.info["quality"])
        counts = {
            "ok": int(self.sizes.sum() - ignored.sum()),
            "ignored": int(ignored.sum()),
            "clusters": int(np.count_nonzero(self.sizes) - np.count_nonzero(ignored)),
        }
        if self.columns.label:
            quality |= summary.label_scores(self.column(self.columns.label), self.groups())
        self.info = self.info | {"counts": self.info["counts"] | counts, "quality": quality}
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)} | {"origin": None}

    def __repr__(self) -> str:
        return "<textcomb.Result: {rows:,} rows in {clusters:,} clusters>".format(**self.info["counts"])


Data = TypeVar("Data", bound=ResultData)
