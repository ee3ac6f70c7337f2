"""The words that search takes for the same: those with one stem, once their spelling is corrected."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb.results.data import ResultData
from textcomb.results.naming.wording import positions
from textcomb_workers.languages.stems import stems
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.text.tokens import tokenise

# Accents, Hebrew points, Arabic vowel signs and the tatweel, joiners and variation selectors.
OPTIONAL_MARKS = "[\u00ad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d\ufe00-\ufe0f]"
SAME_LETTERS = {"’": "'", "ʼ": "'", "ł": "l", "ı": "i", "ς": "σ", "ß": "ss", "ى": "ي", "ی": "ي", "ک": "ك"}
_ENDINGS = 40
_ENDING_SAMPLE = 3000  # words


def folded(words: pa.Array) -> pa.Array:
    """Lower-case words as search compares them. `folded` in assets/search.js is given the same rules."""
    is_wide = pc.invert(pc.string_is_ascii(words))
    wide = pc.replace_substring_regex(pc.utf8_normalize(words.filter(is_wide), "NFKD"), OPTIONAL_MARKS, "")
    for letter, plain in SAME_LETTERS.items():
        wide = pc.replace_substring(wide, letter, plain)
    return pc.replace_with_mask(words, is_wide, wide)


def families(words: pa.Array, result: ResultData, corrected: bool = True) -> tuple[np.ndarray, pa.Array]:
    """Pairs of a position in `words` and a folded stem. A word corrected to two words has both stems."""
    corrections = result.corrections.slice(0, None if corrected else 0)
    wrong = positions(corrections["word"].combine_chunks(), words)
    right = tokenise(corrections["correction"].combine_chunks().filter(wrong >= 0))
    plain = np.delete(np.arange(len(words)), wrong[wrong >= 0])
    owners = np.append(plain, np.repeat(wrong[wrong >= 0], np.diff(right.indptr)))
    meant = pa.concat_arrays([words.take(plain), right.words.take(right.ids)])
    return owners, folded(stems(meant, result.info["language"]))


def word_forms(texts: list[str], result: ResultData, corrected: bool) -> dict[str, Any]:
    """For a page of these texts: a line for each stem with its forms, and the commonest endings.

    With the endings, the page can guess the stem of a word that it does not hold.
    """
    words = tokenise(from_list(texts)).words
    owners, stem = families(words, result, corrected)
    forms = folded(words).take(owners)
    stem, forms = (one.filter(pc.not_equal(stem, forms)) for one in (stem, forms))
    some = zip(stem[:_ENDING_SAMPLE].to_pylist(), forms[:_ENDING_SAMPLE].to_pylist(), strict=True)
    endings = Counter(form.removeprefix(start) for start, form in some if form.startswith(start))
    family, space = stem.dictionary_encode(), pa.scalar(" ", words.type)
    starts = np.append(0, np.bincount(family.indices.to_numpy()).cumsum())
    listed = pa.LargeListArray.from_arrays(starts, forms.take(pc.sort_indices(family.indices)))
    lines = pc.binary_join_element_wise(family.dictionary, pc.binary_join(listed, space), space)
    return {"families": lines.to_pylist(), "endings": [end for end, _ in endings.most_common(_ENDINGS)]}
