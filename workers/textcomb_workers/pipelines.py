"""The stages of each kind of job, in order."""

from dataclasses import dataclass

from textcomb_workers.duplicates import stages as duplicates
from textcomb_workers.embeddings import stages as embed
from textcomb_workers.engine.job import Kind
from textcomb_workers.engine.stage import Stage
from textcomb_workers.map import assign_stages as assign
from textcomb_workers.map import stages as map
from textcomb_workers.map.online import stages as online_map
from textcomb_workers.pairs import listing_stages as pairs_listed
from textcomb_workers.pairs import stages as pairs
from textcomb_workers.spelling import correct
from textcomb_workers.spelling import stages as spelling
from textcomb_workers.text import stages as count
from textcomb_workers.text import vocabulary
from textcomb_workers.weights import fuzzy_stages as join
from textcomb_workers.weights import stages as weigh
from textcomb_workers.weights import terms


@dataclass(frozen=True)
class Pipeline:
    stages: tuple[Stage, ...]
    results: tuple[str, ...]  # the blob families that the client collects

    def __post_init__(self) -> None:
        assert len({stage.name for stage in self.stages}) == len(self.stages), (
            "plans find a stage by its name"
        )

    def spent_after(self, position: int) -> list[str]:
        """The blob families that can be deleted once the stage at this position has ended."""
        needed = set(self.results).union(*(stage.reads for stage in self.stages[position + 1 :]))
        return [name for name in self.stages[position].reads if name not in needed]


# From texts to the blob `weights`.
WEIGHING = (
    *count.STAGES,
    *vocabulary.STAGES,
    *spelling.STAGES,
    *terms.STAGES,
    *correct.STAGES,
    *join.STAGES,
    *weigh.STAGES,
)

# What a result keeps in model/, for `assign`, `similar` and `recut`.
MODEL = ("spelling", "corrections", "edits", "weights", "terms", "distinct", "map", "placement", "regions")

PIPELINES: dict[Kind, Pipeline] = {
    "run": Pipeline(
        (
            *embed.STAGES,  # first, so that a model that cannot be loaded costs no other work
            *WEIGHING,
            *duplicates.STAGES,
            *pairs.STAGES,
            *pairs_listed.STAGES,
            *map.STAGES,
            *online_map.STAGES,
        ),
        results=(*MODEL, "input", "graph", "listed", "duplicates", *map.RESULTS),
    ),
    "correct": Pipeline(
        (*count.STAGES, *vocabulary.STAGES, *spelling.STAGES, *correct.STAGES, *correct.TEXT_STAGES),
        results=("input", "corrected", "corrections", "edits", "spelling"),
    ),
    "duplicates": Pipeline(
        (*count.STAGES, *vocabulary.STAGES, *duplicates.STAGES), results=("input", "duplicates")
    ),
    "assign": Pipeline(
        (*embed.STAGES, *count.STAGES, *vocabulary.STAGES, *duplicates.STAGES, *assign.STAGES),
        results=("input", "assigned", "duplicates"),
    ),
}
