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
