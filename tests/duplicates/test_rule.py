"""What counts as a duplicate, through the Python API."""

import random
import unicodedata

import pytest

import textcomb

LONG = (
    "Our team moved the billing service to the new cluster last week, and since then invoices have reached "
    "customers later than they should. Support has collected the complaints, finance has checked the totals, "
    "and the engineers believe that the queue between the two systems is to blame. We can restore the old "
    "service within 20 minutes if the delay grows, but we would rather find the fault, because the old "
    "machines are leaving the building at the end of the month."
)


def firsts(texts, **options):
    return textcomb.duplicates(texts, **options)["duplicate_of"].to_pylist()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My card has not arrived", "MY CARD HAS NOT ARRIVED"),
        ("My card has not arrived", "  My card\thas\u00a0not\n arrived "),
        ("My card has not arrived", "My card, has not arrived?!"),
        ("I don't get your e-mail", "I dont get your email"),
        ("I don’t like it", "I don t like it"),
        ("I cannot log in", "I can not login"),
        ("Take 20mg a day", "Take 20 mg a day"),
        ("Una canción de amor", unicodedata.normalize("NFD", "Una canción de amor")),
        ("the and of", "The, and of."),
        ("👍", " 👍 "),
        ("?!", "?!"),
        ("我的卡还没有到", "我的卡还没有到。"),
    ],
)
def test_case_spacing_and_punctuation_cost_nothing(first, second):
    found = textcomb.duplicates([first, second], threshold=1)
    assert found["duplicate_of"].to_pylist() == [None, 0]
    assert found["score"].to_pylist() == [None, 1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My card has not arrived", "My card has not arived"),
        ("My card has not arived", "My card has not arrived"),
        ("Where is the refund", "Where is teh refund"),
        ("I did not recieve my parcel", "I did not receve my parcel"),
        ("The delivery was late again this morning", "The xelivery was late agaim this mornign"),
        ("Please re-set my pasword!", "please reset my password"),
        ("See you at the office tomorrow", "See you at the office tommorow"),
        ("Quiero escuchar la canción otra vez", "Quiero escuchar la cancion otra vez"),
        ("Nie mogę się zalogować do mojego konta", "Nie mogę się zalogowac do mojego konta"),
        (LONG, LONG.replace("engineers", "developers")),
        (LONG, LONG + " Sent from my phone"),
        (LONG, LONG + " Do not reply. Call +1 555 0100"),
        (LONG, LONG.replace("Our team", "We").replace("rather ", "").replace("invoices", "invoces")),
    ],
)
def test_typos_and_a_small_share_of_a_long_text(first, second):
    found = textcomb.duplicates([first, second])
    assert found["duplicate_of"].to_pylist() == [None, 0]
    assert 0.9 <= found["score"][1].as_py() < 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I can log in", "I cannot log in"),
        ("I can log in to my account today", "I cant log in to my account today"),
        ("It was not able to start", "It was notable to start"),
        ("refund 20 euros", "refund 200 euros"),
        ("Please take 1.5 tablets every morning", "Please take 15 tablets every morning"),
        ("Please take 1.5 tablets every morning", "Please take 1-5 tablets every morning"),
        ("Please take 1/2 tablets every morning", "Please take 1-2 tablets every morning"),
        ("Please take ½ tablet every morning", "Please take ¼ tablet every morning"),
        ("Please write to Doctor Wroblewski", "Please write to Doctor Wroblewska"),
        ("My account balance shows -20 today", "My account balance shows 20 today"),
        ("The subscription costs $20 a month", "The subscription costs €20 a month"),
        ("Order AB1234X has been shipped to you", "Order AB1234Y has been shipped to you"),
        ("I watched the highlights of Super Bowl XIX", "I watched the highlights of Super Bowl XXX"),
        ("rated *****", "rated *"),
        ("grade A-", "grade A"),
        ("How do I sort a list in C++", "How do I sort a list in C#"),
        ("How do I sort a list in C", "How do I sort a list in C#"),
        ("North Street Medical Clinic", "South Street Medical Clinic"),
        ("International Paper Company", "International Piper Company"),
        ("Please send the contract to Maria", "Please send the contract to Mario"),
        ("Move the money from savings to checking", "Move the money from checking to savings"),
        ("The service was really something 👍", "The service was really something 👎"),
        ("The service was really something :)", "The service was really something :("),
        ("Ich habe eine neue Karte und bin nicht froh", "Ich habe keine neue Karte und bin nicht froh"),
        ("👍", "👎"),
        ("it is", "it was"),
        ("", ""),
        (" ", " "),
        ("\u00a0\u200b", "\u00a0\u200b"),
        (None, None),
        (LONG, LONG.replace("We can", "We cannot")),
        (LONG, LONG.replace("20", "200")),
        (LONG, LONG.replace("20", "20,000")),
        (LONG + " 👍", LONG + " 👎"),
        (LONG, LONG[: len(LONG) * 3 // 4]),
        (LONG, " ".join(random.Random(0).sample(LONG.split(), len(LONG.split())))),
    ],
)
def test_not_duplicates(first, second):
    assert firsts([first, second]) == [None, None]


def test_rows_of_another_language_have_no_typos():
    assert firsts([LONG, "nosotros compramos manzanas", "vosotros compramos manzanas"]) == [None] * 3


def test_a_word_that_the_corpus_repeats_is_no_typo():
    pair = ["How do I install flumbix on a laptop", "How do I install flumbox on a laptop"]
    assert firsts(pair) == [None, 0]
    uses = [f"{word} version {number}" for word in ("flumbix", "flumbox") for number in range(5)]
    assert firsts(pair + uses)[1] is None
    assert firsts(pair * 20)[1] == 0  # copies do not make it so


def test_a_text_of_stop_words_only_matches_itself_at_any_threshold():
    assert firsts(["it is in the", "it is in the of", "It is in the"], threshold=0.3) == [None, None, 0]


def test_groups_do_not_chain():
    words = LONG.split()
    a, b, c = (" ".join(words[:count]) for count in (len(words), len(words) - 7, len(words) - 14))
    assert firsts([a, b]) == firsts([b, c]) == [None, 0]
    assert firsts([a, b, c]) == [None, 0, None]
    assert firsts([a, b, c, b, c]) == [None, 0, None, 0, 2]


def test_the_best_first_member_wins():
    texts = ["alpha beta gamma delta", "alpha beta omega sigma", "alpha beta omega sigma delta"]
    assert firsts(texts, threshold=0.55) == [None, None, 1]


def test_scores_are_shares_of_letters():
    def score(first, second):
        return textcomb.duplicates([first, second], threshold=0.3)["score"][1].as_py()

    assert score("card has arrived", "card has arived") == pytest.approx(1 - 1 / 14)
    assert score("north street clinic", "south street clinic") == pytest.approx(1 - 5 / 17)
    assert score("Smith, John Albert", "John Albert Smith") == pytest.approx(1 - 3 / 15)


@pytest.mark.parametrize("texts", [["one"], [""], ["👍"], ["same"] * 3, ["a", "", "👍", "b"]])
def test_tiny_inputs(texts):
    expected = [None if texts.index(text) == row else 0 for row, text in enumerate(texts)]
    assert firsts(texts) == expected
