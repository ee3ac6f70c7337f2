"""Sentence embeddings for `--model`."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from textcomb_workers.embeddings.data import EMBEDDED, by_piece, unit_starts
from textcomb_workers.engine.job import Job
from textcomb_workers.engine.stage import Stage, Unit, rows_label
from textcomb_workers.errors import InputError
from textcomb_workers.text.data import INPUT
from textcomb_workers.text.rows import shard_texts

BATCH_ROWS = 16
CHARACTERS_PER_TOKEN = 12  # at most, in any real text: the tokeniser need not see what the model cannot

_loading = threading.Lock()


def embed(name: str, texts: Sequence[str], check: Callable[[], None] = lambda: None) -> np.ndarray:
    """float16[n, e]: the texts' embeddings, of length 1, by a model on Hugging Face or in a folder."""
    with _loading:
        model = _load(name)
    longest = min(model.max_seq_length or 8192, 8192) * CHARACTERS_PER_TOKEN
    order = sorted(range(len(texts)), key=lambda row: len(texts[row]))  # so that a batch needs little padding
    batches = []
    for start in range(0, len(order), BATCH_ROWS):
        check()
        batch = [texts[row].strip()[:longest] for row in order[start : start + BATCH_ROWS]]
        batches.append(model.encode(batch, normalize_embeddings=True, show_progress_bar=False))
    return np.concatenate(batches).astype(np.float16)[np.argsort(order)]


def embed_rows(unit: Unit) -> None:
    job = unit.job
    rows = np.arange(*unit_starts(job)[unit.index : unit.index + 2])
    parts = (shard_texts(unit, shard).take(held) for shard, held in by_piece(rows, job.shard_starts))
    texts = [text for part in parts for text in part.to_pylist()]
    unit.save(EMBEDDED[unit.index], embed(str(job.settings.model), texts, unit.check))


@lru_cache(maxsize=1)
def _load(name: str) -> Any:
    try:
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError as error:
        raise InputError(
            "--model needs the optional extra, here or on every worker. In textcomb's folder, run: "
            "pip install '.[model]'"
        ) from error
    torch.set_num_threads(1)  # units run side by side
    logging.disable_progress_bar()
    try:
        model = SentenceTransformer(name, trust_remote_code=False, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load --model {name!r}. Give a sentence-transformers model with safetensors weights: "
            "its name on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2, or a folder that "
            f"every worker has. The cause: {cause}"
        ) from error
    # The first call sets up the tokeniser, which threads can then share.
    model.encode([""], show_progress_bar=False)
    return model


def _units(job: Job) -> list[str]:
    if not job.settings.model or job.embeddings or job.settings.trainer != "batch":
        return []
    starts = unit_starts(job)
    return list(map(rows_label, starts, starts[1:]))


STAGES = (Stage("embed", "embed", embed_rows, _units, reads=(INPUT,)),)
