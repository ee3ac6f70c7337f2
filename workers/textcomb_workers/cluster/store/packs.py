"""Blobs in Redis.

An attempt writes its blobs into packs of its own, one hash for each family, which expire unless the ledger
commits them. So a worker that was frozen can neither overwrite a result nor revive a deleted job.
A blob's manifest names its pack, and says how its parts join into an image (see `codec`).
"""

import json
import secrets
from collections import Counter
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.keys import BLOBS, PACK, job_key
from textcomb_workers.cluster.store.compression import Method, compress, decompress
from textcomb_workers.cluster.threads import threaded_map
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fields, family
from textcomb_workers.errors import JobFailed

# Redis moves small values fastest, and rounds an allocation of just over 1 MiB up by a quarter.
PART_BYTES = (1 << 20) - 64
TRANSFER_THREADS = 3
DRAFT_SECONDS = 600  # how long a pack that is not committed outlives its last write

Part = tuple[int, int, Method]  # its offset and size in the image, and how it is compressed
Manifest = dict[str, Any]  # pack, fields, size and parts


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
        self.contents = {"parts": self.parts, "manifests": self.manifests}

    def put(self, name: str, blob: Fields) -> None:
        pack = job_key(self.job_id, f"{PACK}{self.token}:{family(name)}")
        fields, pieces, size = [], [], 0
        for field, data in codec.encode(blob):
            fields.append(field)
            size = field["offset"] + field["size"]
            for start in range(0, len(data), PART_BYTES):
                pieces.append((field["offset"] + start, data[start : start + PART_BYTES], field.get("dtype")))
        if pieces:
            self.parts[pack] += len(pieces)

        def send(piece: tuple[int, memoryview, str | None]) -> Part:
            offset, data, dtype = piece
            method, stored = compress(data, dtype)
            self.broker.call(self._write, pack, f"{name}#{offset}", stored)
            return offset, len(data), method

        parts = _transfer(self.broker, send, pieces, size)
        self.manifests[name] = json.dumps({"pack": pack, "fields": fields, "size": size, "parts": parts})

    def discard(self) -> None:
        if self.parts:
            self.broker.call(self.broker.redis.unlink, *self.parts)

    def _write(self, pack: str, part: str, data: memoryview) -> None:
        with self.broker.redis.pipeline() as transaction:  # no pack is ever without its expiry
            transaction.hset(pack, part, data)
            for key in self.parts:
                transaction.expire(key, DRAFT_SECONDS)
            transaction.execute()


def find(broker: Broker, job_id: str, name: str) -> Manifest:
    manifest = broker.call(broker.redis.hget, job_key(job_id, BLOBS), name)
    if manifest is None:
        raise BlobMissing(name)
    return json.loads(manifest)


def copy(broker: Broker, name: str, manifest: Manifest, write: Callable[[int, memoryview], object]) -> None:
    """Hand each piece of a blob's image to `write`, with its offset: in any order, and on any thread."""

    def fetch(part: Part) -> None:
        offset, size, method = part
        data = broker.call(broker.redis.hget, manifest["pack"], f"{name}#{offset}")
        if data is None:
            raise BlobMissing(name)
        write(offset, decompress(method, data, size))

    _transfer(broker, fetch, manifest["parts"], manifest["size"])


def read(broker: Broker, name: str, manifest: Manifest) -> Fields:
    image = memoryview(pa.allocate_buffer(manifest["size"])).cast("B")

    def write(offset: int, data: memoryview) -> None:
        image[offset : offset + len(data)] = data

    copy(broker, name, manifest, write)
    return codec.decode(manifest["fields"], image)


def _transfer(broker: Broker, move: Callable[[Any], Any], parts: list[Any], size: int) -> list[Any]:
    """While one part of a large blob is on the wire, others are compressed or unpacked."""
    try:
        return threaded_map(TRANSFER_THREADS if size > PART_BYTES else 1, move, parts)
    except KeyboardInterrupt:
        broker.outage_seconds = 0  # or the threads would wait out an outage
        raise
