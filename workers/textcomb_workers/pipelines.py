"""The stages of each kind of job, in order."""

from textcomb_workers.duplicates import stages as duplicates
from textcomb_workers.duplicates.data import DUPLICATES
from textcomb_workers.embeddings import stages as embeddings
from textcomb_workers.embeddings.data import ROW_EMBEDDINGS, TERM_EMBEDDINGS
from textcomb_workers.engine.job import Kind
from textcomb_workers.engine.stage import Pipeline
from textcomb_workers.map import assign_stages
from textcomb_workers.map import stages as batch_map
from textcomb_workers.map.data import (
    ASSIGNED,
    CLASSIFIER,
    FINE_GROUPS,
    MAP,
    MAP_ERRORS,
    NORMS,
    ONLINE,
    PLACEMENT,
    REGIONS,
)
from textcomb_workers.map.keeping import stages as updating
from textcomb_workers.map.keeping.data import CLOSER, FOUND, LEARNED, LINKED, NEW_WEIGHTS
from textcomb_workers.map.online import stages as online_map
from textcomb_workers.pairs import listing_stages
from textcomb_workers.pairs import stages as pairs
from textcomb_workers.pairs.data import DISTINCT, GRAPH, LISTED
from textcomb_workers.spelling import correcting_stages
from textcomb_workers.spelling import stages as spelling
from textcomb_workers.spelling.data import CORRECTED, CORRECTIONS, EDITS, SPELLING
from textcomb_workers.text import stages as text
from textcomb_workers.text.cleaning.data import SET_ASIDE, TEMPLATES
from textcomb_workers.text.data import INPUT
from textcomb_workers.themes import stages as themes
from textcomb_workers.themes.data import TAGGER, TAGS
from textcomb_workers.weights import stages as weights
from textcomb_workers.weights.data import FOREIGN_STOP_WORDS, TERMS, WEIGHTS

WEIGHING = (*text.STAGES, *spelling.STAGES, *weights.STAGES)  # from texts to WEIGHTS

# What a result keeps in model/, for `assign`, `similar` and `recut`.
MODEL = (
    TEMPLATES,
    FOREIGN_STOP_WORDS,
    SPELLING,
    CORRECTIONS,
    EDITS,
    WEIGHTS,
    TERMS,
    TERM_EMBEDDINGS,
    ROW_EMBEDDINGS,
    DISTINCT,
    MAP,
    CLASSIFIER,
    FINE_GROUPS,
    NORMS,
    ONLINE,
    PLACEMENT,
    REGIONS,
)

PIPELINES: dict[Kind, Pipeline] = {
    "run": Pipeline(
        (
            *WEIGHING,
            *embeddings.STAGES,
            *duplicates.STAGES,
            *pairs.STAGES,
            *listing_stages.STAGES,
            *batch_map.STAGES,
            *online_map.STAGES,
        ),
        results=(*MODEL, INPUT, SET_ASIDE, GRAPH, LISTED, DUPLICATES, MAP_ERRORS),
    ),
    "correct": Pipeline(
        (*text.STAGES, *spelling.STAGES, *correcting_stages.TEXT_STAGES),
        results=(INPUT, CORRECTED, CORRECTIONS, EDITS, SPELLING),
    ),
    "duplicates": Pipeline((*text.STAGES, *duplicates.STAGES), results=(INPUT, SET_ASIDE, DUPLICATES)),
    "assign": Pipeline(
        (*embeddings.NEW_TEXT_STAGES, *text.STAGES, *duplicates.STAGES, *assign_stages.STAGES),
        results=(INPUT, ASSIGNED, DUPLICATES),
    ),
    "update": Pipeline(
        (*embeddings.NEW_TEXT_STAGES, embeddings.KEEP, *updating.STAGES),
        results=(LEARNED, SET_ASIDE, NEW_WEIGHTS, LINKED, CLOSER, LISTED, FOUND, ROW_EMBEDDINGS),
    ),
    "tag": Pipeline((*embeddings.NEW_TEXT_STAGES, themes.LEARN, themes.TAG), results=(TAGGER, TAGS)),
    "tag new": Pipeline((*embeddings.NEW_TEXT_STAGES, themes.TAG), results=(TAGS,)),
}
