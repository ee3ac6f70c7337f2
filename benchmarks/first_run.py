"""The first `run` after `pip install`, beside a later one. It needs a package index, for the build."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import measure
from benchmarks.timing import Comparison

ROOT = Path(__file__).resolve().parents[1]
MOST = 8  # times a later run


def comparisons(rounds: int) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        clone, installed = scratch / "clone", scratch / "installed"
        shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "prebuilt"))
        pinned = dict.fromkeys(("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"), str(ROOT / "constraints.txt"))
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", installed, clone]
        building = measure(*pip, env=os.environ | pinned)

        def run(caches):
            env = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "TEXTCOMB_CACHE"), str(scratch / caches))
            env |= {"PYTHONPATH": str(installed), "NUMBA_CACHE_LOCATOR_CLASSES": ""}
            arguments = ["run", ROOT / "examples/tickets.csv", "-o", scratch / "out", "--overwrite"]
            return measure(sys.executable, "-m", "textcomb", *arguments, env=env).seconds

        first, later = run("one"), sorted(run("one") for _ in range(rounds))[rounds // 2]
        shutil.rmtree(installed / "textcomb_workers/prebuilt")
        compiling = run("other")
    note = (
        f"{first / later:.1f}x its time, against at most {MOST}x. Building the package took "
        f"{building.seconds:.0f} s; without its kernels the first run takes {compiling:.0f} s"
    )
    yield Comparison(
        "The first `run` after installing: the sample", "a later run", first, later, 1 / MOST, note=note
    )
