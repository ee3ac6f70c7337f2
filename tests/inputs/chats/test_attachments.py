import json

import pytest

from tests.inputs.chats.conftest import rows_of
from tests.inputs.test_formats import zipped

WHATSAPP = "14/03/25, 10:00 - A: hello\n14/03/25, 10:01 - A: sent.csv (file attached)\n"
TELEGRAM = {"messages": [{"id": 1, "type": "message", "date": "2025-03-14T10:00:00", "text": "hello"}]}
MESSENGER = {"participants": [], "messages": [{"sender_name": "A", "timestamp_ms": 1, "content": "hello"}]}
DISCORD = {"guild": {}, "channel": {}, "messages": [{"content": "hello"}]}
SLACK = [{"type": "message", "ts": "1741000000.1", "text": "hello"}]
TABLE = "id,text\n1,a row\n"
EXPORTS = {
    "WhatsApp, iOS": {"_chat.txt": WHATSAPP, "00000012-data.csv": TABLE},
    "WhatsApp, Android": {"Chat de WhatsApp con A.txt": WHATSAPP, "notes.txt": "some notes"},
    "WhatsApp, renamed": {"family.txt": WHATSAPP, "sent.csv": TABLE},
    "Telegram": {"result.json": TELEGRAM, "files/data.csv": TABLE},
    "Messenger": {"messages/inbox/a_1/message_1.json": MESSENGER, "messages/inbox/a_1/files/a.csv": TABLE},
    "Discord": {"general.json": DISCORD, "general.json_Files/data-1A2B.csv": TABLE},
    "Slack": {"users.json": [], "general/2025-03-03.json": SLACK, "__uploads/F1/data.csv": TABLE},
}


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("packed", [False, True])
def test_an_attached_file_is_skipped_and_counted(saved, tmp_path, export, packed):
    files = {
        name: body if isinstance(body, str) else json.dumps(body) for name, body in EXPORTS[export].items()
    }
    if packed:
        saved("in/export.zip", zipped(files))
    for name in [] if packed else files:
        saved(f"in/export/{name}", files[name])
    rows = rows_of(next((tmp_path / "in").iterdir()))
    assert rows["text"] == ["hello"]
    assert "to read it): 1" in rows["notes"]

    saved("in/tickets.csv", TABLE)  # outside the export
    assert sorted(rows_of(tmp_path / "in")["text"]) == ["a row", "hello"]


def test_other_chats_and_named_files_are_no_attachments(saved, tmp_path):
    chat, table = saved("_chat.txt", WHATSAPP), saved("sent.csv", TABLE)
    saved("other.txt", WHATSAPP)
    assert rows_of(tmp_path)["text"] == ["hello", "hello"]
    assert rows_of([chat, table])["text"] == ["hello", "a row"]
