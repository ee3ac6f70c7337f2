import pytest

from textcomb.inputs import read
from textcomb.inputs.source import ReadOptions, join_batches


def rows_of(path, **options):
    """The columns that a file gives, as lists, and its notes under the key `notes`."""
    source = read(path, ReadOptions(**options))
    return join_batches(list(source.batches)).to_pydict() | {"notes": " ".join(source.notes)}


@pytest.fixture
def log(tmp_path):
    def write_and_read(text, name="chat.txt", **options):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return rows_of(tmp_path / name, **options)

    return write_and_read
