"""The map of recipes v1 to v3: trained online on the weights themselves. Each cell is a cluster."""

import numpy as np

from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, single
from textcomb_workers.errors import InputError
from textcomb_workers.map.cut import cut
from textcomb_workers.map.data import MAP, MAP_ERRORS, ONLINE, PLACEMENT, REGIONS, Map, MapErrors, Online
from textcomb_workers.map.grid import hexgrid
from textcomb_workers.map.online import som
from textcomb_workers.map.online.place import placement_of, scaled_rows
from textcomb_workers.weights.data import WEIGHTS

MOST_WEIGHTS = 4_000_000  # cells x terms: every step of training rewrites them all
NOVEL_SHARE = 0.02  # a new text is novel if it fits worse than all but this share of the map's own


def train(unit: Unit) -> None:
    settings, weights = unit.settings, unit.load(WEIGHTS).matrix()
    shape = settings.map or (1, 2)
    cells, terms = shape[0] * shape[1], weights.shape[1]
    if cells * terms > MOST_WEIGHTS:
        raise InputError(
            f"The online map is limited to {MOST_WEIGHTS:,} weights, and {cells:,} cells of {terms:,} terms "
            "have more. Choose a smaller --map, or leave out --recipe."
        )
    has_terms = np.diff(weights.indptr) > 0
    rows = scaled_rows(weights, settings)
    codebook, steps = som.train(rows, shape, settings.schedule, settings.seed, unit.check)
    found = som.nearest(rows, codebook)
    placement = placement_of(found, has_terms)
    hits = np.bincount(found.cell, minlength=cells)
    used = int(np.count_nonzero(hits))
    one_region = np.zeros(cells, np.int32)
    trained = Map(codebook.reshape(*shape, terms), hits, owner=one_region, chosen=used, group=one_region)
    unit.save(MAP, trained)
    unit.save(ONLINE, Online(steps, float(np.quantile(placement.fit[has_terms], NOVEL_SHARE))))
    unit.save(PLACEMENT, placement)
    unit.save(REGIONS, cut(trained, min(settings.clusters or used, used)))
    beside = (hexgrid.neighbours(*shape)[found.cell] == found.second[:, None]).any(axis=1)
    topographic_error = float(1 - beside.mean()) if cells > 1 else 0.0
    unit.save(MAP_ERRORS, MapErrors(float(found.distance.mean()), topographic_error))


def _if_online(job: Job) -> list[str]:
    return single(job) if job.settings.trainer == "online" else []


STAGES = (Stage("online map", "map", train, _if_online, reads=(WEIGHTS,)),)
