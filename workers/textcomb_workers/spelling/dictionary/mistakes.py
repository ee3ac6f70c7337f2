"""The mistakes that writers of each language make, and what each kind costs."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from textcomb_workers.spelling.dictionary.channel import SILENT, Channel
from textcomb_workers.spelling.dictionary.letters import CODES, EDGE, PLAIN, SYMBOLS

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
STRETCHED = "|".join(f"{letter}{{3}}" for letter in CODES)  # no word has a letter three times running
FARTHEST = 5  # edits, for a long word that sounds right


@dataclass(frozen=True)
class Costs:
    """-log10 of how often a misspelling of a word has one such edit, at one given place."""

    omit_double: float = 0.7
    omit_vowel: float = 0.9
    omit_quiet: float = 0.8
    omit_consonant: float = 1.1
    add_double: float = 1.4
    add_vowel: float = 2.7
    add_quiet: float = 1.5
    add_near_key: float = 2.7
    add_consonant: float = 2.8
    vowel_for_vowel: float = 2.8
    sound_alike: float = 1.9
    similar: float = 2.1
    near_key: float = 2.8
    other_letter: float = 4.4
    swap: float = 1.4
    first_letter: float = 0.9
    one_sound: float = 0.7
    more_sounds: float = 1.5
    omit_accent: float = 0.1
    wrong_accent: float = 1.0


@dataclass(frozen=True)
class Grammar:
    """The words that tell a noun from a past tense, where only an accent differs."""

    past: str  # a regular expression
    before_noun: str
    before_past: str
    before_verb: str  # of any tense


@dataclass(frozen=True)
class Habits:
    accents: str  # the letters beyond a-z
    vowels: str
    quiet: str  # letters that are often not heard, as `before letter after`: . is any letter, $ the edge
    alike: str  # groups of letters that can stand for one sound
    similar: str  # groups of letters that sound or look nearly the same
    sounds: str  # `before letter next next-but-one > sound`; a later rule wins, and - is silence
    prefixes: str  # that make new words freely
    suffixes: str  # likewise; `ies>y` takes the place of the stem's y
    joined: str  # two words that are run together so often that the lists take them for one
    variants: tuple[tuple[str, str], ...] = ()  # from an accepted spelling to the one that is listed
    grammar: Grammar | None = None


HABITS = {
    "en": Habits(
        accents="",
        vowels="aeiouy",
        quiet=".e$ .h. .ck ck. sc. xc. .gh .gn $kn $wr .'.",
        alike="ae ei iy cs ck sz kq cq gj fp",
        similar="mn dt bd bp fv ct st uw cg xc xs",
        sounds="""$a>a $e>a $i>a $o>a $u>a .c>k .q>k .z>s .x>s .v>f .ce>s .ci>s .cy>s .ch>c .sh>c .tch>-
            .ph>f .tio>c .tia>c .sio>c .cio>c .cia>c .j>g .dg>- .gh>- $gh>g .gn$>- $kn>- $wr>- $ps>- mb$>-
            .h>- $h>h .w>- $w.>w $wr>- $y>y .'>- .y$>y .ie$>y ay$>- oy$>- .ies>y""",
        prefixes="""un re de non pre post sub super multi anti auto co inter intra over under mis semi micro
            macro meta hyper cyber neuro bio geo mini bi tri poly pseudo in out up off""",
        suffixes="""s es ies>y ed ed>e ing ing>e er er>e ers ers>e or or>e ors>e ors ly ally ness less ful
            ish y ie able able>e ability ability>e ility>le ity ity>e al ize ized ization ise ised isation
            ism ist ists ation>e ion>e ive>e ic wise like ant ent izer iser""",
        variants=(
            ("(....[iy])s(e|ing|a[bt])", r"\1z\2"),
            ("(...)our", r"\1or"),
            ("(..[ae])ll(ed|ing|er)", r"\1l\2"),
            ("in$", "ing"),
        ),
        joined="a+lot as+well at+least each+other every+time in+fact in+front no+one thank+you",
    ),
    "es": Habits(
        accents="áéíóúüñ",
        vowels="aeiou",
        quiet=".h. qu. gue gui .s$ .d$ ado",
        alike="bv cs sz cz gj iy ck kq cq xs",
        similar="mn ly lr",
        sounds="""$a>a $e>a $i>a $o>a $u>a .v>b .c>k .q>k .z>s .x>s .ce>s .ci>s .ch>c .ge>j .gi>j .h>- $h>a
            .y>y .y$>- .ll>y ll>y .mb>n .mp>n""",
        prefixes="""re des in anti pre pos post sub super ex auto co inter multi micro macro mega ultra neo
            narco""",
        suffixes="""s es me te se le lo la nos les los las selo sela melo mela mente ito>o ita>a itos>o
            itas>a ito>e azo>o ista>o istas>o ismo>o ista ismo ísimo>o ísima>a ándose>ar ándolo>ar ándole>ar
            ándola>ar ándome>ar iéndose>er iéndose>ir iéndolo>er iéndole>er""",
        joined="al+menos a+veces en+serio o+sea por+favor tal+vez",
        grammar=Grammar(
            past="[óé]$",
            before_noun="""el un del al mi tu su este ese aquel nuestro vuestro otro cada algún ningún
                cualquier primer último nuevo buen mal a de en con sin por para sobre""",
            before_past="se",
            before_verb="yo me te le les nos os",
        ),
    ),
    "pl": Habits(
        accents="ąćęłńóśźż",
        vowels="aeiouy",
        quiet=".ch .rz",
        alike="óu wf ij łu ąo",
        similar="dt bp gk sz mn iy",
        sounds="$a>a $e>a $i>a $o>a $u>a .w>f .v>f .d>t .b>p .g>k .z>s .ch>- .rz>- .j>- $j>j .om>- om$>-",
        prefixes="""nie naj anty super mega ultra pseudo euro eko cyber mikro mini neo post pro współ prze
            po za wy od""",
        suffixes="m ś śmy ście by bym byś że ów em owi ami ach om owy owa owe owego owej owych ie>y o>y",
        joined="co+najmniej na+pewno na+przykład na+razie nie+wiem po+prostu przede+wszystkim w+ogóle",
    ),
}


