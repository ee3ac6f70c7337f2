import pyarrow.parquet as pq
import pytest

import textcomb
from benchmarks.chat_samples import generated, write_messages


@pytest.fixture
def logs(tmp_path):
    """An IRC log of 100 messages and a WhatsApp chat of 45, each of 12 words."""
    paths = []
    for kind, count in (("IRC", 100), ("WhatsApp", 45)):
        (tmp_path / kind).mkdir()
        paths.append(write_messages(tmp_path / kind, generated(count))[kind])
    return paths


@pytest.mark.parametrize("per", [None, "conversation", "day", 50])
def test_no_message_text_is_dropped_by_default(logs, per):
    table = textcomb.corpus(logs, per=per)
    assert "\n".join(table["text"].to_pylist()) == "\n".join(
        text for *_, text in generated(100) + generated(45)
    )
    assert table["label"].unique().to_pylist() == [path.name for path in logs]
    assert len(table["id"].unique()) == len(table)


def test_the_papers_steps_report_what_they_drop(logs, command, tmp_path):
    out = tmp_path / "corpus.parquet"
    done = command(
        "corpus", *logs, "-o", out, "--per", 120, "--min-words", 100, "--max-words", 130, "--balance"
    )
    assert "under 100 words dropped: 1." in done.err and "to leave 4 a label: 6." in done.err
    table = pq.read_table(out)
    assert table["words"].to_pylist() == [120] * 8
    assert [size["counts"] for size in table["label"].value_counts().to_pylist()] == [4, 4]
    assert command("run", out, "-o", tmp_path / "out", "--label-column", "label").code == 0


def test_the_draw_follows_the_seed(logs):
    first, again, other = (textcomb.corpus(logs, per_label=5, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_words": 13}, "they have 12 to 12 words"),
        ({"per": "file", "min_words": 1000, "balance": True}, "'chat.txt'"),
        ({"label_by": "mood"}, "author"),
        ({"per": "week"}, "--per"),
    ],
)
def test_impossible_requests_say_what_to_change(logs, options, message):
    with pytest.raises(textcomb.InputError, match=message):
        textcomb.corpus(logs, **options)
