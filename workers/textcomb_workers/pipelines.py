"""The stages of each kind of job, in order."""

from dataclasses import dataclass

from textcomb_workers.job import Kind
from textcomb_workers.stage import Stage
from textcomb_workers.stages import (
    assign,
    correct,
    count,
    duplicates,
    embed,
    join,
    map,
    online_map,
    pairs,
    pairs_listed,
    spelling,
    terms,
    vocabulary,
    weigh,
)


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
