"""Ward's method for directions: join the two groups whose sum loses the least length, until one is left."""

import numpy as np

from textcomb_workers.numerics.jit import inline, kernel, step
from textcomb_workers.numerics.lanes import lowest_bit

WORD_BITS = 64


def merge_order(
    sums: np.ndarray,
    touching: tuple[np.ndarray, np.ndarray] | None = None,
    family: np.ndarray | None = None,
    balance: float = 1,
) -> np.ndarray:
    """int32[m - 1, 2]: which group takes in which, in order, given each group's sum of vectors[m, d].

    The pairs that are `touching`, each listed both ways, join first, and of them, those of one `family[m]`.
    Ward's method favours groups of equal size. A `balance` under 1 weakens that: at 0, angles alone decide.
    """
    count = len(sums)
    beside = np.zeros((count, count // WORD_BITS + 1), np.uint64)  # a bit for each pair
    if touching:
        word, bit = np.divmod(touching[1].astype(np.uint64), WORD_BITS)
        np.bitwise_or.at(beside, (touching[0], word), np.uint64(1) << bit)
    family = np.zeros(count, np.int32) if family is None else family.astype(np.int32)
    sums = np.array(sums, np.float64, order="C")
    lengths = np.linalg.norm(sums, axis=1)
    merges, partners = np.zeros((count - 1, 2), np.int32), np.zeros(count, np.int32)
    costs = np.full(count, -np.inf)  # which makes each group look for a partner
    choices = partners, costs, np.full(-(-count // WORD_BITS), -1, np.int32)
    _merge(sums, lengths, beside, family, 2 * lengths.sum() + 10, float(balance), choices, merges)
    return merges


def groups_after(merges: np.ndarray, groups: int) -> np.ndarray:
    """int32[m]: where each of the first groups is when only `groups` are left, numbered from 0."""
    parent = np.arange(len(merges) + 1)
    taker, taken = merges[: len(parent) - groups].T
    parent[taken] = taker
    for _ in range(len(parent).bit_length()):
        parent = parent[parent]
    return np.unique(parent, return_inverse=True)[1].astype(np.int32)


@step
def _dot(sums: np.ndarray, one: int, other: int) -> float:
    """In two running totals, which the processor adds side by side."""
    even = odd = 0.0
    last = sums.shape[1] - 1
    for at in range(0, last, 2):
        even += sums[one, at] * sums[other, at]
        odd += sums[one, at + 1] * sums[other, at + 1]
    return even + odd + (0.0 if last % 2 else sums[one, last] * sums[other, last])


@inline
def _loss(sums: np.ndarray, lengths: np.ndarray, one: int, other: int, balance: float) -> float:
    square = lengths[one] ** 2 + lengths[other] ** 2 + 2 * _dot(sums, one, other)
    loss = lengths[one] + lengths[other] - np.sqrt(max(square, 0.0))
    if balance != 1:
        loss *= (1 / max(lengths[one], 1) + 1 / max(lengths[other], 1)) ** (1 - balance)
    return loss


@inline
def _mark(beside: np.ndarray, one: int, other: int, touches: bool) -> None:
    bit = np.uint64(1) << np.uint64(other % WORD_BITS)
    word = beside[one, other // WORD_BITS]
    beside[one, other // WORD_BITS] = word | bit if touches else word & ~bit


@kernel
def _merge(
    sums: np.ndarray,
    lengths: np.ndarray,
    beside: np.ndarray,
    family: np.ndarray,
    penalty: float,
    balance: float,
    choices: tuple[np.ndarray, np.ndarray, np.ndarray],
    merges: np.ndarray,
) -> None:
    """Each group remembers its cheapest partner, and looks again only when either of them changes.

    Each run of WORD_BITS groups likewise remembers its `cheapest` group, which is -1 after a change.
    """
    (partners, costs, cheapest), count, done = choices, len(sums), 0
    while done < len(merges):
        one, least = 0, np.inf
        for run in range(len(cheapest)):
            first = run * WORD_BITS
            for group in range(first, min(first + WORD_BITS, count) if cheapest[run] < 0 else first):
                if costs[group] == -np.inf:
                    costs[group] = np.inf
                    _mark(beside, group, group, False)
                    for word in range(beside.shape[1]):
                        bits = beside[group, word]
                        while bits:
                            other, bits = word * WORD_BITS + lowest_bit(bits), bits & bits - np.uint64(1)
                            cost = _loss(sums, lengths, group, other, balance)
                            cost += penalty * (family[group] != family[other])
                            if cost < costs[group]:
                                costs[group], partners[group] = cost, other
                if group == first or costs[group] < costs[cheapest[run]]:
                    cheapest[run] = group
            if costs[cheapest[run]] < least:
                one, least = cheapest[run], costs[cheapest[run]]

        if least == np.inf:  # none touch, so from now on all do
            for group in range(count):
                if lengths[group] >= 0:
                    costs[group], cheapest[group // WORD_BITS] = -np.inf, -1
                    for other in range(count):
                        _mark(beside, group, other, lengths[other] >= 0)
            continue

        taken = partners[one]
        merges[done, 0], merges[done, 1] = one, taken
        done += 1
        for at in range(sums.shape[1]):
            sums[one, at] += sums[taken, at]
        lengths[one] = np.sqrt(_dot(sums, one, one))
        for word in range(beside.shape[1]):
            bits = beside[one, word] = beside[one, word] | beside[taken, word]
            while bits:
                other, bits = word * WORD_BITS + lowest_bit(bits), bits & bits - np.uint64(1)
                _mark(beside, other, one, True)
                _mark(beside, other, taken, False)
                if partners[other] == one or partners[other] == taken:
                    costs[other], cheapest[other // WORD_BITS] = -np.inf, -1
        _mark(beside, one, taken, False)
        costs[one], costs[taken], lengths[taken] = -np.inf, np.inf, -1
        cheapest[one // WORD_BITS] = cheapest[taken // WORD_BITS] = -1
