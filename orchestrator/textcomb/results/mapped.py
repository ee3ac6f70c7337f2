"""The client's own large arrays, kept in mapped temporary files that the system can drop from memory."""

import pyarrow as pa

from textcomb.execution.request import CLIENT_BYTES, SHARD_BYTES
from textcomb_workers.engine import parts
from textcomb_workers.engine.blobs import Fields
from textcomb_workers.engine.job import Columns
from textcomb_workers.engine.spill import Spill
from textcomb_workers.numerics.strings import from_utf8, utf8
from textcomb_workers.text.rows import texts_of


def all_texts(rows: pa.Table, columns: Columns) -> pa.Array:
    """`texts_of`, which for many rows is never in memory at once."""
    is_one_array = rows.num_columns == 1 and rows[0].num_chunks == 1
    if is_one_array or rows.nbytes <= CLIENT_BYTES:
        return texts_of(rows, columns)
    step = len(rows) * SHARD_BYTES // rows.nbytes + 1

    def part(name: str) -> Fields:
        data, offsets = utf8(texts_of(rows.slice(int(name.rpartition("/")[2]) * step, step), columns))
        return {"data": data[offsets[0] : offsets[-1]], "indptr": offsets - offsets[0]}

    joined = parts.Joined("texts", parts.marker(-(-len(rows) // step)), lambda names: map(part, names))
    whole = Spill(0).join("texts", joined)
    return from_utf8(whole["data"], whole["indptr"])


def mapped_if_large(table: pa.Table) -> pa.Table:
    spill = Spill(0 if table.nbytes > CLIENT_BYTES else CLIENT_BYTES)
    return pa.table({name: spill.keep("table", {name: table[name]})[name] for name in table.column_names})
