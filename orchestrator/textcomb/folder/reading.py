"""Opens a result folder. No file is decoded before it has been checked."""

from codecs import BOM_UTF8
from pathlib import Path

from isal.isal_zlib import crc32

from textcomb.folder import format_1
from textcomb.folder.edited_names import with_edited_names
from textcomb.folder.manifest import FORMAT
from textcomb.folder.parquet import StoredTable
from textcomb.folder.snapshot import CLUSTERS, Snapshot, stamp
from textcomb.folder.transaction import tidy
from textcomb.migrations import upgraded
from textcomb.results import tables
from textcomb.results.data import Data, Names, Origin, ResultData
from textcomb.results.editing.log import entries
from textcomb.results.large import LargeTable, held
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Blobs, Key, from_fields
from textcomb_workers.map.data import PLACEMENT, REGIONS
from textcomb_workers.spelling.data import CORRECTIONS
from textcomb_workers.weights.data import TERMS

NAMES = Key("names", Names)
BEHIND = "page_is_behind"  # in run.json: the last change did not redraw the page and the picture


def read_result(folder: Path, kind: type[Data]) -> Data:
    tidy(folder)
    snapshot = Snapshot.of(folder)
    with snapshot.decoding():
        result = _decoded(snapshot, kind)
    sources, logged = sources_of(result), len(entries(result))
    if snapshot.info["format"] < FORMAT:
        del sources["documents.parquet"]  # it has gained a column; the model's files have new names
    if (
        snapshot.clusters.removeprefix(BOM_UTF8).strip()
        and crc32(snapshot.clusters) != snapshot.checksums[CLUSTERS]
    ):
        result = with_edited_names(result, folder / CLUSTERS)
        if stamp(folder) != snapshot.stamp:  # the file was of a later state
            return read_result(folder, kind)
    is_behind = result.info.pop(BEHIND, False) or len(entries(result)) > logged
    result.origin = Origin(folder.resolve(), snapshot.stamp, sources, is_behind)
    return result


def sources_of(result: ResultData) -> dict[str, object]:
    """For each file that need not be rewritten at every change, the object that it is written from."""
    return {
        **{f"{name}.parquet": table for name, table in result.large_tables.items()},
        **{f"model/{name.replace('/', '.')}.blob": fields for name, fields in result.model.items()},
        "vocabulary.txt": result.model[TERMS.name],
        "corrections.csv": result.model[CORRECTIONS.name],
    }


def _decoded(snapshot: Snapshot, kind: type[Data]) -> Data:
    large: dict[str, LargeTable] = {
        name.removesuffix(".parquet"): StoredTable(snapshot, name)
        for name in snapshot.checksums
        if name.endswith(".parquet")
    }
    if snapshot.info["format"] == 1:
        documents = large["documents"]()
        model = upgraded(format_1.read_model(snapshot, documents), 1)
        fine = tables.groups_of(model.load(PLACEMENT).cell, model.load(REGIONS).fine)
        large["documents"] = held(documents.append_column("fine", tables.unless_negative(fine)))
    else:
        blobs = {
            name: Path(name).stem.replace(".", "/") for name in snapshot.checksums if name.endswith(".blob")
        }
        model = Blobs({blob: codec.from_file_bytes(snapshot.verified(name)) for name, blob in blobs.items()})
    return kind(snapshot.info, model, large, *from_fields(Names, model.pop(NAMES.name)).parsed())
