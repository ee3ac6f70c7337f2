"""Installed as users install it, away from the checkout, it runs the main job."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import textcomb
from tests.conftest import TICKETS

ROOT = Path(__file__).parents[2]

# Runs the installed command with the network cut off, from an empty cache.
OFFLINE_RUN = """
import sys, textcomb, textcomb_workers, textcomb.cli
assert textcomb.__file__.startswith(sys.prefix) and textcomb_workers.__file__.startswith(sys.prefix)
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), "the default job used the network"
sys.addaudithook(refuse)
textcomb.cli.main()
"""


def check(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(source, tickets, tmp_path, monkeypatch):
    """The wheel comes with its kernels. The other copy compiles them, and must give the same result."""
    if source == "wheel":
        monkeypatch.setenv("PIP_CONSTRAINT", str(ROOT / "constraints.txt"))  # to build with the same numba
        check(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
        [package] = (tmp_path / "dist").glob("*.whl")
    else:
        monkeypatch.setenv("HATCH_BUILD_NO_HOOKS", "1")
        package = f"git+{ROOT.as_uri()}"
    environment = tmp_path / "environment"
    venv.create(environment)
    python = environment / "bin" / "python"
    # The wheel brings its own dependencies, which shows that none is missing. The git URL borrows ours.
    extra = ["--constraint", ROOT / "constraints.txt"] if source == "wheel" else ["--no-deps"]
    check(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *extra, package)
    if source == "git":
        [packages] = environment.glob("lib/*/site-packages")
        (packages / "borrowed.pth").write_text(site.getsitepackages()[0])

    shutil.copy(TICKETS, tmp_path)
    arguments = ["run", TICKETS.name, "-o", "out", "--clusters", 6]
    fresh = os.environ | {"TEXTCOMB_CACHE": str(tmp_path / "cache")}
    first = check(python, "-c", OFFLINE_RUN, *arguments, cwd=tmp_path, env=fresh)
    assert ("Compiling" in first.stderr) == (source == "git")
    assert textcomb.load(tmp_path / "out").documents == tickets.documents
    again = check(environment / "bin" / "textcomb", *arguments, "--overwrite", cwd=tmp_path, env=fresh)
    assert "Compiling" not in again.stderr
