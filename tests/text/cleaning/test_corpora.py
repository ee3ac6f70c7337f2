"""Cleaning as users meet it: learnt templates, duplicates, names, queries and corrections."""

import json
import random
from itertools import product

import pyarrow as pa
import pytest

import textcomb
from textcomb.execution import request

SUBJECTS = {
    "delivery": (
        ["parcel", "package", "shipment"],
        ["was lost by the courier", "missed its courier", "sits at the courier"],
    ),
    "billing": (
        ["invoice", "bill", "receipt"],
        ["shows a double charge", "hides a charge", "repeats the charge"],
    ),
    "login": (
        ["password", "username", "passcode"],
        ["locks my account", "blocks my account", "freezes the account"],
    ),
}
REQUESTS = [
    (f"{opening} {thing} {fault}.", subject)
    for subject, (things, faults) in SUBJECTS.items()
    for opening, thing, fault in product(["My", "Our", "The", "This"], things, faults)
]
TEXTS, LABELS = map(list, zip(*REQUESTS, strict=True))
FOOTER = (
    "Tämä viesti on luottamuksellinen ja tarkoitettu ainoastaan vastaanottajalle. Jos olet saanut viestin "
    "erehdyksessä, ilmoita siitä lähettäjälle ja poista viesti. Yhtiö ei vastaa viestin aiheuttamista "
    "vahingoista. Ajattele ympäristöä ennen kuin tulostat tämän viestin tai sen liitteitä. " * 3
)
SIGNATURES = [
    "Aino Virtanen\nOstopäällikkö, Koivu Oy\nSatamakatu Helsinki",
    "Lähetetty puhelimestani",
    "Juho Korhonen\nArkkitehti\nPalkittua kestävää suunnittelua",
]
FORMS = {
    "signatures": lambda text, row: f"{text}\n\n{SIGNATURES[row % 3]}",
    "signatures on one line": lambda text, row: f"{text} {' '.join(SIGNATURES[row % 2 * 2].split())}",
    "footer": lambda text, row: f"{text}\n{FOOTER}\n#{row}" if row % 2 else text,
    "footer on one line": lambda text, row: f"{text} {FOOTER}" if row % 2 else text,
    "banner": lambda text, row: f"{FOOTER}\n\n{text}" if row % 2 else text,
    "form": lambda text, row: f"Kuvaile ongelma: {text}\nTilauksen numero: {row}" if row % 3 else text,
    "form on one line": lambda text, row: (
        f"Nimi: {row} Kuvaile ongelma: {text[:-1]} | Tilauksen numero: {row}"
    ),
    "form in bold": lambda text, row: f"**Kuvaile ongelma:** {text}\n**Numero:** {row}",
    "tag": lambda text, row: f"[Verkkosivun lomake] {text}",
    "headings": lambda text, row: f"### Ongelman kuvaus\n{text}\n### Muuta\n{row}" if row % 3 == 1 else text,
    "ticket": lambda text, row: f"{text}\nTukipyyntö {row} avattiin {row % 7}. päivänä" if row % 4 else text,
    "html": lambda text, row: f'<div dir="ltr">{text}<br></div>' if row % 2 else f"<td>{text}&nbsp;</td>",
    "tweets": lambda text, row: f"@{['koivu', 'manty'][row % 2]} {text} https://t.co/x{row}",
}


@pytest.fixture(scope="module")
def plain():
    return textcomb.run(TEXTS, clusters=3)


def duplicate_of(texts, **options):
    return textcomb.duplicates(texts, **options)["duplicate_of"].to_pylist()


@pytest.mark.parametrize("form", FORMS)
def test_wrapped_texts_have_the_weights_and_names_of_plain_ones(plain, form):
    texts = [FORMS[form](text, row) for row, text in enumerate(TEXTS)]
    result = textcomb.run(texts, clusters=3)
    assert result.vocabulary == plain.vocabulary
    assert (result.tfidf != plain.tfidf).nnz == 0
    assert result.clusters["name"] == plain.clusters["name"]
    assert result.texts.to_pylist() == texts


