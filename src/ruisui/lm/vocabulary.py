"""The words that a language model predicts, and what its three marks mean.

`<unk>` stands for every word outside the vocabulary; in a text it is that same word. Each line lies between `<s>` and
`</s>`, so in a text those two are passed over. They share an id, since one is only a context and the other never is.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from ruisui.arrays import Counts, Ids
from ruisui.errors import InputError
from ruisui.text.reading import Document
from ruisui.text.spelling import compose
from ruisui.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from ruisui.lm.encoder import Encoder

START_MARK, END_MARK, UNKNOWN_MARK = MARKS = ("<s>", "</s>", "<unk>")
END, UNKNOWN = 0, 1
MISSING, UNSURE, SKIPPED = -1, -2, -3  # while text is encoded: not a word here, yet to be tokenised, and passed over

# A mark between spaces. The `<` comes first for speed.
_MARK = re.compile(rf"(<(?<![^\0- ]<)(?:{'|'.join(mark[1:] for mark in MARKS)}))(?![^\0- ])")


def line_starts(ids: Ids) -> Counts:
    return np.flatnonzero(np.append(True, ids[:-1] == END))


def check_ids(ids: Ids, words: int) -> None:
    if ids.min(initial=0) < 0 or ids.max(initial=0) >= words:
        raise IndexError("A word's id is outside the vocabulary.")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: Sequence[str] = field(repr=False)  # `</s>`, `<unk>`, and then the rest
    tokenizer: Tokenizer = field(default_factory=Tokenizer)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def encoder(self) -> "Encoder":
        from ruisui.lm.encoder import Encoder  # which imports this module

        return Encoder(self)

    def encode(self, words: Sequence[str]) -> Ids:
        """The id of each word, or `UNKNOWN`."""
        return np.fromiter(map(self.index.get, words, repeat(UNKNOWN)), np.int32, len(words))

    def split(self, sentence: Document) -> list[str]:
        """The words of one text or token list."""
        if not isinstance(sentence, str):
            words = self._listed(sentence)
        elif "<" not in sentence:
            return self.tokenizer(sentence)
        else:
            words = self._split_around_marks(sentence)
        return [word for word in words if word and word not in (START_MARK, END_MARK)]

    def _split_around_marks(self, text: str) -> list[str]:
        if self.tokenizer.is_verbatim:
            return self.tokenizer(text)
        return [word for part in _MARK.split(text) for word in ([part] if part in MARKS else self.tokenizer(part))]

    def _listed(self, tokens: object) -> list[str]:
        items = list(tokens) if isinstance(tokens, Iterable) and not isinstance(tokens, bytes) else [None]
        words = [compose(str(item)) for item in items if isinstance(item, str | int | np.integer)]
        if len(words) < len(items) or (words and all(" " in word and word not in self.index for word in words)):
            raise InputError(
                f"{tokens!r:.60} is not one sentence. Give a string or a list of tokens; for a file or a list of "
                "sentences, use score_lines."
            )
        return words
