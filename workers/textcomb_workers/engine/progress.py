"""How far a job has come, from the units that are done."""

from typing import NamedTuple

NEARLY = 0.99  # a phase is not done while one of its stages may yet be given units


class StageProgress(NamedTuple):
    work: float  # see `Stage`
    falling: bool
    units: int  # 0 if it is skipped, or not planned yet
    done: float

    def share(self, cores: int) -> float:
        """The finished share of its work. A unit for each of the job's `cores` would be an equal one."""
        left = 1 - self.done / max(self.units, 1)
        return 1 - left ** (2 if self.falling and self.units >= 2 * cores else 1)


def whole_work(phase: list[StageProgress]) -> float:
    """Stages without units do not count, except that there is always as much to do as in the largest."""
    return max(sum(stage.work for stage in phase if stage.units), *(stage.work for stage in phase))


def share_done(phase: list[StageProgress], cores: int) -> float:
    return min(sum(stage.work * stage.share(cores) for stage in phase) / whole_work(phase), NEARLY)
