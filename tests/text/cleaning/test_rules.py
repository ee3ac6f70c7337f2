"""What the rules set aside, whatever the corpus."""

import email
import email.policy

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from textcomb_workers.numerics.strings import from_list, utf8
from textcomb_workers.settings import Settings
from textcomb_workers.text.cleaning.cleaner import clean
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.text.tokens import BACKGROUND, CODE, normalise

NO_TEMPLATES = np.zeros(0, np.uint64)
OWN = "My lamp broke"


def own(*texts):
    return [" ".join(text.split()) for text in clean(from_list(texts), NO_TEMPLATES).own_words().to_pylist()]


def flagged(text, flag):
    tokens = tokens_of(from_list([text]), Settings(), NO_TEMPLATES)
    return " ".join(tokens.words.take(tokens.ids[tokens.flags & flag > 0]).to_pylist())


@pytest.mark.parametrize(
    "text",
    [
        '<p><span style="font:&quot;Calibri&quot;">My lamp broke<o:p>&nbsp;</o:p></span></p>',
        "<html><head><title>a</title><style>p {color: red}</style></head><body>My lamp broke</body></html>",
        "<!--[if mso]><xml>x</xml><![endif]--><DIV\nDIR=ltr>My <B>l</B>amp<BR>broke</DIV>",
        "&lt;p&gt;My&amp;nbsp;lamp &#98;roke&lt;/p&gt;",
        "<td nowrap>My</td><td>lamp</td><td>broke<img src='x.png'></td>",
        "<p>My lamp broke",
        "{Quote}\nDid it work?\n{Quote}\nMy lamp broke",
        "My lamp broke<blockquote>Did it <i>work</i>?<blockquote>Here</blockquote></blockquote>",
        "h2. My {color:#ff0000}lamp{color} broke !screen shot.png|width=20!",
        "[b]My lamp[/b] broke_x000D_ [cid:image001.png@01D2]",
        "My lamp broke https://t.co/Ab1?x=1&amp;y=2",
        "My lamp WWW.Shop.com broke shop.example.co.uk/p/lamp-red",
        "My lamp broke pic.twitter.com/x1 http://localhost:8080/a",
        "RT @shop_help @émilie My lamp broke [~ann] <@U123|bob>",
        "My lamp broke ann.lee+x@mail.example.org",
        "Hi team\nMy lamp broke /u/ann_lee <!-- Describe the fault -->",
        "My lamp broke Sent from my iPhone",
        "<p>My lamp broke</p>02.04.2012 14:20 &lt;a@b.org&gt; написал:<blockquote>Hi</blockquote>",
        "My lamp broke Get Outlook for iOS",
        "My lamp broke Get Outlook for Android.",
        "RE: Fwd: My lamp broke",
        "03/Mar/25 9:00 AM;ann;My lamp broke",
        "Dear Ms Lee,\r\n\r\nMy lamp broke\r\n\r\nKind regards,\r\nAnn Lee\r\nBuyer | Alder\r\nTel: 555 0100",
        "Hallo Team,\nMy lamp broke\nMit freundlichen Grüßen\nAnn Lee",
        "My lamp broke\n-- \nAnn Lee. All opinions are my own.",
        "My lamp broke\n\nSent from my Samsung Galaxy smartphone.",
        "My lamp broke\nThis email and any files sent with it are confidential, and meant for the addressee.",
        "My lamp broke © 2021 Elsevier Ltd. All rights reserved.",
        "My lamp broke\n[No abstract available]",
        "(no subject)\nMy lamp broke",
        "My lamp broke\n\nOn Mon, 3 Mar 2025 at 10:02, Shop <a@b.org>\nwrote:\n\n> Fine?\n>> Yes",
        "My lamp broke\n\nOn Mon, 3 Mar 2025, Shop wrote:\nIs it fine?\nTell us.",
        "My lamp broke On Mon, 3 Mar 2025 at 10:02, Shop wrote: > Is it fine? > Tell us.",
        "Am 03.03.25 um 10:02 schrieb Shop <help@example.org>:\n> Geht es?\nMy lamp\n> Ja?\nbroke",
        "My lamp broke\n________________\nVon: Shop\nGesendet: Montag\nAn: Ann\nBetreff: Lampe\n\nGeht es?",
        "My lamp broke -----Original Message----- From: Shop Sent: Monday Is it fine?",
        "From: ann@example.org\nTo: shop@example.org\nSubject: My lamp\n\nbroke",
        "My\n---------- Forwarded message ---------\nFrom: Ann <a@example.org>\nSubject: lamp\n\nbroke",
        "My lamp broke\nśr., 5 mar 2025 o 10:02 Sklep <a@b.org> napisał(a):\nCzy działa",
        "My lamp broke\nOn Mon, Mar 3, 2025 at 10:02 AM Shop <a@b.org>\nwrote:\n\nIs it fine",
        "My lamp broke\n---- On Mon, 03 Mar 2025 10:02:11 +0100 Shop <a@b.org> wrote ----\nIs it fine",
        "My lamp broke\n##- Escriba su respuesta por encima de esta línea -##\nSu solicitud",
        "My lamp broke\n发件人: Shop\n发送时间: 2025年3月3日\n收件人: Ann\n主题: lamp\nIs it fine",
        "My lamp broke From: Shop Sent: Monday 10:02 AM To: Ann Subject: lamp Is it fine",
        "My\nFrom: Ann <ann@example.org>\nSubject: lamp\n\nbroke",
        "[EXTERNAL] Re[2]: My lamp\nCAUTION: This email originated from outside. Do not click links.\nbroke",
        "My lamp broke ![a shot](images/shot.png) [^server.log]",
        "<![CDATA[My lamp broke]]>",
        '<Abstract Label="A">My lamp broke</Abstract>',
        "My lamp broke (C) 2020 Alder B.V. All rights reserved.",
        "My lamp broke\nPozdrawiam serdecznie,\nAnna Nowak\nOlcha S.A.\n12 High St.",
        "My lamp broke\nBest regards, Ann Lee",
        "My lamp broke Este mensaje es confidencial.\nSi no es su destinatario, bórrelo.",
        "My lamp broke\njava.io.IOException: closed\n\xa0 at a.b.Lamp.glow(Lamp.java:12)\n\t... 3 more",
        'My lamp broke\nTraceback (most recent call last):\n  File "a.py", line 1\n  glow()\nKeyError: 1',
        "My lamp broke\n2025-03-03 10:02:11,123 WARN lamp: dim\n[ERROR] no bulb",
        "My lamp\n```sh\nlamp --on\n```\nbroke {code:java}glow();{code} {quote}fine?{quote}",
    ],
)
def test_only_the_writers_words_are_left(text):
    assert own(text)[0].strip(" _") == OWN


