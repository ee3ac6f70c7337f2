"""What run.json says of a job: its settings, versions, counts and quality."""

import platform
from collections import Counter
from dataclasses import asdict
from typing import Any

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from textcomb.execution.request import Finished
from textcomb.results.scores import confusion
from textcomb.results.tables import STATUSES
from textcomb_workers import __version__
from textcomb_workers.engine.blobs import Blobs
from textcomb_workers.map.data import MAP, MAP_ERRORS
from textcomb_workers.spelling.data import CORRECTIONS, SPELLING
from textcomb_workers.text.cleaning.data import KIND_NAMES, SET_ASIDE
from textcomb_workers.weights.data import WEIGHTS

TEMPLATES_SHOWN = 20
MAX_LABELS = 2000  # a column with more values than this holds ids or texts, not classes


def describe_job(finished: Finished, documents: pa.Table) -> dict[str, Any]:
    job, blobs = finished.job, finished.blobs
    rows, cols, _ = blobs.load(MAP).codebook.shape
    libraries = {library.__name__: library.__version__ for library in (np, scipy, numba, pa)}
    return {
        "input": job.name,
        "columns": asdict(job.columns),
        "language": blobs.load(SPELLING).language,
        "embeddings": job.embeddings,
        "map": [rows, cols],
        "settings": asdict(job.settings),
        "versions": {"textcomb": __version__, "python": platform.python_version()} | libraries,
        "counts": counts(documents, blobs),
        **({"set_aside": set_aside(finished)} if job.settings.clean else {}),
        "seconds": {phase: round(seconds, 3) for phase, seconds in finished.seconds.items()},
        "stages": [
            stage._asdict() | {"seconds": round(stage.seconds, 4), "longest": round(stage.longest, 4)}
            for stage in finished.stages
        ],
        "quality": blobs.load(MAP_ERRORS)._asdict(),
        "notes": list(finished.notes),
    }


def counts(documents: pa.Table, model: Blobs) -> dict[str, int]:
    rows = len(documents)
    return {
        "rows": rows,
        **{status: pc.sum(pc.equal(documents["status"], status)).as_py() for status in STATUSES},
        "duplicates": rows - documents["duplicate_of"].null_count,
        "corrections": pc.sum(model.load(CORRECTIONS)["count"], min_count=0).as_py(),
        "terms": model.load(WEIGHTS).columns,
        "pairs": rows * (rows - 1) // 2,
    }


def set_aside(finished: Finished, earlier: dict[str, Any] | None = None) -> dict[str, Any]:
    """The rows that had each kind of thing that is not a writer's own words, and the commonest templates.

    An update's are added to the map's `earlier` ones.
    """
    earlier = earlier or {"rows": {}, "templates": []}
    shards = finished.blobs.load_all(SET_ASIDE)
    rows = np.sum([shard.rows for shard in shards], axis=0).tolist()
    kinds = Counter({name: rows[kind] for kind, name in KIND_NAMES.items()}) + Counter(earlier["rows"])
    uses = Counter({template["text"]: template["rows"] for template in earlier["templates"]})
    for shard in shards:
        for text, count in zip(shard.templates.to_pylist(), shard.uses.tolist(), strict=True):
            uses[" ".join(text.split())] += count
    return {
        "rows": dict(kinds),
        "templates": [{"text": text, "rows": count} for text, count in uses.most_common(TEMPLATES_SHOWN)],
    }


def label_scores(labels: pa.ChunkedArray, clusters: np.ndarray) -> dict[str, Any]:
    """Scores over the rows that have a label. Rows without a cluster count as one more cluster, -1."""
    if pa.types.is_nested(labels.type):
        return {"unscored": "The label column holds lists or objects, so it was not scored."}
    names = pc.utf8_trim_whitespace(labels.cast(pa.large_string())).fill_null("").combine_chunks()
    labelled = pc.not_equal(names, "")
    names = names.filter(labelled)
    classes = names.unique().sort()
    if not 0 < len(classes) <= MAX_LABELS:
        return {
            "unscored": f"The label column has {len(classes):,} values; 1 to {MAX_LABELS:,} can be scored."
        }
    table = confusion(pc.index_in(names, classes).to_numpy(), clusters[np.asarray(labelled)])
    counted = {"labels": classes.to_pylist(), "clusters": table.clusters, "counts": table.counts.tolist()}
    return {"nmi": table.nmi, "accuracy": table.accuracy, "confusion": counted}
