"""Writes a result to a folder: a whole new one, or what a change did to the one that is there."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from textcomb.execution.choice import available_cores
from textcomb.folder.edited_names import LISTED, listed
from textcomb.folder.manifest import FORMAT, check_destination, read_bytes, read_info
from textcomb.folder.parquet import write_parquet
from textcomb.folder.reading import BEHIND, NAMES, read_result, sources_of
from textcomb.folder.snapshot import CLUSTERS, Snapshot, stamp
from textcomb.folder.transaction import Transaction, transaction
from textcomb.outputs.report.page import write_page
from textcomb.outputs.report.picture import write_picture
from textcomb.outputs.writers import write_table
from textcomb.outputs.writers.strings import concatenation
from textcomb.results import given_names
from textcomb.results.data import Data, Names, Origin, ResultData
from textcomb.results.editing import log
from textcomb.results.queries import stored_rows
from textcomb.results.themes.tagging import THEMES, in_step
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Blobs, Fields, to_fields
from textcomb_workers.errors import InputError
from textcomb_workers.map.data import PLACEMENT

LOG = "edits.log"
DRAWINGS = ("map.png", "report.html")

logger = logging.getLogger(__name__)


def write_result(result: ResultData, folder: Path, overwrite: bool, report_texts: bool) -> list[Path]:
    """Returns the user's files that were kept under another name."""
    check_destination(folder, overwrite)
    with transaction(folder) as change:
        check_destination(folder, overwrite)  # another command may have come first
        started = time.perf_counter()
        result.info = result.info | {"report_texts": report_texts}
        kept = _take_over(result, change) if change.earlier else []
        result = in_step(result)
        _stage(result, change, leave=())
        seconds = {"write": round(time.perf_counter() - started, 3)}  # a copy keeps the run's own
        result.info = result.info | {"seconds": result.info["seconds"] | seconds | result.info["seconds"]}
        return kept + change.commit(result.info)


def change_result(
    folder: Path,
    edit: Callable[[Data], Data],
    kind: type[Data],
    known: Data | None = None,
    draw: bool = True,
    leave: Collection[str] = (),
    patience: float = math.inf,
) -> Data:
    """Read the folder's result, `edit` it and write what changed, with no other writer in between.

    `known` is a result that was read from the folder, and spares reading it again if it is still current.
    """
    if not read_info(folder):
        Snapshot.of(folder)  # says what is wrong, before a lock is put in a folder that is not ours
    with transaction(folder, patience) as change:
        is_current = known and known.origin and known.origin.stamp == stamp(folder)
        earlier = known if known and is_current else read_result(folder, kind)
        model = Blobs(earlier.model)
        model.save(LISTED, listed(earlier))
        result = in_step(edit(earlier.changed(model=model)))

        sources, written = sources_of(result), earlier.origin.sources if earlier.origin else {}
        same = [name for name, source in sources.items() if written.get(name) is source]
        _stage(result, change, leave=[*same, *leave, *(() if draw else DRAWINGS)])
        result.info = result.info | {"format": FORMAT}
        for path in change.commit(result.info | ({} if draw else {BEHIND: True})):
            logger.warning("Your edited file was kept as %s", path)
        result.origin = Origin(folder.resolve(), stamp(folder), sources_of(result), not draw)
    return result


def _stage(result: ResultData, change: Transaction, leave: Collection[str]) -> None:
    def put(name: str, writer: Callable[[Path], object]) -> None:
        if name in leave and name in change.earlier:
            change.leave(name)
        else:
            change.write(name, writer)

    stop = threading.Event()
    writers: dict[str, Callable[[Path], object]] = {
        name: partial(_write_bulk, result, source, stop)
        for name, source in sources_of(result).items()
        if name != f"model/{LISTED.name}.blob"
    }
    writers[CLUSTERS] = lambda path: write_table(result.clusters, path)
    writers["map.png"] = partial(write_picture, result)
    if lines := _log_text(result):
        writers[LOG] = lambda path: path.write_bytes(lines)
    # Arrow and NumPy write without the GIL, so the other files are written while Python makes the page.
    pool = ThreadPoolExecutor(available_cores())
    try:
        written = pool.map(put, writers, writers.values())
        put("report.html", lambda path: write_page(result, path, texts=result.info["report_texts"]))
        list(written)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    names = Names.of(result.given_names, result.described)  # last: drawing describes the levels
    for key, blob in (NAMES, names), (LISTED, listed(result)):
        change.write(f"model/{key.name}.blob", partial(_write_blob, to_fields(blob)))


def _write_bulk(result: ResultData, source: Any, stop: threading.Event, path: Path) -> None:
    if path.suffix == ".blob":
        _write_blob(source, path)
    elif path.suffix == ".parquet":
        write_parquet(source, path, stop)
    elif path.name == "vocabulary.txt":
        path.write_bytes(concatenation(result.vocabulary, "\n"))
    else:
        write_table(result.corrections, path)


def _write_blob(fields: Fields, path: Path) -> None:
    with path.open("wb") as file:
        codec.write_file(file, fields)


def _log_text(result: ResultData) -> bytes:
    return "".join(f"{entry.time}  {entry.text}\n" for entry in log.entries(result)).encode()


def _take_over(result: ResultData, change: Transaction) -> list[Path]:
    """Give `result` the names that the user gave in the result that it replaces.

    Returns the files that were kept because they tell of names or edits that find no place in it.
    """
    try:
        earlier = read_result(change.folder, ResultData)
        lost = [
            entry
            for entry in log.entries(earlier)
            if entry.action not in ("rename", "recut", "undo") and entry not in log.entries(result)
        ]
        missing = [name for name in earlier.given_names if name not in result.given_names]
        rows = stored_rows(earlier, result.texts) if missing else None
    except InputError:  # a damaged result, whose edited files are kept all the same
        return []
    is_descendant = result.origin is not None and result.origin.folder == change.folder.resolve()
    if lost and is_descendant:
        raise InputError(
            f"{change.folder} has changed since this result was loaded ({lost[-1].text}) Load it again and "
            "repeat your edits, or save to another folder."
        )
    if is_descendant:  # a name that it lacks may be one that it took away
        is_new = [entry not in log.entries(result) for entry in log.entries(earlier)]
        missing = missing if any(is_new) else []
    kept = [change.give_to_user(LOG, _log_text(earlier))] if lost else []
    if lost:
        logger.warning("Of the edits and updates of the earlier map, only its names carry over to a new one.")
    if THEMES in earlier.info and THEMES not in result.info:
        logger.warning("The themes of the earlier map do not carry over. Run `textcomb tag` again.")
    if missing and rows is not None:
        old_cells = earlier.model.load(PLACEMENT).cell[rows[rows >= 0]]
        new_cells = result.model.load(PLACEMENT).cell[rows >= 0]
        carried = given_names.carry_over(missing, old_cells, new_cells, result.regions())
        result.given_names = carried + result.given_names
        if {name.name for name in missing} - {item.name for item in result.describe()}:
            kept.append(change.give_to_user(CLUSTERS, read_bytes(change.folder / CLUSTERS)))
    return kept
