"""Parquet and Arrow (Feather) files."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from textcomb.inputs import limits


def columnar_tables(stream: IO[bytes], is_arrow: bool) -> Iterator[pa.Table]:
    if is_arrow:
        reader = pa.ipc.open_file(stream)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        from pyarrow import parquet

        source = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        about = source.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        rows = min(about.num_rows * limits.BATCH_BYTES // max(size, 1), limits.BATCH_ROWS)
        batches = source.iter_batches(max(rows, 1), use_threads=False)
    for batch in batches:
        batch.validate(full=True)  # neither format promises valid UTF-8
        yield pa.Table.from_batches([batch])