@pytest.mark.parametrize(
    "text",
    [
        "How do I centre a <div> in List<String>, if a < b and c > d?",
        "AT&T &foo; R&D and/or amazon.com cost 5/6 @ 3 each",
        "Use @Test(timeout = 5) in s3a://bucket/key",
        "From: London\nTo: Paris\nDate: Monday\nThe train was late",
        "Income\n>50 a day",
        "Thanks,\nmy lamp broke",
        "In 1859 Darwin wrote:\nthere is grandeur in this view",
        "None",
        "It fails if a<b and c=2 or d>e",
        "Why is </div> not closing my <table>",
        "ASP.NET/C# cannot find @types/node",
        "Hello my order broke,\nplease refund",
        "It failed\nThis email is confidential so please do not show my salary to the whole team again",
        "It failed\nSent from my phone but never arrived",
        "Copyright © 2020 is shown where it should say 2025",
        "My trip\nFrom: London\nTo: Paris\nSubject: delay\nThe train was late",
        "We left\nat 10:30 without her",
        "No description of the lamp matches",
    ],
)
def test_own_words_that_look_like_something_else_stay(text):
    assert own(text) == [" ".join(text.split())]


@pytest.mark.parametrize(
    ("typed", "left"),
    [("&thetasym;", " ϑ"), ("&#x01F600;", " 😀"), ("<br>", ""), ("<section\nid=a>", ""), ("@ann", "")],
)
def test_markup_is_found_wherever_a_window_ends(typed, left):
    words = ["x" * length for length in range(40, 130)]
    assert own(*(f"{word} {typed}" for word in words)) == [word + left for word in words]


