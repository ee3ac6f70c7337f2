"""Whole texts through the corrector. The samples are model-written."""

import csv
import random
from itertools import pairwise

import pytest

import textcomb
from benchmarks.corpora import run_part
from textcomb.execution import request
from textcomb_workers.errors import InputError
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.pipelines import WEIGHING
from textcomb_workers.spelling import apply, survey
from textcomb_workers.spelling import stages as spelling
from textcomb_workers.spelling.data import CORRECTIONS, EDITS, SPELLING
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.weights.data import TERMS, WEIGHTS

ENGLISH = [
    "my parcel has not arrived and I would like a refund",
    "please tell me when the order will ship",
] * 5
CLOSE = ["we saw a black cat today", "he walked the whole block there"] * 30
CLOSE += ["we saw a blck cat today", "he walked the whole blck there"]


def corrected(texts, **options):
    return textcomb.correct(texts, **options)["text"].to_pylist()


def weighed(texts, **options):
    return run_part(WEIGHING, [SPELLING, CORRECTIONS, EDITS, WEIGHTS, TERMS], texts, **options)


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("Kowalski says nginx isn't up, servic 24/7!", "Kowalski says nginx isn't up, service 24/7!"),
        ("quiero facturas llegó cancion", "quiero facturas llegó canción"),
        ("Tambien quiero la informacion del pedido", "También quiero la información del pedido"),
        ("Dziekuje, ale moja paczka sie zgubila", "Dziękuję, ale moja paczka się zgubiła"),
        ("  Definately\tnot  the right adress…\r\n", "  Definitely\tnot  the right address…\r\n"),
        ("😀 I didn’t recieve it 😀", "😀 I didn’t receive it 😀"),
        ("it is sooooo goood", "it is so good"),
        ("thanks alot, it is inthe post", "thanks a lot, it is in the post"),
        ("it is not nessesary to buy more ekwipment", "it is not necessary to buy more equipment"),
        ("I found teh problem", "I found the problem"),
        ("pls resend teh invocie and teh reciept", "pls resend the invoice and the receipt"),
        ("nesecito ayuda con mi targeta", "necesito ayuda con mi tarjeta"),
    ],
)
def test_mistakes_are_corrected_and_nothing_else_changes(typed, right):
    assert corrected([typed]) == [right]


@pytest.mark.parametrize(
    "text",
    [
        "see https://example.com/recieve?adress=1 or write to adress@example.com",
        "call `recieve` or my_adress or obj.recieve or recieve() with --verbos",
        "we met Mr Adress from ACOUNT and recievePackage",
        "the colour of my neighbour's unlabelled tokeniser, organised by the centre",
        "i dont know, im gonna ask, y'all couldnt've known lol",
        "run kubectl and systemd with sudo, then grep the stdout",
        "the pretrained tokenizers and their hyperparameters",
        "he learnt it by rote and planed the wood",
        "hola, necesito ayuda con la factura de mi cuenta porfa",
        "bonjour, je voudrais annuler mon abonement et ma commande",
        "habari yako rafiki yangu, nimepoteza kadi",
        "",
    ],
)
def test_what_is_left_alone(text):
    assert corrected([*ENGLISH, text]) == [*ENGLISH, text]


@pytest.mark.parametrize(
    "text",
    [
        "my wifi and paypal and venmo and revolut login",
        "can i pay with klarna or zelle",
        "the shein order and the temu one never came, so i took a lyft",
        "cancel my tubi and grindr and fiverr",
        "use the vpn and sso",
        "wth is going on",
        "el pedido de glovo y el de vinted no han llegado",
    ],
)
def test_brands_and_initials_without_capitals_are_left_alone(text):
    assert corrected([text]) == [text]
    assert corrected([text] * 3) == [text] * 3


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("el envio es caro", "el envío es caro"),
        ("los gastos de envio", "los gastos de envío"),
        ("se envio ayer", "se envió ayer"),
        ("se publico ayer", "se publicó ayer"),
        ("te envio la factura", "te envio la factura"),
        ("te deposito el dinero", "te deposito el dinero"),
        ("envio urgente", "envio urgente"),
    ],
)
def test_the_word_before_chooses_between_accents_or_none_is_added(typed, right):
    assert corrected(["tambien quiero la informacion", typed])[1] == right


