"""Reads the model of a folder of format 1, which had no checksums for it.

In their place, its arrays are held against each other and against the files that do have one. That finds
every index that would lead a kernel astray and lost stretches of a file, but not a change to one weight.
"""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal.isal_zlib import crc32
from scipy.sparse import csr_array

from textcomb.folder.snapshot import Snapshot, damaged
from textcomb_workers.engine.blobs import Blobs, Fields
from textcomb_workers.map.grid import hexgrid
from textcomb_workers.weights.tfidf import inverse_frequency

Checks = Iterator[tuple[str, Any]]  # a file, and whether it is sound; each check may rely on those before it
_TELLING_ROWS = 40  # a smaller table may end in zeros by chance
ROUNDING = 0.01  # allowed in the length of a vector of 16-bit floats


def read_model(snapshot: Snapshot, documents: pa.Table) -> Blobs:
    names = (name.removesuffix(".json") for name in snapshot.checksums if name.endswith(".json"))
    model = Blobs({name.removeprefix("model/"): _read_blob(snapshot, name) for name in names})
    for checks in (
        _check_weights(model, snapshot, len(documents)),
        _check_spelling(model, snapshot, len(documents)),
        _check_cells(model, documents),
        _check_classifier(model),
    ):
        for name, is_sound in checks:
            if not is_sound:
                raise damaged(snapshot.folder, f"model/{name} does not agree with the other files")
    return model


def _read_blob(snapshot: Snapshot, name: str) -> Fields:
    """A blob was `NAME.json`, with its arrays in `NAME.FIELD.npy` and `NAME.FIELD.arrow`."""
    index = json.loads(bytes(snapshot.verified(f"{name}.json")))
    fields = index["values"]
    for field, kind in index["arrays"].items():
        if kind == "numpy":
            fields[field] = np.load(io.BytesIO(snapshot.verified(f"{name}.{field}.npy")))
            if fields[field].dtype.kind == "f" and not np.isfinite(fields[field]).all():
                raise ValueError(f"{name}.{field}.npy holds NaN or infinity")
        else:
            table = pa.ipc.open_file(pa.py_buffer(snapshot.verified(f"{name}.{field}.arrow"))).read_all()
            table.validate(full=True)
            fields[field] = table if kind == "table" else table[0].combine_chunks()
    return fields


def _check_weights(model: Blobs, snapshot: Snapshot, rows: int) -> Checks:
    weights, terms, settings = model["weights"], model["terms"], snapshot.info["settings"]
    indptr, indices, data = (weights[field] for field in ("indptr", "indices", "data"))
    lengths, df, idf = np.diff(indptr), terms["df"], terms["idf"]
    vocabulary = "".join(f"{term}\n" for term in terms["terms"].to_pylist())
    yield "terms.terms.arrow", crc32(vocabulary.encode()) == snapshot.checksums["vocabulary.txt"]
    yield "terms.json", weights["terms"] == len(terms["terms"]) == len(terms["labels"]) == len(df) == len(idf)
    yield "terms.df.npy", _within(df, 1, terms["documents"] + 1)
    expected = inverse_frequency(df, terms["documents"], settings["idf"], settings["idf_floor"])
    yield "terms.idf.npy", np.allclose(idf, expected)
    yield "weights.indptr.npy", len(lengths) == rows and indptr[0] == 0 and (lengths >= 0).all()
    yield "weights.indices.npy", indptr[-1] == len(indices) == len(data) and _within(indices, 0, len(df))
    yield "weights.indices.npy", np.array_equal(np.bincount(indices, minlength=len(df)), df * (idf > 0))
    yield "weights.indices.npy", csr_array((data, indices, indptr), (rows, len(df))).has_canonical_format
    starts = indptr[:-1][lengths > 0]
    is_scaled = settings["measure"] != "cosine" or np.allclose(np.add.reduceat(data * data, starts), 1, 1e-3)
    yield "weights.data.npy", is_scaled and (data > 0).all()

    of_row, first = model["distinct"]["of_row"], model["distinct"]["first"]
    yield "distinct.of_row.npy", _within(of_row, -1, len(first)) and np.array_equal(of_row >= 0, lengths > 0)
    yield (
        "distinct.first.npy",
        _within(first, 0, rows) and np.array_equal(of_row[first], np.arange(len(first))),
    )
    sums = np.zeros(rows, np.float32)
    sums[lengths > 0] = np.add.reduceat(data * (indices + 1), starts)
    yield "distinct.of_row.npy", np.allclose(sums[first[of_row]][lengths > 0], sums[lengths > 0])


def _check_spelling(model: Blobs, snapshot: Snapshot, rows: int) -> Checks:
    spelling, edits, corrections = model["spelling"], model["edits"], model["corrections"]["table"]
    counts, fix, site_fix, keys = (spelling[field] for field in ("counts", "fix", "site_fix", "site_keys"))
    words, fixes = len(spelling["words"]), len(spelling["fixes"])
    yield "spelling.counts.npy", len(counts) == len(spelling["leans"]) <= words and (counts > 0).all()
    yield "spelling.fix.npy", len(fix) == len(spelling["reach"]) <= words and _within(fix, -1, fixes)
    yield "spelling.site_fix.npy", len(site_fix) == len(keys) and _within(site_fix, -1, fixes)
    yield "spelling.fix.npy", _within(np.bincount(np.append(fix, site_fix) + 1)[1:], 0, 2)
    yield "spelling.site_keys.npy", (keys[1:] > keys[:-1]).all()
    is_corrected = pc.is_in(spelling["words"][: len(fix)], corrections["word"].combine_chunks())
    yield "spelling.reach.npy", spelling["reach"][np.asarray(is_corrected)].all()

    row, token, correction = (edits[field] for field in ("row", "token", "correction"))
    yield "edits.row.npy", len(row) == snapshot.info["counts"]["corrections"] and _within(row, 0, rows)
    in_order = (np.diff(row.astype(np.int64) << 32 | token) > 0).all()
    yield "edits.token.npy", in_order and _within(token, 0, counts.sum())
    yield (
        "edits.correction.npy",
        len(correction) == len(row) and _within(correction, 0, len(edits["corrections"])),
    )
    made = pc.utf8_lower(edits["corrections"].take(correction)).unique()
    yield "edits.correction.npy", len(made) == len(pc.utf8_lower(corrections["correction"]).unique())


