import os
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

from tests.browser import browser, firefox, tabs  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TICKETS = Path(__file__).resolve().parents[1] / "examples" / "tickets.csv"

Outcome = namedtuple("Outcome", "code out err")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, which lies beside the checkout."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("TEXTCOMB_REQUIRE_DATA") else pytest.skip
        stop(f"the public corpora are not in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def tickets():
    """The sample's texts, mapped once. Tests must not change the result."""
    import textcomb

    return textcomb.run(TICKETS, clusters=6, label_column="topic")


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, and gives its exit code, output and messages."""
    from textcomb.cli import cli

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            cli([str(argument) for argument in arguments], prog_name="textcomb")
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file of the given name."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
