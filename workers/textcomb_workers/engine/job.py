"""A job is data: what to do, with which settings, on how many rows."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

from textcomb_workers.settings import Settings

Kind = Literal["run", "correct", "duplicates", "assign", "update", "tag", "tag new"]


@dataclass(frozen=True)
class Columns:
    """The roles of the input's columns. Several text columns are joined with a line break."""

    text: tuple[str, ...]
    id: str | None = None
    label: str | None = None

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Columns":
        return cls(tuple(values["text"]), values["id"], values["label"])


@dataclass(frozen=True)
class Job:
    kind: Kind
    settings: Settings
    columns: Columns
    shard_starts: tuple[int, ...]  # shard s is the blob `input/s`: rows shard_starts[s]:shard_starts[s + 1]
    cores: int  # the number of ranges that the work is cut into; it never changes the result
    embeddings: bool = False  # whether the blobs `embeddings/s` were uploaded beside the input
    name: str = ""  # for people: the input's file names
    text_bytes: int = 0  # of all the texts, for forecasts

    @property
    def rows(self) -> int:
        return self.shard_starts[-1]

    @property
    def shards(self) -> int:
        return len(self.shard_starts) - 1

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Job":
        values = json.loads(text)
        values["settings"] = Settings.from_json(values["settings"])
        values["columns"] = Columns.from_json(values["columns"])
        values["shard_starts"] = tuple(values["shard_starts"])
        return cls(**values)
