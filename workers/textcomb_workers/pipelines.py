"""The stages of each kind of job, in order."""

from dataclasses import dataclass

from textcomb_workers.job import Kind
from textcomb_workers.stage import Stage


@dataclass(frozen=True)
class Pipeline:
    stages: tuple[Stage, ...]
    results: tuple[str, ...]  # the blob families that the client collects

    def spent_after(self, position: int) -> list[str]:
        """The blob families that can be deleted once the stage at this position has ended."""
        needed = set(self.results).union(*(stage.reads for stage in self.stages[position + 1 :]))
        return [name for name in self.stages[position].reads if name not in needed]


PIPELINES: dict[Kind, Pipeline] = {}
