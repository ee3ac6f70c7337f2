"""Keeps a process's blobs in memory up to a budget, and the rest in mapped files that the system can drop.

The files have no names, so nothing is left behind however the process ends. Each goes with its last blob.
"""

import mmap
import tempfile
import threading
import weakref
from collections.abc import Iterable

from textcomb_workers.engine import codec, parts
from textcomb_workers.engine.blobs import Blobs, Fields, family
from textcomb_workers.errors import JobFailed

MEMORY_BYTES = 1 << 30  # a job of a million short texts stays under this
FILE_BYTES = 256 << 20  # blobs share files, since each mapping holds a file descriptor


class _File:
    def __init__(self, size: int) -> None:
        self.file = tempfile.TemporaryFile(prefix="textcomb-", buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)  # the mapping has a descriptor of its own
        self.file.truncate(size)
        self.image = memoryview(mmap.mmap(self.file.fileno(), size))
        self.used, self.lock = 0, threading.Lock()

    def write(self, offset: int, data: memoryview) -> None:
        """Not through the mapping, where a full disk would kill the process."""
        with self.lock:
            self.file.seek(offset)
            while data:
                data = data[self.file.write(data) :]


class Spill:
    def __init__(self, budget: int | None = None) -> None:
        self._room = MEMORY_BYTES if budget is None else budget
        self._held: dict[str, int] = {}  # by family, bytes in memory
        self._files: dict[str, _File] = {}  # by family, the one that is being filled
        self._lock = threading.Lock()

    def keep(self, name: str, fields: Fields) -> Fields:
        """The same blob, in memory if there is room."""
        if self._fits(name, sum(getattr(value, "nbytes", 0) for value in fields.values())):
            return fields
        encoded = list(codec.encode(fields))
        pieces = [(entry["offset"], data) for entry, data in encoded]
        return self._write(name, [entry for entry, _ in encoded], pieces)

    def join(self, name: str, blobs: Blobs) -> Fields:
        """The whole of a blob that was saved in parts."""
        names = parts.part_names(name, blobs[name])
        if len(names) == 1:
            return blobs[names[0]]
        whole = parts.Joined(name, blobs[name], blobs.__getitem__)
        if self._fits(name, whole.size):
            return whole.in_memory()
        return self._write(name, whole.entries, whole.pieces())

    def resolve(self, blobs: Blobs, joined: dict[str, Fields]) -> None:
        """Put each whole blob in the place of its marker and its parts. Some may be `joined` already."""
        for name, marked in [(name, fields) for name, fields in blobs.items() if parts.is_marker(fields)]:
            blobs[name] = joined.get(name) or self.join(name, blobs)
            for part in parts.part_names(name, marked):
                del blobs[part]

    def keep_only(self, families: set[str]) -> None:
        """All other blobs have been dropped."""
        self._room += sum(self._held.pop(name) for name in self._held.keys() - families)
        self._files = {name: file for name, file in self._files.items() if name in families}

    def _fits(self, name: str, size: int) -> bool:
        with self._lock:
            if size > self._room:
                return False
            self._room -= size
            self._held[family(name)] = self._held.get(family(name), 0) + size
            return True

    def _write(
        self, name: str, entries: list[codec.Entry], pieces: Iterable[tuple[int, memoryview]]
    ) -> Fields:
        size = entries[-1]["offset"] + entries[-1]["size"]
        try:
            with self._lock:
                file = self._files.get(family(name))
                if file is None or file.used + size > len(file.image):
                    file = self._files[family(name)] = _File(max(size, FILE_BYTES))
                start = file.used
                file.used += size + -size % codec.ALIGNMENT
            for offset, data in pieces:
                file.write(start + offset, data)
        except OSError as error:
            raise JobFailed(
                f"This job is too large to keep in memory, and {tempfile.gettempdir()} cannot take the rest "
                f"({error.strerror}). Make room there, or set TMPDIR to a folder on a larger disk."
            ) from None
        return codec.decode(entries, file.image[start : start + size])
