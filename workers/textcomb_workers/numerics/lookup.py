"""Finds strings in a long stored list. Arrow would hash the whole list again on every call."""

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.strings import utf8

Strings = tuple[np.ndarray, np.ndarray]  # as `utf8` gives them


def places_in(stored: pa.Array, wanted: pa.Array) -> np.ndarray:
    """int32: the first place of each wanted string among the stored ones, or -1. No nulls."""
    places = np.empty(len(wanted), np.int32)
    _probe(utf8(stored), utf8(wanted), _hash_table(stored), False, places)
    return places


@kept
def _hash_table(stored: pa.Array) -> np.ndarray:
    slots = np.full(2 << len(stored).bit_length(), -1, np.int32)
    _probe(utf8(stored), utf8(stored), slots, True, np.empty(len(stored), np.int32))
    return slots


@kernel
def _probe(stored: Strings, wanted: Strings, slots: np.ndarray, fills: bool, places: np.ndarray) -> None:
    """`slots` is an open hash table of places in `stored`. If it `fills`, the wanted are the stored."""
    (stored_data, stored_offsets), (data, offsets), last = stored, wanted, len(slots) - 1
    for string in range(len(places)):
        start, length = offsets[string], offsets[string + 1] - offsets[string]
        code = np.uint64(length)
        for at in range(start, start + length):
            code = (code ^ np.uint64(data[at])) * GOLDEN_RATIO
        slot = np.int64(code >> np.uint64(32)) & last
        while slots[slot] >= 0:
            other, same = stored_offsets[slots[slot]], 0
            if stored_offsets[slots[slot] + 1] - other == length:
                while same < length and stored_data[other + same] == data[start + same]:
                    same += 1
                if same == length:
                    break
            slot = slot + 1 & last
        if fills and slots[slot] < 0:
            slots[slot] = string
        places[string] = slots[slot]
