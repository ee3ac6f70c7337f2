"""What the command does only as a process of its own."""

import subprocess
import sys

import pandas as pd

import textcomb
from tests.conftest import TICKETS


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "textcomb", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_no_large_library():
    assert not imported_by("run", "--help") & {"numpy", "pyarrow"}


def test_a_run_imports_neither_pandas_nor_the_compiler(tickets, tmp_path):
    tickets.changed().save(tmp_path / "first")  # by now every kernel is compiled
    found = imported_by("run", TICKETS, "-o", tmp_path / "out", "--clusters", 6)
    assert "numba" in found and not found & {"pandas.core", "numba.np.arraymath"}


def test_pandas_is_there_for_a_result_that_needs_it(tickets, tmp_path):
    texts = pd.Series(tickets.texts.to_pylist()[:50], index=[f"t{row}" for row in range(50)], name="text")
    textcomb.run(texts).save(tmp_path / "out")
    (tmp_path / "new.csv").write_text("text\nthe courier lost my parcel\n")
    assert "pandas.core" in imported_by("update", tmp_path / "out", tmp_path / "new.csv")
    assert list(textcomb.load(tmp_path / "out").to_pandas().index[-2:]) == ["t49", "50"]
