"""The user's rows, with the results beside them."""

import pyarrow as pa

from textcomb.inputs.source import TEXT, unused_name
from textcomb.results.data import ResultData


def export_table(result: ResultData) -> pa.Table:
    """The input's columns, unchanged, then ours. One of ours whose name is taken is prefixed `textcomb_`."""
    documents = result.documents
    names = pa.array([item.name for item in result.describe()], TEXT)
    ours = {
        "row": documents["row"],
        "status": documents["status"],
        "cluster": documents["cluster"],
        "name": names.take(documents["cluster"]),
        "fit": documents["fit"],
        "duplicate_of": documents["duplicate_of"],
        "corrected_text": result.corrected_texts(),
    }
    table = result.input
    for name, column in ours.items():
        taken = table.column_names
        free = name if unused_name(name, taken) == name else unused_name(f"textcomb_{name}", taken)
        table = table.append_column(free, column)
    return table
