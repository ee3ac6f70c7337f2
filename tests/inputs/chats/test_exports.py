import json
import zipfile

import pytest

import textcomb
from tests.inputs.chats.conftest import rows_of


@pytest.fixture
def formats(data):
    return data / "formats"


def test_chat_miners_samples_give_their_expected_messages(formats):
    for kind, count in (("whatsapp", 5), ("telegram", 2)):
        expected = json.loads((formats / "chat-miner" / kind / "target.json").read_bytes())
        samples = list((formats / "chat-miner" / kind).glob("test_*"))
        assert len(samples) == count
        for sample in samples:
            rows = rows_of(sample)
            found = zip(rows["time"], rows["author"], rows["text"], strict=True)
            assert [(time.isoformat(), who, text.replace("\n", " ")) for time, who, text in found] == sorted(
                (item["timestamp"], item["author"], item["message"]) for item in expected
            )


def test_chat_analytics_samples(formats):
    def rows(name):
        return rows_of(formats / "chat-analytics" / name)

    assert rows("whatsapp/2A_5M.txt")["text"] == [
        "Hi",
        "Whats up?",
        "All good",
        "This message should be reordered",
    ]
    group = rows("whatsapp/4A_11M.zip")
    assert group["text"] == rows("whatsapp/4A_11M.txt")["text"] and len(group["text"]) == 11
    assert rows("telegram/DM_2A_7M.json")["text"] == [
        "https://google.com 👀",
        "hello world",
        "world?",
        "blah blah",
    ]
    assert rows("discord/DM_2A_2M.json")["text"] == ["blah", "something something text"]
    assert len(rows("discord/GC_3A_5M.json")["text"]) == 3
    assert rows("discord/SV_5A_5M.json")["author"][:3] == ["Deleted User", "Deleted User", "mlomb"]


def test_the_slack_sample_keeps_every_message_but_its_notices(formats):
    rows = rows_of(formats / "slack-export-viewer" / "testarchive.zip")
    assert len(rows["text"]) == 158 - 11 and "joins and calls: 11" in rows["notes"]
    assert set(rows["chat"]) == {"enrique", "traveling-sailor"}
    assert not [text for text in rows["text"] if "<@U" in text or "&lt;" in text]


def test_the_irc_logs_go_to_a_map_with_every_line_read(formats):
    result = textcomb.run(formats / "irc")
    assert len(result.input["chat"].unique()) == 20 and result.info["counts"]["ok"] > 20_000
    assert len(result.clusters) >= 5
    assert not [note for note in result.info["notes"] if "could not be read" in note]


def test_slack_resolves_references_and_keeps_threads(tmp_path):
    def post(seconds, text, **more):
        return {"type": "message", "user": "U1", "ts": f"{1741000000 + seconds}.000100", "text": text} | more

    thread = {"thread_ts": post(0, "")["ts"]}
    files = {
        "users.json": [{"id": "U1", "name": "ana"}],
        "channels.json": [{"id": "C1", "name": "general"}],
        "integration_logs.json": [{"service": "ignored"}],
        "general/2025-03-03.json": [
            post(0, "<@U1> see <https://a.b|the page> in <#C1>", **thread),
            post(60, "<!here> 1 &lt; 2 &amp;amp; <https://a.b>"),
        ],
        "general/2025-03-05.json": [
            post(200_000, "late reply", **thread),
            post(200_001, "joined", subtype="channel_join"),
        ],
    }
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"export/{name}", json.dumps(content))
        archive.extractall(tmp_path)
    for path in (tmp_path / "export.zip", tmp_path / "export"):
        rows = rows_of(path, per="conversation")
        assert rows["text"] == ["@ana see the page in #general\nlate reply", "@here 1 < 2 &amp; https://a.b"]
        assert (rows["author"], rows["chat"]) == (["ana"] * 2, ["general"] * 2)


