"""Builds text from whole columns, without Python's time for each row."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textcomb.execution.choice import available_cores
from textcomb.inputs.source import TEXT
from textcomb_workers.numerics.strings import utf8

BATCH_BYTES = 2_000_000
_MOST_THREADS = 8  # the one that writes could not keep up with more


def joined(*parts: str | pa.Array) -> pa.Array:
    """In each row, the parts end to end. Null in a row where any part is."""
    return pc.binary_join_element_wise(
        *(pa.scalar(one, TEXT) if isinstance(one, str) else one.cast(TEXT) for one in (*parts, ""))
    )


def concatenation(*parts: Any) -> memoryview:
    """The UTF-8 of all the rows of `joined`, end to end."""
    rows = joined(*parts) if parts[1:] else parts[0]
    data, offsets = utf8(rows.combine_chunks() if isinstance(rows, pa.ChunkedArray) else rows)
    return data[offsets[0] : offsets[-1]].data


def escaped(texts: pa.ChunkedArray, escapes: Mapping[str, str]) -> pa.ChunkedArray:
    """With each replacement made in turn. Few of them are ever needed, and looking for one is quick."""
    content = concatenation(texts.drop_null()).tobytes()
    for character, escape in escapes.items():
        if all(bytes([byte]) in content for byte in character.encode()):  # one byte is found the fastest
            texts = pc.replace_substring(texts, character, escape)
    return texts


def in_batches(table: pa.Table, render: Callable[[int, int], memoryview]) -> Iterator[memoryview]:
    """`render(start, count)` of each batch of rows, in order. Threads build the next few meanwhile."""
    step, threads = (
        BATCH_BYTES * len(table) // max(table.nbytes, 1) + 1,
        min(available_cores(), _MOST_THREADS),
    )
    ahead = deque[Future[memoryview]]()
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(table), step):
            ahead.append(pool.submit(render, start, min(step, len(table) - start)))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        yield from (batch.result() for batch in ahead)
