"""Writes the WhatsApp reader's table of day periods from the Unicode CLDR, as Babel carries it.

Run `pip install babel`, then `python -m benchmarks.day_periods`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from babel import Locale, localedata
from babel.core import get_cldr_version

from textcomb.inputs.chats.whatsapp import DAY_PERIODS, period_key

HOUR = 3600


def periods(locale: Locale) -> Iterator[tuple[str, int]]:
    """Each name of a part of the day, and the hour in its middle."""
    middles = {"am": 6, "pm": 18}
    for period, (rule, *_) in locale.day_period_rules.get(None, {}).items():
        start = rule.get("from", rule.get("at"))
        length = (rule.get("before", start) - start) % (24 * HOUR)
        middles[period] = (start + length // 2) // HOUR % 24
    for names in locale.day_periods["format"].values():
        yield from (
            (period_key(name), middles[period]) for period, name in names.items() if period in middles
        )


def main() -> None:
    votes = defaultdict(Counter)
    for code in sorted(localedata.locale_identifiers()):
        locale = Locale.parse(code)
        if locale.day_period_rules:  # the languages in wide use
            for name, hour in periods(locale):
                votes[name][hour] += 1
    names = defaultdict(list)
    for name in sorted(filter(None, votes)):
        names[votes[name].most_common(1)[0][0]].append(name)
    lines = [
        f"# From the Unicode CLDR {get_cldr_version()} (Unicode License v3), by benchmarks/day_periods.py.",
        "# An hour, then the names of the parts of the day that have it in their middle.",
        *(" ".join([str(hour), *names[hour]]) for hour in sorted(names)),
    ]
    DAY_PERIODS.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
