"""The settings of a job. A recipe is a named set of them."""

import re
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin

from textcomb_workers.errors import InputError

MAX_NEIGHBOURS = 1000
MAX_CELLS = 10_000

# The papers take texts as they are. So did the results and jobs of format 1, whose settings lack these.
_AS_TYPED = {"clean": False, "language_rules": False}
_VOCABULARY_PAPER = _AS_TYPED | {
    "tokeniser": "nltk",
    "stop_list": "paper",
    "corrector": "none",
    "stem": False,
    "tf": "share",
    "idf": "plain",
    "trainer": "online",
    "map": (1, 2),
}
_WEIGHTING_PAPER = _AS_TYPED | {
    "tokeniser": "letters",
    "stop_list": "none",
    "corrector": "none",
    "stem": False,
    "tf": "raw",
    "idf": "plain",
    "idf_floor": 1e-7,
    "fuzzy": 0.75,
    "partition": "paper",
}
RECIPES: dict[str, dict[str, Any]] = {
    "v1": _VOCABULARY_PAPER,
    "v2": _VOCABULARY_PAPER | {"word_length": (3, 13)},
    "v3": _VOCABULARY_PAPER | {"word_length": (3, 13), "corrector": "norvig"},
    "levenshtein": _WEIGHTING_PAPER,
}


@dataclass(frozen=True)
class Settings:
    """Everything, besides the texts, that decides a job's result. It travels as JSON."""

    recipe: str | None = None
    seed: int = 0

    # Text to terms
    clean: bool = True  # go by a text's own words: see docs/cleaning.md
    language_rules: bool = True  # folding, particles, negation, emoji, and other languages' stop words
    language: str | None = None  # None: detected
    tokeniser: Literal["words", "letters", "nltk"] = "words"
    corrector: Literal["cautious", "norvig", "none"] = "cautious"
    corrections: tuple[tuple[str, str], ...] = ()  # the user's; a word mapped to itself is forbidden
    stop_list: Literal["function", "paper", "none"] = "function"
    stop_words: tuple[str, ...] = ()  # the user's, beside the stop list
    word_length: tuple[int, int] | None = None
    stem: bool = True
    terms: Literal["words", "chars"] = "words"

    # Terms to weights
    fuzzy: float | None = None
    tf: Literal["log", "raw", "share"] = "log"
    idf: Literal["smooth", "plain"] = "smooth"
    idf_floor: float = 0.0

    # Pairs
    measure: Literal["cosine", "dice", "jaccard"] = "cosine"
    neighbours: int = 15
    all_pairs: float | None = None  # also list every pair that scores at least this
    partition: Literal["balanced", "paper"] = "balanced"
    threshold: float = 0.9  # the least score of a duplicate

    # Map
    clusters: int | None = None  # None: chosen from the data
    map: tuple[int, int] | None = None  # rows, columns; None: follows the corpus
    model: str | None = None
    trainer: Literal["batch", "online"] = "batch"
    schedule: Literal["falling", "printed"] = "falling"  # the online trainer's learning rate
    row_scale: Literal["unit", "none"] = "unit"  # the online trainer's rows

    # The input's other columns, where their own values leave it open
    date_order: Literal["dmy", "mdy", None] = None
    decimal: Literal["point", "comma", None] = None

    @classmethod
    def choose(cls, **options: Any) -> "Settings":
        """Settings from a user's options: those given win over the recipe's, which win over the defaults."""
        given = {name: value for name, value in options.items() if value is not None}
        known = [field.name for field in fields(cls)]
        if unknown := sorted(given.keys() - set(known)):
            hint = "".join(f" Did you mean {name!r}?" for name in get_close_matches(unknown[0], known, 1))
            raise InputError(f"There is no option {unknown[0]!r}.{hint} `textcomb run --help` lists them.")
        if isinstance(given.get("map"), str):
            given["map"] = _map_shape(given["map"])
        if given.get("row_scale") == "none":
            given.setdefault("measure", "dice")  # the cosine's weights are always scaled
        recipe = given.get("recipe")
        _require(recipe is None or recipe in RECIPES, f"--recipe must be one of {', '.join(RECIPES)}.")
        return cls.from_json(asdict(cls()) | (RECIPES[recipe] if recipe else {}) | given)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Settings":
        """The inverse of `dataclasses.asdict` after a trip through JSON."""
        return cls(**{name: _frozen(value) for name, value in (_AS_TYPED | values).items()})

    def __post_init__(self) -> None:
        for field in fields(self):
            if get_origin(field.type) is Literal:
                choices, option = get_args(field.type), field.name.replace("_", "-")
                _require(
                    getattr(self, field.name) in choices,
                    f"--{option} must be one of {', '.join(filter(None, choices))}.",
                )
        _require(_whole(self.seed, 0, 2**32 - 1), "--seed must be a whole number from 0 to 4294967295.")
        _require(
            _whole(self.neighbours, 1, MAX_NEIGHBOURS),
            f"--neighbours must be from 1 to {MAX_NEIGHBOURS}. For more, use --all-pairs.",
        )
        _require(
            self.clusters is None or _whole(self.clusters, 1, MAX_CELLS),
            f"--clusters must be a whole number from 1 to {MAX_CELLS}, or left out to choose from the data.",
        )
        _require(
            self.fuzzy is None or _number(self.fuzzy, 1e-9, 1),
            "--fuzzy must be above 0 and at most 1: try 0.75.",
        )
        _require(_number(self.threshold, 1e-9, 1), "--threshold must be above 0 and at most 1.")
        _require(self.all_pairs is None or _number(self.all_pairs, 0, 1), "--all-pairs must be from 0 to 1.")
        _require(_number(self.idf_floor, 0, 100), "--idf-floor must be from 0 to 100.")
        _require(
            self.fuzzy is None or self.terms == "words",
            "--fuzzy matches words, so it cannot be used with --terms chars. Choose one of them.",
        )
        _require(
            self.row_scale == "unit" or self.measure != "cosine",
            "--row-scale none needs unscaled weights. Use --measure dice or jaccard, or leave --measure out.",
        )
        if self.map is not None:
            is_shape = isinstance(self.map, tuple) and [type(side) for side in self.map] == [int, int]
            _require(is_shape, f"--map takes ROWSxCOLS, such as 20x20 or (20, 20), not {self.map!r}.")
            cells = self.map[0] * self.map[1]
            whose = ", the recipe's map," if RECIPES.get(self.recipe or "", {}).get("map") == self.map else ""
            _require(
                min(self.map) > 0 and cells <= MAX_CELLS, f"--map must have from 1 to {MAX_CELLS} cells."
            )
            _require(
                (self.clusters or 1) <= cells,
                f"{cells} cells{whose} cannot hold {self.clusters} clusters. Give a larger --map.",
            )


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)


def _number(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high


def _whole(value: object, low: int, high: int) -> bool:
    return isinstance(value, int) and _number(value, low, high)


def _map_shape(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)
    if not match:
        raise InputError(f"--map takes ROWSxCOLS, such as 20x20, not {text!r}.")
    return int(match[1]), int(match[2])


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value.item() if hasattr(value, "item") else value  # NumPy scalars are not JSON
