import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.chat_samples import generated, write_messages
from tests.inputs.chats.conftest import rows_of
from textcomb import InputError

texts = st.text('abé🙂 <>&:,"\\[]|', min_size=1).map(lambda text: f"x{text}x")
PIECES = [
    b"",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b'"',
    b"{",
    b"[",
    b"]",
    b"null",
    b"9999",
    b":",
    b"<",
    b"\t",
    b"1e999",
    b"[]",
]


@given(st.lists(st.tuples(st.sampled_from(["ana", "bo_2"]), texts), min_size=1, max_size=8))
def test_every_format_gives_back_what_was_said(said):
    said = [(datetime(2025, 3, 14, 23, 57) + timedelta(minutes=at), *pair) for at, pair in enumerate(said)]
    with tempfile.TemporaryDirectory() as folder:
        for kind, path in write_messages(Path(folder), said).items():
            rows = rows_of(path)
            assert list(zip(rows["time"], rows["author"], rows["text"], strict=True)) == said, kind


@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 20), st.sampled_from(PIECES)), min_size=1, max_size=4)
)
def test_a_damaged_export_gives_rows_or_a_clear_error(edits):
    with tempfile.TemporaryDirectory() as folder:
        for path in write_messages(Path(folder), generated(4)).values():
            content = path.read_bytes()
            for place, length, piece in edits:
                at = int(place * len(content))
                content = content[:at] + piece + content[at + length :]
            path.write_bytes(content)
            try:
                assert len(rows_of(path, per="conversation")) > 1
            except InputError as error:
                assert path.name in str(error) or "general/" in str(error) or "users.json" in str(error)
