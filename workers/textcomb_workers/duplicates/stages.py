"""Find duplicates: hash each shard's texts, deal the hashes out by value, and score the rows that share one.

Only the texts' own words and the threshold decide. Stop words, corrections and recipes have no say.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.duplicates.copies import BUCKET_ROWS, CopyFinder, bucket_labels
from textcomb_workers.duplicates.data import DUPLICATES, Duplicates
from textcomb_workers.duplicates.groups import group
from textcomb_workers.duplicates.keys import keys_of, letters_of
from textcomb_workers.duplicates.matches import (
    LETTERS,
    Matches,
    bags_of,
    matches_of,
    renumbered,
    shared_keys,
    with_rows,
    without_repeats,
)
from textcomb_workers.duplicates.own_words import READS, own_texts, own_tokens
from textcomb_workers.duplicates.score import KNOWN, NEGATION, NUMBER, STOP_WORD, Compared
from textcomb_workers.engine import partition
from textcomb_workers.engine.blobs import Key, concatenated
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.partition import by_piece
from textcomb_workers.engine.stage import Stage, Unit, per_shard, rows_label, single
from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.negations import is_negation
from textcomb_workers.languages.stop_words import stop_words
from textcomb_workers.numerics.arrays import Tally, frozen, ranges
from textcomb_workers.numerics.hashing import bucket_of
from textcomb_workers.numerics.keys import first_places
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.spelling.dictionary.lexicon import is_word
from textcomb_workers.text.data import VOCABULARY, WORD_IDS, ShardWords
from textcomb_workers.text.stages import merged_words

# A unit scores the keys of about this many rows. Each shard sends it a blob, so few are made for speed alone.
FEWEST_ROWS, MOST_ROWS, SPARE_UNITS = 8000, 250_000, 16
SHARDS_PER_UNIT = 3  # long texts fill shards sooner, and take longer to score


class Rows(NamedTuple):
    """What the rule compares of each row."""

    ids: np.ndarray  # int32[tokens], into the words of all shards
    indptr: np.ndarray  # int64[rows + 1]
    signs: np.ndarray  # uint64[rows]
    summaries: np.ndarray  # uint64[rows, 4]: see `matches.py`


class Words(NamedTuple):
    """The last fields of `Compared`."""

    points: np.ndarray
    starts: np.ndarray
    kinds: np.ndarray
    uses: np.ndarray


# The recipes' own tokens have no numbers, so for them the texts are tokenised again.
PLAIN_SHARD_WORDS = Key("plain_shard_words", ShardWords)
PLAIN_WORDS = Key("plain_words", pa.Array)
PLAIN_WORD_IDS = Key("plain_word_ids", np.ndarray)

ROWS = Key("compared_rows", Rows)
WORDS = Key("compared_words", Words)
KEYS = Key("duplicate_keys", np.ndarray)  # uint64: see `with_rows`
COPIES = CopyFinder("texts", "duplicates", lambda unit: unit.job.shards)
COPY_OF = Key("copy_of", np.ndarray)  # int32[rows]: the first row with the same words and signs, or -1
USES = Key("word_uses", Tally)  # in a shard, copies aside
FOUND = Key("found_matches", Matches)
MATCHES = Key("duplicate_matches", Matches)


def _is_recipe(job: Job) -> bool:
    return job.settings.tokeniser != "words"


def _key_buckets(job: Job) -> int:
    spare = max(SPARE_UNITS, job.shards // SHARDS_PER_UNIT)
    return max(-(-job.rows // MOST_ROWS), min(job.cores, spare, job.rows // FEWEST_ROWS))


def _row_ranges(job: Job) -> list[partition.Range]:
    return partition.pieces([(0, job.rows)], BUCKET_ROWS)


def list_words(unit: Unit) -> None:
    unit.save(PLAIN_SHARD_WORDS[unit.index], own_tokens(unit, unit.index)[0])


def merge_words(unit: Unit) -> None:
    words, word_ids = merged_words(unit.load_all(PLAIN_SHARD_WORDS, unit.job.shards))
    unit.save(PLAIN_WORDS, words)
    for shard, ids in enumerate(word_ids):
        unit.save(PLAIN_WORD_IDS[shard], ids)


def hash_shard(unit: Unit) -> None:
    job, (own, tokens) = unit.job, own_tokens(unit, unit.index)
    letters = letters_of(own.words)
    keys = keys_of(*own_texts(unit, unit.index), letters, tokens, job.settings.threshold)
    rows, filled = np.arange(*job.shard_starts[unit.index : unit.index + 2]), keys.fingerprints != 0
    COPIES.send(unit, rows[filled], keys.fingerprints[filled, None])

    # The shard's own copies are known already, and would only swell a bucket.
    sent = np.repeat(first_places(keys.fingerprints) == np.arange(len(rows)), keys.counts)
    packed = with_rows(keys.keys, np.repeat(rows.astype(np.uint32), keys.counts), job.rows)[sent]
    unit.send(KEYS, packed, bucket_of(packed, _key_buckets(job)), _key_buckets(job))

    summaries = np.empty((len(rows), 4), np.uint64)
    summaries[:, 0], summaries[:, 1] = keys.letters, keys.sketches
    summaries[:, 2:] = bags_of(letters, tokens.ids, tokens.indptr)
    ids = unit.load((PLAIN_WORD_IDS if _is_recipe(job) else WORD_IDS)[unit.index]).take(tokens.ids)
    unit.save(ROWS[unit.index], Rows(ids, tokens.indptr, keys.signs, summaries))
    if not unit.index:
        unit.join(COPY_OF, job.shards)


def mark_copies(unit: Unit) -> None:
    rows, copies = unit.load(ROWS[unit.index]), COPIES.receive(unit)
    copy_of = np.full(len(rows.signs), -1, np.int32)
    copy_of[copies.rows - unit.job.shard_starts[unit.index]] = copies.originals
    ids = rows.ids[np.repeat(copy_of < 0, np.diff(rows.indptr))]
    unit.save(COPY_OF[unit.index], copy_of)
    unit.save(USES[unit.index], Tally.of(ids, ids.max(initial=-1) + 1))


def describe_words(unit: Unit) -> None:
    job = unit.job
    words = unit.load(PLAIN_WORDS) if _is_recipe(job) else unit.load(VOCABULARY).words
    uses = Tally.total(unit.each([USES[shard] for shard in range(job.shards)]), len(words))
    unit.save(WORDS, Words(*letters_of(words), _kinds(words, detect(words, uses)), uses))
    unit.join(MATCHES, len(_row_ranges(job)))


def _kinds(words: pa.Array, language: str) -> np.ndarray:
    kinds = is_word(words, language) * np.uint8(KNOWN)
    for kind, holds in (
        (KNOWN | NUMBER, pc.match_substring_regex(words, r"\pN|[+#]|^[ivx]{2,}$")),
        (KNOWN | NEGATION, is_negation(words)),
        (STOP_WORD, pc.is_in(words, from_list(stop_words(language)))),
    ):
        kinds[holds.to_numpy(zero_copy_only=False)] |= kind
    return kinds


class _Shards:
    """Reads what the rule compares of ascending rows, from the shards that hold them."""

    def __init__(self, unit: Unit) -> None:
        self._unit, self._loaded = unit, dict[int, Rows]()

    def summaries(self, rows: np.ndarray) -> np.ndarray:
        return np.concatenate([part.summaries.take(held, axis=0) for part, held in self._parts(rows)])

    def compared(self, rows: np.ndarray) -> Compared:
        self._unit.check()
        taken = []
        for part, held in self._parts(rows):
            tokens, indptr = ranges(part.indptr[held], part.indptr[held + 1])
            letters = part.summaries[held, LETTERS].view(np.int64)
            taken.append((part.ids.take(tokens), np.diff(indptr), letters, part.signs[held]))
        ids, lengths, *rest = map(np.concatenate, zip(*taken, strict=True))
        own = ids, np.append(0, lengths.cumsum()), *rest
        return Compared(*map(frozen, (*own, *self._unit.load(WORDS))))

    def _parts(self, rows: np.ndarray) -> list[tuple[Rows, np.ndarray]]:
        """There is at least one."""
        wanted = list(by_piece(rows, self._unit.job.shard_starts)) or [(0, rows)]
        new = [shard for shard, _ in wanted if shard not in self._loaded]
        self._loaded.update(zip(new, self._unit.each([ROWS[shard] for shard in new]), strict=True))
        return [(self._loaded[shard], held) for shard, held in wanted]


def match(unit: Unit) -> None:
    job, copy_of = unit.job, unit.load(COPY_OF)
    rows, opens = shared_keys(np.concatenate(unit.receive(KEYS, job.shards)), copy_of)
    (held, places), shards = renumbered(rows), _Shards(unit)
    summaries, threshold = shards.summaries(held), job.settings.threshold
    found = matches_of((places, opens), lambda some: shards.compared(held[some]), summaries, threshold)
    found = Matches(held[found.rows], held[found.others], found.scores)
    ends = [stop for _, stop in _row_ranges(job)]
    unit.send(FOUND, found, np.searchsorted(ends, found.rows, "right"), len(ends))


def gather_matches(unit: Unit) -> None:
    unit.save(MATCHES[unit.index], without_repeats(concatenated(unit.receive(FOUND, _key_buckets(unit.job)))))


def form_groups(unit: Unit) -> None:
    rows, leaders, scores = group(_Shards(unit).compared, unit.load(MATCHES), unit.settings.threshold)
    first, score = np.full(unit.job.rows, -1, np.int32), np.zeros(unit.job.rows, np.float32)
    first[rows], score[rows] = leaders, scores
    # A copy goes where its original went, or else to its original.
    copy_of = unit.load(COPY_OF)
    copies = np.flatnonzero(copy_of >= 0)
    originals = copy_of[copies]
    alone = first[originals] < 0
    first[copies] = np.where(alone, originals, first[originals])
    score[copies] = np.where(alone, 1, score[originals])
    unit.save(DUPLICATES, Duplicates(first, score))


def _stage(
    name: str, run: Callable[[Unit], None], units: Callable[[Job], list[str]], *reads: Key, work: float = 1
) -> Stage:
    return Stage(name, "duplicates", run, units, reads, work)


_SCORED = COPY_OF, ROWS, WORDS
STAGES = (
    _stage("plain words", list_words, lambda job: per_shard(job) if _is_recipe(job) else [], *READS),
    _stage("merge words", merge_words, lambda job: single(job) if _is_recipe(job) else [], PLAIN_SHARD_WORDS),
    _stage("hash texts", hash_shard, per_shard, *READS, WORD_IDS, PLAIN_WORD_IDS, work=12),
    COPIES.stage,
    _stage("mark copies", mark_copies, per_shard, ROWS, COPIES.copies),
    _stage("word kinds", describe_words, single, VOCABULARY, PLAIN_WORDS, USES),
    _stage("match", match, lambda job: bucket_labels(_key_buckets(job)), KEYS, *_SCORED, work=8),
    _stage("matches", gather_matches, lambda job: [rows_label(*rows) for rows in _row_ranges(job)], FOUND),
    _stage("duplicates", form_groups, single, MATCHES, *_SCORED),
)
