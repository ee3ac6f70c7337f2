"""The languages that have word frequencies, a stemmer or both."""

import re

from textcomb_workers.errors import InputError

# Each code with its English name, which is also its Snowball stemmer's, and other names that people type.
_NAMES = """
ar arabic; bg bulgarian; bn bengali; ca catalan català; cs czech čeština; da danish dansk; de german deutsch;
el greek; en english eng; eo esperanto; es spanish español espanol castellano spa; et estonian; eu basque;
fa persian farsi; fi finnish suomi; fil filipino tagalog tl; fr french français francais; ga irish;
he hebrew; hi hindi; hu hungarian magyar; hy armenian; id indonesian; is icelandic; it italian italiano;
ja japanese; ko korean; lt lithuanian; lv latvian; mk macedonian; ms malay; nb norwegian no norsk; ne nepali;
nl dutch nederlands; pl polish polski pol; pt portuguese português portugues; ro romanian; ru russian русский;
sh serbian croatian bosnian sr hr bs; sk slovak; sl slovenian; st sesotho; sv swedish svenska; ta tamil;
th thai; tr turkish türkçe; uk ukrainian українська; ur urdu; vi vietnamese; yi yiddish; zh chinese
"""
_ENTRIES = [entry.split() for entry in _NAMES.split(";")]
NAMES = {code: name for code, name, *_ in _ENTRIES}
_CODES = {name: entry[0] for entry in _ENTRIES for name in entry}

CORRECTED = ("en", "es", "pl")  # these have spelling correction, and stop lists of their own


def language_code(name: str) -> str:
    """The code for what a user typed: `es`, `Spanish`, `español` or `es-MX`."""
    code = _CODES.get(re.split("[-_]", name.strip().lower())[0])
    if code is None:
        known = ", ".join(f"{code} ({name.title()})" for code, name in NAMES.items())
        raise InputError(
            f"--language {name!r} is not known. Leave it out to detect it, or choose from: {known}."
        )
    return code
