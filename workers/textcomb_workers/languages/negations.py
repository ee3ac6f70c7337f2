"""The words that turn a sentence round, of several languages at once: a stray one only adds caution."""

import pyarrow as pa
import pyarrow.compute as pc

from textcomb_workers.numerics.strings import from_list

_BY_LANGUAGE = {
    "en": "no not never none nothing nobody nowhere neither nor without cannot unable cant wont dont doesnt "
    "didnt isnt arent wasnt werent hasnt havent hadnt couldnt wouldnt shouldnt",
    "es": "no nunca jamás nada nadie ni sin tampoco ningún ninguno ninguna",
    "pl": "nie nigdy nic nikt ani bez żaden żadna żadne",
    "de": "nicht nie nichts ohne kein keine keinen keinem keiner",
    "fr": "ne pas non jamais rien sans aucun aucune",
    "it": "non mai niente senza",
    "pt": "não nunca nem sem",
    "nl": "niet geen nooit zonder",
    "ru": "не нет ни без никогда",
}


def is_negation(words: pa.Array) -> pa.Array:
    listed = pc.is_in(words, from_list(" ".join(_BY_LANGUAGE.values()).split()))
    return pc.or_(listed, pc.ends_with(words, "n't"))
