"""A blob that many units write, a part each, and that later units read as one.

The parts are `name/0`, `name/1` and so on, and the blob `name` is a marker that counts them. Their arrays are
joined end to end, and a field called `indptr` is shifted as offsets must be. Any other value is the first
part's. A store joins them when they are first read, once for each machine, into a file that is mapped.
"""

from collections.abc import Callable, Iterator

import numpy as np

from textcomb_workers.engine import codec
from textcomb_workers.engine.blobs import Fields

_COUNT = "@parts"


def marker(count: int) -> Fields:
    return {_COUNT: count}


def is_marker(fields: Fields) -> bool:
    return _COUNT in fields


def part_names(name: str, marked: Fields) -> list[str]:
    return [f"{name}/{part}" for part in range(marked[_COUNT])]


class Joined:
    """The image of the whole blob, as the codec lays it out. Only one part is held at a time."""

    def __init__(self, name: str, marked: Fields, fetch: Callable[[str], Fields]) -> None:
        self._names, self._fetch = part_names(name, marked), fetch
        self.entries = [entry for entry, _ in codec.encode(fetch(self._names[0]))]
        self._arrays = [entry for entry in self.entries if entry["kind"] == "numpy"]
        for part in map(fetch, self._names[1:]):
            for entry in self._arrays:
                added = part[entry["name"]][int(_holds_offsets(entry)) :]
                entry["shape"] = (entry["shape"][0] + len(added), *entry["shape"][1:])
                entry["size"] += added.nbytes
                entry["order"] = "C"
        self.size = 0
        for entry in self.entries:
            entry["offset"] = self.size
            self.size += entry["size"] + -entry["size"] % codec.ALIGNMENT

    def pieces(self) -> Iterator[tuple[int, memoryview]]:
        """Bytes, and their offsets in the image."""
        ends = {entry["name"]: entry["offset"] for entry in self.entries}
        shifts = dict.fromkeys(ends, 0)
        for number, part in enumerate(map(self._fetch, self._names)):
            for entry in self._arrays if number else self.entries:
                field, value = entry["name"], part[entry["name"]]
                if _holds_offsets(entry):
                    value, shifts[field] = value[min(number, 1) :] + shifts[field], shifts[field] + value[-1]
                if entry.get("order") == "C":
                    value = np.ascontiguousarray(value, entry["dtype"])
                [(_, data)] = codec.encode({field: value})
                yield ends[field], data
                ends[field] += len(data)

    def in_memory(self) -> Fields:
        if len(self._names) == 1:
            return self._fetch(self._names[0])
        spare = np.empty(self.size + codec.ALIGNMENT, np.uint8)
        image = spare[-spare.ctypes.data % codec.ALIGNMENT :]
        for offset, data in self.pieces():
            image[offset : offset + len(data)] = np.frombuffer(data, np.uint8)
        return codec.decode(self.entries, image.data)


def _holds_offsets(entry: codec.Entry) -> bool:
    return entry["name"].rpartition(".")[2] == "indptr"
