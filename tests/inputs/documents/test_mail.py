import gzip
import mailbox
from datetime import datetime
from email.message import EmailMessage

import pytest

import textcomb
from tests.inputs.conftest import read_all
from tests.inputs.test_formats import zipped

SUBJECT = "Zażółć: a subject that is long enough to be folded over more than one line of the header"
BODY = "Hello,\n\nFrom what I see, the café charged me twice.\n\n> an older line"


def letter(body=BODY, subject=SUBJECT, **content):
    message = EmailMessage()
    message["From"], message["To"] = '"Ruiz, Ana" <ana@example.org>', "help@example.org"
    message["Date"], message["Subject"] = "Mon, 3 Mar 2025 09:00:00 +0100", subject
    message.set_content(body, **content)
    return message


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "utf-16"])
@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
def test_a_message_is_its_subject_and_decoded_body(saved, charset, transfer):
    raw = letter(charset="utf-8", cte=transfer)
    if charset == "iso-8859-1":
        raw = letter(charset=charset, cte=transfer)
    elif charset == "utf-16":
        raw.set_content(BODY.encode(charset), "text", "plain", params={"charset": charset})
    found = read_all(saved("a.eml", bytes(raw)))
    assert (found.ids, found.texts) == (["a.eml"], [f"{SUBJECT}\n{BODY}"])
    assert found.table["time"].to_pylist() == [datetime(2025, 3, 3, 9)]
    assert found.table["author"].to_pylist() == ["ana@example.org"]


@pytest.mark.parametrize("way", ["a.mbox", "Inbox", "a.txt", "a.mbox.gz", "a.zip", "crlf", "cr", "utf-16"])
def test_a_mailbox_by_every_way_in(saved, tmp_path, small_batches, way):
    box = mailbox.mbox(tmp_path / "written")
    for number in range(20):
        box.add(letter(subject=f"Order {number}", cte="8bit"))
    box.close()
    content = (tmp_path / "written").read_bytes()
    forms = {
        "a.mbox.gz": gzip.compress(content),
        "a.zip": zipped({"Takeout/Mail/All.mbox": content}),
        "crlf": content.replace(b"\n", b"\r\n"),
        "cr": content.replace(b"\n", b"\r"),
        "utf-16": content.decode().encode("utf-16"),
    }
    assert read_all(saved(way, forms.get(way, content))).texts == [f"Order {n}\n{BODY}" for n in range(20)]


def test_folders_of_messages(saved, tmp_path):
    raw = bytes(letter())
    for name in ("a.eml", "cur/1700000000.M1P2.host:2,S", "new/1700000001.M1P2.host", "inbox/1."):
        saved(name, raw)
    saved("b.emlx", b"%d\n%s<?xml version='1.0'?><plist/>" % (len(raw), raw))
    assert read_all(tmp_path).texts == [f"{SUBJECT}\n{BODY}"] * 5


def test_the_plain_part_is_preferred_and_attachments_are_counted(saved):
    message = letter("<p>in HTML</p>", subtype="html")
    assert read_all(saved("a.eml", bytes(message))).texts == [f"{SUBJECT}\n<p>in HTML</p>"]
    message.add_alternative("plainly")
    message.add_attachment("a,b\n1,2\n", filename="sent.txt")
    message.add_attachment(b"\x89PNG", "image", "png")
    found = read_all(saved("a.eml", bytes(message)))
    assert found.texts == [f"{SUBJECT}\nplainly"]
    assert "attachments skipped: 2" in found.notes


@pytest.mark.parametrize(
    "declared", ["", "; charset=us-ascii", "; charset=unknown-8bit", "; charset=iso-8859-1"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_missing_or_wrong_charset(saved, declared, encoding):
    words = "La canción no llegó – quiero una devolución"
    path = saved(
        "a.eml", f"Subject: {words}\nDate: soon\nContent-Type: text/plain{declared}\n\n{words}", encoding
    )
    assert read_all(path).texts == [f"{words}\n{words}"]


def test_mail_lines_up_with_a_table_in_either_order(saved):
    message, table = saved("a.eml", bytes(letter("late", "Order"))), saved("b.csv", "id,text\n1,lost\n")
    assert read_all([message, table]).texts == ["Order\nlate", "lost"]
    assert read_all([table, message]).texts == ["lost", "Order\nlate"]


def test_a_text_file_that_opens_with_a_pasted_message_is_not_mail(saved):
    assert len(read_all(saved("a.txt", "From: Ana\nSubject: hello\n\nlate\nlost\n")).texts) == 4


def test_the_replies_of_ten_mail_programs(data):
    bodies = read_all(data / "formats" / "mail").table["body"].to_pylist()
    assert len(bodies) == 10
    assert all("Hello" in body and "Content-T" not in body and "<html" not in body for body in bodies)
    # Each writer added the same word to a differently quoted message.
    assert textcomb.run(data / "formats" / "mail").info["counts"]["duplicates"] == 9