def test_a_shared_footer_makes_no_duplicates_and_hides_none():
    texts = [f"{text}\n\n{FOOTER}" for text in ("Cancel it.", "Wrong size.", "Call me.", "call me")]
    assert duplicate_of([*texts, "Wrong size"]) == [None, None, None, 2, 1]
    assert duplicate_of(texts, clean=False) == [None, 0, 0, 0]


def test_replies_are_no_duplicates_of_what_they_quote():
    message = "\n".join(TEXTS[::3])
    replies = [f"{reply}\n" + f"\n{message}".replace("\n", "\n> ") for reply in ("Cancel it.", "Solved.")]
    assert duplicate_of([message, *replies]) == [None] * 3


def test_short_texts_differ_by_what_they_point_at():
    forms = [
        "This page is gone: https://a.org/{}",
        "Assign it to @{}",
        "@{} it is late",
    ]
    texts = [form.format(name) for form in forms for name in ("ann", "bob")]
    assert duplicate_of(texts) == [*[None] * 5, 4]


def test_a_legal_notice_that_only_two_texts_share_makes_no_duplicates():
    notice = "Ta wiadomość jest poufna i tylko dla adresata. " + FOOTER
    assert duplicate_of([f"Cancel it. {notice}", f"Wrong size. {notice}"]) == [None, None]
    assert duplicate_of([f"{notice}\nCancel it.", f"{notice}\nWrong size."]) == [None, None]
    assert duplicate_of([f"{notice} {text}" for text in TEXTS[::9]]) == [None] * 12


def test_addresses_numbers_and_logs_still_tell_texts_apart():
    texts = [f"Delete the user {name}@example.org" for name in ("ann", "bob", "ann")]
    texts += [f"It crashed\n[ERROR] {cause}" for cause in ("disk full", "bad password")]
    texts += [f"Where is it?\nOrder {number}" for number in range(100, 106)]
    texts += [f"Look: https://example.org/{page}" for page in ("a", "b")]
    assert duplicate_of(texts) == [None, None, 0, *[None] * 10]
    texts = [f"{text}\nThe number of my order is {row}" for row, text in enumerate([*TEXTS, TEXTS[0]])]
    assert duplicate_of(texts)[-1] is None


def test_near_copies_of_an_article_are_no_template():
    article = " ".join(
        f"{text[:-1]} on the day that it was number {row}." for row, text in enumerate(TEXTS[::9])
    )
    copies = [article.replace(f"number {row}.", f"numbre {row}.") for row in range(6)]
    assert duplicate_of([article, *copies, f"{article}\nAgreed.", f"{article}\nIndeed."]) == [None, *[0] * 8]


def test_common_answers_and_common_sentences_are_no_templates():
    generator = random.Random(0)
    answers = pa.table({"why": TEXTS, "more": generator.choices(["Too expensive", "Too slow"], k=len(TEXTS))})
    pooled = [" ".join(generator.sample(TEXTS[:12], 3)) for _ in range(200)]
    signed = [f"Too expensive\n{SIGNATURES[row % 3]}" for row in range(9)] + ["Too expensive"] * 30 + TEXTS
    valued = [
        f"Problem: {text}\nReason: {['price', 'speed', 'size'][row % 3]}" for row, text in enumerate(TEXTS)
    ]
    for rows, options in (
        (answers, {"text_column": ["why", "more"]}),
        (pooled, {}),
        (signed, {}),
        (valued, {}),
    ):
        result = textcomb.run(rows, **options)
        found = {template["text"] for template in result.info["set_aside"]["templates"]}
        assert not found - {"Problem:", "Reason:", *(" ".join(text.split()) for text in SIGNATURES)}


