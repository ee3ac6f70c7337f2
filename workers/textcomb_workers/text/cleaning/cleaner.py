"""Clean texts: by rule, and of a corpus's templates. What a text becomes depends on nothing else."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.engine.blobs import concatenated
from textcomb_workers.numerics.arrays import frozen
from textcomb_workers.numerics.hashing import GOLDEN_RATIO
from textcomb_workers.numerics.jit import kernel, step
from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.text.cleaning import data as kind
from textcomb_workers.text.cleaning.data import (
    ADDRESS,
    LOG,
    MARKUP,
    OWN,
    OWN_LOG,
    PLACEHOLDER,
    QUOTE,
    SetAside,
)
from textcomb_workers.text.cleaning.markup import without_html
from textcomb_workers.text.cleaning.outline import LETTERS, Lines, outline, spans_of
from textcomb_workers.text.cleaning.rules import Rules
from textcomb_workers.text.cleaning.spans import Spans, Splice, is_one_of, splice

_SHOWN = 200  # characters of a template
_BLANK = ord(" ")
_BLANKS = from_list(["\n", " "])  # what a passage leaves, and a part of a line


class Ruled(NamedTuple):
    """The spans that the rules find in some texts, once their HTML is out."""

    spans: Spans  # in no order
    kinds: np.ndarray  # uint8[spans]


class Painted(NamedTuple):
    kinds: np.ndarray  # uint8[bytes]
    found: np.ndarray  # uint16[rows]: a bit for each kind that a row has
    details: np.ndarray  # uint64[rows]
    edges: np.ndarray  # int64: where a run of bytes of one kind starts or stops, in the rows that have spans


@dataclass(frozen=True)
class Cleaned:
    texts: pa.Array  # the own words and the background, in their order
    parts: Spans  # of `texts`: its quotes and logs
    part_kinds: np.ndarray
    joints: list[Spans]  # of `texts`: where an entity or a tag was
    splices: list[Splice]  # those that made `texts`, in turn
    found: np.ndarray  # uint16[rows]: a bit for each kind that a row has
    details: np.ndarray  # uint64[rows]: a hash of the logs and addresses, which tell duplicates apart
    set_aside: SetAside

    def own_words(self) -> pa.Array:
        """The texts without their background."""
        background = self.parts.take(self.part_kinds != OWN_LOG)
        count = len(background.starts)
        return splice(self.texts, background, _BLANKS.take(np.zeros(count, int)))[0] if count else self.texts

    def origins(self, positions: np.ndarray) -> np.ndarray:
        """Where bytes of the cleaned texts were, counted from the start of the first raw text."""
        for change in reversed(self.splices):
            positions = change.backwards(positions)
        return positions


def apply_rules(texts: pa.Array, lines: Lines) -> Ruled:
    found = list(Rules(*utf8(texts), lines).all())
    kinds = np.repeat(np.array([kind for kind, _ in found], np.uint8), [len(s.starts) for _, s in found])
    return Ruled(concatenated([spans for _, spans in found]), kinds)


def paint(texts: pa.Array, ruled: Ruled) -> Painted:
    """Settle the kind of each byte."""
    (data, offsets), most = utf8(texts), 2 * len(ruled.kinds) + 2 * len(texts)
    by_row = np.zeros(len(texts), np.uint16), np.zeros(len(texts), np.uint64)
    painted = Painted(np.zeros(offsets[-1] + 1, np.uint8), *by_row, np.empty(most, np.int64))
    rows = np.searchsorted(offsets, ruled.spans.starts, "right") - 1
    spans = frozen(ruled.spans.starts), frozen(ruled.spans.stops), frozen(ruled.kinds), rows
    return painted._replace(edges=painted.edges[: _paint(data, offsets, spans, painted)])


def clean(texts: pa.Array, templates: np.ndarray, ruled: Ruled | None = None) -> Cleaned:
    """`ruled` spares applying the rules again."""
    texts, markup, had_html = without_html(texts)
    if ruled is None or len(templates):
        lines, sentences = outline(texts)
        ruled = ruled or apply_rules(texts, lines)
        known = _among(sentences.keys, templates)
        learnt, line = spans_of(sentences).take(known), spans_of(lines).take(sentences.line[known])
        # Before the rules for links and addresses, so that a footer stays in one piece.
        at = np.count_nonzero(ruled.kinds < kind.TEMPLATE)
        spans = Spans(*(np.insert(old, at, new) for old, new in zip(ruled.spans, learnt, strict=True)))
        data = utf8(texts)[0]
        bracketed = is_one_of(data[learnt.starts], b"[<(") & is_one_of(data[learnt.stops - 1], b"]>)")
        bracketed &= (learnt.starts == line.starts) & (learnt.stops == line.stops)
        ruled = Ruled(spans, np.insert(ruled.kinds, at, np.where(bracketed, PLACEHOLDER, kind.TEMPLATE)))
    painted = paint(texts, ruled)
    found, edges, splices = painted.found | had_html * np.uint16(1 << MARKUP), painted.edges, markup
    runs = Spans(edges[:-1], edges[1:]).take((painted.kinds[edges[:-1]] != OWN) & (np.diff(edges) > 0))
    kinds = painted.kinds[runs.starts]
    set_aside = _tally(utf8(texts)[0], runs.take(kinds == kind.TEMPLATE), found)
    dropped = kinds > LOG
    parts = runs.take(~dropped)
    if dropped.any():
        blanks = _BLANKS.take((kinds[dropped] >= MARKUP).astype(np.int8))
        texts, change = splice(texts, runs.take(dropped), blanks)
        splices, parts = [*splices, change], Spans(*map(change.forwards, parts))
    joints = []
    for position, change in enumerate(markup):
        joints.append(change.new)
        for later in splices[position + 1 :]:
            joints[-1] = Spans(*map(later.forwards, joints[-1]))
    return Cleaned(texts, parts, kinds[~dropped], joints, splices, found, painted.details, set_aside)


def cleaned_texts(texts: pa.Array, templates: np.ndarray | None) -> pa.Array:
    """The own words and the background; or the texts as they are, for a job that does not clean."""
    return texts if templates is None else clean(texts, templates).texts


def own_words(texts: pa.Array, templates: np.ndarray | None) -> pa.Array:
    return texts if templates is None else clean(texts, templates).own_words()


def _among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys


def _tally(data: np.ndarray, templates: Spans, found: np.ndarray) -> SetAside:
    rows = (found[found > 0, None] >> np.arange(max(kind.KIND_NAMES) + 1, dtype=np.uint16) & 1).sum(
        axis=0, dtype=np.int64
    )
    if not len(templates.starts):
        return SetAside(rows, _BLANKS[:0], rows[:0])
    passages = pc.utf8_slice_codeunits(templates.strings(data), 0, _SHOWN).value_counts()
    return SetAside(rows, passages.field("values"), passages.field("counts").to_numpy())


@kernel
def _paint(data: np.ndarray, offsets: np.ndarray, spans: tuple[np.ndarray, ...], painted: Painted) -> int:
    """Give each span's bytes its kind, unless they are dropped already. Returns the number of edges."""
    (starts, stops, span_kinds, rows), (kinds, found, details, edges) = spans, painted
    for span in range(len(rows)):
        row, new, start, stop = rows[span], span_kinds[span], starts[span], stops[span]
        if kinds[start] > LOG and kinds[stop - 1] > LOG:
            continue
        found[row] |= 1 << new
        if new in (LOG, ADDRESS) and kinds[start] == OWN:
            for at in range(start, stop):
                letter = np.uint64(LETTERS[data[at]])
                details[row] = (details[row] + letter) * GOLDEN_RATIO if letter else details[row]
        # A span takes in the blanks after the last of its kind, so that a passage is one run.
        if span and span_kinds[span - 1] == new and rows[span - 1] == row:
            while start > stops[span - 1] and data[start - 1] <= _BLANK:
                start -= 1
            start = start if start == stops[span - 1] else starts[span]
        for at in range(np.uint64(start), np.uint64(stop)):
            kinds[at] = new if kinds[at] <= LOG else kinds[at]

    count = 0
    for row in range(len(found)):
        if found[row]:
            _keep_something(data, offsets[row], offsets[row + 1], row, painted)
            edges[count], count = offsets[row], count + 1
            for at in range(np.uint64(offsets[row] + 1), np.uint64(offsets[row + 1])):
                if kinds[at] != kinds[at - np.uint64(1)]:
                    edges[count], count = at, count + 1
            edges[count], count = offsets[row + 1], count + 1
    return count


@step
def _keep_something(data: np.ndarray, start: int, stop: int, row: int, painted: Painted) -> None:
    """A row with no words of its own goes by its background, or else keeps all but its markup."""
    kinds, worded = painted.kinds, 0  # a bit for each kind that has a letter
    for at in range(start, stop):
        worded |= (LETTERS[data[at]] > 0) << kinds[at]
        if worded & 1 << OWN:
            return
    background = worded & (1 << QUOTE | 1 << LOG)
    if background or not worded & 1 << PLACEHOLDER:
        for at in range(start, stop):
            if kinds[at] == LOG:
                kinds[at] = OWN_LOG
            elif kinds[at] == QUOTE or (not background and kinds[at] != MARKUP):
                kinds[at] = OWN
        painted.found[row] &= ~background if background else 1 << MARKUP
        painted.details[row] = 0