def test_a_word_between_two_equal_candidates_is_left_unless_neighbours_decide():
    assert corrected(["I recieved teh wrong itme"]) == ["I received the wrong itme"]
    assert corrected([*["they sent the wrong item", *ENGLISH] * 5, "the wrong itme"])[-1] == "the wrong item"


def test_repeating_a_notorious_slip_does_not_protect_it():
    texts = ["I recieved the wrong item", "we recieved it late", "still not recieved", "never recieved mine"]
    assert corrected(texts) == [text.replace("recieved", "received") for text in texts]


def test_misspellings_that_a_dictionary_lists_are_corrected():
    texts = ["it occured to me", "a similiar case", "the launch was succesful", "we are refering to it"]
    assert corrected(texts) == [
        "it occurred to me",
        "a similar case",
        "the launch was successful",
        "we are referring to it",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "please merge my accts, your custs deserve smth better",
        "the mgmt took my pymt on thu and moved both appts",
        "Lost task 1.0 in stage 0.0 (TID 1) (myhost executor driver): org.example.DiskError",
        "return call(conn, jsonOutput, expectedResponse, klass, authRetryCount - 1);",
        "it needs these packages: express, lodash, shelljs, rimraf, mkdirp",
    ],
)
def test_abbreviations_and_words_in_logs_and_lists_are_left_alone(text):
    assert corrected([*ENGLISH, text]) == [*ENGLISH, text]


def test_a_common_phrase_outweighs_an_easier_mistake():
    filler = [" ".join(ENGLISH)] * 50
    texts = ["I bought a light bulb too"] * 30 + ["they build it well"] * 5 + ["the light buld is fine"]
    assert corrected(filler + texts)[-1] == "the light bulb is fine"


def test_a_shouted_row_does_not_make_a_slip_a_name():
    assert corrected(["the wrong adress", "BAD ADRESS"]) == ["the wrong address", "BAD ADRESS"]


def test_the_users_rule_also_applies_to_a_corrected_word():
    texts = ["my parcle is late", "my parcel is late"]
    assert corrected(texts, corrections={"parcel": "package"}) == ["my package is late"] * 2


def test_other_languages_are_not_corrected():
    texts = ["ich habe das Paket nicht bekomen und die adress ist falsch"]
    assert corrected(texts) == texts


def test_a_closed_compound_is_not_split_for_its_hyphenated_twin():
    texts = [
        f"we use a {word} model of {topic}" for word in ("pre-trained", "pretrained") for topic in "abcdefg"
    ] * 9
    assert corrected(texts) == texts


def test_a_text_that_is_mostly_mistakes_is_still_corrected():
    assert corrected(["the custmer servise was terible"]) == ["the customer service was terrible"]


def test_the_corpus_teaches_its_own_words():
    texts = [f"the servix {word} is down" for word in ("node", "queue", "page", "host")] * 10
    texts += ["we deploy with zorblatix now"] * 20
    assert corrected([*texts, "we deploy with zorbaltix now"]) == [*texts, texts[-1]]


def test_neighbours_decide_between_close_candidates():
    assert corrected(CLOSE)[-2:] == CLOSE[:2]
    assert weighed(CLOSE).blobs.load(CORRECTIONS).to_pylist() == [
        {"word": "blck", "correction": "black", "count": 1},
        {"word": "blck", "correction": "block", "count": 1},
    ]


def test_the_user_overrides_adds_and_forbids():
    rules = {"adress": "home address", "Parcel": "package", "recieve": "", "gr8": "great", "iphone": "iPhone"}
    text = "PARCEL, Parcel: I did not recieve my gr8 iphone at this adress, see a.com/parcel"
    right = "PACKAGE, Package: I did not recieve my great iPhone at this home address, see a.com/parcel"
    assert corrected([text], corrections=rules) == [right]


def test_a_rule_for_several_words_is_refused():
    with pytest.raises(InputError, match="'e mail' is not a single word"):
        corrected(["my e mail"], corrections={"e mail": "email"})


