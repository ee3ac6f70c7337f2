"""What the readers of numbers and of dates return."""

from typing import NamedTuple

import pyarrow as pa


class Reading(NamedTuple):
    values: pa.Array  # one for each text; null where it could not be read
    unit: str = ""
    zoned: bool = False
    doubt: str = ""  # how else the texts could be read, and the option that says which is meant
    undecided: bool = False  # whether that is as likely, so that the values must not be used
