import pytest


@pytest.fixture
def folder(tickets, tmp_path):
    tickets.changed().save(tmp_path / "out")
    return tmp_path / "out"
