import pytest

from textcomb_workers.map.stages import blocks, clusters


@pytest.fixture
def sampled(monkeypatch):
    """Makes a corpus of a few hundred texts a large one."""
    for name, rows in (("WHOLE_ROWS", 400), ("SAMPLE_ROWS", 300), ("LINK_ROWS", 128)):
        monkeypatch.setattr(clusters, name, rows)
    monkeypatch.setattr(blocks, "BLOCK_WORK", 9000)
