"""Opens a result folder."""

from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from textcomb.folder.manifest import checksum, read_info
from textcomb.folder.model import NAMES, Names, read_model
from textcomb.inputs import read_small_table
from textcomb.results import given_names
from textcomb.results.data import ResultData
from textcomb.results.given_names import GivenName
from textcomb.results.naming import Description
from textcomb_workers.engine.blobs import from_fields
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import MAP

Opened = TypeVar("Opened", bound=ResultData)


def read_result(folder: Path, kind: type[Opened]) -> Opened:
    info = read_info(folder)
    if info is None:
        raise InputError(f"{folder} is not a textcomb result. Give the folder that `textcomb run -o` wrote.")
    files = info.pop("files")
    try:
        result = _read_files(folder, info, list(files), kind)
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise InputError(
            f"The result in {folder} is damaged ({error}). Copy it again, or rerun it."
        ) from error
    if (folder / "clusters.csv").is_file() and checksum(folder, "clusters.csv") != files["clusters.csv"]:
        _take_edited_names(result, folder / "clusters.csv")
    return result


def _read_files(folder: Path, info: dict[str, Any], files: list[str], kind: type[Opened]) -> Opened:
    model = read_model(folder, files, info["format"])
    names = from_fields(Names, model.pop(NAMES.name))
    # Opened now and read when used: the tables stay this result's even if the folder is overwritten.
    large = {
        name: cache(pq.ParquetFile(pa.memory_map(str(folder / f"{name}.parquet"))).read)
        for name in ("input", "neighbours", "pairs")
        if f"{name}.parquet" in files
    }
    return kind(
        info,
        model,
        pq.ParquetFile(folder / "documents.parquet").read(),
        dict(large),
        [GivenName(**name) for name in names.given],
        {level: [Description(**item) for item in items] for level, items in names.described.items()},
    )


def _take_edited_names(result: ResultData, path: Path) -> None:
    table = read_small_table(path)
    if not {"cluster", "name"} <= set(table.column_names):
        raise InputError(f"{path} needs its columns cluster and name. Put them back, or move the file away.")
    written = {str(cluster): item.name for cluster, item in enumerate(result.describe())}
    regions, hits = result.regions(), result.model.load(MAP).hits
    for row in table.to_pylist():
        cluster, name = row["cluster"].strip().removesuffix(".0"), row["name"].strip()
        if cluster and cluster not in written:
            raise InputError(
                f"{path} names a cluster {cluster!r}, which this result lacks. Edit only the names."
            )
        if cluster and name != written[cluster]:
            result.given_names = given_names.rename(result.given_names, int(cluster), name, regions, hits)
