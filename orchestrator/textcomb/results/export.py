"""The user's rows, with the results beside them."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from textcomb.inputs.source import unused_name
from textcomb.results.data import Data, ResultData
from textcomb.results.themes.tagging import tags_of, theme_columns
from textcomb_workers.engine.blobs import Blobs, Key

if TYPE_CHECKING:
    import pandas as pd

INDEX = Key("pandas_index", pa.Table)


def export_table(result: ResultData) -> pa.Table:
    """The input's columns, unchanged, then ours. One of ours whose name is taken is prefixed `textcomb_`."""
    documents = result.documents
    ours = {
        "row": documents["row"],
        "status": documents["status"],
        "cluster": documents["cluster"],
        "name": result.names_of(documents["cluster"]),
        "fit": documents["fit"],
        "duplicate_of": documents["duplicate_of"],
        "corrected_text": result.corrected_texts(),
        **theme_columns(tags_of(result), len(documents)),
    }
    table = result.input
    for name, column in ours.items():
        taken = table.column_names
        free = name if unused_name(name, taken) == name else unused_name(f"textcomb_{name}", taken)
        table = table.append_column(free, column)
    return table


def export_frame(result: ResultData) -> "pd.DataFrame":
    frame = export_table(result).to_pandas(ignore_metadata=True)
    if INDEX.name not in result.model:
        return frame
    index = result.model.load(INDEX).to_pandas().index
    return frame.drop(columns=frame.columns.intersection(index.names)).set_axis(index)


def with_index(result: Data, inputs: Any, first_row: int = 0, kept: np.ndarray | slice = slice(None)) -> Data:
    """Remember the index of a pandas frame or column, whose `kept` rows start at `first_row`."""
    is_indexed = type(inputs).__module__.startswith("pandas") and hasattr(inputs, "index")
    if not is_indexed and INDEX.name not in result.model:
        return result
    import pandas as pd

    index = inputs.index[kept] if is_indexed else pd.RangeIndex(first_row, len(result.documents))
    if first_row:
        is_known = INDEX.name in result.model
        index = (result.model.load(INDEX).to_pandas().index if is_known else pd.RangeIndex(first_row)).append(
            index
        )
    try:
        table = pa.Table.from_pandas(pd.DataFrame(index=index), preserve_index=True)
    except pa.ArrowException:  # labels of mixed types
        table = pa.Table.from_pandas(pd.DataFrame(index=index.map(str)), preserve_index=True)
    model = Blobs(result.model)
    model.save(INDEX, table)
    return result.changed(model=model)
