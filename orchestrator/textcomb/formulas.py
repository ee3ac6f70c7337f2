"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula, put on and taken off."""

import pyarrow as pa
import pyarrow.compute as pc

# Text that already starts with apostrophes gets one more, so that taking one off always restores it.
_RISKY = r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]"
_NUMBER = r"^[+-]\d+([.,]\d+)?([eE][+-]?\d+)?$"


def guard(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """`texts` itself when no cell needs an apostrophe."""
    risky = pc.and_not(
        pc.match_substring_regex(texts, f"^({_RISKY})"), pc.match_substring_regex(texts, _NUMBER)
    )
    if not pc.any(risky).as_py():
        return texts
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def unguard(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    guarded = pc.match_substring_regex(texts, f"^'({_RISKY})")
    return pc.if_else(guarded, pc.utf8_replace_slice(texts, 0, 1, ""), texts)
