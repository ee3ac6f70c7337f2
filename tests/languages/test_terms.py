"""The ways to write a word meet in one term, and a negated word is another."""

import unicodedata

import pytest

import textcomb
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.text.tokenisers import tokens_of
from textcomb_workers.weights.negation import forms_of

FORMAT_1 = Settings.from_json({})


def terms(text, language="en", settings=Settings()):  # noqa: B008
    tokens = tokens_of(from_list([text]), settings)
    found, forms = forms_of(tokens.words, settings, language)
    return found.take(forms.links.matrix()[forms.of_tokens(tokens.ids, tokens.flags)].indices).to_pylist()


@pytest.mark.parametrize(
    ("language", "text", "other"),
    [
        ("tr", "ışıkları için iade istiyorum", "IŞIKLARI İÇİN İADE İSTİYORUM"),
        ("ja", "ガスのパイプが壊れた", "ｶﾞｽのﾊﾟｲﾌﾟが壊れた"),
        ("ja", "ガスのパイプ", unicodedata.normalize("NFD", "ガスのパイプ")),
        ("ar", "الطلب وصل إلى البيت", "الطَّلَب وصـــل الى البَيْت"),
        ("fa", "کتاب می‌خواهم", "كتاب ميخواهم"),
        ("he", "שלום עולם", "שָׁלוֹם עוֹלָם"),
        ("de", "große Straße", "GROSSE STRASSE"),
        ("el", "καλός καφές", "ΚΑΛΟΣ ΚΑΦΕΣ"),
        ("ru", "ещё ёлка", "еще елка"),
        ("ro", "știri și țări", "ştiri şi ţări"),
        ("en", "iphone 15 broken", "ｉＰｈｏｎｅ １５ ＢＲＯＫＥＮ"),
    ],
)
def test_copies_in_another_form_have_the_same_terms_and_are_duplicates(language, text, other):
    assert terms(text, language) == terms(other, language) != []
    assert textcomb.duplicates([text, other]).to_pylist()[1]["score"] == 1


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("ko", "주문 주문이 주문은 주문을 주문도 주문에서는 주문했어요"),
        ("en", "고양이 고양이가 고양이를"),
        ("ko", "앱 앱이 앱을 앱에서"),
        ("tr", "kapılar kapıları KAPILARI kapılarından"),
    ],
)
def test_a_word_is_found_under_its_particles(language, words):
    assert len(set(terms(words, language))) == 1


def test_emoji_are_terms_in_any_skin_tone():
    assert terms("⭐⭐ 👍🏻👍🏿 good❤️ 🇵🇱 → • ™") == ["⭐", "⭐", "👍", "👍", "good", "❤", "🇵🇱"]
    assert textcomb.run(["⭐⭐⭐", "👍🏻", "👍 fine"]).documents["status"].to_pylist() == ["ok"] * 3


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "not working", ["not work"]),
        ("en", "It doesn’t really work today", ["not work", "today"]),
        ("en", "has not yet been delivered", ["not deliv"]),
        ("en", "why cant I log", ["not log"]),
        ("en", "no longer works", ["longer", "not work"]),
        ("en", "no refund", ["not refund"]),
        ("en", "no I want", ["want"]),
        ("en", "No, works. It did not. Works", ["work", "work"]),
        ("en", "not only slow, not this but fast", ["slow", "fast"]),
        ("en", "stopped working, stopped at gates", ["stop", "not work", "stop", "gate"]),
        ("en", "I don't think it works", ["think", "not work"]),
        ("es", "no me funciona", ["not funcion"]),
        ("es", "no es muy bueno", ["not buen"]),
        ("pl", "brak dostawy", ["brak", "not dostaw"]),
        ("de", "Drucker funktioniert nicht", ["druck", "not funktioniert"]),
        ("de", "Drucker nicht geliefert", ["druck", "not geliefert"]),
    ],
)
def test_a_negation_reaches_the_next_term_of_its_clause(language, text, wanted):
    assert [term[:9] for term in terms(text, language)] == [term[:9] for term in wanted]


def test_not_working_is_no_neighbour_of_works_great_and_names_say_so():
    things = ["lamp", "radio", "kettle", "clock", "speaker", "remote", "toaster", "heater"]
    texts = [f"{thing} {verdict}" for thing in things for verdict in ("works great", "is not working")]
    result = textcomb.run([*texts, "works great", "not working at all"] * 2, clusters=2)
    assert sorted(result.clusters["name"].to_pylist()) == ["not working", "works great"]
    assert all("not" in text for text in result.similar("doesn't work", 30)["text"].to_pylist())


def test_a_second_languages_function_words_are_no_terms():
    english = [
        f"The {thing} from Los Angeles was late and it is broken." for thing in ("lamp", "vase", "die")
    ]
    german = [
        "Die Lampe ist nicht gekommen und ich warte auf das Geld.",
        "Der Kurier hat sich mit dem Paket von der Tür entfernt, und auch eine Vase ist kaputt.",
    ]
    assert {"die", "los"} <= set(textcomb.run(english * 9).vocabulary.to_pylist())
    result = textcomb.run(english * 9 + german * 3)
    found = set(result.vocabulary.to_pylist())
    assert {"los", "kurier"} <= found
    assert not found & {"die", "ist", "und", "ich", "der", "hat", "auf"}
    assert result.similar("und der Kurier")["score"] == result.similar("Kurier")["score"]


def test_settings_of_format_1_split_texts_as_they_were_split():
    assert not FORMAT_1.clean
    assert terms("not working 👍 배송이 ｶﾞｽ", settings=FORMAT_1) == ["work", "배송이", "ガ", "゙ス"]
