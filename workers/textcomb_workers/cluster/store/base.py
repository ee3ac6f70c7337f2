"""What all stores have in common.

An attempt writes its blobs into packs of its own, one for each family, and the ledger's commit records a
manifest for each blob. Only committed blobs are read, so a worker that was frozen can neither overwrite a
result nor revive a deleted job.
"""

import json
import secrets
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.keys import BLOBS, job_key
from textcomb_workers.cluster.threads import threaded_map
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fields, family
from textcomb_workers.errors import JobFailed

DRAFT_SECONDS = 600  # how long a draft that is not committed outlives its last write
TRANSFER_THREADS = 3

Manifest = dict[str, Any]  # a blob's `pack`, its `size`, and what else its store needs to read it
Write = Callable[[int, memoryview], object]  # takes bytes and their offset: in any order, and on any thread


class BlobMissing(JobFailed):
    """A store no longer holds a blob."""

    def __init__(self, name: str, holder: str = "Redis") -> None:
        super().__init__(f"{holder} no longer holds the job's `{name}`. Submit the job again.")


class Store(ABC):
    """The blobs of one job."""

    is_local = False  # whether `read` maps a blob where it lies, so that a copy would gain nothing
    requests = 1  # how many blobs are best asked for at once

    def __init__(self, broker: Broker, job_id: str) -> None:
        self.broker, self.job_id = broker, job_id
        self.record: dict[str, str] = {}  # what the job's record must say of its store

    def find(self, *names: str) -> list[Manifest]:
        found = self.broker.call(self.broker.redis.hmget, job_key(self.job_id, BLOBS), names)
        if None in found:
            raise BlobMissing(names[found.index(None)])
        return list(map(json.loads, found))

    def read(self, name: str, manifest: Manifest) -> Fields:
        return self.read_copy(name, manifest)

    def read_copy(self, name: str, manifest: Manifest) -> Fields:
        """A blob that stays valid whatever becomes of the store."""
        contents = memoryview(pa.allocate_buffer(self.file_size(manifest))).cast("B")

        def write(offset: int, data: memoryview) -> None:
            contents[offset : offset + len(data)] = data

        self.copy(name, manifest, write)
        return codec.from_file_bytes(contents)

    def file_size(self, manifest: Manifest) -> int:
        return manifest["size"]

    @abstractmethod
    def copy(self, name: str, manifest: Manifest, write: Write) -> None:
        """Hand over a blob as the bytes of a file (see `codec`)."""

    @abstractmethod
    def write(self, draft: "Draft", family: str, blobs: Mapping[str, Fields]) -> dict[str, Manifest]: ...

    @abstractmethod
    def discard(self, draft: "Draft") -> None: ...

    def transfer(self, move: Callable[[Any], Any], items: list[Any]) -> list[Any]:
        """While one part of a large blob is on the wire, others are packed or unpacked."""
        try:
            return threaded_map(TRANSFER_THREADS if len(items) > 1 else 1, move, items)
        except KeyboardInterrupt:
            self.wait_up_to(0)  # or the threads would wait out an outage
            raise

    def wait_up_to(self, seconds: float) -> None:
        """Set how long an outage is waited out."""
        self.broker.outage_seconds = seconds


class Draft:
    """The blobs of one attempt, or of one upload, on their way to a commit."""

    def __init__(self, store: Store, token: str | None = None) -> None:
        self.store, self.token = store, token or secrets.token_hex(8)
        self.manifests: dict[str, str] = {}
        self.parts: Counter[str] = Counter()  # of its hashes in Redis: a commit checks that all are there
        self.files: list[str] = []  # its files elsewhere
        self.contents = {"parts": self.parts, "manifests": self.manifests}

    def put(self, blobs: Mapping[str, Fields]) -> None:
        families: dict[str, dict[str, Fields]] = defaultdict(dict)
        for name, blob in blobs.items():
            families[family(name)][name] = blob
        for family_name, members in families.items():
            for name, manifest in self.store.write(self, family_name, members).items():
                self.manifests[name] = json.dumps(manifest, separators=(",", ":"))

    def discard(self) -> None:
        """Does nothing after a commit, whose reply may have been lost."""
        broker, names = self.store.broker, list(self.manifests)
        stored = broker.call(broker.redis.hmget, job_key(self.store.job_id, BLOBS), names) if names else []
        if not any(found == self.manifests[name].encode() for name, found in zip(names, stored, strict=True)):
            self.store.discard(self)
