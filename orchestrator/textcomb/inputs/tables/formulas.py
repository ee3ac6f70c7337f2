"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula, put on and taken off."""

import pyarrow as pa
import pyarrow.compute as pc

# Text that already starts with apostrophes gets one more, so that taking one off always restores it.
_RISKY = r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]"
_NUMBER = r"^[+-]\d+([.,]\d+)?([eE][+-]?\d+)?$"
# A spreadsheet that expects semicolons overlooks our quotes, and starts a cell at each semicolon and line
# break. Lists and smileys are common there, so only what could refer to a cell or call something counts.
_BREAK = r"[;\r\n]"
_INNER = r"""['"]*(?:=\w|[=+\-@][^;\r\n]*(?:\w\(|\|[^;\r\n]*!))"""


def guard(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """`texts` itself when no cell needs an apostrophe."""
    if pc.any(pc.match_substring_regex(texts, _BREAK + _INNER)).as_py():
        texts = pc.replace_substring_regex(texts, f"({_BREAK})({_INNER})", r"\1'\2")
    risky = pc.and_not(
        pc.match_substring_regex(texts, f"^({_RISKY})"), pc.match_substring_regex(texts, _NUMBER)
    )
    if not pc.any(risky).as_py():
        return texts
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def unguard(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.any(pc.match_substring_regex(texts, f"(^|{_BREAK})'")).as_py():
        return texts
    guarded = pc.match_substring_regex(texts, f"^'({_RISKY})")
    texts = pc.if_else(guarded, pc.utf8_replace_slice(texts, 0, 1, ""), texts)
    return pc.replace_substring_regex(texts, f"({_BREAK})'({_INNER})", r"\1\2")


def unguard_table(table: pa.Table) -> pa.Table:
    names = unguard(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    return pa.table([unguard(column) for column in table.columns], names=names)
