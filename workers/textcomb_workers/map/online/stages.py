"""The map of recipes v1 to v3: trained online on the weights themselves. Each cell is a cluster."""

import numpy as np
from scipy.sparse import csr_array

from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Blob, Stage, Unit, single
from textcomb_workers.errors import InputError
from textcomb_workers.map.cut import cut
from textcomb_workers.map.grid import hexgrid
from textcomb_workers.map.online import som as online_som
from textcomb_workers.numerics.products import with_unit_rows
from textcomb_workers.weights.stages import matrix

MOST_WEIGHTS = 4_000_000  # cells x terms: every step of training rewrites them all
NOVEL_SHARE = 0.02  # a new text is novel if it fits worse than all but this share of the map's own


def train(unit: Unit) -> None:
    settings, weights = unit.settings, matrix(unit.load("weights"))
    shape, unit_rows = settings.map or (1, 2), settings.row_scale == "unit"
    cells, terms = shape[0] * shape[1], weights.shape[1]
    if cells * terms > MOST_WEIGHTS:
        raise InputError(
            f"The online map is limited to {MOST_WEIGHTS:,} weights, and {cells:,} cells of {terms:,} terms "
            "have more. Choose a smaller --map, or leave out --recipe."
        )
    has_terms = np.diff(weights.indptr) > 0
    rows = _scaled(weights[has_terms], unit_rows)
    codebook, steps = online_som.train(rows, shape, settings.schedule, settings.seed, unit.check)
    found = online_som.nearest(rows, codebook)
    cell, fit = _placement(found, has_terms)
    hits = np.bincount(found.cell, minlength=cells)
    unit.save(
        "map",
        codebook=codebook.reshape(*shape, terms),
        hits=hits,
        online=True,
        steps=steps,
        unit_rows=unit_rows,
        novel_below=float(np.quantile(fit[has_terms], NOVEL_SHARE)),
    )
    unit.save("placement", cell=cell, fit=fit)
    used = int(np.count_nonzero(hits))
    unit.save("regions", **cut(unit.saved["map"], min(settings.clusters or used, used)))
    beside = (hexgrid.neighbours(*shape)[found.cell] == found.second[:, None]).any(axis=1)
    torn = float(1 - beside.mean()) if cells > 1 else 0.0
    unit.save("map_scores", quantisation_error=float(found.distance.mean()), topographic_error=torn)


def place(trained: Blob, weights: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cell, the fit and the novel flag of new rows, on the blob `map` that `train` saved."""
    has_terms = np.diff(weights.indptr) > 0
    codebook = trained["codebook"].reshape(len(trained["hits"]), -1)
    found = online_som.nearest(_scaled(weights[has_terms], trained["unit_rows"]), codebook)
    cell, fit = _placement(found, has_terms)
    return cell, fit, fit < trained["novel_below"]


def _scaled(rows: csr_array, unit_rows: bool) -> csr_array:
    return with_unit_rows(rows, rows.data) if unit_rows else rows


def _placement(found: online_som.Nearest, has_terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cell, fit = np.full(len(has_terms), -1, np.int32), np.zeros(len(has_terms), np.float32)
    cell[has_terms], fit[has_terms] = found.cell, np.clip(found.cosine, 0, 1)
    return cell, fit


def _if_online(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "online" else []


STAGES = (Stage("online map", "map", train, _if_online, reads=("weights",)),)
