import numpy as np
import pytest
import Stemmer

from textcomb_workers.errors import InputError
from textcomb_workers.languages import cache
from textcomb_workers.languages.detect import detect
from textcomb_workers.languages.frequencies import frequencies
from textcomb_workers.languages.names import NAMES, language_code
from textcomb_workers.languages.stems import stems
from textcomb_workers.numerics.strings import from_list
from textcomb_workers.settings import Settings
from textcomb_workers.text.tokens import tokenise
from textcomb_workers.weights.terms import terms_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("my parcel has not arrived", "en"),
        ("quiero facturas llegó cancion", "es"),
        ("nie wiem gdzie jest moja paczka", "pl"),
        ("je ne trouve pas mon colis", "fr"),
        ("ich habe mein Paket nicht bekommen", "de"),
        ("eu não recebi a minha encomenda", "pt"),
        ("я не получил свою посылку", "ru"),
        ("Sony KDL40 Bravia XBR de luxe", "en"),
        ("", "en"),
    ],
)
def test_detection(text, language):
    tokens = tokenise(from_list([text]))
    assert detect(tokens.words, np.bincount(tokens.ids)) == language


def test_languages_go_by_code_or_name():
    assert {language_code(name) for name in ("es", "ES", "Spanish", "español", "es-MX", "es_ES")} == {"es"}
    with pytest.raises(InputError, match=r"'klingon' is not known.*pl \(Polish\)"):
        language_code("klingon")


def terms(text, language):
    return terms_of(tokenise(from_list([text])).words, Settings(), language)[0].to_pylist()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "hello thanks lol ok the orders ordered"),
        ("es", "hola gracias por las facturas y la factura"),
        ("pl", "cześć to jest faktura i faktury"),
        ("fr", "c'est l'homme et les hommes"),
        ("de", "die Rechnung und die Rechnungen"),
    ],
)
def test_function_words_go_and_inflections_meet(language, text):
    assert len(terms(text, language)) == 1


def test_topical_words_stay():
    assert len(terms("bill order help back top fire system", "en")) == 7


def test_every_language_gives_terms():
    assert all(terms("zorblat", language) for language in NAMES)


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """Loads one small list as a new process would, and says how many times it has been built."""
    monkeypatch.setattr(cache, "folder", lambda: tmp_path / "cache")
    built = []

    def build():
        built.append(True)
        return {"words": from_list(["a", "żb"]), "zipf": np.arange(3.0)}

    def load():
        monkeypatch.setattr(cache, "_loaded", {})
        arrays = cache.cached("sample", build)
        assert (arrays["words"].to_pylist(), arrays["zipf"].tolist()) == (["a", "żb"], [0, 1, 2])
        return len(built)

    return load


def test_a_list_is_built_once_and_again_if_its_file_is_cut_short(builds, tmp_path):
    assert [builds(), builds()] == [1, 1]
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(path.read_bytes()[:100])
    assert [builds(), builds()] == [2, 2]


def test_a_list_that_came_with_the_package_is_not_built_again(builds, monkeypatch, tmp_path):
    assert builds() == 1
    (tmp_path / "package").mkdir()
    (tmp_path / "cache").rename(tmp_path / "package" / "cache")
    monkeypatch.setattr(cache, "PREBUILT", tmp_path / "package")
    assert builds() == 1


def test_the_cache_folder_need_not_be_writable(builds, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [builds(), builds()] == [1, 2]


def test_english_words_that_go_round_the_stemmer_are_those_that_it_leaves_alone():
    words = [*frequencies("en", "large")[0].to_pylist(), "'em", ""]
    assert stems(from_list(words), "en").to_pylist() == Stemmer.Stemmer("english", 0).stemWords(words)
