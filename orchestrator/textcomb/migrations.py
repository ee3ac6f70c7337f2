"""Blobs that an earlier release stored, in a result folder or in Redis, as this one reads them."""

import numpy as np

from textcomb_workers.embeddings.data import BY_ROWS
from textcomb_workers.engine.blobs import BARE, Blobs, Fields, family, to_fields
from textcomb_workers.map.data import FineGroups, VoteWeights

_RULES = ("fixes", "fix", "site_keys", "site_fix")
_VOTE_WEIGHTS = VoteWeights(0.75, 2.5, 0.45)  # constants of the release that wrote format 1
# For each family of format 1, the new names of its fields.
_RENAMED = {
    "spelling": {name: f"rules.{name}" for name in _RULES}
    | {"reach": "rules.max_level", "leans": "votes", "careless": "drops_accents", "noise": "error_rate"},
    "corrections": {"table": BARE},
    "corrected": {"text": BARE},
    "weights": {"terms": "columns"},
}


def upgraded(blobs: Blobs, version: int) -> Blobs:
    """Result folders and jobs share their format numbers."""
    if version > 1:
        return blobs
    new = Blobs()
    for name, fields in blobs.items():
        renamed = _RENAMED.get(family(name), {})
        new[name] = {renamed.get(field, field): value for field, value in fields.items() if field != "ranges"}
    return Blobs(new | _map_blobs(blobs["map"])) if "map" in blobs else new


def _map_blobs(old: Fields) -> dict[str, Fields]:
    """Format 1 kept all of either trainer's model in the blob `map`."""
    grid = {"codebook": old["codebook"], "hits": old["hits"]}
    if old.get("online"):
        one_region = np.zeros(len(old["hits"]), np.int32)
        return {
            "map": grid | {"owner": one_region, "chosen": len(one_region), "group": one_region},
            "online": {name: old[name] for name in ("steps", "novel_below")},
        }
    classifier = {name: old[name] for name in ("centres", "anchors")}
    classifier |= {f"space.{name}": old[name] for name in ("terms", "term_vectors", "centre", "emphasis")}
    classifier |= {"space.word_share": 1.0} | to_fields(_VOTE_WEIGHTS, "weights")
    if "meaning_mean" in old:
        classifier |= {f"space.projection.{name}": old[f"meaning_{name}"] for name in ("mean", "axes")}
    else:
        classifier["space.projection"] = None
    if "odds" in old:
        classifier |= {f"profiles.{name}": old[name] for name in ("odds", "keywords")}
    else:
        classifier["profiles"] = None
    return {
        "map": grid | {"owner": old["home"], "chosen": old["chosen"], "group": old["home"]},
        "classifier": classifier,
        "fine_groups": to_fields(FineGroups.of_clusters(len(old["centres"]))),
        "term_embeddings": to_fields(BY_ROWS),
        "norms": {BARE: old["norms"]},
    }
