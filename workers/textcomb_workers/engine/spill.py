"""Keeps a process's blobs in memory up to a budget, and the rest in mapped files that the system can drop.

The files have no names, so nothing is left behind however the process ends. Each goes with its last blob.
"""

import mmap
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from textcomb_workers.engine import codec, parts
from textcomb_workers.engine.blobs import Blobs, Fields, family
from textcomb_workers.errors import JobFailed

MEMORY_BYTES = 1 << 30  # a job of a million short texts stays under this
FILE_BYTES = 256 << 20  # blobs share files, since each mapping holds a file descriptor

Mapper = Callable[[Callable[[int], None], range], Iterable[None]]


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JobFailed(
            f"This job is too large to keep in memory, and {tempfile.gettempdir()} cannot take the rest "
            f"({error.strerror}). Make room there, or set TMPDIR to a folder on a larger disk."
        ) from None


class _File:
    def __init__(self, size: int) -> None:
        with _on_disk():
            self.file = tempfile.TemporaryFile(prefix="textcomb-", buffering=0)  # noqa: SIM115
            weakref.finalize(self, self.file.close)  # the mapping has a descriptor of its own
            self.file.truncate(size)
            self.view = memoryview(mmap.mmap(self.file.fileno(), size))
        self.used, self.lock = 0, threading.Lock()


class _Region:
    """A file's room for one image."""

    def __init__(self, file: _File, size: int) -> None:
        self._file, self._start, self.view = file, file.used, file.view[file.used : file.used + size]
        file.used += size + -size % codec.ALIGNMENT

    def write(self, offset: int, data: memoryview) -> None:
        """Not through the mapping, where a full disk would kill the process."""
        with self._file.lock, _on_disk():
            self._file.file.seek(self._start + offset)
            while data:
                data = data[self._file.file.write(data) :]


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
        entries, values = zip(*codec.encode(fields), strict=True)
        image = self._region(name, entries[-1]["offset"] + entries[-1]["size"])
        for entry, data in zip(entries, values, strict=True):
            image.write(entry["offset"], data)
        return codec.decode(list(entries), image.view)

    def join(self, name: str, whole: parts.Joined, mapper: Mapper = map) -> Fields:
        """A blob that was saved in parts. `mapper` copies each."""
        image = parts.Memory(whole.size) if self._fits(name, whole.size) else self._region(name, whole.size)

        def copy(number: int) -> None:
            for piece in whole.pieces([number]):
                image.write(*piece)

        list(mapper(copy, range(len(whole.names))))
        return codec.decode(whole.entries, image.view)

    def resolve(self, blobs: Blobs, mapper: Mapper = map) -> list[str]:
        """Put in each marker's place the whole blob, if its parts are all there. Returns those parts."""
        joined = []
        for name, marked in [(name, fields) for name, fields in blobs.items() if parts.is_marker(fields)]:
            names = parts.part_names(name, marked)
            if all(part in blobs for part in names):
                whole = parts.Joined(name, marked, blobs.fetch) if len(names) > 1 else None
                blobs[name] = self.join(name, whole, mapper) if whole else blobs[names[0]]
                joined += names
        return joined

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

    def _region(self, name: str, size: int) -> _Region:
        with self._lock:
            file = self._files.get(family(name))
            if file is None or file.used + size > len(file.view):
                file = self._files[family(name)] = _File(max(size, FILE_BYTES))
            return _Region(file, size)
