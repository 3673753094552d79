"""From words to rows of the lookup tables: the word's own, its affixes' and its shape's, and its pretrained vector."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.tagging.pretrained import STEPS, Pretrained
from ruisui.text.spelling import fold, lower

UNKNOWN = 0  # the row of any word or affix that has none of its own
OUTLINE = 4  # a word's first affixes: two of its shape, then its first and last letters

_DIGITS = str.maketrans("123456789", "0" * 9)
_RUN = re.compile(r"(.)\1{2,}", re.DOTALL)


class Entries(NamedTuple):
    """A row for each of some words."""

    words: Ids
    affixes: Ids
    vectors: Floats


@dataclass(frozen=True, eq=False)
class Lexicon:
    words: list[str]
    affixes: list[str]
    pretrained: Pretrained

    @classmethod
    def of(cls, forms: Iterable[str], pretrained: Pretrained) -> Self:
        """An affix of one word alone gets no row: it would teach nothing about unknown words."""
        folded = [fold(form) for form in forms]
        keys = [_key(form) for form in folded]
        affixes = Counter(chain.from_iterable(map(_affixes, folded, keys)))
        return cls(list(dict.fromkeys(keys)), [affix for affix, count in affixes.items() if count > 1], pretrained)

    def with_words(self, forms: Iterable[str]) -> Self:
        return replace(self, words=list(dict.fromkeys(chain(self.words, (_key(fold(form)) for form in forms)))))

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, 1)}

    @cached_property
    def _affix_rows(self) -> dict[str, int]:
        return {affix: row for row, affix in enumerate(self.affixes, 1)}

    def __contains__(self, form: object) -> bool:
        return isinstance(form, str) and _key(fold(form)) in self._word_rows

    def rows(self, forms: Iterable[str]) -> Ids:
        return np.array([self._word_rows.get(_key(fold(form)), UNKNOWN) for form in forms], np.int32)

    def all_rows(self, forms: Sequence[str]) -> Ids:
        """For each word: its own row, those of its affixes, and that of its pretrained vector."""
        rows = []
        for form in map(fold, forms):
            key = _key(form)
            rows.append(self._word_rows.get(key, UNKNOWN))
            rows += map(self._affix_rows.get, _affixes(form, key), repeat(UNKNOWN))
            rows.append(self.pretrained.row(form))
        return np.array(rows, np.int32).reshape(len(forms), -1)

    def entries(self, forms: Sequence[str]) -> Entries:
        rows = self.all_rows(forms)
        return Entries(rows[:, 0], rows[:, 1:-1], self.pretrained.codes[rows[:, -1]] * np.float32(1 / STEPS))


def _key(form: str) -> str:
    return form.lower() if form.isascii() and form.isalpha() else lower(form).translate(_DIGITS)


def _affixes(form: str, key: str) -> tuple[str, ...]:
    marked = f"<<<<{key}>>>>"  # so that a short word's affixes differ from one another
    letters, starts = (marked[3:5], marked[-5:-3]), (marked[3:6], marked[3:7], marked[3:8])
    return _shapes(form.translate(_CLASSES)) + letters + starts + (marked[-6:-3], marked[-7:-3], marked[-8:-3])


@lru_cache(4_096)
def _shapes(classes: str) -> tuple[str, str]:
    shape = _RUN.sub(r"\1\1", classes)
    return f"={shape}", f"^{shape[:2]}"


class _Classes(dict[int, str]):
    """X and x for cased letters, 0 for digits, and a mark of its script for any other letter."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        shape = {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "0", "So": "©", "Mn": "", "Mc": ""}.get(category, character)
        if category in ("Lo", "Lm"):
            shape = chr(0x100 + sum(unicodedata.name(character, "").encode()[:4]))  # CJK, HIRA, KATA, ARAB
        self[code] = shape
        return shape


_CLASSES = _Classes()
