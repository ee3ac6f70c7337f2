"""Learns the fine groups from every text: blocks of texts vote, a unit adds up their totals, and so on."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from textcomb_workers.engine.blobs import Key
from textcomb_workers.engine.stage import Stage, Unit
from textcomb_workers.map.clustering import groups
from textcomb_workers.map.clustering.groups import Members, Totals
from textcomb_workers.map.clustering.vectors import WORD_DIMENSIONS, term_sums
from textcomb_workers.map.data import CLASSIFIER, FineGroups
from textcomb_workers.map.place import voted_clusters
from textcomb_workers.map.stages.blocks import (
    BLOCKS,
    CLUSTERED,
    GRAPH_READS,
    TEXTS,
    Block,
    Sum,
    graph_of,
    planned_stage,
    range_of,
    single_stage,
)
from textcomb_workers.numerics.arrays import SparseRows
from textcomb_workers.numerics.products import in_turn, unit_rows

ROUNDS = 2  # of votes. One more follows when the texts are placed


class TermSums(NamedTuple):
    """Of a block: see `term_sums`."""

    sums: np.ndarray
    df: np.ndarray

    @classmethod
    def of_all(cls, blocks: Iterator["TermSums"]) -> "TermSums":
        sums, df = map(np.copy, next(blocks))
        for more in blocks:
            sums += more.sums
            df += more.df
        return cls(sums, df)


class Keywords(NamedTuple):
    emphasis: np.ndarray  # [t]
    cluster: np.ndarray  # int32[t]: the cluster that each term's texts lie in
    affinity: np.ndarray


SURVEYED = Key("surveyed", Members)  # with plain weights for keywords
TERM_SUMS = Sum("term_sums", TermSums, TermSums.of_all)
KEYWORDS = Key("keywords", Keywords)
MEMBERS = Key("members", Members)
# Before each round, and after the last: a block's totals, and the groups that those of all blocks give.
TOTALS = [Sum(f"totals_{done}", Totals, Totals.of_all) for done in range(ROUNDS + 1)]
GROUPS = [Key(f"groups_{done}", FineGroups) for done in range(ROUNDS)]
VOTED = [Key(f"voted_{number}", np.ndarray) for number in range(ROUNDS)]  # int16[texts]: their groups


def survey(unit: Unit) -> None:
    """Give each text a cluster, and add up where each term's texts lie."""
    block = Block.of(unit)
    cluster = np.empty(len(block.free), np.int32)
    if block.plain is not None:
        cluster = voted_clusters(unit.load(CLASSIFIER), block.plain, block.own.vectors)
    cluster[~block.free] = unit.load(CLUSTERED).cluster[block.drawn]
    weights = block.weights[:, unit.load(BLOCKS).terms]
    unit.save(SURVEYED[unit.index], Members(SparseRows.of(weights), cluster, block.free))
    TERM_SUMS.save(unit, TermSums(*term_sums(weights, _shortened(block.own.vectors), in_turn)))


def weigh_keywords(unit: Unit) -> None:
    blocks, centres = unit.load(BLOCKS), unit.load(CLASSIFIER).centres
    sums, df = TermSums.of_all(TERM_SUMS.parts(unit))
    emphasis = groups.keyword_emphasis(sums, df, blocks.starts[-1], len(centres))
    any_free = len(blocks.drawn) < blocks.starts[-1] and len(centres) <= groups.MOST_AFFINE
    cluster = (sums @ _shortened(centres).T).argmax(axis=1) if any_free else np.zeros(len(df))
    affinity = groups.affinities(centres if any_free else centres[:0])
    unit.save(KEYWORDS, Keywords(emphasis, cluster.astype(np.int32), affinity))
    unit.plan("seed groups", blocks.labels)


def seed(unit: Unit) -> None:
    (weights, cluster, free), (emphasis, term_cluster, affinity) = (
        unit.load(SURVEYED[unit.index]),
        unit.load(KEYWORDS),
    )
    keywords = groups.keywords_of(weights.matrix(), emphasis)
    members = Members(SparseRows.of(keywords), cluster, free & (len(affinity) > 0))
    unit.save(MEMBERS[unit.index], members)
    seeds, group = np.unique(groups.seeds_of(members, term_cluster, affinity), return_inverse=True)
    TOTALS[0].save(unit, Totals.of(seeds, group, keywords))


def regroup(done: int, unit: Unit) -> None:
    blocks = unit.load(BLOCKS)
    if done:
        totals, cluster = totals_after(done, unit)
        totals = groups.joined(totals, cluster, across=len(unit.load(KEYWORDS).affinity) > 0)
    else:
        parts = list(TOTALS[0].parts(unit))
        totals = Totals.of_all(parts, groups.best_seeds(parts, blocks.starts[-1]), unit.spread)
        cluster = totals.keys >> 32
    unit.save(GROUPS[done], groups_from(unit, totals, cluster))
    unit.plan(f"vote {done + 1}", blocks.labels)
    unit.join(VOTED[done], blocks.size)


def vote(done: int, unit: Unit) -> None:
    members = unit.load(MEMBERS[unit.index])
    around = scores = np.zeros((len(members.free), 0), np.float32)
    if done:
        neighbours, scores = graph_of(unit, *range_of(unit))
        around = np.where(neighbours >= 0, unit.load(VOTED[done - 1]).take(neighbours), -1)
    fine = unit.load(GROUPS[done])
    group = groups.vote(members, fine, around, scores)
    unit.save(VOTED[done][unit.index], group.astype(np.int16))
    TOTALS[done + 1].save(unit, Totals.of(np.arange(len(fine.prior)), group, members.keywords.matrix()))


def totals_after(done: int, unit: Unit) -> tuple[Totals, np.ndarray]:
    """The totals and the cluster of each group, after some rounds."""
    return Totals.of_all(TOTALS[done].parts(unit), spread=unit.spread), unit.load(GROUPS[done - 1]).cluster


def groups_from(unit: Unit, totals: Totals, cluster: np.ndarray) -> FineGroups:
    keywords, terms = unit.load(KEYWORDS), unit.load(BLOCKS).terms
    profiles, prior = groups.profiles_of(totals)
    return FineGroups(terms, keywords.emphasis, profiles, prior, cluster.astype(np.int32), keywords.affinity)


def _shortened(vectors: np.ndarray) -> np.ndarray:
    """The words' part of some vectors, which is enough to tell a term's subject."""
    return vectors if vectors.shape[1] == WORD_DIMENSIONS else unit_rows(vectors[:, :WORD_DIMENSIONS].copy())


def _round(done: int) -> tuple[Stage, ...]:
    last = slice(max(done - 1, 0), done)
    return (
        single_stage(
            f"regroup {done + 1}", partial(regroup, done), KEYWORDS, *TOTALS[done].reads, *GROUPS[last]
        ),
        planned_stage(
            f"vote {done + 1}", partial(vote, done), MEMBERS, GROUPS[done], *GRAPH_READS, *VOTED[last]
        ),
        TOTALS[done + 1].stage,
    )


STAGES = (
    planned_stage("survey terms", survey, *TEXTS),
    TERM_SUMS.stage,
    single_stage("weigh keywords", weigh_keywords, CLASSIFIER, *TERM_SUMS.reads),
    planned_stage("seed groups", seed, SURVEYED, KEYWORDS),
    TOTALS[0].stage,
    *(stage for done in range(ROUNDS) for stage in _round(done)),
)
