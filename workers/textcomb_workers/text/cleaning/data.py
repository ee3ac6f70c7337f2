"""What cleaning learns from a corpus, and what it tells the user."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textcomb_workers.engine.blobs import Key, Reader
from textcomb_workers.settings import Settings

# What a part of a text is. Up to LOG it stays in the cleaned text, and quotes and logs are its background.
OWN, OWN_LOG, QUOTE, LOG, PLACEHOLDER, HEADER, SIGNATURE, TEMPLATE, MARKUP, LINK, ADDRESS, HANDLE = range(12)
KIND_NAMES = {
    MARKUP: "markup",
    LINK: "links",
    ADDRESS: "addresses",
    HANDLE: "handles",
    HEADER: "mail headers",
    SIGNATURE: "signatures",
    TEMPLATE: "templates",
    PLACEHOLDER: "placeholders",
    QUOTE: "quotes",
    LOG: "logs",
}


class SetAside(NamedTuple):
    """What cleaning found in a shard."""

    rows: np.ndarray  # int64[kinds]: the rows that have each kind
    templates: pa.Array  # the opening of each distinct passage that templates make up
    uses: np.ndarray  # int64[templates]


TEMPLATES = Key("templates", np.ndarray)  # uint64, sorted: the keys of the sentences that are templates
SET_ASIDE = Key("set_aside", SetAside)


def templates_of(model: Reader, settings: Settings) -> np.ndarray | None:
    """What `clean` needs to treat texts as a job did. None for a job that does not clean."""
    return model.load(TEMPLATES) if settings.clean else None
