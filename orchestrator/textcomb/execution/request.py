"""A job before it is uploaded, and after it has finished: what executors take and give."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from textcomb.execution.progress import Listener, Progress
from textcomb.inputs.source import Source, join_batches
from textcomb_workers.embeddings.data import UPLOADED
from textcomb_workers.engine.blobs import Blobs, Fields, to_fields
from textcomb_workers.engine.job import Job, Kind
from textcomb_workers.engine.spill import Spill
from textcomb_workers.engine.stage import StageTime
from textcomb_workers.errors import InputError
from textcomb_workers.settings import Settings
from textcomb_workers.text.data import INPUT, Shard

SHARD_BYTES = 8 << 20
SHARD_ROWS = 100_000
CLIENT_BYTES = 128 << 20  # of the blobs of a job on workers, what its client keeps in memory


@dataclass
class Request:
    kind: Kind
    settings: Settings
    source: Source
    embeddings: np.ndarray | None = None  # a row per input row
    blobs: Blobs = field(default_factory=Blobs)  # the stored model, for `assign`

    def upload(self, put: Callable[[str, Fields], None], cores: int, listener: Listener) -> Job:
        """Stream the input into a store, a shard at a time, and describe the job that will read it."""
        starts, text_bytes = [0], 0
        for shard, rows in enumerate(self._shards()):
            put(INPUT[shard].name, to_fields(Shard(rows)))
            starts.append(starts[-1] + len(rows))
            text_bytes += sum(
                rows[name].nbytes for name in rows.column_names if name in self.source.columns.text
            )
            if self.embeddings is not None:
                vectors = np.array(self.embeddings[starts[-2] : starts[-1]], np.float32, order="C")
                put(UPLOADED[shard].name, to_fields(vectors))
            listener(Progress("read", None, f"{starts[-1]:,} rows"))
        if starts[-1] == 0:
            raise InputError(f"There are no rows in {self.source.name}. Give at least one text.")
        if self.embeddings is not None and len(self.embeddings) != starts[-1]:
            raise InputError(
                f"--embeddings has {len(self.embeddings):,} rows and the input has {starts[-1]:,}. "
                "Give one vector for each input row, in the same order."
            )
        for name, blob in self.blobs.items():
            put(name, blob)
        listener(Progress("read", 1.0, f"{starts[-1]:,} rows"))
        embedded = self.embeddings is not None
        return Job(
            self.kind,
            self.settings,
            self.source.columns,
            tuple(starts),
            cores,
            embedded,
            self.source.name,
            text_bytes,
        )

    def _shards(self) -> Iterator[pa.Table]:
        """The reader's batches, joined or cut to the size of a shard."""
        pending: list[pa.Table] = []
        filled = 0.0
        for batch in self.source.batches:
            if not len(batch):
                continue
            row_share = max(batch.nbytes / len(batch) / SHARD_BYTES, 1 / SHARD_ROWS)
            while len(batch):
                head = batch.slice(0, int((1 - filled) / row_share) + 1)
                batch = batch.slice(len(head))
                pending.append(head)
                filled += len(head) * row_share
                if filled >= 1:
                    yield join_batches(pending)
                    pending, filled = [], 0.0
        if pending:
            yield join_batches(pending)


@dataclass
class Finished:
    job: Job
    blobs: Blobs  # every blob of the pipeline's result families
    seconds: dict[str, float]  # wall time of each phase, in order
    notes: list[str]  # the source's
    stages: list[StageTime] = field(default_factory=list)

    def __post_init__(self) -> None:
        for part in Spill(CLIENT_BYTES).resolve(self.blobs):
            del self.blobs[part]

    def input(self) -> pa.Table:
        return join_batches([shard.rows for shard in self.blobs.load_all(INPUT)])
