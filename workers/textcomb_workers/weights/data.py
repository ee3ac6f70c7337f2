"""The terms of a corpus, and its weights."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key
from textcomb_workers.numerics.arrays import SparseRows


class Terms(NamedTuple):
    terms: pa.Array  # of each column of the weights: sorted, then those that each update brought
    labels: pa.Array  # the word that most often stands for each term
    idf: np.ndarray  # [terms]
    df: np.ndarray  # int64[terms]: the rows that hold each term
    documents: int  # the rows that have any term


ALL_TERMS = Key("all_terms", pa.Array)  # also those that only misspellings had
FOREIGN_STOP_WORDS = Key("foreign_stop_words", pa.Array)  # of the corpus's other languages
TERMS = Key("terms", Terms)
WEIGHTS = Key("weights", SparseRows)  # input rows x terms, saved in a part for each of the corrector's ranges
