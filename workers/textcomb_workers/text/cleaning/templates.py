"""Learn a corpus's templates: the footers, signatures and form labels that come with what people write.

A repeated sentence may as well be a common complaint, or part of an article that was posted several times.
So it must be far commoner than the rest of its texts, and stand where templates stand. Each of its uses
votes on that. The verdict then holds wherever the sentence occurs, so no text depends on its batch.
"""

from typing import NamedTuple

import numpy as np

from textcomb_workers.numerics.arrays import texts_with
from textcomb_workers.numerics.keys import first_places
from textcomb_workers.text.cleaning.outline import DIGIT, Lines, Sentences
from textcomb_workers.text.cleaning.spans import is_one_of

FEWEST_TEXTS = 3  # different ones, that share a template
COMMONER = 3  # times the texts of the rarest sentence beside it
LONG = 150  # letters: a passage that nobody types twice by chance
SHORT = 30  # letters: a greeting, a reference or a form's answer has fewer
ALONE = 0.2  # a short sentence is an answer if this share of its uses are whole cells
# The texts that must share a passage with weaker signs of a template: at least FEWEST_WEAK, and a share.
FEWEST_WEAK, SOME, MANY, MOST = 5, 0.01, 0.1, 0.5

# A sentence's shape
OPENS_LINE, ENDS_LINE, FULL_STOP, LABEL, BRACKETED, NUMBERED = (1 << bit for bit in range(6))


class Sample(NamedTuple):
    """The sentences of some cells that no rule has claimed. A column's are in order of row."""

    column: np.ndarray  # int32
    row: np.ndarray  # int32
    keys: np.ndarray  # uint64
    digits: np.ndarray  # uint64
    heads: np.ndarray  # uint64
    letters: np.ndarray  # int32
    shape: np.ndarray  # uint8

    def take(self, chosen: np.ndarray) -> "Sample":
        places = np.flatnonzero(chosen)
        return self if len(places) == len(chosen) else Sample(*(part.take(places) for part in self))


def sample_of(
    data: np.ndarray,
    lines: Lines,
    sentences: Sentences,
    cell_starts: np.ndarray,
    columns: int,
    first_row: int,
) -> Sample:
    """`cell_starts` has the first byte of each row's cell of each column, in turn."""
    first, last = data[sentences.starts], data[sentences.stops - 1]
    opens = sentences.starts == lines.starts[sentences.line]
    ends = np.diff(sentences.line, append=-1) != 0
    heading = opens & ends & (is_one_of(first, b"#*") | (last == ord("?")))
    signs = {
        OPENS_LINE: opens,
        ENDS_LINE: ends,
        FULL_STOP: is_one_of(last, b".!?"),
        LABEL: heading | (last == ord(":")) | (last == "：".encode()[-1]),
        BRACKETED: is_one_of(first, b"[<(") & is_one_of(last, b"]>)"),
        NUMBERED: lines.hints[sentences.line] & DIGIT > 0,
    }
    shape = np.bitwise_or.reduce([holds * np.uint8(sign) for sign, holds in signs.items()])
    # A name in a greeting does not make the rest of a text a template.
    heads = sentences.heads * ~(opens & (last == ord(",")) & (sentences.letters < SHORT))
    row, column = np.divmod(np.searchsorted(cell_starts, sentences.starts, "right") - 1, columns)
    places = column.astype(np.int32), (first_row + row).astype(np.int32)
    return Sample(*places, sentences.keys, sentences.digits, heads, sentences.letters, shape)


def learn(sample: Sample) -> np.ndarray:
    """The sorted keys of the templates. Each column has its own, so that a whole cell is never one."""
    present = np.flatnonzero(np.bincount(sample.column))
    columns = (_learn_column(sample.take(sample.column == column)) for column in present)
    return np.unique(np.concatenate([sample.keys[:0], *columns]))


