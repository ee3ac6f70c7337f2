"""Sends a request to the executor that the user chose."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from textcomb.execution import embedded
from textcomb.execution.options import FileName, prepare
from textcomb.execution.progress import Listener, ignore
from textcomb.execution.request import Finished, Request
from textcomb_workers.cluster import store_url
from textcomb_workers.engine.job import Kind
from textcomb_workers.errors import InputError

MAX_CORES = 4096


def available_cores() -> int:
    """The cores that this process may run on, or fewer if a container or systemd gives it a CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, *map(math.ceil, cpu_quotas(Path("/"))), MAX_CORES)


def cpu_quotas(root: Path) -> Iterator[float]:
    """In cores: that of this process's control group, and of each group above it. Linux has two layouts."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            for group in (Path(name.lstrip("/")), *Path(name.lstrip("/")).parents):
                folder = root / "sys/fs/cgroup" / controllers / group
                with suppress(OSError, ValueError):  # no such file; or "max", for no quota
                    quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                    if quota > 0:
                        yield quota / period


def check_cores(option: str, count: int | None, when_left_out: str) -> None:
    if count is not None and not 1 <= count <= MAX_CORES:
        raise InputError(f"{option} must be from 1 to {MAX_CORES}, or left out {when_left_out}.")


def finish(
    kind: Kind,
    inputs: Any,
    *,
    broker: str | None = None,
    store: FileName | None = None,
    jobs: int | None = None,
    cores: int | None = None,
    progress: Listener = ignore,
    **options: Any,
) -> Finished:
    """Run a job of any kind to its end."""
    return execute(prepare(inputs, kind, **options), broker, jobs, cores, progress, store)


def execute(
    request: Request,
    broker: str | None = None,
    jobs: int | None = None,
    cores: int | None = None,
    listener: Listener = ignore,
    store: FileName | None = None,
) -> Finished:
    """Run on `jobs` threads here, or on the workers of `broker`. The work is cut into `cores` ranges."""
    check_cores("--jobs", jobs, "to use every core")
    check_cores("--cores", cores, "to use every core")
    if broker:
        from textcomb.execution import cluster

        return cluster.execute(request, broker, cores, listener, store_url(store))
    threads = jobs or available_cores()
    return embedded.execute(request, threads, cores or threads, listener)
