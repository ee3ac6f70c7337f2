from datetime import datetime

import pytest

IRC_LOGS = {
    "ubuntu": "[21:05] <ana> hello\n=== bo [~b@host]  has joined #c\n"
    "[21:06] <bo> ana: note: hi\n=== bo waves\n",
    "znc": "[21:05:00] <ana> hello\n[21:05:30] *** Joins: bo (b@h)\n"
    "[21:06:00] <bo> ana: note: hi\n[21:06:00] * bo waves\n",
    "mirc": "Session Start: Tue Mar 04 21:00:00 2025\n[21:05] <@ana> \x0304,01hel\x02lo\x0f\n"
    "[21:05] * bo (b@host) has joined #c\n[21:06] <+bo> Ana, note: hi\n\x036[21:06] * bo waves\n",
    "irssi": "--- Log opened Tue Mar 04 21:00:00 2025\n\x1b[1m21:05\u00a0<@ana>\u00a0hello\x1b[0m\n"
    "21:05 -!- bo [b@h] has joined #c\n"
    "21:06 < bo> ana: note: hi\n21:06  * bo waves\n",
    "weechat": "2025-03-04 21:05:00\t@ana\thello\n2025-03-04 21:05:30\t-->\tbo (b@h) has joined #c\n"
    "2025-03-04 21:06:00\tbo\tana: note: hi\n"
    "2025-03-04 21:06:00\t *\tbo waves\n2025-03-04 21:07:00\t<--\tbo left\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("client", IRC_LOGS)
def test_every_irc_client_gives_the_same_messages(log, client, newline):
    rows = log(
        IRC_LOGS[client].replace("\n", newline), "20250304.log" if client in ("ubuntu", "znc") else "c.log"
    )
    assert rows["text"] == ["hello", "note: hi", "waves"]
    assert rows["author"] == ["ana", "bo", "bo"]
    assert rows["time"] == [datetime(2025, 3, 4, 21, minute) for minute in (5, 6, 6)]
    assert "notices skipped" in rows["notes"] and "could not be read" not in rows["notes"]


def test_irc_days_end_at_midnight_or_at_a_notice(log):
    text = "12:59 <a> one\n01:00 <a> two\n23:59 <a> three\n00:01 <a> four\n"
    text += "--- Day changed Fri Mar 07 2025\n09:00 <a> five\n"
    rows = log(text, per="day")
    assert rows["text"] == ["one\ntwo\nthree", "four", "five"]
    assert rows["time"] == [None, None, datetime(2025, 3, 7, 9)]


def test_unread_lines_are_counted(log):
    notes = log("[10:00] <a> one\n[10:01] <a> two\ngarbled\n")["notes"]
    assert "could not be read: 1 (chat.txt, line 3)" in notes


@pytest.mark.parametrize(
    "header",
    [
        "3/14/25, 9:05 PM - ",
        "3/14/25, 9:05\u202fPM - ",
        "14/03/2025, 21:05 - ",
        "14.03.25, 21:05 - ",
        "14.3.2025 klo 21.05 - ",
        "2025-03-14, 9:05 p.m. - ",
        "14/3/25, 9:05\u00a0p.\u00a0m. - ",
        "2025/3/14 下午9:05 - ",
        "\u200f14\u200f/3\u200f/2025، 9:05 م - ",
        "[14/03/2025, 21:05:00] ",
        "14.03.25, 9:05 abends - ",
        "14/3/25, 9:05 de la noche - ",
        "14/03/2025 9:05 da noite - ",
        "14/3/25, रात 9:05 - ",
        "2025/3/14 晚上9:05 - ",
        "2025/03/14 午後9:05 - ",
        "2025. 3. 14. 오후 9:05 - ",
        "14.03.2025 ÖS 9:05 - ",
        "14.03.25 г., 21:05 ч. - ",
        "14/03/2025 às 21:05 - ",
        "2025-03-14 21 h 05 - ",
        "14.03.25 21.05.00: ",
        "14.3.2025 klo 21.05.00 - ",
        "3/14/25, 9:05:00 PM: ",
        "21:05, 14/03/2025 - ",
        "21:05 14/03/2025 - ",
        "[9:05 PM, 3/14/2025] ",
        "[21:05, 14.3.2025] ",
        "[3/14/25, 9:05:00\u202fPM] ~\u202f",
    ],
)
def test_whatsapp_headers_of_every_locale(log, header):
    rows = log(f"{header}Ana: first: part\n\nsecond part\n{header}\u202a+1 555\u202c: ok\n")
    assert rows["text"] == ["first: part\n\nsecond part", "ok"]
    assert rows["author"] == ["Ana", "+1 555"]
    assert rows["time"] == [datetime(2025, 3, 14, 21, 5)] * 2


def test_whatsapp_with_mixed_parts_of_the_day(log):
    clocks = ["12:30 nachts", "7:00 morgens", "11:00 vorm.", "12:10 mittags", "3:00 nachm.", "11:00 abends"]
    rows = log("".join(f"14.03.25, {clock} - Uwe: ja\n" for clock in clocks))
    assert [time.hour for time in rows["time"]] == [0, 7, 11, 12, 15, 23]


def test_a_date_typed_in_a_whatsapp_message_starts_no_other(log):
    plan = "Plan\n15.03.25 10:00: Frühstück\n15.03.25 9:00 Treffen - Raum 3"
    assert log(f"14.03.25, 21:00 - Uwe: {plan}\n")["text"] == [plan]


def test_whatsapp_day_and_month_order_is_one_decision(log):
    late = log("03/04/25, 10:00 - A: one\n03/25/25, 10:00 - A: two\n")
    assert [time.month for time in late["time"]] == [3, 3] and "could be" not in late["notes"]
    unsure = log("03/04/25, 10:00 - A: one\n04/04/25, 10:00 - A: two\n")
    assert [time.month for time in unsure["time"]] == [4, 4] and "read as day/month" in unsure["notes"]


def test_whatsapp_placeholders_and_notices_are_not_text(log):
    android = [
        "<Media omitted>",
        "<Multimedia omitido>",
        "<Pominięto multimedia>",
        "This message was deleted",
    ]
    android += [
        "IMG-20250314-WA0001.jpg (Datei angehängt)\ncaption",
        "fixed <This message was edited>",
        "<3 <b>",
    ]
    lines = [f"14/03/25, 10:00 - A: {body}\n" for body in android]
    lines += ['14/03/25, 10:00 - A changed the subject to "To do: all"\n']
    assert log("".join(lines))["text"] == ["caption", "fixed", "<3 <b>"]

    stamp = "[14/03/25, 10:00:00]"
    ios = f"{stamp} Group: \u200eLes messages sont chiffrés\n\u200e{stamp} A: \u200eBild weggelassen\n"
    ios += f"\u200e{stamp} A: look \u200e<attached: 1.jpg>\n{stamp} A: a\u200eb\n"
    assert log(ios)["text"] == ["look", "ab"]


@pytest.mark.parametrize(
    "text",
    [
        "time\tuser\ttext\n2025-03-04 21:05:00\tana\thello\n2025-03-04 21:06:00\tbo\thi\n",
        "2025-03-04 21:05:00 - INFO: started\n2025-03-04 21:05:01 - stopped\n",
        "04.03.2025 21:05:00: ERROR: disk full\n04.03.2025 21:05:01: INFO: stopped\n",
        "3/4/25, 9:05 - walked the dog\n3/4/25, 9:30 - fed it\n",
        "A story.\nHe wrote:\n[21:05] <ana> hello\nand left.\n",
        "=== A heading ===\n*** Another ***\n",
    ],
)
def test_other_files_are_not_taken_for_chats(log, text):
    assert "chat" not in log(text)


@pytest.mark.parametrize(
    ("per", "texts"),
    [
        ("conversation", ["a b\nc", "d e f", "g"]),
        ("day", ["a b\nc\nd e f", "g"]),
        ("3", ["a b\nc", "d e f", "g"]),
        (2, ["a b", "c\nd e f", "g"]),
        ("file", ["a b\nc\nd e f\ng"]),
    ],
)
def test_documents_of_each_size(log, per, texts):
    said = [
        "14/03/25, 10:00 - A: a b",
        "14/03/25, 10:30 - B: c",
        "14/03/25, 11:01 - A: d e f",
        "15/03/25, 11:00 - A: g",
    ]
    assert log("\n".join(said), per=per)["text"] == texts
