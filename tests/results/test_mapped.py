from pathlib import Path

import textcomb
from textcomb.results import mapped
from textcomb_workers.engine import spill

TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"


def test_a_result_that_lies_on_disk_equals_one_in_memory(monkeypatch, tmp_path):
    expected = textcomb.run(TICKETS)
    monkeypatch.setattr(spill, "MEMORY_BYTES", 0)
    monkeypatch.setattr(mapped, "CLIENT_BYTES", 0)
    monkeypatch.setattr(mapped, "SHARD_BYTES", 5000)
    result = textcomb.run(TICKETS, cores=3)
    result.save(tmp_path / "out")
    for found in (result, textcomb.load(tmp_path / "out")):
        for name in ("texts", "documents", "neighbours", "clusters", "corrections"):
            assert getattr(found, name).equals(getattr(expected, name)), name