def _learn_column(sample: Sample) -> np.ndarray:
    ids, opens = first_places(sample.keys).astype(np.intp), np.diff(sample.row, prepend=-1) > 0
    alone = np.bincount(ids, opens & np.roll(opens, -1))[ids]
    is_answer = alone >= ALONE * np.bincount(ids)[ids]
    placeholder = (
        (sample.shape & BRACKETED > 0) & is_answer & (alone >= FEWEST_TEXTS) & (sample.letters < 2 * SHORT)
    )

    exact = sample.keys + sample.digits
    copy_of = first_places(np.add.reduceat(exact, np.flatnonzero(opens)))  # copies of a text count once
    kept = (copy_of == np.arange(len(copy_of)))[np.cumsum(opens) - 1]
    votes = _votes(sample.take(kept), ids[kept], is_answer[kept])
    elected = 2 * np.bincount(ids[kept], votes, len(ids)) > np.bincount(ids[kept], minlength=len(ids))
    # A template has its numbers in its key, if most of its uses have the same.
    chosen = elected[ids] | placeholder
    variants = first_places(exact[chosen])
    fixed = 2 * np.bincount(variants)[variants] > np.bincount(ids)[ids[chosen]]
    return np.unique(np.where(fixed, exact[chosen], sample.keys[chosen]))


def _votes(sample: Sample, ids: np.ndarray, is_answer: np.ndarray) -> np.ndarray:
    """bool[uses]: whether a sentence looks like a template there."""

    def shaped(sign: int) -> np.ndarray:
        return sample.shape & sign > 0

    def shared_by(share: float) -> np.ndarray:
        return texts >= max(FEWEST_WEAK, share * len(firsts))

    opens_text = np.diff(sample.row, prepend=-1) > 0
    firsts, text = np.flatnonzero(opens_text), np.cumsum(opens_text) - 1
    texts = texts_with(ids, text)[ids]
    # By its head, a sentence with a typo or another number in it is still the common one.
    heads = first_places(sample.heads).astype(np.intp)
    rarest = np.minimum.reduceat(texts_with(heads, text)[heads], firsts)[text]
    common = texts >= np.maximum(FEWEST_TEXTS, COMMONER * rarest)

    # A passage is a run of common sentences. It closes its text if only numbers, such as a reference, follow.
    opens = opens_text | (common != np.roll(common, 1))
    starts, passage = np.flatnonzero(opens), np.cumsum(opens) - 1
    stops = np.append(starts[1:], len(ids)) - 1
    letters = np.add.reduceat(sample.letters, starts)[passage]
    lines = np.add.reduceat(shaped(ENDS_LINE), starts, dtype=np.int32)[passage]
    written = np.cumsum(~common & ~(shaped(NUMBERED) & (sample.letters < SHORT)))
    closes = (written == written[np.append(firsts[1:], len(ids)) - 1][text]) & ~opens_text[starts][passage]
    # The first sentences of the passage may end the writer's last line.
    line_starts = np.maximum.accumulate(np.where(shaped(OPENS_LINE), np.arange(len(ids)), 0))
    own_lines = line_starts >= starts[passage]
    unpunctuated = ~shaped(FULL_STOP)[stops][passage]

    is_long = letters >= LONG
    footer = closes & (is_long & (own_lines | (lines == 1)) | own_lines & (lines > 1))
    # A rare one may as well be a source that several cite, so it stays where it cannot outvote the writer.
    own_letters = np.add.reduceat(sample.letters * ~common, firsts)[text]
    footer &= (texts >= SOME * len(firsts)) | (letters > own_letters)
    banner = is_long & own_lines & shared_by(SOME)
    # A passage of one line may be the very complaint, so it needs more texts, and words of their own.
    ending = own_lines & shared_by(SOME) | unpunctuated & (letters >= SHORT) & shared_by(SOME)
    ending |= shared_by(MANY) & (letters >= np.where(unpunctuated, SHORT // 2, 2 * SHORT))
    labels = common & shaped(LABEL)
    label = labels & shared_by(SOME) & (np.add.reduceat(labels, firsts, dtype=np.int32)[text] > 1)
    has_own = own_letters >= SHORT // 2
    is_value = np.roll(labels, 1) & ~opens_text & ~labels & (sample.letters < SHORT) | is_answer & ~is_long
    prompt = (
        shaped(OPENS_LINE) & shaped(ENDS_LINE) & ~opens_text & (sample.letters >= SHORT) & shared_by(MANY)
    )
    weak = closes & ending | prompt | shared_by(MOST)
    return common & ~is_value & (footer | banner | label | has_own & weak)
