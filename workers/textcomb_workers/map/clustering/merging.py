"""Ward's method for directions: join the two groups whose sum loses the least length, until one is left."""

import numpy as np

from textcomb_workers.numerics.jit import kernel, step


def merge_order(
    sums: np.ndarray, touching: np.ndarray | None = None, family: np.ndarray | None = None, balance: float = 1
) -> np.ndarray:
    """int32[m - 1, 2]: which group takes in which, in order, given each group's sum of vectors[m, d].

    Groups that are `touching[m, m]` join first, and of them, those of one `family[m]`. `touching` is used up.
    Ward's method favours groups of equal size. A `balance` under 1 weakens that: at 0, angles alone decide.
    """
    count = len(sums)
    touching = ~np.eye(count, dtype=bool) if touching is None else touching
    family = np.zeros(count, np.int32) if family is None else family.astype(np.int32)
    sums = np.array(sums, np.float64, order="C")
    lengths = np.linalg.norm(sums, axis=1)
    merges, partners = np.zeros((count - 1, 2), np.int32), np.zeros(count, np.int32)
    costs = np.full(count, -np.inf)  # which makes each group look for a partner
    _merge(sums, lengths, touching, family, 2 * lengths.sum() + 10, float(balance), partners, costs, merges)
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


@kernel
def _merge(
    sums: np.ndarray,
    lengths: np.ndarray,
    touching: np.ndarray,
    family: np.ndarray,
    penalty: float,
    balance: float,
    partners: np.ndarray,
    costs: np.ndarray,
    merges: np.ndarray,
) -> None:
    """Each group remembers its cheapest partner, and looks again only when either of them changes."""
    count = len(sums)
    done = 0
    while done < len(merges):
        one, least = 0, np.inf
        for group in range(count):
            if costs[group] < least:
                one, least = group, costs[group]
        if least == -np.inf:
            costs[one] = np.inf
            for other in range(count):
                if touching[one, other]:
                    square = lengths[one] ** 2 + lengths[other] ** 2 + 2 * _dot(sums, one, other)
                    cost = lengths[one] + lengths[other] - np.sqrt(max(square, 0.0))
                    if balance != 1:
                        cost *= (1 / max(lengths[one], 1) + 1 / max(lengths[other], 1)) ** (1 - balance)
                    cost += penalty * (family[one] != family[other])
                    if cost < costs[one]:
                        costs[one], partners[one] = cost, other
            continue

        if least == np.inf:  # islands are left, so from now on all touch
            for group in range(count):
                if lengths[group] >= 0:
                    costs[group] = -np.inf
                    for other in range(count):
                        touching[group, other] = other != group and lengths[other] >= 0
            continue

        taken = partners[one]
        merges[done, 0], merges[done, 1] = one, taken
        done += 1
        for at in range(sums.shape[1]):
            sums[one, at] += sums[taken, at]
        lengths[one] = np.sqrt(_dot(sums, one, one))
        for other in range(count):
            if touching[one, other] or touching[taken, other]:
                touching[one, other] = touching[other, one] = other != one and other != taken
                touching[other, taken] = False
                if partners[other] == one or partners[other] == taken:
                    costs[other] = -np.inf
        costs[one], costs[taken], lengths[taken] = -np.inf, np.inf, -1
