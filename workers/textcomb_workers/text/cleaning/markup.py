"""HTML to plain text, keeping track of where each byte came from, which a parser's tree would not."""

import html
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from textcomb_workers.numerics.strings import from_list, from_utf8, utf8
from textcomb_workers.text.cleaning.spans import Spans, Splice, rows_of, splice

_ENTITY = r"&(amp;)*([a-zA-Z][a-zA-Z0-9]{1,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});"
_BLOCKS = "p|div|br|hr|li|ul|ol|dl|dt|dd|tr|td|th|table|tbody|thead|h[1-6]|html|body|section|article|center"
_INLINE = "a|b|i|u|s|em|strong|span|font|sub|sup|inf|small|big|mark|code|tt|strike|wbr|italic|bold"
_ATTRIBUTES = r"\s[^<>]*=[^<>]*"
# One tag alone, as in "how to centre a <div>", is what the text is about.
_IS_HTML = (
    rf"(?i)<(/({_BLOCKS}|{_INLINE}|pre|blockquote|details|\w+:\w+)>|br\s*/?>|!doctype|!--"
    rf"|({_BLOCKS}|{_INLINE}|img){_ATTRIBUTES}>|p>(.*<p>|(?-i:[A-Z])))"
)
# The search for an element's end stops at the next of its kind, so that unclosed ones take linear time.
_COMMENT = r"!--([^<]|<[^!]|<!\[)*?-->"
_HIDDEN = "|".join(rf"{name}\b([^<]|<[^{name[0]}])*?</{name}>" for name in ("head", "style", "script", "xml"))
_TAG = (
    rf"(?is)<({_HIDDEN}|{_COMMENT}|[!?][^<>]*>|/?[a-z][\w-]*(:\w+)?({_ATTRIBUTES}|\s*)/?>"
    rf"|({_BLOCKS})\s[^<>]*>)"
)
_NAME = re.compile(r"</?(\w*)")
# What a tag leaves. Quotations and code become the plain-text fences that `rules.py` knows.
_PLAIN = dict.fromkeys(_BLOCKS.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").split("|"), "\n")
_PLAIN |= dict.fromkeys(_INLINE.split("|"), "") | {"pre": "\n{code}\n", "blockquote": "\n[quote]\n"}


def without_html(texts: pa.Array) -> tuple[pa.Array, list[Splice], np.ndarray]:
    """The plain texts, at the start of a buffer; the splices that made them; and which changed (bool).

    Entities go first, because exports often escape a whole page once more.
    """
    data, offsets = utf8(texts)
    texts = from_utf8(data[offsets[0] : offsets[-1]], offsets - offsets[0])
    splices, changed = [], np.zeros(len(texts), bool)
    for find, plain in ((_entities, _character), (_tags, _plain_tag)):
        data, offsets = utf8(texts)
        found = find(data, offsets)
        if len(found.starts):
            changed[np.searchsorted(offsets, found.starts, "right") - 1] = True
            texts, change = splice(texts, found, _each_distinct(plain, found.strings(data)))
            splices.append(change)
    return texts, splices, changed


def _rows_with(character: str, data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    places = np.flatnonzero(data[: offsets[-1]] == ord(character))
    return np.bincount(np.searchsorted(offsets, places, "right") - 1, minlength=len(offsets) - 1) > 0


def _entities(data: np.ndarray, offsets: np.ndarray) -> Spans:
    return rows_of(offsets).find(data, _ENTITY, _rows_with("&", data, offsets))


def _tags(data: np.ndarray, offsets: np.ndarray) -> Spans:
    rows = rows_of(offsets)
    return rows.find(data, _TAG, rows.matching(data, _IS_HTML, _rows_with("<", data, offsets)))


def _each_distinct(plain: Callable[[str], str], found: pa.Array) -> pa.Array:
    distinct = found.dictionary_encode()
    return from_list(map(plain, distinct.dictionary.to_pylist())).take(distinct.indices)


def _character(entity: str) -> str:
    character = html.unescape(re.sub("^&(amp;)+(?=.)", "&", entity))
    return entity if len(character) > 2 else character.replace("\xa0", " ")


def _plain_tag(tag: str) -> str:
    name = _NAME.findall(tag)[0].lower()
    return "\n[/quote]\n" if name == "blockquote" and tag[1] == "/" else _PLAIN.get(name, " ")
