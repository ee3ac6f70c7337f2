import pytest

from tests.inputs.conftest import read_all
from textcomb_workers.errors import InputError

TEXTS = ["Soil fauna of Zürich\nWe found 93% of groups & more. They thrive.", "No abstract here"]
FILES = {
    "a.ris": "Provider: a library\n\nTY  - JOUR\nT1  - Soil fauna of Zürich\nAU  - Li, W.\nAU  - Dou, Z.\n"
    "Y1  - 2020/03/01/\nAB  - We found 93% of\ngroups & more.\nAB  - They thrive.\nER  -\n\n"
    "2.\nTY  - BOOK\nTI  - No abstract here\n",
    "a.nbib": "\nPMID- 1\nDP  - 2020 Mar\n"
    "TI  - Soil fauna\n      of Zürich\nAB  - We found 93% of groups & more.\n"
    "      They thrive.\nFAU - Li, W.\nAU  - Li W\nFAU - Dou, Z.\n\nPMID- 2\nTI  - No abstract here\n",
    "a.ciw": "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Li, W.\n   Dou, Z.\nTI Soil fauna\n"
    "   of Zürich\nAB We found 93% of groups & more.\n   They thrive.\nPY 2020\nER\n\n"
    "PT J\nTI No abstract here\nER\n\nEF",
    "a.enw": "%0 Journal Article\n%T Soil fauna of Zürich\n%A Li, W.\n%A Dou, Z.\n%D 2020\n"
    "%X We found 93% of groups & more. They thrive.\n\n%0 Book\n%T No abstract here\n",
    "a.bib": '% exported\n@ARTICLE{Li2020,\n  Title = {{Soil} fauna\n of Z{\\"u}rich}, year = 2020,\n'
    "  author={Li, W. and Dou, Z.},\n  abstract={We found 93% of groups \\& more. \\emph{They} thrive.}}\n"
    '@book{Li2020, title = "No abstract here"}\n',
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("way", ["as it is", "as .txt", "from Windows", "in a folder"])
def test_each_record_is_a_title_and_an_abstract(saved, name, way):
    content = FILES[name]
    given = {
        "as it is": saved(name, content),
        "as .txt": saved("a.txt", content),
        "from Windows": saved(f"b{name}", content.replace("\n", "\r\n"), "utf-16"),
        "in a folder": saved(f"in/{name}", content).parent,
    }
    found = read_all(given[way])
    assert found.texts == TEXTS
    assert found.table.select(["authors", "year"]).to_pylist()[0] == {
        "authors": "Li, W.; Dou, Z.",
        "year": 2020,
    }


def test_a_broken_bibtex_entry_is_named_or_skipped(saved, capsys):
    path = saved("a.bib", "@book{a, title={One}}\n@book{b, title={open\n@book{c, title={Three}}\n")
    with pytest.raises(InputError, match=r"line 2 of a\.bib.*--lenient"):
        read_all(path)
    assert read_all(path, lenient=True).texts == ["One", "Three"]
    assert not capsys.readouterr().err


@pytest.mark.parametrize("several", [False, True])
def test_web_of_sciences_table_has_a_tab_after_each_row(saved, several):
    rows = [f'J\tLi, W\t"Open quote {n}\tSOIL; FAUNA\tIt thrives, "mostly".\tWOS:{n}\t\r\n' for n in range(5)]
    content = "PT\tAU\tTI\tID\tAB\tUT\r\n" + "".join(rows)
    paths = [saved(f"savedrecs{n}.txt", content, "utf-8-sig") for n in range(1 + several)]
    found = read_all(paths)
    assert found.texts == [f'"Open quote {n}\nIt thrives, "mostly".' for n in range(5)] * len(paths)
    assert found.ids[:2] == ["WOS:0", "WOS:1"]


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("pubmed-medline.txt", 3, "Differences in nitrate"),
        ("scopus-aaubs.csv", 135, "Can Public R&D"),
        ("scopus.bib", 3, "Soil fauna"),
        ("scopus.ris", 92, "Black-backed"),
        ("wos_plaintext.txt", 50, "Knowledge networks"),
        ("wos_tab_utf8.txt", 50, "Knowledge networks"),
    ],
)
def test_the_databases_own_exports(data, name, count, first):
    found = read_all(data / "formats" / "references" / name)
    assert len(set(found.ids)) == len(found.texts) == count
    title, abstract = found.texts[0].split("\n")
    assert title.startswith(first) and len(abstract) > 500


@pytest.mark.parametrize("step", [1, -1])
def test_exports_of_several_databases_line_up(saved, step):
    paths = [
        saved("a.bib", "@book{k1, title={One}, abstract={First}}"),
        saved("b.txt", "PT\tAU\tTI\tID\tAB\tUT\nJ\tLi\tTwo\tSOIL\tSecond\tWOS:2\t\n"),
        saved("c.csv", "Title,Abstract,EID\nThree,Third,2-s2.0-3\n"),
    ]
    found = read_all(paths[::step])
    assert found.ids[::step] == ["k1", "WOS:2", "2-s2.0-3"]
    assert found.table[found.columns.text[0]].to_pylist()[::step] == ["One", "Two", "Three"]
    assert found.texts[::step] == ["One\nFirst", "Two\nSecond", "Three\nThird"]