def test_discords_csv_is_a_chat_unless_its_columns_are_asked_for(log):
    text = (
        'AuthorID,Author,Date,Content,Attachments,Reactions\n"1","ana","2025-03-04T21:05:07.7300000+07:00",'
    )
    text += '"two\nlines","",""\n"2","bo","25-Mar-21 07:29 PM","Joined the server.","",""\n'
    rows = log(text, "channel.csv")
    assert (rows["text"], rows["time"][0].hour) == (["two\nlines"], 21)
    assert len(log(text, "channel.csv", text_columns=("Content",))["Content"]) == 2


def test_telegrams_invalid_escapes_and_formatted_polls(log):
    entry = {"type": "message", "date": "2023-03-14T10:00:00", "from": "Ana"}
    poll = {"question": ["Which ", {"type": "bold", "text": "day"}, "?"]}
    export = json.dumps(
        {"messages": [entry | {"text": "a\x01b C:\\x01"}, entry | {"text": "", "poll": poll}]}
    )
    assert log(export.replace("\\u0001", "\\x01"), "result.json")["text"] == ["a\x01b C:\\x01", "Which day?"]


def test_discords_forwards_embeds_and_numbered_types(log):
    embed = {"title": "Build failed", "description": "on main", "fields": [{"name": "Step", "value": "lint"}]}
    entries = [
        {"type": "Default", "content": "", "forwardedMessage": {"content": "passed on"}},
        {"type": "20", "content": "Look", "embeds": [embed], "author": {"isBot": True}},
        {"type": "Reply", "content": "see https://a.b", "embeds": [{"title": "A preview"}]},
        *({"type": kind, "content": "a notice"} for kind in ("8", 24, "46", "PollResult")),
    ]
    rows = log(json.dumps({"guild": {}, "channel": {}, "messages": entries}), "a.json")
    assert rows["text"] == ["passed on", "Look\nBuild failed\non main\nStep\nlint", "see https://a.b"]
    assert "joins and calls: 4" in rows["notes"]


def test_slacks_enterprise_grid_and_blocks(saved, tmp_path):
    pieces = [{"type": "user", "user_id": "W1"}, {"type": "text", "text": " is 1 <2> "}]
    pieces.append({"type": "link", "url": "https://a.b"})
    rich = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": pieces}]}]
    app = [
        {"type": "header", "text": {"type": "plain_text", "text": "Alert"}},
        {"type": "section", "fields": [{"type": "mrkdwn", "text": "disk full"}]},
        {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Ack"}}]},
    ]
    posts = [{"text": "", "blocks": rich}, {"text": "Alert", "blocks": app}, {"text": "hi", "blocks": rich}]
    posts = [
        post | {"type": "message", "user": "W1", "ts": f"174100000{n}.1"} for n, post in enumerate(posts)
    ]
    saved("org_users.json", json.dumps([{"id": "W1", "name": "ana"}]))
    saved("dms.json", json.dumps([{"id": "D1", "members": ["W1"]}]))
    saved("teams/sales/general/2025-03-02.json", "[]")
    saved("teams/sales/general/2025-03-03.json", json.dumps(posts))
    rows = rows_of(tmp_path)
    assert rows["text"] == ["@ana is 1 <2> https://a.b", "Alert\ndisk full", "hi"]
    assert rows["author"] == ["ana"] * 3


def test_messenger_keeps_its_accents_and_skips_its_notices(log):
    said = ["très abîmé 🙂", "Zoé sent an attachment.", "Reacted 👍 to your message ", "I sent a photo."]
    entries = [
        {"sender_name": "ZoÃ©", "timestamp_ms": 1700000000000 + n, "content": text.encode().decode("latin-1")}
        for n, text in enumerate(said)
    ]
    entries.append(entries[0] | {"content": "The call ended.", "call_duration": 3})
    rows = log(json.dumps({"participants": [], "messages": entries[::-1]}), "message_1.json")
    assert (rows["text"], rows["author"]) == ([said[0], said[3]], ["Zoé"] * 2)
    newer = {"participants": ["Zoé"], "messages": [{"senderName": "Zoé", "timestamp": 1, "text": "déjà"}]}
    assert log(json.dumps(newer), "Zoé_1.json")["text"] == ["déjà"]
