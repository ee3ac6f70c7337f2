"""Short lists of function words. Packaged lists also drop words such as `bill`, `order` and `help`."""

from functools import cache
from importlib.resources import files

from textcomb_workers.languages.frequencies import common_words
from textcomb_workers.languages.names import CORRECTED
from textcomb_workers.languages.stems import ELISIONS

STOP_ZIPF = 6.0  # one word in a thousand: 60 to 130 words of a language
_VERDICTS = {"bueno"}  # listed as a filler, but "no es bueno" says something


@cache
def stop_words(language: str, kind: str = "function") -> frozenset[str]:
    """`kind` is `Settings.stop_list`. A language without a list of its own loses its commonest words."""
    if kind == "none":
        return frozenset()
    if kind == "paper" or language in CORRECTED:
        path = files(__package__) / "stop_lists" / f"{'paper' if kind == 'paper' else language}.txt"
        return frozenset(path.read_text("utf-8").split())
    common = common_words()
    position = common["languages"].index(language).as_py()
    commonest = common["word"][(common["language"] == position) & (common["zipf"] >= STOP_ZIPF)]
    words = common["words"].take(commonest).to_pylist()
    if language == "el":  # wordfreq folds the final sigma
        words = [word[:-1] + "ς" if word.endswith("σ") else word for word in words]
    return frozenset(words + [f"{short}'{word}" for short in ELISIONS.get(language, ()) for word in words])


@cache
def vague_words() -> frozenset[str]:
    """Words that are terms but name no subject, such as `thing` and `made`: English, Spanish and Polish."""
    return frozenset((files(__package__) / "stop_lists" / "vague.txt").read_text("utf-8").split())


@cache
def all_stop_words(language: str) -> frozenset[str]:
    """With the function words that are too rare to be among the commonest. Format 1 knew none of these."""
    path = files(__package__) / "stop_lists" / f"{language}.more.txt"
    more = path.read_text("utf-8").split() if path.is_file() else []
    return (stop_words(language) - _VERDICTS).union(
        more, (f"{short}'{word}" for short in ELISIONS.get(language, ()) for word in more)
    )
