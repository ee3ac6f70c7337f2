import json
import time

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

import textcomb
from benchmarks.timing import corpus
from textcomb.execution.options import prepare
from textcomb.plan import prediction
from textcomb.plan import ranges as planning
from textcomb.plan.figures import draw
from textcomb_workers import forecast
from textcomb_workers.map.stages import clusters
from textcomb_workers.warmup import warm_up


def test_the_papers_table(command):
    arguments = ("plan", "--documents", 150, "--cores", 4, "--partition", "paper")
    plan = json.loads(command(*arguments, "--json").out)
    table = [(1, 37, 4847), (38, 74, 3478), (75, 111, 2109), (112, 150, 741)]
    assert plan["ranges"] == [{"first": first, "last": last, "pairs": pairs} for first, last, pairs in table]
    assert plan["speedup"] == pytest.approx(2.31, abs=0.005)
    shown = command(*arguments).out
    assert all(f"{first}-{last}" in shown and f"{pairs:,}" in shown for first, last, pairs in table)


def test_balanced_is_the_default_and_the_recipe_takes_the_papers(command):
    arguments = ("plan", "--documents", 150, "--cores", 4, "--json")
    assert json.loads(command(*arguments).out)["speedup"] >= 3.8
    assert json.loads(command(*arguments, "--recipe", "levenshtein").out)["speedup"] < 2.4


@pytest.mark.parametrize("partition", ["paper", "balanced"])
@pytest.mark.parametrize(("documents", "cores"), [(1, 1), (1, 4), (3, 8), (7, 4), (10**9, 256)])
def test_a_range_for_each_core_and_every_pair_once(command, documents, cores, partition):
    plan = json.loads(
        command("plan", "--documents", documents, "--cores", cores, "--partition", partition, "--json").out
    )
    assert len(plan["ranges"]) == cores
    assert sum(one["last"] - one["first"] + 1 for one in plan["ranges"]) == documents
    assert sum(one["pairs"] for one in plan["ranges"]) == documents * (documents - 1) // 2
    assert 1 <= plan["speedup"] <= cores


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either INPUT or --documents"),
        (["texts.csv", "--documents", 5], "either INPUT or --documents"),
        (["--documents", 0], "--documents"),
        (["--documents", 5, "--cores", 0], "--cores must be"),
        (["--documents", 5, "--figures", "plan.doc"], "must end in .png"),
        (["--documents", 5, "--figures", "absent/plan.png"], "no folder absent"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_usage(command, arguments, message):
    outcome = command("plan", *arguments)
    assert outcome.code == 2
    assert message in outcome.err


@pytest.mark.parametrize("documents", [20, 150])
def test_simulated_time_is_the_longest_range_at_the_mean_comparison(documents):
    cut = planning.pair_ranges(documents, 4, "paper")
    seconds = planning.simulated_seconds(cut, np.random.default_rng(0))
    assert seconds == pytest.approx(5.25 * cut[0].pairs, rel=0.15)


def test_the_figures_show_both_partitions(command, tmp_path):
    longest = {line.get_label(): dict(line.get_xydata()) for line in draw(150, 4).axes[0].lines}
    assert (longest["paper"][1], longest["paper"][4], longest["balanced"][4]) == (11_175, 4847, 2820)
    assert command("plan", "--documents", 150, "--cores", 4, "--figures", tmp_path / "plan.png").code == 0
    with Image.open(tmp_path / "plan.png") as picture:
        assert picture.width > picture.height > 300


def texts(count):
    words = ["parcel", "late", "refund", "card", "login", "password", "courier", "charge", "reset", "order"]
    generator = np.random.default_rng(0)
    return [" ".join(generator.choice(words, 4)) for _ in range(count)]


@pytest.mark.parametrize(("rows", "options"), [(2, []), (3000, ["--clusters", 400])])
def test_an_input_gets_a_prediction(command, tmp_path, monkeypatch, rows, options):
    monkeypatch.setattr(prediction, "SAMPLE_ROWS", 1000)
    (tmp_path / "texts.csv").write_text("\n".join(["text", *texts(rows)]))
    plan = json.loads(command("plan", tmp_path / "texts.csv", "--cores", 3, "--json", *options).out)
    assert (plan["documents"], plan["ranges"][-1]["last"]) == (rows, rows)
    assert min(rows, 900) <= plan["sample"] <= 1000
    assert min(plan["seconds"][phase] for phase in ("read", "pairs", "map", "write")) > 0
    assert plan["memory"] > 50e6
    assert "GB for" in command("plan", tmp_path / "texts.csv").out


def test_the_sample_is_spread_over_the_whole_input(monkeypatch):
    monkeypatch.setattr(prediction, "SAMPLE_ROWS", 500)
    request = prepare(["any"])
    request.source.batches = iter(
        pa.table({"text": np.arange(at, at + 1000)}) for at in range(0, 50_000, 1000)
    )
    documents, sample, numbers = prediction._sample(request)
    assert documents == 50_000
    assert np.array_equal(sample["text"], numbers)
    assert np.bincount(numbers // 10_000) == pytest.approx([100] * 5, abs=35)


@pytest.fixture
def cpu_clock(monkeypatch):
    """Other tests may be running, so every time is the process's own."""
    monkeypatch.setattr(time, "perf_counter", time.process_time)


@pytest.mark.usefixtures("data", "cpu_clock")
@pytest.mark.parametrize(("name", "rows", "sample"), [("messages", 150_000, 25_000), ("arxiv", 24_000, 4000)])
def test_a_prediction_is_within_30_percent_of_the_run(monkeypatch, tmp_path, name, rows, sample):
    monkeypatch.setattr(prediction, "SAMPLE_ROWS", sample)
    texts = [row["text"] for row in corpus(name, rows)]
    warm_up()
    predicted = prediction.predict(prepare(texts), 1, 1).seconds
    started = time.process_time()
    textcomb.run(texts, jobs=1).save(tmp_path / "out")
    assert sum(predicted.values()) - predicted["start"] == pytest.approx(
        time.process_time() - started, rel=0.3
    )


def test_the_forecast_knows_how_many_rows_the_map_learns_from():
    assert (forecast.LEARNT_WHOLE, forecast.LEARNT_SAMPLE) == (clusters.WHOLE_ROWS, clusters.SAMPLE_ROWS)
