"""Finds 64-bit keys in a long list by hashing. A binary search would miss the cache at most of its steps."""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import inline, kernel


class KeyTable(NamedTuple):
    keys: np.ndarray  # uint64 or int64
    slots: np.ndarray  # int32[a power of two]: an open hash table of places in `keys`, counted from 1

    @classmethod
    def of(cls, keys: np.ndarray) -> "KeyTable":
        return cls(keys, filed(keys)[0])

    def find(self, keys: np.ndarray) -> np.ndarray:
        """int32: the first place of each key, or -1."""
        places = np.empty(len(keys), np.int32)
        _find(_unsigned(self.keys), frozen(self.slots), _unsigned(keys), places)
        return places


def first_places(keys: np.ndarray) -> np.ndarray:
    """int32: for each key, the first that equals it."""
    return filed(keys)[1]


def first_equal(hashes: np.ndarray) -> np.ndarray:
    """The same for the rows of uint64[n, width]. Those that share only their first word are tried again."""
    first = first_places(hashes[:, 0])
    copies = np.flatnonzero(first != np.arange(len(first)))
    if len(rest := copies[(hashes[copies] != hashes[first[copies]]).any(axis=1)]):
        first[rest] = rest[first_equal(hashes[rest])]
    return first


def filed(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys' slots, and their `first_places`."""
    slots, first = np.zeros(2 << len(keys).bit_length(), np.int32), np.empty(len(keys), np.int32)
    _file(_unsigned(keys), slots, first)
    return slots, first


def _unsigned(keys: np.ndarray) -> np.ndarray:
    return frozen(keys.view(np.uint64))


@inline
def _home(key: np.uint64, slots: np.ndarray) -> np.uint64:
    return (key * GOLDEN_RATIO >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32)


@inline
def _slot_of(key: np.uint64, keys: np.ndarray, slots: np.ndarray) -> np.uint64:
    """The slot that has the key, or else the empty one where it belongs."""
    slot = _home(key, slots)
    while slots[slot] and keys[np.uint32(slots[slot] - 1)] != key:
        slot = slot + np.uint64(1) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _file(keys: np.ndarray, slots: np.ndarray, first: np.ndarray) -> None:
    for place in range(len(keys)):
        slot = _slot_of(keys[place], keys, slots)
        slots[slot] = slots[slot] or place + 1
        first[place] = slots[slot] - 1


@kernel
def _find(keys: np.ndarray, slots: np.ndarray, wanted: np.ndarray, places: np.ndarray) -> None:
    """Most keys lie in their first slot. Trying those in loops without branches lets cache misses overlap."""
    for at in range(len(wanted)):
        places[at] = slots[_home(wanted[at], slots)] - 1
    for at in range(len(wanted) if len(keys) else 0):
        collides = (places[at] >= 0) & (keys[np.uint32(max(places[at], 0))] != wanted[at])
        places[at] -= collides * (places[at] + 2)  # to -2
    for at in range(len(wanted)):
        if places[at] < -1:
            places[at] = slots[_slot_of(wanted[at], keys, slots)] - 1
