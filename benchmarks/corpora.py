"""Some of a job's stages on a list of texts, for benchmarks and tests of one part."""

from unittest.mock import patch

import pyarrow as pa
from scipy import sparse

from benchmarks.timing import corpus
from textcomb.execution.embedded import execute
from textcomb.execution.request import Finished, Request
from textcomb.inputs.source import Source
from textcomb_workers.engine.job import Columns
from textcomb_workers.engine.stage import Pipeline
from textcomb_workers.pipelines import PIPELINES, WEIGHING
from textcomb_workers.settings import Settings
from textcomb_workers.weights.data import WEIGHTS


def run_part(stages, results, texts, threads=1, cores=1, **options) -> Finished:
    """Run `stages` in place of the whole pipeline, and keep the blob families `results`."""
    rows = pa.table({"text": texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())})
    request = Request("run", Settings.choose(**options), Source("texts", Columns(("text",)), iter([rows])))
    with patch.dict(PIPELINES, run=Pipeline(tuple(stages), tuple(results))):
        return execute(request, threads, cores)


def weights(name: str, rows: int | None = None, **options) -> sparse.csr_array:
    """The TF-IDF matrix of a public corpus."""
    texts = [row["text"] for row in corpus(name, rows)]
    return run_part(WEIGHING, [WEIGHTS], texts, **options).blobs.load(WEIGHTS).matrix()
