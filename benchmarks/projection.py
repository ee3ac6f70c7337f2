"""Projects the time of a far larger job on far more cores, from the unit costs of two measured ones."""

from dataclasses import dataclass

from textcomb_workers.cluster.status import Status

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
    step, scale = large.job.rows / small.job.rows, ROWS / large.job.rows
    shared, serial = 0.0, {}
    for before, stage in zip(small.job.stages, large.job.stages, strict=True):
        fit = _quadratic if stage.phase == "pairs" and stage.units > 1 else _linear
        work = fit(before.work_seconds, stage.work_seconds, step, scale)
        if stage.units > 1:
            shared += work
        else:
            serial[stage.name] = work
    client = _linear(small.seconds - small.job.seconds, large.seconds - large.job.seconds, step, scale)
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


def _linear(small: float, large: float, step: float, scale: float) -> float:
    """Fit c + a N to two jobs, one `step` times the other, and give it at `scale` times the large one."""
    growing = min(max(large - small, 0) / (1 - 1 / step), large)
    return large - growing + growing * scale


def _quadratic(small: float, large: float, step: float, scale: float) -> float:
    """The same with a N + b N²."""
    square = min(max(large - step * small, 0) / (1 - 1 / step), large)
    return (large - square) * scale + square * scale**2
