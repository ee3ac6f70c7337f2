"""Texts to sentence embeddings, by the model that `--model` names."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np

from textcomb_workers.embeddings import english
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.products import unit_rows

BATCH_ROWS = 16
CHARACTERS_PER_TOKEN = 12  # at most, in any real text: the tokeniser need not see what the model cannot
MOST_TOKENS = 8192

Encoder = Callable[[Sequence[str]], np.ndarray]

_loading = threading.Lock()


def embed(name: str, texts: Sequence[str], check: Callable[[], None] = lambda: None) -> np.ndarray:
    """float16[n, e]: the texts' embeddings, of length 1."""
    with _loading:
        encode, tokens = _load(name)
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))  # so that a batch needs little padding
    batches = []
    for start in range(0, len(order), BATCH_ROWS):
        check()
        rows = order[start : start + BATCH_ROWS]
        batches.append(encode([texts[row].strip()[: tokens * CHARACTERS_PER_TOKEN] for row in rows]))
    return unit_rows(np.concatenate(batches)).astype(np.float16)[np.argsort(order)]


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Encoder, int]:
    """A model, and how many tokens of a text it reads."""
    if name == english.NAME:
        return english.load_english(), english.MOST_TOKENS
    try:
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise InputError(
            f"--model {english.NAME} works as it is, and any other model needs the optional extra, here or "
            "on every worker. In textcomb's folder, run: pip install '.[model]'"
        ) from error
    torch.set_num_threads(1)  # units run side by side
    logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"  # threads cannot share a model on Apple's MPS
    try:
        model = SentenceTransformer(
            name, device=device, trust_remote_code=False, model_kwargs={"use_safetensors": True}
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load --model {name!r}. Give {english.NAME}, or a sentence-transformers model with "
            "safetensors weights: its name on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2, "
            f"or a folder that every worker has. The cause: {cause}"
        ) from error
    encode = partial(model.encode, show_progress_bar=False)
    encode([""])  # the first call sets up the tokeniser, which threads can then share
    return encode, min(model.max_seq_length or MOST_TOKENS, MOST_TOKENS)
