"""The words that turn a sentence round, and how far they reach."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.lookup import places_in
from textcomb_workers.numerics.strings import from_list

_BY_LANGUAGE = {
    "en": "no not never none nothing nobody nowhere neither nor without cannot unable cant wont dont doesnt "
    "didnt isnt arent wasnt werent hasnt havent hadnt couldnt wouldnt shouldnt aint",
    "es": "no nunca jamás nada nadie ni sin tampoco ningún ninguno ninguna",
    "pl": "nie nigdy nic nikt ani bez żaden żadna żadne",
    "de": "nicht nie nichts ohne kein keine keinen keinem keiner",
    "fr": "ne pas non jamais rien sans aucun aucune",
    "it": "non mai niente senza",
    "pt": "não nunca nem sem",
    "nl": "niet geen nooit zonder",
    "ru": "не нет ни без никогда",
}
# Each language's first negation labels its negated terms.
LABELS = {language: listed.split()[0] for language, listed in _BY_LANGUAGE.items()} | {
    "en": "not",
    "fr": "pas",
}

# What a word is to a negation. One that has a term is negated, unless it has another role here.
CONTENT, STOP_WORD, CARRIES, ENDS, NEGATES, NEGATES_NEXT, NEGATES_EITHER_SIDE = range(7)
_ROLES = {
    # "no longer works", "not able to log in"
    CARRIES: {
        "en": "longer able seem seems seemed appear appears get gets getting got let lets letting always "
        "think",
        "es": "puedo puede podido pude consigo logro deja permite",
        "pl": "mogę można może da chce",
    },
    # "not only slow", "it did not but it works"
    ENDS: {
        "en": "and or but because so if when while than then only just though although unless until since",
        "es": "y o pero porque si cuando sino solo sólo aunque que",
        "pl": "i a lub ale bo że gdy jeśli tylko",
        "de": "und oder aber weil wenn dass sondern nur",
        "fr": "et ou mais car si quand que seulement",
        "it": "e o ma perché se che solo",
        "pt": "e ou mas porque se que só",
        "nl": "en of maar want als dat alleen",
        "ru": "и или но а если что только",
    },
    # "stopped working", but neither "stopped at the gate" nor "no I want a refund"
    NEGATES_NEXT: {
        "en": "no without nothing none nobody nowhere hardly barely stopped stops",
        "pl": "brak przestał przestała przestało przestały",
    },
    NEGATES_EITHER_SIDE: {"de": "nicht nie", "fr": "pas jamais", "nl": "niet nooit"},  # "funktioniert nicht"
}


def is_negation(words: pa.Array) -> pa.Array:
    """In any language: a stray one only adds caution."""
    listed = pc.is_in(words, from_list(" ".join(_BY_LANGUAGE.values()).split()))
    return pc.or_(listed, pc.ends_with(words, "n't"))


def roles_of(words: pa.Array, has_term: np.ndarray, language: str) -> np.ndarray:
    """uint8[words]"""
    listed, roles = _listed_roles(language)
    found = np.append(roles, CONTENT)[places_in(listed, words)]
    found[(found == CONTENT) & ~has_term] = STOP_WORD
    if language == "en":
        found[np.asarray(pc.ends_with(words, "n't"), bool)] = NEGATES
    return found.astype(np.uint8)


@cache
def _listed_roles(language: str) -> tuple[pa.Array, np.ndarray]:
    lists = {NEGATES: _BY_LANGUAGE} | _ROLES
    roles = {word: role for role, listed in lists.items() for word in listed.get(language, "").split()}
    return from_list(roles), np.array(list(roles.values()), np.uint8)
