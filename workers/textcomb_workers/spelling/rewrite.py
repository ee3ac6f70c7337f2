"""Put corrections into texts, and leave every other byte as it is."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.strings import from_utf8, utf8
from textcomb_workers.text.tokens import Tokens


def rewrite(texts: pa.Array, tokens: Tokens, changed: np.ndarray, fixes: pa.Array) -> pa.Array:
    """The texts with the `changed` tokens, in ascending order, replaced by `fixes` in the same case."""
    data, offsets = utf8(texts)
    starts = tokens.starts[changed]
    stops = starts + tokens.lengths[changed]
    # Pieces in turn: kept text, a token, kept text...
    pieces = from_utf8(
        data, np.concatenate([offsets[:1], np.column_stack([starts, stops]).ravel(), offsets[-1:]])
    )
    fixes = _in_case_of(pieces.take(np.arange(1, len(pieces), 2)), fixes)
    joined = pc.replace_with_mask(pieces, pa.array(np.arange(len(pieces)) % 2 == 1), fixes)
    growth = np.concatenate([[0], np.cumsum(np.diff(utf8(fixes)[1]) - (stops - starts))])
    return from_utf8(utf8(joined)[0], offsets - offsets[0] + growth[np.searchsorted(starts, offsets)])


def _in_case_of(typed: pa.Array, fixes: pa.Array) -> pa.Array:
    """A fix that has capitals of its own keeps them as they are."""
    plain = pc.equal(pc.utf8_lower(fixes), fixes)
    capital = pc.and_(plain, pc.utf8_is_upper(pc.utf8_slice_codeunits(typed, 0, 1)))
    shouted = pc.and_(pc.and_(plain, pc.utf8_is_upper(typed)), pc.greater(pc.utf8_length(typed), 1))
    return pc.if_else(shouted, pc.utf8_upper(fixes), pc.if_else(capital, pc.utf8_capitalize(fixes), fixes))
