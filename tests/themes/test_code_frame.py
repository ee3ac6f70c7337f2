"""A table of themes reads the same however it was saved."""

import pandas as pd
import pytest
import xlsxwriter

from textcomb.inputs.code_frame import Theme, read_themes
from textcomb_workers.errors import InputError

THEMES = [Theme("Price", ["cheap", "good value"], ["Too dear, sadly"]), Theme("Café", ["latte*"], [])]


@pytest.mark.parametrize(
    "text",
    [
        'theme,keywords,example\nPrice,"cheap, good value","Too dear, sadly"\nCafé,latte*,\n',
        "THEMES;Keyword;Examples\r\nPrice;cheap, good value;Too dear, sadly\r\nCafé;latte*;\r\n",
        'theme,keywords,example\nPrice,cheap; good  value;,"Too dear, sadly"\nCafé,latte*\n',
        "theme,keywords,example\nPrice,cheap,\n,good value,\n,,\nCafé,latte*,\n"
        'price ,cheap,"Too dear, sadly"\n',
        "Our frame\n\nCode,Theme,Keywords (any),Notes,Example 1\n"
        '1,Price,"cheap\n“good value”",x,"Too dear, sadly"\n'
        "2,Café,latte*,,\n",
        "Theme\tKeyword 1\tKeyword 2\tExample\nPrice\tcheap\tgood value\tToo dear, sadly\nCafé\tlatte*\t\t\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_files(saved, text, encoding):
    assert read_themes(saved("themes.csv", text, encoding)) == THEMES


def test_a_workbook_with_a_cover_a_title_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "themes.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["Read me"] * 50)
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Code frame")
        sheet.write_row(2, 0, ["Theme", "Keywords", "Example"])
        sheet.merge_range(3, 0, 4, 0, "Price")
        sheet.write_column(3, 1, ["cheap", "good value", "latte*"])
        sheet.write(4, 2, "Too dear, sadly")
        sheet.write(5, 0, "Café")
    assert read_themes(tmp_path / "themes.xlsx") == THEMES


def test_python_objects_and_bare_names(saved):
    plain = [Theme("a", ["x", "y z"], []), Theme("b", ["b"], [])]
    assert read_themes({"a": ["x", "y z"], "b": None}) == plain
    assert read_themes(pd.DataFrame({"Theme": ["a", "b"], "keywords": ["x, y z", None]})) == plain
    assert read_themes(pd.DataFrame({"theme": ["a", "b"], "keywords": [["x", "y z"], []]})) == plain
    assert read_themes({"name": "x", "code": "y"}) == [Theme("name", ["x"], []), Theme("code", ["y"], [])]
    for rows in "a,x, y z\nb,b\n", "a,x,y z\nb,b,b\n", "a,x;y z\nb\n":
        assert read_themes(saved("typed.csv", f"theme,keywords\n{rows}")) == plain
    assert read_themes(["b"]) == read_themes(saved("names.csv", "Theme\nb\n")) == plain[1:]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column `theme`"),
        ("theme,keywords,example\na,x,\nb,y,z,w\n", "Line 3 .* Put quotes around text that holds ','.$"),
        ("theme,keywords\n", "no themes"),
        ("price,cheap\nstaff,rude\n", "no column `theme`"),
        ("theme,notes\nprice,cheap\n", "no keywords or examples"),
        ("theme,keywords\n,cheap\n", "no theme for 'cheap'"),
        ("theme\n" + "".join(f"t{number}\n" for number in range(1001)), "the limit is 1,000"),
    ],
    ids=range(7),
)
def test_a_table_that_is_not_one_of_themes_says_why(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_themes(saved("themes.csv", text))
