"""The same job from the best free parts, as one script: `python -m benchmarks.peer_stack FILE OUT.npz`.

It makes no clusters, names, duplicates or report.
"""

import gzip
import json
import os
import sys
from importlib.resources import files

import numpy as np
from minisom import MiniSom
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sp_matmul_rs import sp_matmul_topn
from symspellpy import SymSpell, Verbosity

NEIGHBOURS = 15
TRAINING_ROWS = 100_000


def corrected(counts, words):
    """Add each word's column to its correction's."""
    speller = SymSpell()
    speller.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)
    best = [speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term for word in words]
    _, columns = np.unique(np.array(best, object), return_inverse=True)
    return counts @ sparse.csr_matrix((np.ones(len(words), np.float32), (np.arange(len(words)), columns)))


def main(source, destination):
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    counter = CountVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{2,}", dtype=np.float32)
    counts = corrected(counter.fit_transform(texts), counter.get_feature_names_out())
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    # One more, since each row finds itself.
    graph = sp_matmul_topn(weights, weights.T.tocsr(), top_n=NEIGHBOURS + 1, n_threads=os.cpu_count())
    vectors = normalize(TruncatedSVD(100, random_state=0).fit_transform(weights))
    som = MiniSom(20, 20, 100, sigma=5, topology="hexagonal", random_seed=0)
    sample = vectors[:TRAINING_ROWS]
    som.train(sample, len(sample))
    # Every row's cell by a matrix product, far faster than MiniSom's `winner` in a loop.
    codebook = som.get_weights().reshape(400, 100).astype(np.float32)
    halves = (codebook**2).sum(axis=1) / 2
    blocks = np.array_split(vectors, len(vectors) // 10_000 + 1)
    cells = np.concatenate([(block @ codebook.T - halves).argmax(axis=1) for block in blocks])
    np.savez(destination, cells=cells, neighbours=graph.indices, indptr=graph.indptr)


if __name__ == "__main__":
    main(*sys.argv[1:])
