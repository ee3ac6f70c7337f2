"""Writes a result folder, or the part of one that a recut changes."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from textcomb.folder.manifest import FORMAT, check_destination, read_info, write_info
from textcomb.folder.model import NAMES, Names, write_model
from textcomb.folder.reading import read_result
from textcomb.folder.staging import staging
from textcomb.outputs.report.page import write_page
from textcomb.outputs.report.picture import write_picture
from textcomb.outputs.writers import write_table
from textcomb.results import given_names
from textcomb.results.data import ResultData
from textcomb.results.queries import stored_rows
from textcomb_workers.engine.blobs import Blobs, to_fields
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import PLACEMENT, REGIONS


def write_result(result: ResultData, folder: Path, overwrite: bool, report_texts: bool) -> list[Path]:
    check_destination(folder, overwrite)
    started, precious, kept = time.perf_counter(), _inherit_names(result, folder), list[Path]()
    result.info = result.info | {"report_texts": report_texts}
    # Arrow and NumPy write without the GIL, so the bulk is written while Python names and draws.
    with staging(folder, kept, precious) as staged, ThreadPoolExecutor(2) as pool:
        writing = [pool.submit(_write_bulk, result, staged)]
        for name, table in result.large_tables.items():
            writing.append(pool.submit(_write_parquet, table(), staged / f"{name}.parquet"))
        _write_clustering(result, staged)
        for task in writing:
            task.result()
        seconds = dict(result.info["seconds"])
        seconds.setdefault("write", round(time.perf_counter() - started, 3))  # a copy keeps the run's own
        result.info = result.info | {"seconds": seconds}
        write_info(staged, result.info, untouched={})
    return kept


def write_recut(result: ResultData, folder: Path) -> list[Path]:
    """Bring the folder that `result` was recut from up to date."""
    kept: list[Path] = []
    with staging(folder, kept) as staged:
        _write_clustering(result, staged)
        files = (read_info(folder) or {})["files"]
        if result.info["format"] == FORMAT:
            write_model(staged, result.model.only([REGIONS]))
        else:
            write_model(staged, result.model)
            files = {name: crc for name, crc in files.items() if not name.startswith("model/")}
        write_info(staged, result.info, untouched=files)
    return kept


def _write_bulk(result: ResultData, staged: Path) -> None:
    write_model(staged, result.model)
    terms = "".join(f"{term}\n" for term in result.vocabulary.to_pylist())
    (staged / "vocabulary.txt").write_text(terms, "utf-8", newline="\n")
    write_table(result.corrections, staged / "corrections.csv")


def _write_clustering(result: ResultData, staged: Path) -> None:
    """The files that depend on how the cells are grouped."""
    write_table(result.clusters, staged / "clusters.csv")
    _write_parquet(result.documents, staged / "documents.parquet")
    write_picture(result, staged / "map.png")
    write_page(result, staged / "report.html", texts=result.info["report_texts"])
    described = {level: list(map(asdict, items)) for level, items in result.described.items()}
    names = Names(list(map(asdict, result.given_names)), described)
    write_model(staged, Blobs({NAMES.name: to_fields(names)}))


def _write_parquet(table: pa.Table, path: Path) -> None:
    """Dictionaries and statistics would double the time, and gain little on texts, scores and row numbers."""
    whole = {field.name: "DELTA_BINARY_PACKED" for field in table.schema if field.name in ("row", "rank")}
    whole = {name: encoding for name, encoding in whole.items() if pa.types.is_integer(table[name].type)}
    pq.write_table(table, path, use_dictionary=False, write_statistics=False, column_encoding=whole)


def _inherit_names(result: ResultData, folder: Path) -> list[str]:
    """Give `result` the names that the user gave in the result that it replaces.

    Returns the files to keep because some of their names found no place.
    """
    try:
        earlier = read_result(folder, ResultData)
    except InputError:  # no result, or a damaged one, whose edited files are kept all the same
        return []
    missing = [name for name in earlier.given_names if name not in result.given_names]
    if missing:
        rows = stored_rows(earlier, result.texts)
        old_cells = earlier.model.load(PLACEMENT).cell[rows[rows >= 0]]
        new_cells = result.model.load(PLACEMENT).cell[rows >= 0]
        carried = given_names.carry_over(missing, old_cells, new_cells, result.regions())
        result.given_names = carried + result.given_names
    shown = {item.name for item in result.describe()}
    return [] if all(name.name in shown for name in missing) else ["clusters.csv"]
