"""The corrections to make: one for each word, and others between certain neighbours."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.errors import InputError
from textcomb_workers.numerics.kept import kept
from textcomb_workers.numerics.keys import KeyTable
from textcomb_workers.numerics.strings import from_list, from_utf8, utf8
from textcomb_workers.spelling.sites import IN_CODE, NAME, Sites
from textcomb_workers.text.cleaning.spans import Spans, splice
from textcomb_workers.text.tokens import AFTER_SPACE, CODE, SENTENCE_START, TokenArrays, normalise, tokenise

UserRules = dict[str, list[str]]


@dataclass(frozen=True)
class Rules:
    """A fix is a place in `fixes`, or -1 for no change."""

    fixes: pa.Array
    fix: np.ndarray  # int32[words]
    max_level: np.ndarray  # uint8[words]: the highest level of a word's tokens that is corrected
    site_keys: np.ndarray  # sorted: the words between neighbours that have a fix of their own
    site_fix: np.ndarray

    @classmethod
    def none(cls, words: int) -> "Rules":
        blank = np.full(words, -1, np.int32)
        return cls(from_list([]), blank, np.zeros(words, np.uint8), np.zeros(0, np.uint64), blank[:0])

    def adding(self, words: np.ndarray, fixes: pa.Array, max_level: np.ndarray | int) -> "Rules":
        fix, max_levels = self.fix.copy(), self.max_level.copy()
        fix[words], max_levels[words] = len(self.fixes) + np.arange(len(words)), max_level
        return replace(self, fixes=pa.concat_arrays([self.fixes, fixes]), fix=fix, max_level=max_levels)

    def excepting(self, keys: np.ndarray, fixes: pa.Array) -> "Rules":
        """These rules with exceptions, which take the place of any they had."""
        keys, first = np.unique(keys, return_index=True)
        site_fix = len(self.fixes) + np.arange(len(keys), dtype=np.int32)
        fixes = pa.concat_arrays([self.fixes, fixes.take(first)])
        return replace(self, fixes=fixes, site_keys=keys, site_fix=site_fix)

    def choose(self, sites: Sites, keys: np.ndarray) -> np.ndarray:
        """The fix for each site, given `sites.keys`."""
        exception = KeyTable(self.site_keys, _slots(self.site_keys)).find(keys)
        fix = self.fix[sites.word]
        fix[exception >= 0] = self.site_fix[exception[exception >= 0]]
        return np.where(sites.level <= self.max_level[sites.word], fix, -1)


@kept
def _slots(site_keys: np.ndarray) -> np.ndarray:
    return KeyTable.of(site_keys).slots


def user_rules(corrections: tuple[tuple[str, str], ...]) -> UserRules:
    """Each word, as tokens spell it, and its corrections in order. The word itself means no change."""
    words = normalise(from_list([word for word, _ in corrections])).to_pylist()
    tokens = tokenise(from_list(words))
    rules: UserRules = {}
    for word, count, (typed, fix) in zip(words, np.diff(tokens.indptr), corrections, strict=True):
        if count != 1 and fix != typed:
            raise InputError(
                f"--corrections: {typed!r} is not a single word: spaces and hyphens part words, and a row "
                "changes one word. Remove the row, and replace the phrase in your texts beforehand."
            )
        rules.setdefault(word, []).append(word if fix == typed else fix)
    return rules


def overruled(rules: Rules, user: UserRules, words: pa.Array, sites: Sites, keys: np.ndarray) -> Rules:
    """The rules with the user's on top. `words` holds all the user's words, and `sites` their distinct sites.

    Rows that say what was done anyway change nothing, so an unedited file gives the same result. Otherwise a
    word gets its first row, except where its neighbours had chosen another of its rows.
    """
    listed = from_list(list(user))
    ids = pc.index_in(listed, words).to_numpy().astype(np.int64)
    fix = rules.choose(sites, keys)
    changed = (fix >= 0) & np.isin(sites.word, ids)
    made: dict[int, dict[int, str]] = {}
    texts = rules.fixes.take(fix[changed]).to_pylist()
    for word, key, text in zip(sites.word[changed].tolist(), keys[changed].tolist(), texts, strict=True):
        made.setdefault(word, {})[key] = text

    exceptions = dict(
        zip(rules.site_keys.tolist(), rules.fixes.take(rules.site_fix).to_pylist(), strict=True)
    )
    edited = np.array(
        [set(user[word]) != set(made.get(id_, {}).values()) for word, id_ in zip(user, ids, strict=True)]
    )
    for key in keys[np.isin(sites.word, ids[edited])].tolist():
        exceptions.pop(key, None)
    defaults = []
    for word, id_ in zip(listed.filter(edited).to_pylist(), ids[edited], strict=True):
        exceptions |= {key: text for key, text in made.get(id_, {}).items() if text in user[word]}
        defaults.append(word if word in user[word] else user[word][0])

    # Given `parcel,package`, a misspelt `parcel` becomes `package` too.
    onward = dict(zip(listed.filter(edited).to_pylist(), defaults, strict=True))
    exceptions = {key: onward.get(text, text) for key, text in exceptions.items()}
    rules = replace(rules, fixes=from_list([onward.get(text, text) for text in rules.fixes.to_pylist()]))

    # A word like `gr8` looks like code wherever it stands.
    alone = tokenise(listed.filter(edited))
    coded = (np.append(alone.flags, np.uint8(0))[alone.indptr[:-1]] & CODE) > 0
    rules = rules.adding(ids[edited], from_list(defaults), np.where(coded, IN_CODE, NAME))
    forbidden = pc.equal(from_list(defaults), listed.filter(edited)).to_numpy(zero_copy_only=False)
    rules.fix[ids[edited][forbidden]] = -1
    return rules.excepting(np.array(list(exceptions), np.uint64), from_list(list(exceptions.values())))


def replaced(
    texts: TokenArrays, tokens: np.ndarray, fix: np.ndarray, fix_ids: np.ndarray, fix_indptr: np.ndarray
) -> TokenArrays:
    """Texts with each of some tokens replaced by its fix's words, of which there may be any number."""
    (ids, flags, indptr), sizes = texts, np.diff(fix_indptr)[fix]
    if np.all(sizes == 1):
        ids = ids.copy()
        ids[tokens] = fix_ids[fix_indptr[fix]]
        return ids, flags, indptr
    inserted = np.concatenate([[0], np.cumsum(sizes)])
    within = np.arange(inserted[-1]) - np.repeat(inserted[:-1], sizes)  # each new word's place in its fix
    words, inherited = fix_ids[np.repeat(fix_indptr[fix], sizes) + within], np.repeat(flags[tokens], sizes)
    inherited[within > 0] = inherited[within > 0] & ~np.uint8(SENTENCE_START) | AFTER_SPACE
    before = np.searchsorted(tokens, indptr)
    ids, flags = (_spliced(old, tokens, new, inserted) for old, new in ((ids, words), (flags, inherited)))
    return ids, flags, indptr + inserted[before] - before


def _spliced(old: np.ndarray, places: np.ndarray, new: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """`old` with `new[ends[i]:ends[i + 1]]` at each of the ascending `places`, as runs of bytes."""
    offsets = np.array([0, len(old)]) * old.itemsize
    spans = Spans(places * old.itemsize, (places + 1) * old.itemsize)
    pieces = from_utf8(new.astype(old.dtype).view(np.uint8), ends * old.itemsize)
    return utf8(splice(from_utf8(old.view(np.uint8), offsets), spans, pieces)[0])[0].view(old.dtype)


def extended(words: pa.Array, more: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The words, then those of the distinct `more` that they lack; and the place of each of `more`."""
    found = pc.index_in(words, more).fill_null(-1).to_numpy()
    places = np.full(len(more), -1, np.int32)
    places[found[found >= 0]] = np.flatnonzero(found >= 0)
    new = np.flatnonzero(places < 0)
    places[new] = len(words) + np.arange(len(new))
    return pa.concat_arrays([words, more.take(new)]), places
