"""Builds text from whole columns, without Python's time for each row."""

import pyarrow as pa
import pyarrow.compute as pc

from textcomb.inputs.source import TEXT
from textcomb_workers.numerics.strings import utf8


def joined(*parts: str | pa.Array) -> pa.Array:
    """In each row, the parts end to end. Null in a row where any part is."""
    return pc.binary_join_element_wise(
        *(pa.scalar(one, TEXT) if isinstance(one, str) else one.cast(TEXT) for one in (*parts, ""))
    )


def concatenation(*parts: str | pa.Array) -> memoryview:
    """The UTF-8 of all the rows of `joined`, end to end."""
    rows = joined(*parts)
    data, offsets = utf8(rows.combine_chunks() if isinstance(rows, pa.ChunkedArray) else rows)
    return data[offsets[0] : offsets[-1]].data
