"""Compiles the kernels and builds the English word list with the package, so that the first run need not.

The kernels serve only on the same kind of processor, with the same numba and Python, as when pip builds from
a clone or a git URL. Anywhere else they are passed over. `HATCH_BUILD_NO_HOOKS=1` builds without either.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PREBUILT = "workers/textcomb_workers/prebuilt"
WARM_UP = "from textcomb_workers.warmup import warm_up; warm_up()"


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        try:
            _compile(Path(self.root))
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(
                f"The first run will compile the kernels, as the build could not: {error}"
            )
        build_data["artifacts"].append(f"/{PREBUILT}")


def _compile(root: Path) -> None:
    shutil.rmtree(root / PREBUILT, ignore_errors=True)
    (root / PREBUILT).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        caches = {"NUMBA_CACHE_DIR": scratch, "NUMBA_CACHE_LOCATOR_CLASSES": "", "TEXTCOMB_CACHE": scratch}
        subprocess.run(
            [sys.executable, "-B", "-c", WARM_UP], cwd=root / "workers", env=os.environ | caches, check=True
        )
        for file in Path(scratch).rglob("*.nb[ic]"):
            shutil.copy(file, root / PREBUILT)
        for word_lists in Path(scratch).glob("words-*"):
            shutil.copytree(word_lists, root / PREBUILT / word_lists.name)
