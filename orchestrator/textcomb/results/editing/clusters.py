"""Merge, split, rename and ignore. A cluster is a set of cells, so none of them moves a text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from numbers import Integral

import numpy as np

from textcomb.results import given_names
from textcomb.results.data import Data, Level, ResultData
from textcomb.results.editing.levels import nested
from textcomb.results.editing.log import undoable
from textcomb_workers.errors import InputError
from textcomb_workers.map import cut
from textcomb_workers.map.data import MAP, REGIONS

Cluster = int | str  # a number or a name
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def merge(result: Data, clusters: Sequence[Cluster], name: str | None = None) -> Data:
    numbers = list(dict.fromkeys(number_of(result, cluster) for cluster in clusters))
    if len(numbers) < 2:
        raise InputError("Give at least two different clusters to merge.")
    first, regions = numbers[0], result.regions()
    merged = with_clusters(result, np.where(np.isin(regions, numbers), first, regions))
    given = map(result.shown_names.get, numbers)
    shown = tidy_name(name or "") or next(filter(None, given), "")
    merged = described_again(_named(merged, first, shown), [first], keep_names=True)
    text = f"Merged {', '.join(label(result, number) for number in numbers)} into {label(merged, first)}."
    return undoable(result, merged, "merge", text)


def split(result: Data, cluster: Cluster, into: int = 2) -> Data:
    number = number_of(result, cluster)
    cells = np.flatnonzero(result.regions() == number)
    most = np.count_nonzero(result.hits[cells])
    if most < 2:
        raise InputError(
            f"The texts of cluster {label(result, number)} lie in one cell, so it cannot be split. "
            "Move texts out of it, or run again with a larger --map."
        )
    if not isinstance(into, Integral) or not 2 <= into <= most:
        raise InputError(f"Cluster {label(result, number)} lies in {most:,} cells. Give --into 2 to {most}.")
    part = cut.split(result.model.load(MAP), cells, int(into))
    numbers = [number, *range(result.next_number, result.next_number + into - 1)]  # from the largest part
    regions = result.regions().copy()
    regions[cells] = np.take(numbers, part)
    parted = with_clusters(result, regions, numbers if number in result.ignored else [])
    if name := result.shown_names.get(number):
        parted = parted.changed(given_names=_without_name(result, number))
        parted = _named(parted, number, name)
    parted = described_again(parted, numbers, keep_names=False)
    text = f"Split {label(result, number)} into {', '.join(label(parted, part) for part in numbers)}."
    return undoable(result, parted, "split", text)


def rename(result: Data, cluster: Cluster, name: str) -> Data:
    """A blank name brings back the automatic one."""
    number, name = number_of(result, cluster), tidy_name(name)
    renamed = _named(result.changed(given_names=_without_name(result, number, not name)), number, name)
    text = f"Renamed {label(result, number)} to {renamed.describe()[number].name!r}."
    return undoable(result, renamed, "rename", text)


def ignore(result: Data, cluster: Cluster, ignored: bool = True) -> Data:
    number = number_of(result, cluster)
    if (number in result.ignored) == ignored:
        raise InputError(f"Cluster {label(result, number)} is {'already' if ignored else 'not'} ignored.")
    changed = result.regrouped(result.model.load(REGIONS), {*result.ignored} ^ {number})
    text = f"{'Ignored' if ignored else 'Stopped ignoring'} {label(result, number)}."
    return undoable(result, changed, "ignore", text)


def number_of(result: ResultData, cluster: Cluster) -> int:
    """The cluster that has this number or, failing that, this name in any case."""
    described, typed = result.describe(), tidy_name(str(cluster))
    names = {number: tidy_name(described[number].name) for number in np.flatnonzero(result.sizes).tolist()}
    for found in (
        [number for number in names if str(number) == typed],
        [number for number, name in names.items() if name == typed],
        [number for number, name in names.items() if name.casefold() == typed.casefold()],
    ):
        if len(found) > 1:
            raise InputError(f"Clusters {found[0]} and {found[1]} are both named {typed!r}. Give a number.")
        if found:
            return found[0]
    hint = "".join(f" Did you mean {name!r}?" for name in get_close_matches(typed, names.values(), 1))
    raise InputError(f"There is no cluster {typed!r}.{hint} clusters.csv lists their numbers and names.")


def label(result: ResultData, number: int) -> str:
    return f"{number} {result.describe()[number].name!r}"


def with_clusters(result: Data, cluster_of_cell: np.ndarray, also_ignored: Collection[int] = ()) -> Data:
    result.describe()  # so that the clusters that are not edited keep their names
    regions = nested(result.model.load(REGIONS), cluster_of_cell, result.hits)
    return result.regrouped(regions, {*result.ignored, *also_ignored})


def described_again(result: Data, numbers: Sequence[int], keep_names: bool, level: Level = "cluster") -> Data:
    """With new terms and typical texts for these groups. The others stay exactly as they were."""
    fresh, described = result.describe_afresh(level), result.described[level]
    described = described + fresh[len(described) :]
    taken = {described[other].name for other in np.setdiff1d(result.regions(level), numbers)}
    for number in numbers:
        name = described[number].name if keep_names else fresh[number].name
        described[number] = replace(fresh[number], name=f"{name} ({number})" if name in taken else name)
    return result.changed(described=result.described | {level: described})


def _named(result: Data, number: int, name: str) -> Data:
    if not name:
        return result
    cells = np.flatnonzero(result.regions() == number).tolist()
    return result.changed(given_names=[*result.given_names, given_names.GivenName(name, cells)])


def _without_name(result: ResultData, number: int, hidden_too: bool = False) -> list[given_names.GivenName]:
    """The given names, less the one that this cluster shows. A recut may bring back others that it hides."""
    shown, regions, hits = result.shown_names.get(number), result.regions(), result.hits
    return [
        name
        for name in result.given_names
        if not (hidden_too or name.name == shown) or given_names.claim(name, regions, hits)[0] != number
    ]


def tidy_name(name: str) -> str:
    """On one line, and without control characters."""
    if not isinstance(name, str):
        raise InputError(f"A cluster's name is a string, not {name!r}.")
    return " ".join(_CONTROLS.sub(" ", name).split())
