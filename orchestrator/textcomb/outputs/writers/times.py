"""Times in nanoseconds, as pandas and Parquet keep them, which Python's own types cannot hold."""

import pyarrow as pa


def without_nanoseconds(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """In microseconds, also inside lists and objects; as text, if that would lose a digit."""
    if "[ns" not in str(column.type):
        return column
    try:
        return column.cast(_coarser(column.type, as_text=False))
    except pa.ArrowInvalid:
        return column.cast(_coarser(column.type, as_text=True), safe=False)


def _coarser(kind: pa.DataType, as_text: bool) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_coarser(field.type, as_text)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_coarser(kind.key_type, as_text), _coarser(kind.item_type, as_text))
    if pa.types.is_dictionary(kind):
        return _coarser(kind.value_type, as_text)
    if pa.types.is_nested(kind):
        return pa.large_list(_coarser(kind.value_type, as_text))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_duration(kind):  # its text would be a bare number
        return pa.duration("us")
    return (
        pa.string()
        if as_text
        else pa.timestamp("us", kind.tz)
        if pa.types.is_timestamp(kind)
        else pa.time64("us")
    )
