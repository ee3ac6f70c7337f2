"""Blobs in Redis.

An attempt writes its blobs into packs of its own, one hash for each family, which expire unless the ledger
commits them. So a worker that thaws can neither overwrite a result nor revive a deleted job.
A blob's manifest names its pack, and says how its parts join into an image (see `codec`).
"""

import json
import secrets
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from textcomb_workers.cluster import codec
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import job_key
from textcomb_workers.errors import JobFailed
from textcomb_workers.stage import Blob, family

# Redis moves small values fastest, and rounds an allocation of just over 1 MiB up by a quarter.
PART_BYTES = (1 << 20) - 64
PARTS_PER_TRIP = 4
DRAFT_SECONDS = 600  # how long a pack that is not committed outlives its last write

SAMPLE_BYTES = 1 << 14
WORTHWHILE = 0.75  # a part is compressed if a sample of it shrinks to this share
_ZSTD = pa.Codec("zstd", 1)

Manifest = dict[str, Any]  # pack, fields, size, and parts: the offset, size and compression of each


class BlobMissing(JobFailed):
    """Redis no longer holds a blob."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Redis no longer holds the job's `{name}`.")


class Draft:
    """The blobs of one attempt, or of one upload, on their way to a commit."""

    def __init__(self, broker: Broker, job_id: str) -> None:
        self.broker = broker
        self.job_id = job_id
        self.token = secrets.token_hex(8)
        self.manifests: dict[str, str] = {}
        self.parts: Counter[str] = Counter()  # by pack: a commit checks that they are all still there
        self.stored_bytes = 0

    def put(self, name: str, blob: Blob) -> None:
        pack = job_key(self.job_id, f"pack:{self.token}:{family(name)}")
        manifest: Manifest = {"pack": pack, "fields": [], "parts": [], "size": 0}
        pending: dict[str, Any] = {}
        for field, data in codec.encode(blob):
            manifest["fields"].append(field)
            manifest["size"] = field["offset"] + field["size"]
            for start in range(0, len(data), PART_BYTES):
                part = data[start : start + PART_BYTES]
                compressed = _shrinks(part)
                pending[f"{name}#{len(manifest['parts'])}"] = _compress(part) if compressed else part
                manifest["parts"].append((field["offset"] + start, len(part), compressed))
                if len(pending) == PARTS_PER_TRIP:
                    self._send(pack, pending)
        self._send(pack, pending)
        self.manifests[name] = json.dumps(manifest)

    def discard(self) -> None:
        if self.parts:
            self.broker.call(self.broker.redis.unlink, *self.parts)

    def _send(self, pack: str, pending: dict[str, Any]) -> None:
        def write() -> None:
            # A transaction, so that no pack is ever without its expiry.
            with self.broker.redis.pipeline() as commands:
                commands.hset(pack, mapping=pending)
                for key in self.parts:
                    commands.expire(key, DRAFT_SECONDS)
                commands.execute()

        if pending:
            self.parts[pack] += len(pending)
            self.stored_bytes += sum(map(len, pending.values()))
            self.broker.call(write)
            pending.clear()


def _shrinks(part: memoryview) -> bool:
    sample = part[len(part) // 2 :][:SAMPLE_BYTES]
    return len(sample) > 512 and len(_compress(sample)) < WORTHWHILE * len(sample)


def _compress(part: memoryview) -> memoryview:
    return memoryview(_ZSTD.compress(part)).cast("B")


def find(broker: Broker, job_id: str, name: str) -> Manifest:
    manifest = broker.call(broker.redis.hget, job_key(job_id, "blobs"), name)
    if manifest is None:
        raise BlobMissing(name)
    return json.loads(manifest)


def parts(broker: Broker, name: str, manifest: Manifest) -> Iterator[tuple[int, memoryview]]:
    """The pieces of a blob's image, each with its offset."""
    for first in range(0, len(manifest["parts"]), PARTS_PER_TRIP):
        wanted = manifest["parts"][first : first + PARTS_PER_TRIP]
        fields = [f"{name}#{first + number}" for number in range(len(wanted))]
        stored = broker.call(broker.redis.hmget, manifest["pack"], fields)
        for (offset, size, compressed), data in zip(wanted, stored, strict=True):
            if data is None:
                raise BlobMissing(name)
            yield offset, memoryview(_ZSTD.decompress(data, size) if compressed else data).cast("B")


def read(broker: Broker, name: str, manifest: Manifest) -> Blob:
    image = memoryview(pa.allocate_buffer(manifest["size"])).cast("B")
    for offset, data in parts(broker, name, manifest):
        image[offset : offset + len(data)] = data
    return codec.decode(manifest["fields"], image)
