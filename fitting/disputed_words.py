"""Lists the rare English words on which simplemma's dictionary and an edited word list disagree.

simplemma takes words from Wiktionary, which has entries for common misspellings too (`truely`), and it has
gaps (`skilfully`). Kevin Atkinson's SCOWL is made for spell checkers. With Debian's wamerican-large and
wbritish-large installed:

    python -m fitting.disputed_words /usr/share/dict/{american,british}-english-large
"""

import sys
import textwrap
from pathlib import Path

from textcomb_workers.languages.frequencies import frequencies
from textcomb_workers.spelling.dictionary.lexicon import DISPUTED_FILE, SURE_ZIPF, lexicon
from textcomb_workers.spelling.survey import is_spellable

CREDIT = """\
# Written by fitting/disputed_words.py: wordfreq's rare words that only one of simplemma and SCOWL has.
# docs/spelling.md has their sources and licences. SCOWL is Copyright 2000-2011 by Kevin Atkinson.
"""


def disputed(edited: set[str]) -> list[str]:
    """A name in the `edited` list confirms a dictionary word, but adds none."""
    words, zipf = frequencies("en", "large")
    rare = words.filter(is_spellable(words, "en") & (zipf < SURE_ZIPF["en"]))
    known, folded = lexicon("en").look_up(rare).known, {word.lower() for word in edited}
    pairs = zip(rare.to_pylist(), known, strict=True)
    return sorted(word for word, is_known in pairs if (word not in folded if is_known else word in edited))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    edited = {word for path in sys.argv[1:] for word in Path(path).read_text("utf-8").split()}
    DISPUTED_FILE.write_text(CREDIT + textwrap.fill(" ".join(disputed(edited)), 110) + "\n", "utf-8")
