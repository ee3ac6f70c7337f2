"""Blobs in Redis. A pack is a hash of parts, and expires unless it is committed.

A blob's manifest holds the codec's entries as `fields`, and says how its parts join into its image.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from textcomb_workers.cluster.keys import PACK, job_key
from textcomb_workers.cluster.store.base import DRAFT_SECONDS, BlobMissing, Draft, Manifest, Store, Write
from textcomb_workers.cluster.store.compression import compress, decompress
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fields

# Redis moves small values fastest, and rounds an allocation of just over 1 MiB up by a quarter.
PART_BYTES = (1 << 20) - 64

Item = TypeVar("Item")


class _Part(NamedTuple):
    blob: str
    offset: int  # in the blob's image
    data: memoryview
    dtype: str | None


class RedisStore(Store):
    def file_size(self, manifest: Manifest) -> int:
        return manifest["size"] + len(codec.trailer(manifest["fields"], manifest["size"]))

    def copy(self, name: str, manifest: Manifest, write: Write) -> None:
        def fetch(parts: list[Any]) -> None:
            names = [f"{name}#{offset}" for offset, _, _ in parts]
            stored = self.broker.call(self.broker.redis.hmget, manifest["pack"], names)
            for (offset, size, method), data in zip(parts, stored, strict=True):
                if data is None:
                    raise BlobMissing(name)
                write(offset, decompress(method, data, size))

        self.transfer(fetch, _batches(manifest["parts"], lambda part: part[1]))
        write(manifest["size"], codec.trailer(manifest["fields"], manifest["size"]))

    def write(self, draft: Draft, family: str, blobs: Mapping[str, Fields]) -> dict[str, Manifest]:
        pack = job_key(self.job_id, f"{PACK}{draft.token}:{family}")
        manifests: dict[str, Manifest] = {}
        parts = []
        for name, blob in blobs.items():
            manifest = manifests.setdefault(name, {"pack": pack, "fields": [], "size": 0, "parts": []})
            for entry, data in codec.encode(blob):
                manifest["fields"].append(entry)
                manifest["size"] = entry["offset"] + entry["size"]
                for start in range(0, len(data), PART_BYTES):
                    piece = data[start : start + PART_BYTES]
                    parts.append(_Part(name, entry["offset"] + start, piece, entry.get("dtype")))
        if parts:
            draft.parts[pack] += len(parts)

        def send(batch: list[_Part]) -> None:
            values = {}
            for part in batch:
                method, values[f"{part.blob}#{part.offset}"] = compress(part.data, part.dtype)
                manifests[part.blob]["parts"].append((part.offset, len(part.data), method))
            self.broker.call(self._set, draft, pack, values)

        self.transfer(send, _batches(parts, lambda part: len(part.data)))
        return manifests

    def discard(self, draft: Draft) -> None:
        if draft.parts:
            self.broker.call(self.broker.redis.unlink, *draft.parts)

    def _set(self, draft: Draft, pack: str, values: dict[str, memoryview]) -> None:
        with self.broker.redis.pipeline() as transaction:  # no pack is ever without its expiry
            transaction.hset(pack, mapping=values)
            for key in draft.parts:
                transaction.expire(key, DRAFT_SECONDS)
            transaction.execute()


def _batches(parts: Iterable[Item], size: Callable[[Item], int]) -> list[list[Item]]:
    """Small parts share a round trip."""
    batches: list[list[Item]] = []
    room = 0
    for part in parts:
        if size(part) > room:
            batches.append([])
            room = PART_BYTES
        batches[-1].append(part)
        room -= size(part)
    return batches