def _check_cells(model: Blobs, documents: pa.Table) -> Checks:
    placement, regions, trained = model["placement"], model["regions"], model["map"]
    cell, cluster = (documents[column].fill_null(-1).to_numpy() for column in ("cell", "cluster"))
    placed, (rows, cols, _) = cell >= 0, trained["codebook"].shape
    yield "placement.cell.npy", np.array_equal(placement["cell"], cell)
    yield "placement.fit.npy", np.array_equal(placement["fit"][placed], documents["fit"].drop_null())
    hits = np.bincount(cell[placed], minlength=rows * cols)
    yield "map.hits.npy", np.array_equal(trained["hits"], hits)
    groups = {f"regions.{level}.npy": regions[level] for level in ("cluster", "broad", "fine")}
    for name, group in (
        groups | ({} if trained.get("online") else {"map.home.npy": trained["home"]})
    ).items():
        yield (
            name,
            len(group) == len(hits) and _within(group, 0, len(hits)) and np.bincount(group, hits).all(),
        )
        yield name, _count_connected(group, hexgrid.neighbours(rows, cols)) == group.max() + 1
    yield "regions.cluster.npy", np.array_equal(regions["cluster"][cell[placed]], cluster[placed])
    for name, inner, outer in ("fine", "fine", "cluster"), ("broad", "cluster", "broad"):
        pairs = np.unique(regions[inner].astype(np.int64) << 32 | regions[outer])
        yield f"regions.{name}.npy", len(pairs) == regions[inner].max() + 1
    for level, described in model["names"]["described"].items():
        typical = np.array([row for item in described for row in item["typical"]], int)
        yield "names.json", len(described) == regions[level].max() + 1 and _within(typical, 0, len(cell))


def _check_classifier(model: Blobs) -> Checks:
    """Texts that share no word with any other have vectors of zeros, so only some zeros tell of damage."""
    trained, columns = model["map"], model["weights"]["terms"]
    codebook = trained["codebook"].reshape(len(trained["hits"]), -1)
    if trained.get("online"):
        yield "map.codebook.npy", codebook.shape[1] == columns and codebook[-1].any()
        return
    terms, vectors, centres, anchors = (
        trained[key] for key in ("terms", "term_vectors", "centres", "anchors")
    )
    yield "map.terms.npy", _within(terms, 0, columns) and len(np.unique(terms)) == len(terms)
    yield "map.emphasis.npy", len(trained["emphasis"]) == len(terms) and (trained["emphasis"] > 0).all()
    yield "map.term_vectors.npy", len(vectors) == len(terms) and not _is_cut_short(vectors)
    yield "map.centre.npy", not _is_cut_short(trained["centre"][vectors.any(axis=0)])
    shape = trained["home"].max() + 1, codebook.shape[1]
    yield "map.centres.npy", centres.shape == anchors.shape == shape and _has_unit_rows(centres)
    yield "map.centres.npy", centres.any(axis=1)[anchors.any(axis=1)].all()
    yield "map.codebook.npy", codebook.any(axis=1)[centres.any(axis=1)[trained["home"]]].all()
    if "odds" in trained:
        odds, keywords = trained["odds"], trained["keywords"]
        yield "map.keywords.npy", odds.shape == keywords.shape == (len(terms), len(centres))
        yield "map.keywords.npy", _has_unit_rows(keywords.T) and not _is_cut_short(keywords)
        yield "map.odds.npy", len(centres) == 1 or not _is_cut_short(odds)
        yield "map.anchors.npy", not anchors.any() or anchors[keywords.any(axis=0)].any(axis=1).all()
    else:
        yield "map.anchors.npy", not _is_cut_short(anchors)
    if "meaning_axes" in trained:
        mean, axes = trained["meaning_mean"], trained["meaning_axes"]
        yield "map.meaning_axes.npy", len(axes) == len(mean) and _has_unit_rows(axes.T)


def _within(values: np.ndarray, start: int, stop: int) -> bool:
    return values.dtype.kind in "iu" and (not values.size or (start <= values.min() and values.max() < stop))


def _has_unit_rows(vectors: np.ndarray) -> bool:
    lengths = np.linalg.norm(vectors.astype(np.float32), axis=1)
    return np.allclose(lengths[lengths > 0], 1, ROUNDING)


def _is_cut_short(table: np.ndarray) -> bool:
    """Whether a table of some size ends in a quarter of zeros, as a file whose copying stopped does."""
    return len(table) >= _TELLING_ROWS and bool(table.any()) and not table[-len(table) // 4 :].any()


def _count_connected(group: np.ndarray, neighbours: np.ndarray) -> int:
    """The number of connected patches of cells of one group."""
    cells = np.arange(len(group))
    linked = np.where((neighbours >= 0) & (group[neighbours] == group[:, None]), neighbours, cells[:, None])
    patch = cells
    while (lowest := np.minimum(patch, patch[linked].min(axis=1))).sum() < patch.sum():
        patch = lowest[lowest]
    return len(np.unique(patch))
