"""What the readers tell the user: choices as they are made, and totals at the end."""

from collections import Counter

_MOST_SENTENCES = 20


class Notes:
    def __init__(self) -> None:
        self.sentences: list[str] = []
        self._said: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def say(self, sentence: str) -> None:
        if sentence in self._said:
            return
        self._said.add(sentence)
        if len(self.sentences) < _MOST_SENTENCES:
            self.sentences.append(sentence)
        else:
            self.count("Further notes, not shown")

    def count(self, what: str, number: int = 1, first: str = "") -> None:
        """Add to a total that reads "Blank rows skipped: 3 (first: a.csv, line 7)."."""
        if number:
            self._counts[what] += number
            self._first.setdefault(what, first)

    def finish(self) -> None:
        for what, number in self._counts.items():
            first = self._first[what]
            example = f" ({'first: ' if number > 1 else ''}{first})" if first else ""
            self.sentences.append(f"{what}: {number:,}{example}.")
