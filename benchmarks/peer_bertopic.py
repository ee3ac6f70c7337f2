"""BERTopic with its defaults, as one script: `python -m benchmarks.peer_bertopic FILE OUT.npz`."""

import gzip
import json
import sys

import numpy as np
from bertopic import BERTopic

if __name__ == "__main__":
    with gzip.open(sys.argv[1], "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    topics, _ = BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2").fit_transform(texts)
    np.savez(sys.argv[2], cells=topics)
