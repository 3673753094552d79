"""A change of form, such as …y → …ies or …a… → …ä…er. The word pairs that share one are an analogical cluster."""

from functools import cache
from typing import NamedTuple

SHORTEST_STEM = 3  # letters, or their worth in a denser script
LONGEST_AFFIX = 5
LONGEST_INFIX = 2
LONGEST_WORD = 48

_DENSE = r"[\p{Han}\p{Hangul}]"
_SYLLABIC = r"[\p{Hiragana}\p{Katakana}\p{Ethiopic}]"


@cache
def worth(character: str) -> int:
    """How many letters a character counts for in a stem: one ideograph is a stem, and so are two kana."""
    import regex  # here, since most queries never need it

    return 3 if regex.match(_DENSE, character) else 2 if regex.match(_SYLLABIC, character) else 1


def stem_worth(text: str) -> int:
    return len(text) if text.isascii() else sum(map(worth, text))


class Affixes(NamedTuple):
    """What a word has besides its stem. The infix stands somewhere inside the stem."""

    prefix: str = ""
    infix: str = ""
    suffix: str = ""

    def stems(self, word: str, is_internal: bool) -> list[tuple[str, str]]:
        """What can be left of `word` without these affixes, in two parts: before the infix and after it."""
        prefix, infix, suffix = self
        if not (word.startswith(prefix) and word.endswith(suffix)):
            return []
        middle = word[len(prefix) : len(word) - len(suffix)]
        if stem_worth(middle) - stem_worth(infix) < SHORTEST_STEM:
            return []
        places = range(1, len(middle) - len(infix)) if is_internal else [0]
        return [(middle[:place], middle[place + len(infix) :]) for place in places if middle.startswith(infix, place)]


class Change(NamedTuple):
    before: Affixes
    after: Affixes

    @property
    def is_internal(self) -> bool:
        return self.before.infix != self.after.infix

    def __str__(self) -> str:
        return " → ".join(f"{prefix}…{infix}{'…' * self.is_internal}{suffix}" for prefix, infix, suffix in self)

    def inverse(self) -> "Change":
        return Change(self.after, self.before)

    def apply(self, word: str) -> list[str]:
        """Every word that this change can make of `word`."""
        prefix, infix, suffix = self.after
        return [prefix + head + infix + tail + suffix for head, tail in self.before.stems(word, self.is_internal)]