def test_without_the_corrector_only_the_users_rules_apply(monkeypatch):
    monkeypatch.setattr(survey, "lexicon", None)
    assert corrected(["teh adress"], correct=False, corrections={"teh": "the"}) == ["the adress"]
    assert corrected(["teh adress"], correct=False, corrections={"absent": "x"}) == ["teh adress"]


def test_the_command_and_its_unedited_changes_passed_back(command, tmp_path):
    texts = [*CLOSE, "wrong adress", "SOOOOO late", "sooooo late"]
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *((f"{row:03}", text) for row, text in enumerate(texts))])
    first, second, changes = (tmp_path / f"{name}.csv" for name in ("first", "second", "changes"))
    assert command("correct", tmp_path / "in.csv", "-o", first, "--changes", changes).code == 0
    assert command("correct", tmp_path / "in.csv", "-o", second, "--corrections", changes).code == 0
    rows = list(csv.DictReader(second.read_text("utf-8-sig").splitlines()))
    assert first.read_bytes() == second.read_bytes()
    assert [row["text"] for row in rows[-5:]] == [*CLOSE[:2], "wrong address", "SOOOOO late", "so late"]
    assert rows[1]["id"] == "001"


def test_one_of_a_words_two_rows_can_be_forbidden():
    finished = weighed(CLOSE, corrections=[("blck", "black"), ("blck", "blck")])
    texts = apply.corrected_texts(from_list(CLOSE), finished.blobs.load(EDITS), finished.job.settings, None)
    assert texts.to_pylist()[-2:] == [CLOSE[0], CLOSE[-1]]


def test_norvigs_corrector_changes_every_unknown_word():
    table = weighed(["speling is hard for Korrectud", "qzxjqzxj words"], recipe="v3").blobs.load(CORRECTIONS)
    assert table.to_pydict()["correction"] == ["corrected", "spelling"]


def noisy_texts():
    generator = random.Random(0)
    words = [
        *" ".join(ENGLISH + CLOSE[:4]).split(),
        "adress",
        "Recieve",
        "inthe",
        "blck",
        "refnud",
        "alot",
        "pre-",
    ]
    return [" ".join(generator.choices(words, k=generator.randrange(9))) for _ in range(400)]


def test_cuts_do_not_change_the_result(monkeypatch):
    whole = weighed(noisy_texts()).blobs
    monkeypatch.setattr(request, "SHARD_ROWS", 37)
    monkeypatch.setattr(spelling, "UNIT_WORDS", 2)
    monkeypatch.setattr(spelling, "UNIT_ROWS", 50)
    cut = weighed(noisy_texts(), cores=3, threads=2, partition="paper").blobs
    assert len(whole.load(CORRECTIONS)) > 2
    assert cut.load(CORRECTIONS) == whole.load(CORRECTIONS)
    for name, key in (("edits", "row"), ("edits", "token"), ("weights", "indices"), ("weights", "data")):
        assert cut[name][key].tolist() == whole[name][key].tolist()


def new_words(texts, finished):
    settings = finished.job.settings
    words, ids, _, indptr = apply.correct_new(
        tokens_of(from_list(texts), settings), finished.blobs.load(SPELLING), settings
    )
    return [" ".join(words.take(ids[start:stop]).to_pylist()) for start, stop in pairwise(indptr)]


def test_stored_texts_are_corrected_as_before_without_a_lexicon(monkeypatch):
    texts = noisy_texts() + CLOSE
    finished = weighed(texts)
    right = apply.corrected_texts(
        from_list(texts), finished.blobs.load(EDITS), finished.job.settings, None
    ).to_pylist()
    for module in (survey, apply):
        monkeypatch.setattr(module, "lexicon", None)
    assert new_words(texts, finished) == [text.lower().replace("-", "") for text in right]


def test_a_new_text_does_not_depend_on_its_batch():
    finished = weighed(ENGLISH, corrections=[("pkg", "parcel")])
    texts = ["my pkg has not arived", "", "a refnud inthe post", "ask Mr Arived"]
    right = ["my parcel has not arrived", "", "a refund in the post", "ask mr arived"]
    assert new_words(texts * 20, finished) == right * 20
    assert [new_words([text], finished)[0] for text in texts] == right