def alphabet(language: str) -> str:
    """A regular expression for one letter."""
    return f"[a-z{HABITS[language].accents}]"


@cache
def channel(language: str, costs: Costs = Costs()) -> Channel:
    habits, letters = HABITS[language], np.arange(32)
    vowels, near = _codes(habits.vowels), _near_keys()

    omit = np.full((32, 32, 32), costs.omit_consonant, np.float32)
    add = np.full((32, 32, 32), costs.add_consonant, np.float32)
    add[near[:, :, None] | near[None]] = costs.add_near_key
    omit[:, vowels], add[:, vowels] = costs.omit_vowel, np.minimum(add[:, vowels], costs.add_vowel)
    for place in habits.quiet.split():
        omit[_places(place)], add[_places(place)] = costs.omit_quiet, costs.add_quiet
    omit[letters, letters], add[letters, letters] = costs.omit_double, costs.add_double

    replace = np.where(near, costs.near_key, costs.other_letter)
    np.fill_diagonal(replace, 0)
    codes = np.arange(SYMBOLS)
    accent = np.where(codes > PLAIN, costs.wrong_accent, costs.omit_accent * (codes > PLAIN)[:, None])
    replace = replace[np.ix_(codes & PLAIN, codes & PLAIN)]
    groups = (habits.vowels, costs.vowel_for_vowel), (habits.similar, costs.similar)
    for listed, cost in (*groups, (habits.alike, costs.sound_alike)):
        for group in listed.split():
            members = np.isin(codes, _codes(group)) | np.isin(codes & PLAIN, _codes(group))
            replace[np.ix_(members, members)] = np.minimum(replace[np.ix_(members, members)], cost)
    replace = (replace + accent).astype(np.float32)
    np.fill_diagonal(replace, 0)

    least = float(omit.min()), float(min(add.min(), costs.swap, costs.sound_alike, costs.similar))
    unlike = np.array([0, costs.one_sound, costs.more_sounds], np.float32)
    return Channel(
        replace, omit, add, _sound_table(habits), unlike, FARTHEST, *least, costs.swap, costs.first_letter
    )


def even_channel(language: str, cost: float) -> Channel:
    """Every edit costs the same, wherever it is and however it sounds, and there are at most two."""
    each = np.full((32, 32, 32), cost, np.float32)
    replace = np.float32(cost) * (1 - np.eye(SYMBOLS, dtype=np.float32))
    return Channel(
        replace, each, each, channel(language).sounds, np.zeros(2, np.float32), 2, cost, cost, cost, 0.0
    )


def _codes(letters: str) -> list[int]:
    return [CODES[letter] for letter in letters]


def _places(pattern: str) -> tuple[int | slice, ...]:
    return tuple(slice(None) if mark == "." else EDGE if mark == "$" else CODES[mark] for mark in pattern)


def _near_keys() -> np.ndarray:
    """bool[32, 32]: keys that touch on a QWERTY keyboard."""
    spots = np.full(32, np.nan, complex)
    for row, keys in enumerate(_KEYBOARD):
        spots[_codes(keys)] = np.arange(len(keys)) + 0.4 * row + 1j * row
    return np.abs(spots[:, None] - spots) < 1.3


def _sound_table(habits: Habits) -> np.ndarray:
    """A consonant is its own sound and a vowel is silent, unless a rule says otherwise."""
    table = np.empty((32, 32, 32, 32), np.uint8)
    table[:] = np.arange(32)[:, None, None]
    table[:, _codes(habits.vowels)] = SILENT
    for rule in habits.sounds.split():
        place, sound = rule.split(">")
        table[_places(place)] = SILENT if sound == "-" else CODES[sound]
    return table
