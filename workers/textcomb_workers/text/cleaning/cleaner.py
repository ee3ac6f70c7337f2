"""Clean texts: by rule, and of a corpus's templates. What a text becomes depends on nothing else."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.text.cleaning import data as kind
from textcomb_workers.text.cleaning.data import SetAside
from textcomb_workers.text.cleaning.markup import without_html
from textcomb_workers.text.cleaning.outline import Sentences, lines_of, sentences_of, spans_of
from textcomb_workers.text.cleaning.painting import paint
from textcomb_workers.text.cleaning.rules import Ruled, apply_rules
from textcomb_workers.text.cleaning.spans import NO_SPANS, Spans, Splice, is_one_of, splice

_FILTER_BITS = 16
_SHOWN = 200  # characters of a template
_BLANKS = from_list(["\n", " "])  # what a passage leaves, and what a part of a line does
_NOTHING_ASIDE = SetAside(np.zeros(max(kind.KIND_NAMES) + 1, np.int64), _BLANKS[:0], np.zeros(0, np.int64))


@dataclass(frozen=True)
class Cleaned:
    texts: pa.Array  # the own words and the background, in their order
    parts: Spans  # of `texts`: its quotes and logs
    part_kinds: np.ndarray
    joints: list[Spans]  # of `texts`: where an entity or a tag was
    splices: list[Splice]  # those that made `texts`, in turn
    found: np.ndarray  # uint16[rows]: a bit for each kind that a row has
    details: np.ndarray  # uint64[rows]: a hash of the logs, addresses and numbers that tell duplicates apart
    set_aside: SetAside

    def own_words(self) -> pa.Array:
        """The texts without their background."""
        background = self.parts.take(self.part_kinds != kind.OWN_LOG)
        count = len(background.starts)
        return splice(self.texts, background, _BLANKS.take(np.zeros(count, int)))[0] if count else self.texts

    def origins(self, positions: np.ndarray) -> np.ndarray:
        """Where bytes of the cleaned texts were, counted from the start of the first raw text."""
        for change in reversed(self.splices):
            positions = change.backwards(positions)
        return positions


class Surveyed(NamedTuple):
    """What a first look at some texts found, which cleaning them need not look for again."""

    ruled: Ruled
    any_html: bool
    sentences: Sentences | None  # if they were all split


def clean(texts: pa.Array, templates: np.ndarray, surveyed: Surveyed | None = None) -> Cleaned:
    texts, markup, had_html = without_html(texts, surveyed is None or surveyed.any_html)
    if surveyed:
        lines, ruled, sentences = None, surveyed.ruled, surveyed.sentences
    else:
        lines = lines_of(texts)
        ruled, sentences = apply_rules(texts, lines), None
    numbers = np.zeros(len(texts), np.uint64)
    if len(templates):
        if sentences is None:
            sentences = sentences_of(utf8(texts)[0], spans_of(lines or lines_of(texts, hinted=False)))
        ruled = _with_templates(ruled, texts, sentences, templates, numbers)
    if not len(ruled.kinds) and not markup:
        return Cleaned(
            texts, NO_SPANS, ruled.kinds, [], [], had_html.astype(np.uint16), numbers, _NOTHING_ASIDE
        )
    painted = paint(texts, ruled)
    found, edges = painted.found | had_html * np.uint16(1 << kind.MARKUP), painted.edges
    runs = Spans(edges[:-1], edges[1:]).take((painted.kinds[edges[:-1]] != kind.OWN) & (np.diff(edges) > 0))
    kinds = painted.kinds[runs.starts]
    set_aside = _tally(utf8(texts)[0], runs.take(kinds == kind.TEMPLATE), found)

    dropped = kinds > kind.LOG
    parts, splices = runs.take(~dropped), markup
    if dropped.any():
        blanks = _BLANKS.take((kinds[dropped] >= kind.MARKUP).astype(np.int8))
        texts, change = splice(texts, runs.take(dropped), blanks)
        splices, parts = [*markup, change], parts.after([change])
    joints = [change.new.after(splices[place + 1 :]) for place, change in enumerate(markup)]
    return Cleaned(
        texts, parts, kinds[~dropped], joints, splices, found, painted.details + numbers, set_aside
    )


def _with_templates(
    ruled: Ruled, texts: pa.Array, sentences: Sentences, templates: np.ndarray, numbers: np.ndarray
) -> Ruled:
    """The rules' spans and the templates'. Each row's numbers in templates are added to `numbers`."""
    exact, by_words = _among(np.array([sentences.keys + sentences.digits, sentences.keys]), templates)
    (known,) = (exact | by_words).nonzero()
    if not len(known):
        return ruled
    (data, offsets), learnt, filled_in = utf8(texts), spans_of(sentences).take(known), known[~exact[known]]
    np.add.at(
        numbers, offsets.searchsorted(sentences.starts[filled_in], "right") - 1, sentences.digits[filled_in]
    )
    bracketed = is_one_of(data[learnt.starts], b"[<(") & is_one_of(data[learnt.stops - 1], b"]>)")
    is_placeholder = bracketed & sentences.fills_line[known]
    # Before the rules for links and addresses, so that a footer stays in one piece.
    at = np.count_nonzero(ruled.kinds < kind.TEMPLATE)
    spans = Spans(*(np.insert(old, at, new) for old, new in zip(ruled.spans, learnt, strict=True)))
    return Ruled(spans, np.insert(ruled.kinds, at, np.where(is_placeholder, kind.PLACEHOLDER, kind.TEMPLATE)))


def cleaned_texts(texts: pa.Array, templates: np.ndarray | None) -> pa.Array:
    """The own words and the background; or the texts as they are, for a job that does not clean."""
    return texts if templates is None else clean(texts, templates).texts


def own_words(texts: pa.Array, templates: np.ndarray | None) -> pa.Array:
    return texts if templates is None else clean(texts, templates).own_words()


def _among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """A table of the high bits spares nearly all keys the search."""
    shift, table = np.uint64(64 - _FILTER_BITS), np.zeros(1 << _FILTER_BITS, bool)
    table[ordered >> shift] = True
    found = table.take((keys >> shift).view(np.int64))
    found[found] = ordered.take(ordered.searchsorted(keys[found]), mode="clip") == keys[found]
    return found


def _tally(data: np.ndarray, templates: Spans, found: np.ndarray) -> SetAside:
    bits = np.arange(len(_NOTHING_ASIDE.rows), dtype=np.uint16)
    rows = (found[found > 0, None] >> bits & 1).sum(axis=0, dtype=np.int64)
    if not len(templates.starts):
        return _NOTHING_ASIDE._replace(rows=rows)
    passages = pc.utf8_slice_codeunits(templates.strings(data), 0, _SHOWN).value_counts()
    return SetAside(rows, passages.field("values"), passages.field("counts").to_numpy())
