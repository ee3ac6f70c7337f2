"""Numbers as people write them: 4,120.55 and 4.120,55, $10.75, (12.00), 21 %, 4 stars."""

import pyarrow as pa
import pyarrow.compute as pc

from textcomb.results.columns.reading import Reading
from textcomb_workers.settings import Settings

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|PLN|CAD|AUD|JPY|INR|BRL|MXN|CNY|SEK|NOK|DKK|zł|kr\.?|Kč"
_SPACE = r"[\s\p{Zs}]"
_PARTS = (
    rf"^(?P<sign>[-−+(]?){_SPACE}?(?P<before>(?:{_CURRENCY})?){_SPACE}?(?P<inner_sign>[-−(]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’\p{{Zs}}]*\d)?(?:[eE][-+]?\d\d?)?)"
    rf"{_SPACE}?(?P<after>(?:{_CURRENCY}|%|stars?)?)\)?$"
)
_CODE = r"^(0\d+|\d{16,}|\+\d{9,})$"  # postcodes, card and telephone numbers
_MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}  # the decimal mark, and the one between thousands
EVIDENCE = 3  # so many values like 1.200 among whole numbers show thousands: decimals would vary in length


def read_numbers(texts: pa.Array, settings: Settings) -> Reading:
    """The decimal mark is the one that reads more of the texts. A text in a rarer unit is not read."""
    if pc.any(pc.match_substring_regex(texts, _CODE)).as_py():
        return Reading(pa.nulls(len(texts), pa.float64()))
    sign, before, inner_sign, digits, after = pc.extract_regex(texts, _PARTS).flatten()
    units = pc.replace_substring_regex(pc.if_else(pc.equal(before, ""), after, before), "stars?", "stars")
    named = pc.value_counts(units.filter(pc.not_equal(units, ""))).to_pylist()
    unit = max(named, key=lambda one: one["counts"])["values"] if named else ""
    digits = pc.if_else(pc.is_in(units, pa.array(["", unit])), digits, None)

    values, doubt = _with_likelier_mark(digits, settings.decimal)
    negative = pc.or_(*(pc.is_in(part, pa.array(["-", "−", "("])) for part in (sign, inner_sign)))
    return Reading(pc.if_else(negative, pc.negate(values), values), unit, doubt=doubt)


def _with_likelier_mark(digits: pa.Array, given: str | None) -> tuple[pa.Array, str]:
    point = _with_mark(digits, "point")
    if not pc.any(pc.match_substring_regex(digits, r",|\.\d{3}(\.|$)")).as_py():
        return point, ""
    comma = _with_mark(digits, "comma")
    differing = digits.filter(pc.not_equal(point, comma))
    if point.null_count != comma.null_count or not len(differing):
        return min(point, comma, key=lambda values: values.null_count), ""
    if given:
        return point if given == "point" else comma, ""
    if len(differing) >= EVIDENCE and pc.any(pc.utf8_is_decimal(digits)).as_py():
        return pc.max_element_wise(point, comma), ""
    example, meant = differing[0].as_py(), _with_mark(differing[:1], "point")[0].as_py()
    return point, f"{example} was read as {meant:g}. If decimals follow a comma here, add --decimal comma."


def _with_mark(digits: pa.Array, decimal: str) -> pa.Array:
    mark, group = _MARKS[decimal]
    apart = rf"[{group}'’\p{{Zs}}]"
    whole = (
        rf"\d*|[1-9]\d{{0,2}}({apart}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}}"  # the last is India's
    )
    valid = pc.match_substring_regex(digits, rf"^({whole})({mark}\d+)?([eE][-+]?\d+)?$")
    bare = pc.replace_substring_regex(pc.if_else(valid, digits, None), apart, "")
    return pc.replace_substring(bare, ",", ".").cast(pa.float64())
