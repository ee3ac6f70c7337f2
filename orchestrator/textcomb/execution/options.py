"""A user's inputs and options, as the request that an executor takes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from textcomb.execution.request import Request
from textcomb.inputs import read, read_small_table, read_text
from textcomb.inputs.source import ReadOptions
from textcomb_workers.engine.job import Kind
from textcomb_workers.errors import InputError
from textcomb_workers.languages.names import language_code
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings

FileName = str | os.PathLike[str]
LARGEST_EMBEDDING = 1e36  # they are stored as 32-bit floats


def prepare(
    inputs: Any,
    kind: Kind = "run",
    *,
    correct: bool | None = None,
    corrections: FileName | Mapping[str, str] | None = None,
    stop_words: FileName | Iterable[str] | None = None,
    embeddings: FileName | np.ndarray | None = None,
    **options: Any,
) -> Request:
    """Check the options and open the inputs. Options are named as on the command line, with underscores."""
    reading = take_read_options(options)
    if correct is False:
        options["corrector"] = "none"
    if options.get("language") is not None:
        options["language"] = language_code(options["language"])
    if embeddings is not None and options.get("model"):
        raise InputError("--embeddings and --model both give each text a vector. Choose one of them.")
    settings = Settings.choose(
        corrections=_corrections(corrections), stop_words=_stop_words(stop_words), **options
    )
    if settings.trainer == "online" and (settings.model or embeddings is not None):
        raise InputError(
            "The map of recipes v1 to v3 is trained on words alone. Leave out --model and --embeddings, "
            "or the recipe."
        )
    return Request(kind, settings, read(inputs, reading), load_embeddings(embeddings))


def take_read_options(options: dict[str, Any]) -> ReadOptions:
    """Remove the readers' options from `options`, and return them."""
    columns = options.pop("text_column", None) or ()
    options["text_columns"] = (columns,) if isinstance(columns, str) else tuple(columns)
    taken = {field.name: options.pop(field.name, None) for field in fields(ReadOptions)}
    return ReadOptions(**{name: value for name, value in taken.items() if value is not None})


def load_embeddings(given: FileName | np.ndarray | None) -> np.ndarray | None:
    if given is None:
        return None
    try:
        vectors = np.load(given, mmap_mode="r") if isinstance(given, str | os.PathLike) else np.asarray(given)
    except (OSError, ValueError, EOFError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not an array of numbers"
        raise InputError(f"Cannot read --embeddings {given}: {reason}. Save it with numpy.save.") from error
    if not isinstance(vectors, np.ndarray) or vectors.ndim != 2 or vectors.dtype.kind not in "fiu":
        raise InputError("--embeddings must be one array of numbers, with a row for each input row.")
    if not vectors.size or not np.isfinite([vectors.min(), vectors.max()]).all():
        raise InputError(
            "--embeddings is empty, or holds NaN or infinity. Give a row without a vector zeros."
        )
    largest = max(-float(vectors.min()), float(vectors.max()))
    if largest and not 1 / LARGEST_EMBEDDING < largest < LARGEST_EMBEDDING:
        raise InputError(f"The largest number in --embeddings is {largest:.0e}. Scale each row to length 1.")
    return vectors


def _corrections(given: FileName | Mapping[str, str] | None) -> list[tuple[str, str]]:
    """Pairs of word and correction. A blank correction forbids a change, as the word itself does."""
    if isinstance(given, str | os.PathLike):
        table = read_small_table(Path(given))
        if not {"word", "correction"} <= set(table.column_names):
            raise InputError(f"{given} needs the columns word and correction, as corrections.csv has them.")
        pairs = list(zip(table["word"].to_pylist(), table["correction"].to_pylist(), strict=True))
    elif given is None or (isinstance(given, Mapping) and _are_texts(filter(None, chain(*given.items())))):
        pairs = list((given or {}).items())
    else:
        raise InputError("corrections takes a file, or a dict from each word to its correction.")
    stripped = [((word or "").strip(), (correction or "").strip()) for word, correction in pairs]
    return [(word, correction or word) for word, correction in stripped if word]


def _stop_words(given: FileName | Iterable[str] | None) -> list[str]:
    """The words of a file or a list, however they are separated."""
    words = (
        [read_text(Path(given))] if isinstance(given, str | os.PathLike) else () if given is None else given
    )
    if not isinstance(words, Iterable) or not _are_texts(words := list(words)):
        raise InputError("stop_words takes a file, or a list of words.")
    if not words:
        return []
    from textcomb_workers.text.tokens import tokenise  # with numba, which is otherwise imported while reading

    return sorted(set(tokenise(from_list([" ".join(words)])).words.to_pylist()))


def _are_texts(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)
