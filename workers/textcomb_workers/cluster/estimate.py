"""How far a job has come, and how long the rest will take.

The forecast gives each phase's work, the finished phases say how fast these machines do it, and a stage that
is most of its phase soon shows its own pace.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from textcomb_workers.engine.progress import StageProgress, share_done, whole_work
from textcomb_workers.forecast import Cost, forecast

UNIT_SECONDS = 1.0  # taken for each unit of a phase that has no forecast
# Until a job has done this much work, and this share of a phase's, the forecast's own speed counts for more.
TRUSTED_SECONDS, TRUSTED_SHARE = 0.2, 0.1
PACED_SHARE = 0.3  # a stage's first units are its slowest, so its own pace counts fully only from this share
PACING_WORK = 0.1  # the least share of its phase that a stage must be to show the pace
OVERRUN = 0.8  # a phase that outlasts its forecast is still given this share of what its stages have left


@dataclass(frozen=True)
class StageStatus:
    name: str
    phase: str
    units: int  # 0 if it is skipped, or not planned yet
    done: int
    seconds: float  # on the clock
    work_seconds: float  # summed over its finished units
    longest_seconds: float  # of one unit
    work: float = 1  # see `Stage`
    falling: bool = False

    def progress(self, more: float = 0) -> StageProgress:
        return StageProgress(self.work, self.falling, self.units, self.done + more)


class Estimate:
    def __init__(
        self, stages: Sequence[StageStatus], position: int, size: dict[str, float], cores: int
    ) -> None:
        """The stage at `position` is open, `size` is as `forecast` takes it, and `cores` is the job's."""
        self._open, self._cores = stages[position] if position < len(stages) else None, cores
        phases = {name: list(own) for name, own in groupby(stages, lambda stage: stage.phase)}
        self._phases = {name: own for name, own in phases.items() if any(stage.units for stage in own)}
        unfinished = {stage.phase for stage in stages[position:]}
        self.shares = {
            name: share_done([stage.progress() for stage in own], cores) if name in unfinished else 1.0
            for name, own in self._phases.items()
        }
        self._size = size
        self._costs = {
            name: forecast(name, size) or Cost(0, UNIT_SECONDS * sum(stage.units for stage in own))
            for name, own in self._phases.items()
        }

    def progress(self) -> float:
        costs = {name: cost.on(self._cores) for name, cost in self._costs.items()}
        return round(sum(costs[name] * share for name, share in self.shares.items()) / sum(costs.values()), 4)

    def seconds_left(self, slots: int) -> float:
        left = {}
        for name, share in self.shares.items():
            expected = self._slowness(name) * self._costs[name].on(slots)
            gone = sum(stage.seconds for stage in self._phases[name])
            left[name] = max(expected - gone, OVERRUN * max(expected, gone) * (1 - share)) * (share < 1)
        if (stage := self._open) and stage.units:
            running = min(slots, stage.units - stage.done) * (stage.done > 0)  # each is about half done
            left[stage.phase] = self._paced(stage, running / 2, left[stage.phase])
        return round(sum(left.values()), 1)

    def _slowness(self, phase: str) -> float:
        """Against the forecast. The pairs hardly wait for blobs, so they say little of the other phases."""
        known = [name for name in self.shares if name != "pairs" and forecast(name, self._size)]
        known = [name for name in known if self.shares[name] == 1] or known[:1]  # at first, a part must do
        spent = sum(stage.work_seconds for name in known for stage in self._phases[name])
        expected = sum(sum(self._costs[name]) * self.shares[name] for name in known)
        trusted = max(TRUSTED_SECONDS, TRUSTED_SHARE * sum(self._costs[phase]))
        return (spent + trusted) / (expected + trusted)

    def _paced(self, stage: StageStatus, under_way: float, expected: float) -> float:
        """What is left of the open stage's phase, as far as the pace so far overrules the `expected`."""
        phase, share = self._phases[stage.phase], stage.progress(under_way).share(self._cores)
        place, pacing = phase.index(stage), self._pacing(stage.phase)
        shown = [
            (one, share if one is stage else 1) for one in phase[: place + 1] if one in pacing and one.done
        ]
        own = stage.seconds / share * (1 - share) if share else 0
        if not shown:
            return max(expected, own)
        done = sum(one.work * part for one, part in shown)
        to_do = stage.work * (1 - share) + sum(one.work for one in phase[place + 1 :] if one.units)
        paced = sum(one.seconds for one, _ in shown) / done * to_do
        return max(
            expected + (paced - expected) * min(done / (PACED_SHARE * pacing[0].work), 1), OVERRUN * own
        )

    def _pacing(self, phase: str) -> list[StageStatus]:
        """If one stage is most of the phase, it and any other long one: their pace is the phase's."""
        stages = self._phases[phase]
        work = whole_work([stage.progress() for stage in stages])
        long = [stage for stage in stages if stage.units and stage.work >= PACING_WORK * work]
        return long if any(2 * stage.work >= work for stage in long) else []