def test_brackets_that_a_writer_put_in_a_page_stay():
    assert own("<p>A List<String> in a &lt;div&gt;</p>") == ["A List<String> in a <div>"]


def test_a_postscript_is_no_part_of_a_signature():
    assert own("It broke\nThanks,\nAnn\nPS the second works") == ["It broke PS the second works"]
    assert own("Lamp\n--\nIt broke.", "Lamp\nThanks,\nIt is all broken") == [
        "Lamp It broke.",
        "Lamp It is all broken",
    ]


def test_a_text_with_nothing_else_keeps_what_it_had_unless_it_is_a_placeholder():
    kept = ["Sent from my iPhone", "> only a quotation", "[ERROR] only a log"]
    assert own(*kept) == kept
    assert own("[removed]", "N/A", "<Media omitted>", "[deleted]\n[removed]", "<p></p>") == [""] * 5


def test_quotations_and_logs_are_background_and_logs_are_code():
    text = "it broke\n> did it work\n[ERROR] myhost down"
    assert flagged(text, BACKGROUND) == "did it work error myhost down"
    assert flagged(text, CODE) == "error myhost down"
    assert (flagged("[ERROR] myhost", BACKGROUND), flagged("[ERROR] myhost", CODE)) == ("", "error myhost")


def test_replies_of_ten_mail_programs(data):
    paths = sorted((data / "formats" / "mail").glob("*.eml"))
    messages = (email.message_from_bytes(path.read_bytes(), policy=email.policy.default) for path in paths)
    assert own(*(message.get_body(("plain",)).get_content() for message in messages)) == ["Hello"] * 10


PIECES = (
    "lamp|é|東京。|😀| |\n|\r|\xa0|.|: |> |--|<p>|</p>|<b>|<|&amp;|&eacute;|&#0;|&|@ann|a@b.org|http://a.b/c|```|{code}"
    "|N/A|Regards,|From: a@b.org|Subject: x|On 3 May 2020, Al wrote:|[ERROR]|© 2020"
)
texts = st.lists(
    st.lists(st.sampled_from(PIECES.split("|"))).map("".join) | st.text(), min_size=2, max_size=6
)


@given(texts)
@example(["", "> é *{code}", "two\nlines"])
@example(["", "- Forwarded message -", "two\nlines"])
@example(["", "lamp\n> a\n[quote]b", "lamp\n> c"])
def test_a_text_is_cleaned_the_same_in_any_batch(texts):
    together = clean(from_list(texts)[1:], NO_TEMPLATES)
    together.texts.validate(full=True)
    alone = [clean(from_list([text]), NO_TEMPLATES) for text in texts[1:]]
    assert together.texts.to_pylist() == [one.texts[0].as_py() for one in alone]
    assert together.own_words().to_pylist() == [one.own_words()[0].as_py() for one in alone]
    assert together.details.tolist() == [one.details[0] for one in alone]
    assert together.found.tolist() == [one.found[0] for one in alone]


@given(texts)
def test_a_token_that_may_be_corrected_is_at_its_place_in_the_raw_text(texts):
    raw = from_list(texts)[1:]
    tokens, data = tokens_of(raw, Settings(), NO_TEMPLATES), utf8(raw)[0].tobytes()
    plain = np.flatnonzero(tokens.flags & CODE == 0)
    typed = [data[tokens.starts[at] :][: tokens.lengths[at]].decode() for at in plain]
    assert normalise(from_list(typed)) == tokens.words.take(tokens.ids[plain])


UNCLOSED = ["<a ", "<!--</p>", "{code:", "```a", "On 3 ", "@a", "a.", "&amp;", "<style></p>"]
UNCLOSED_AMONG_MATCHES = ["<@a| @b ", "[cid: _x000d_", "{color: [b]", "On 3 1:22 -original message--"]


@pytest.mark.parametrize("piece", UNCLOSED + UNCLOSED_AMONG_MATCHES)
def test_a_huge_text_of_openings_is_cleaned(piece):
    assert len(own(piece * 100_000)) == 1
