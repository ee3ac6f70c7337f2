"""Projects the time of a far larger job on far more cores, from the unit costs of two measured ones."""

from dataclasses import dataclass

from textcomb_workers.cluster.status import StageStatus, Status

ROWS = 10_000_000
CORES = (16, 32, 64, 128, 256)
CORES_PER_MACHINE = 16
LINK_BYTES_PER_SECOND = 1e9  # assumed: Redis on a 10 Gbit/s link


@dataclass(frozen=True)
class Measured:
    job: Status
    seconds: float  # of the whole command
    peak_bytes: int
    bytes_in: int
    bytes_out: int


def projection(small: Measured, large: Measured, on_one_worker: Measured) -> str:
    """`small` and `large` ran on two workers; `on_one_worker` is the small job again."""
    scale = ROWS / large.job.rows
    shared, serial = 0.0, {}
    for before, stage in zip(small.job.stages, large.job.stages, strict=True):
        work = _work(before, stage, large.job.rows / small.job.rows, scale)
        if stage.units > 1:
            shared += work
        else:
            serial[stage.name] = work
    client = (large.seconds - large.job.seconds) * scale
    # What a second machine added is what every machine loads for itself.
    per_machine = max(0, small.bytes_out - on_one_worker.bytes_out) * ROWS / small.job.rows
    lines = [
        f"**A projection, not a measurement:** {ROWS:,} such messages, {CORES_PER_MACHINE} cores a machine.",
        "",
        "| Cores | Stages of many units | Stages of one unit | Client | Redis's link | Total |",
        "|--:|--:|--:|--:|--:|--:|",
    ]
    for cores in CORES:
        moved = (large.bytes_in + large.bytes_out) * scale + per_machine * (cores / CORES_PER_MACHINE - 2)
        parts = [shared / cores, sum(serial.values()), client, moved / LINK_BYTES_PER_SECOND]
        lines.append(f"| {cores} | " + " | ".join(f"{part:,.0f} s" for part in (*parts, sum(parts))) + " |")
    longest = sorted(serial, key=serial.__getitem__, reverse=True)[:2]
    fixed = {
        "the stages of one unit, above all " + " and ".join(f"`{name}`" for name in longest): sum(
            serial.values()
        ),
        "the client, which reads the input and writes the folder": client,
    }
    bottleneck = max(fixed, key=fixed.__getitem__)
    crossover = max(1, shared / fixed[bottleneck])
    return "\n".join(
        [
            *lines,
            "",
            f"The first bottleneck is {bottleneck}: from about {crossover:,.0f} cores on, that takes longer "
            f"than all the shared work. Redis would hold about {large.peak_bytes * scale / 1e9:.1f} GB.",
        ]
    )


def _work(small: StageStatus, large: StageStatus, step: float, scale: float) -> float:
    """A stage's seconds of work at `scale` times the large job, which is `step` times the small one.

    The shared stages of the pairs phase are fitted with a N + b N²; the rest are taken to be linear.
    """
    square = 0.0
    if large.phase == "pairs" and large.units > 1:
        excess = (large.work_seconds - step * small.work_seconds) / (1 - 1 / step)
        square = min(max(excess, 0), large.work_seconds)
    return (large.work_seconds - square) * scale + square * scale**2
