"""A blob that many units write, a part each, and that later units read as one.

The parts are `name/0`, `name/1` and so on, and the blob `name` is a marker that counts them. Their arrays are
joined end to end, and a field called `indptr` is shifted as offsets must be. Any other value is the first
part's. Each machine joins them once, into a file that is mapped if they are large.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fetch, Fields

_COUNT = "@parts"


def marker(count: int) -> Fields:
    return {_COUNT: count}


def is_marker(fields: Fields) -> bool:
    return _COUNT in fields


def part_names(name: str, marked: Fields) -> list[str]:
    return [f"{name}/{part}" for part in range(marked[_COUNT])]


class Joined:
    """The image of the whole blob, as the codec lays it out. Few parts are held at a time."""

    def __init__(self, name: str, marked: Fields, fetch: Fetch) -> None:
        self.names, self._fetch = part_names(name, marked), fetch
        self.entries = [entry for entry, _ in codec.encode(next(fetch(self.names[:1])))]
        self._arrays = [entry for entry in self.entries if entry["kind"] == "numpy"]
        # For each part and field, the bytes before it, and what is added to it if it holds offsets.
        self._places: list[dict[str, tuple[int, int]]] = []
        ends = {entry["name"]: (0, 0) for entry in self.entries}
        for number, part in enumerate(fetch(self.names)):
            self._places.append(dict(ends))
            for entry in self._arrays:
                added, (size, shift) = _added(part, entry, number), ends[entry["name"]]
                shift += int(part[entry["name"]][-1]) if _holds_offsets(entry) else 0
                ends[entry["name"]] = size + added.size * np.dtype(entry["dtype"]).itemsize, shift
                entry["shape"] = (len(added) + (entry["shape"][0] if number else 0), *added.shape[1:])
                entry["size"], entry["order"] = ends[entry["name"]][0], "C"
        self.size = 0
        for entry in self.entries:
            entry["offset"] = self.size
            self.size += entry["size"] + -entry["size"] % codec.ALIGNMENT

    def pieces(self, numbers: Sequence[int] | None = None) -> Iterator[tuple[int, memoryview]]:
        """The bytes of some parts or of all, and their offsets in the image."""
        numbers = range(len(self.names)) if numbers is None else numbers
        for number, part in zip(numbers, self._fetch([self.names[at] for at in numbers]), strict=True):
            for entry in self._arrays if number else self.entries:
                value, (before, shift) = part[entry["name"]], self._places[number][entry["name"]]
                if entry["kind"] == "numpy":
                    value = np.ascontiguousarray(_added(part, entry, number), entry["dtype"])
                [(_, data)] = codec.encode({entry["name"]: value + shift if shift else value})
                yield entry["offset"] + before, data

    def in_memory(self) -> Fields:
        image = Memory(self.size)
        for piece in self.pieces():
            image.write(*piece)
        return codec.decode(self.entries, image.view)


class Memory:
    """Room for an image, which threads may fill side by side."""

    def __init__(self, size: int) -> None:
        spare = np.empty(size + codec.ALIGNMENT, np.uint8)
        self._bytes = spare[-spare.ctypes.data % codec.ALIGNMENT :]
        self.view = self._bytes.data

    def write(self, offset: int, data: memoryview) -> None:
        self._bytes[offset : offset + len(data)] = np.frombuffer(data, np.uint8)


def _added(part: Fields, entry: codec.Entry, number: int) -> np.ndarray:
    """A later part's offsets start where the last part's ended."""
    return part[entry["name"]][int(number > 0 and _holds_offsets(entry)) :]


def _holds_offsets(entry: codec.Entry) -> bool:
    return entry["name"].rpartition(".")[2] == "indptr"