@pytest.mark.parametrize("placeholder", ["[No abstract available]", "[Ei tiivistelmää]"])
def test_placeholders_make_no_terms_and_no_duplicates(plain, placeholder):
    result = textcomb.run([*TEXTS, *[placeholder] * 5])
    assert result.vocabulary == plain.vocabulary
    assert result.documents["duplicate_of"][-5:].null_count == 5


def test_rows_of_only_links_make_no_terms_and_are_copies_of_the_same_links(plain):
    links = ["@shop https://t.co/a", "@shop https://t.co/b", "ann@example.org", "@shop https://t.co/a"]
    assert textcomb.run([*TEXTS, *links]).vocabulary == plain.vocabulary
    assert duplicate_of(links) == [None, None, None, 0]


def test_a_trace_counts_but_does_not_outvote_the_summary():
    trace = "".join(
        f"\n\tat org.junit.{a}.{b}.run(Runner.java:1)"
        for a, b in product(["aa", "bb", "cc", "dd", "ee"], ["xx", "yy"])
    )
    result = textcomb.run([f"Upload hangs{trace}", f"Wrong colour{trace}", "Upload hangs again", *TEXTS])
    assert result.similar(f"upload hangs!{trace}", 3)["row"].to_pylist() == [0, 2, 1]


def test_new_texts_are_cleaned_as_the_map_was_in_any_batch(tmp_path):
    textcomb.run([FORMS["signatures"](text, row) for row, text in enumerate(TEXTS)], clusters=3).save(
        tmp_path / "map"
    )
    result = textcomb.load(tmp_path / "map")
    new = ["the courier lost it", "a double charge again", "my account is locked"]
    signed = [f"<p>{text}</p><p>{SIGNATURES[0]}</p>" for text in new]
    assert result.similar(signed[0]) == result.similar(new[0])
    wanted = result.assign(new).select(["cell", "fit"])
    assert result.assign(signed).select(["cell", "fit"]) == wanted
    assert result.assign(signed[:1]).select(["cell", "fit"]) == wanted[:1]


def test_corrections_are_made_at_their_places_and_change_nothing_else():
    forms = [
        '@shop <p title="becuase">Caf&eacute; &amp; tea, {}<b>!</b></p> http://a.b/becuase',
        "{}\n[ERROR] becuase",
    ]
    texts, wanted = (
        [form.format(f"it broke {word} of the cold") for form in forms] for word in ("becuase", "because")
    )
    assert textcomb.correct(texts)["text"].to_pylist() == wanted
    assert textcomb.run(texts + TEXTS).corrected_texts()[:2].to_pylist() == wanted


def test_shards_change_nothing(monkeypatch):
    monkeypatch.setattr("textcomb_workers.text.cleaning.stages.SAMPLE_ROWS", 70)
    texts = [form(text, row) for form in FORMS.values() for row, text in enumerate(TEXTS[::2])]
    whole = textcomb.run(texts)
    monkeypatch.setattr(request, "SHARD_ROWS", 37)
    sharded = textcomb.run(texts, cores=3)
    assert sharded.documents == whole.documents
    assert (sharded.tfidf != whole.tfidf).nnz == 0
    assert sharded.info["set_aside"] == whole.info["set_aside"]


def test_the_summary_and_run_json_say_what_was_set_aside(command, saved, tmp_path):
    lines = (json.dumps({"text": f"{text} http://a.b/c\n{SIGNATURES[1]}"}) for text in TEXTS)
    path = saved("texts.jsonl", "\n".join(lines))
    out = command("run", path, "-o", tmp_path / "map").out
    assert "links in 108, templates in 108" in out
    assert f"108 times: {SIGNATURES[1]}" in out
    assert json.loads((tmp_path / "map" / "run.json").read_text())["set_aside"] == {
        "rows": {"links": 108, "templates": 108},
        "templates": [{"text": SIGNATURES[1], "rows": 108}],
    }
    assert "Set aside" not in command("run", path, "-o", tmp_path / "raw", "--no-clean").out
    assert "puhelimestani" in textcomb.load(tmp_path / "raw").vocabulary.to_pylist()
