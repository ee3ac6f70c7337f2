"""HTML to plain text, keeping track of where each byte came from, which a parser's tree would not."""

import html
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.jit import kernel
from textcomb_workers.numerics.strings import from_list, from_utf8, utf8
from textcomb_workers.text.cleaning.spans import Splice, rows_of, splice
from textcomb_workers.text.windows import WIDTH, below, finder, tester, window_at

_ENTITY = r"&(amp;)*([a-zA-Z][a-zA-Z0-9]{1,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});"
_BLOCKS = "p|div|br|hr|li|ul|ol|dl|dt|dd|tr|td|th|table|tbody|thead|h[1-6]|html|body|section|article|center"
_INLINE = "a|b|i|u|s|em|strong|span|font|sub|sup|inf|small|big|mark|code|tt|strike|wbr|italic|bold"
_OTHERS = (
    "pre|blockquote|details|summary|head|title|header|footer|main|nav|aside|figure|figcaption|caption|colgroup"
    r"|col|tfoot|label|button|form|img|del|ins|kbd|cite|abbr|q|sc|sec|\w+:\w+"
)
_KNOWN = f"{_BLOCKS}|{_INLINE}|{_OTHERS}"
_ATTRIBUTES = r"\s+[\w:-]+\s*=[^<>]*"
# A tag alone, as in "how to centre a <div>" or "my </div> is ignored", is what the text is about.
_IS_HTML = (
    rf"(?i)\S</({_KNOWN}|style)>|</({_KNOWN})>(\S|\s*$|\s*[\n<])|\">[^<]*</\w+>"
    rf"|<(br\s*/?>|!doctype|!--|!\[CDATA|({_BLOCKS}|{_INLINE}|img){_ATTRIBUTES}>|p>(.*<p>|(?-i:[A-Z])))"
)
# A row with an entity or a tag has one of these signs. Most `<` and `&` are in addresses and code.
_ENTITY_SIGN, _TAG_SIGN, _LONGEST_SIGN = 1, 2, 11
_NAMES = [r"\w" * length for length in range(1, _LONGEST_SIGN - 1)]
_openers = finder("[<&]")
_signs_in = tester(
    {
        _ENTITY_SIGN: "|".join(rf"&[#\w]{name};" for name in _NAMES[:-1]),
        _TAG_SIGN: "|".join(["<[/!]|<[bB][rR]|<[pP]>", *(rf"<{name}\s" for name in _NAMES)]),
    }
)
# The search for an element's end stops at the next of its kind, so that unclosed ones take linear time.
_COMMENT = r"!--([^<]|<[^!]|<!\[)*?-->"
_HIDDEN = "|".join(rf"{name}\b([^<]|<[^{name[0]}])*?</{name}>" for name in ("head", "style", "script", "xml"))
# An unknown name without attributes, as in List<String>, is the writer's.
_TAG = (
    rf"(?is)<({_HIDDEN}|{_COMMENT}|!\[CDATA\[|[!?][^<>]*>|/[a-z][\w:-]*\s*>|[a-z][\w:-]*({_ATTRIBUTES}|\s*/)>"
    rf"|({_KNOWN})(\s+[a-z][^<>]*|\s*)>)|\]\]>"
)
_NAME = re.compile(r"^\W*(\w*)")
# What a tag leaves. Quotations and code become the plain-text fences that `rules.py` knows.
_PLAIN = dict.fromkeys(_BLOCKS.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").split("|"), "\n")
_PLAIN |= dict.fromkeys(_INLINE.split("|"), "") | {"pre": "\n{code}\n", "blockquote": "\n[quote]\n"}


def without_html(texts: pa.Array, any_html: bool = True) -> tuple[pa.Array, list[Splice], np.ndarray]:
    """The plain texts, at the start of a buffer; the splices that made them; and which changed (bool).

    Exports often escape a whole page once more. But in a page that is not, `&lt;div&gt;` is the writer's.
    `any_html=False` spares the search, for texts in which an earlier one found nothing.
    """
    data, offsets = utf8(texts)
    texts = from_utf8(data[offsets[0] : offsets[-1]], offsets - offsets[0])
    splices: list[Splice] = []
    if not any_html:
        return texts, splices, np.zeros(len(texts), bool)

    def replace(pattern: str, plain: Callable[[str], str], among: np.ndarray) -> np.ndarray:
        nonlocal texts
        if not among.any():
            return among
        data, offsets = utf8(texts)
        found = rows_of(offsets).find(data, pattern, among)
        if len(found.starts):
            texts, change = splice(texts, found, _each_distinct(plain, found.strings(data)))
            splices.append(change)
        return _rows_at(found.starts, offsets)

    signs = _signs_of(texts)
    had_tags = replace(_TAG, _plain_tag, _is_html(texts, signs & _TAG_SIGN > 0))
    had_entities = replace(_ENTITY, _character, (signs & _ENTITY_SIGN > 0) | had_tags)
    if (escaped := had_entities & ~had_tags).any():
        replace(_TAG, _plain_tag, _is_html(texts, escaped))
    return texts, splices, had_tags | had_entities


def _rows_at(places: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(offsets, places, "right") - 1, minlength=len(offsets) - 1) > 0


def _signs_of(texts: pa.Array) -> np.ndarray:
    signs = np.zeros(len(texts), np.uint8)
    _find_signs(*utf8(texts), signs)
    return signs


@kernel
def _find_signs(data: np.ndarray, offsets: np.ndarray, signs: np.ndarray) -> None:
    for row in range(len(signs)):
        for at in range(offsets[row], offsets[row + 1], WIDTH - _LONGEST_SIGN):
            window, inside = window_at(data, at), below(offsets[row + 1] - at)
            if _openers(window) & inside:
                signs[row] |= _signs_in(window, inside)


def _is_html(texts: pa.Array, among: np.ndarray) -> np.ndarray:
    data, offsets = utf8(texts)
    return rows_of(offsets).matching(data, _IS_HTML, among)


def _each_distinct(plain: Callable[[str], str], found: pa.Array) -> pa.Array:
    distinct = found.dictionary_encode()
    return from_list(map(plain, distinct.dictionary.to_pylist())).take(distinct.indices)


def _character(entity: str) -> str:
    character = html.unescape(re.sub("^&(amp;)+(?=.)", "&", entity))
    return entity if len(character) > 2 else character.replace("\xa0", " ")


def _plain_tag(tag: str) -> str:
    name = _NAME.findall(tag)[0].lower()
    return "\n[/quote]\n" if name == "blockquote" and tag[1] == "/" else _PLAIN.get(name, " ")
