"""Blobs in a shared folder or an S3 bucket. Redis holds only their manifests.

A job's folder is textcomb-job-JOB. In it are a file `keep`, with the seconds for which the job is kept after
it ends, and FAMILY/PACK.N. A pack is its blobs' files (see `codec`) end to end, in pieces N of the size that
its location takes best.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.keys import STORED, UPLOAD, job_key
from textcomb_workers.cluster.store.base import DRAFT_SECONDS, BlobMissing, Draft, Manifest, Store, Write
from textcomb_workers.cluster.store.locations import Folder, Location, StoreError
from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fields, family

KEEP_FILE = "keep"
S3_REQUESTS = 16  # each waits tens of milliseconds, and a unit may read hundreds of small blobs
JOB_FOLDER = re.compile(r"textcomb-job-(?P<job>[0-9a-f]{10})")
# A job of another Redis, or of one that lost its data, goes this long after it would have expired.
FOREIGN_SECONDS = 30 * 86_400


class FileStore(Store):
    def __init__(self, broker: Broker, job_id: str, location: Location) -> None:
        super().__init__(broker, job_id)
        self.location, self.folder = location, f"textcomb-job-{job_id}"
        self.record = {"store": location.address}
        self.is_local = isinstance(location, Folder)
        self.requests = 1 if self.is_local else S3_REQUESTS
        if not JOB_FOLDER.fullmatch(self.folder):  # nothing that Redis says may lead to another path
            raise StoreError(f"The id of job {job_id} is damaged. Submit the job again.")

    @classmethod
    def begin(cls, broker: Broker, job_id: str, location: Location, keep: float) -> Draft:
        """Make a new job's folder. Until the job is submitted, a key that expires saves it from sweeps."""
        broker.call(broker.redis.set, STORED + job_id, "", round(keep) + FOREIGN_SECONDS)
        store = cls(broker, job_id, location)
        draft, lease = Draft(store), job_key(job_id, UPLOAD)
        draft.parts[lease] = 1
        broker.call(
            lambda: broker.redis.pipeline().hset(lease, "", "").expire(lease, DRAFT_SECONDS).execute()
        )
        try:
            location.write(f"{store.folder}/{KEEP_FILE}", [memoryview(str(round(keep)).encode())])
        except StoreError:
            draft.discard()
            raise
        return draft

    def exists(self) -> bool:
        return self.location.exists(f"{self.folder}/{KEEP_FILE}")

    def read(self, name: str, manifest: Manifest) -> Fields:
        if not isinstance(self.location, Folder):
            return self.read_copy(name, manifest)
        with self._pack(name, manifest) as pack:
            return codec.from_file_bytes(self.location.map(f"{pack}.0", manifest["start"], manifest["size"]))

    def copy(self, name: str, manifest: Manifest, write: Write) -> None:
        def fetch(span: tuple[int, int, int]) -> None:
            piece, offset, size = span
            write(piece * limit + offset - start, self.location.read(f"{pack}.{piece}", offset, size))

        start, limit = manifest["start"], self.location.piece_bytes
        with self._pack(name, manifest) as pack:
            self.transfer(fetch, list(_spans(start, manifest["size"], limit)))

    def write(self, draft: Draft, family: str, blobs: Mapping[str, Fields]) -> dict[str, Manifest]:
        pack, limit = f"{draft.token}-{len(draft.files)}", self.location.piece_bytes
        manifests, end = {}, 0
        pieces: dict[str, list[memoryview]] = {}  # by path
        for name, blob in blobs.items():
            padding, contents = bytes(-end % codec.ALIGNMENT), list(codec.file_contents(blob))
            manifests[name] = {"pack": pack, "start": end + len(padding), "size": sum(map(len, contents))}
            for data in (memoryview(padding), *contents):
                for piece, _, size in _spans(end, len(data), limit):
                    pieces.setdefault(f"{self.folder}/{family}/{pack}.{piece}", []).append(data[:size])
                    data, end = data[size:], end + size
        draft.files += pieces
        self.transfer(lambda path: self.location.write(path, pieces[path]), list(pieces))
        for lease in draft.parts:
            self.broker.call(self.broker.redis.expire, lease, DRAFT_SECONDS)
        return manifests

    def discard(self, draft: Draft) -> None:
        is_upload = bool(draft.parts)
        if is_upload:
            self.broker.call(self.broker.redis.unlink, *draft.parts)
        with suppress(StoreError):  # what stays goes with its family or its job
            for path in [self.folder] if is_upload else draft.files:
                self.location.delete(path, is_folder=is_upload, patient=False)

    def wait_up_to(self, seconds: float) -> None:
        self.broker.outage_seconds = self.location.outage_seconds = seconds

    @contextmanager
    def _pack(self, name: str, manifest: Manifest) -> Iterator[str]:
        """The path of a blob's pack, without the number of a piece."""
        try:
            if not re.fullmatch(r"[0-9a-f-]+", manifest["pack"]):
                raise FileNotFoundError
            yield f"{self.folder}/{family(name)}/{manifest['pack']}"
        except FileNotFoundError:
            raise BlobMissing(name, f"The store {self.location.address}") from None


def _spans(start: int, size: int, limit: int) -> Iterator[tuple[int, int, int]]:
    """Where some bytes of a pack lie: each piece's number, with an offset and a size in it."""
    while size:
        piece, offset = divmod(start, limit)
        taken = min(size, limit - offset)
        yield piece, offset, taken
        start, size = start + taken, size - taken
