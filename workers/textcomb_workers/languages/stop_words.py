"""Short lists of function words. Packaged lists also drop words such as `bill`, `order` and `help`."""

from functools import cache
from importlib.resources import files


@cache
def stop_words(language: str, kind: str = "function") -> frozenset[str]:
    """`kind` is `Settings.stop_list`."""
    path = files(__package__) / "stop_lists" / f"{language}.txt"
    return frozenset(path.read_text("utf-8").split() if kind != "none" and path.is_file() else ())
