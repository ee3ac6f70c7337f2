"""model/ holds a file for each blob. Never pickle."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from textcomb.migrations import upgraded
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Blobs, Fields, Key


class Names(NamedTuple):
    given: list[dict[str, Any]]  # each a `GivenName`
    described: dict[str, list[dict[str, Any]]]  # by level, each a `Description`


NAMES = Key("names", Names)


def write_model(folder: Path, model: Blobs) -> None:
    for name, fields in model.items():
        with (folder / "model" / f"{name}.blob").open("wb") as file:
            codec.write_file(file, fields)


def read_model(folder: Path, files: list[str], version: int) -> Blobs:
    suffix, read = (".json", _read_format_1) if version == 1 else (".blob", codec.read_file)
    paths = [folder / name for name in files if name.startswith("model/") and name.endswith(suffix)]
    return upgraded(Blobs({path.stem: read(path) for path in paths}), version)


def _read_format_1(path: Path) -> Fields:
    """A blob was `NAME.json`, with its arrays in `NAME.FIELD.npy` and `NAME.FIELD.arrow`."""
    index = json.loads(path.read_bytes())
    fields = index["values"]
    for field, kind in index["arrays"].items():
        if kind == "numpy":
            fields[field] = np.load(path.with_suffix(f".{field}.npy"))
        else:
            table = pa.ipc.open_file(path.with_suffix(f".{field}.arrow").read_bytes()).read_all()
            fields[field] = table if kind == "table" else table[0].combine_chunks()
    return fields
