"""Sentences as tokens. Unlike a corpus's tokeniser, this keeps case and punctuation, which trees need."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, count
from operator import ne
from typing import Self

import numpy as np
import regex

from ruisui.arrays import Counts, Ids, Mask
from ruisui.errors import InputError
from ruisui.limits import MAX_SENTENCE_LENGTH, MAX_SENTENCE_TOKENS
from ruisui.progress import log
from ruisui.text.spelling import fold
from ruisui.text.tokenizer import Tokenizer
from ruisui.text.unspaced import longest_words

_REMEMBERED_PIECES = 1 << 18
_CLITIC = re.compile(r"(.*?)(n't|'(?:s|m|d|re|ve|ll))", re.IGNORECASE)  # as English treebanks cut them
_MARK = regex.compile(r"([^\p{C}\p{M}])\1*")
_MINUS = re.compile(r"^-(?=\d)")  # a sign, unlike a hyphen, is no punctuation
_QUOTES = re.compile("``|''|[“”„]")


class Splitter:
    """Cuts text where `tokenizer` would, and makes a token of each mark between the words."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Container[str] = ()) -> None:
        self._segmenter = tokenizer.segmenter
        self._words = Tokenizer("characters" if tokenizer.name == "characters" else "words", keep_case=True)
        self._vocabulary = vocabulary
        self._whole = vocabulary if tokenizer.is_verbatim else ()  # which may hold `U.S.` or `item-17`
        self._piece = lru_cache(_REMEMBERED_PIECES)(self._cut)

    def __call__(self, text: str) -> list[str]:
        if len(text) > MAX_SENTENCE_LENGTH:
            raise _too_long(text, len(text), MAX_SENTENCE_LENGTH, "characters")
        pieces = (self._segmenter(text) if self._segmenter else text).split()
        return list(chain.from_iterable(map(self._piece, pieces)))

    def _cut(self, piece: str) -> Sequence[str]:
        if piece in self._whole or (piece.isascii() and piece.isalpha() and self._words.name == "words"):
            return (piece,)
        piece = _MINUS.sub("−", _QUOTES.sub('"', fold(piece)))
        if (clitic := _CLITIC.fullmatch(piece)) and not clitic[1]:
            return (piece,)
        tokens, done = [], 0
        for word in self._words.split(piece):
            start = piece.find(word, done)
            tokens += [mark[0] for mark in _MARK.finditer(piece, done, start)]
            tokens += filter(None, clitic.groups()) if (clitic := _CLITIC.fullmatch(word)) else self._spaced(word)
            done = start + len(word)
        return tokens + [mark[0] for mark in _MARK.finditer(piece, done)]

    def _spaced(self, word: str) -> Iterable[str]:
        return [word] if self._segmenter else longest_words(word, self._vocabulary)

    def clipped(self, texts: Iterable[str]) -> list[str]:
        """The texts, with any that is past a limit cut short, for jobs that its start will serve."""
        given = list(texts)
        kept = [text if len(text) <= MAX_SENTENCE_TOKENS else self._clipped(text) for text in given]
        if count := sum(map(ne, given, kept)):
            log.warning(f"Only the first {MAX_SENTENCE_TOKENS:,} words and marks of {count:,} long texts were read.")
        return kept

    def _clipped(self, text: str) -> str:
        text = text[:MAX_SENTENCE_LENGTH]
        while (tokens := len(self(text))) > MAX_SENTENCE_TOKENS:
            text = text[: len(text) * MAX_SENTENCE_TOKENS // tokens]
        return text


@dataclass(frozen=True, eq=False)
class Sentences:
    """The tokens of many sentences, end to end. Sentence `n` is `ids[starts[n] : starts[n + 1]]`."""

    forms: list[str]
    ids: Ids
    starts: Counts

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Self:
        index: dict[str, int] = defaultdict(count().__next__)
        ids: list[int] = []
        starts = [0]
        for tokens in sentences:
            check_length(tokens)
            ids += map(index.__getitem__, tokens)
            starts.append(len(ids))
        return cls(list(index), np.array(ids, np.int32), np.array(starts, np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> list[str]:
        return [self.forms[each] for each in self.ids[self.starts[row] : self.starts[row + 1]].tolist()]

    @cached_property
    def lengths(self) -> Counts:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Counts:
        """The sentence of each token."""
        return np.arange(len(self)).repeat(self.lengths)

    @property
    def positions(self) -> Ids:
        """Of each token in its sentence."""
        return (np.arange(len(self.ids)) - self.starts[self.owners]).astype(np.int32)

    def keeping(self, kept: Mask) -> Self:
        """These sentences with only some of their tokens."""
        return replace(self, ids=self.ids[kept], starts=np.append(0, np.cumsum(kept))[self.starts])

    def compacted(self) -> tuple[Self, Ids]:
        """These sentences with only the forms that they use, and the ids that those had."""
        used, ids = np.unique(self.ids, return_inverse=True)
        return replace(self, forms=[self.forms[each] for each in used.tolist()], ids=ids.astype(np.int32)), used

    def take(self, rows: Counts) -> tuple[Self, Counts]:
        """Some of the sentences, and the places that their tokens have here."""
        lengths = self.lengths[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        places = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)
        return replace(self, ids=self.ids[places], starts=starts), places

    def batches(self, tokens: int, random: np.random.Generator | None = None) -> list[Counts]:
        """Rows in groups of about this many tokens. A group's lengths are alike, so that its trees have few levels."""
        order = np.argsort(self.lengths * (random.uniform(1, 1.5, len(self)) if random else 1), kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(np.cumsum(self.lengths[order]) // tokens)) + 1)
        return [groups[each] for each in random.permutation(len(groups))] if random else groups


def check_length(tokens: Sequence[str]) -> None:
    if len(tokens) > MAX_SENTENCE_TOKENS:
        raise _too_long(" ".join(tokens[:20]), len(tokens), MAX_SENTENCE_TOKENS, "words and marks")


def _too_long(start: str, size: int, limit: int, unit: str) -> InputError:
    return InputError(
        f"The text that starts '{start:.60}' has {size:,} {unit}, and the limit is {limit:,}. "
        "Split it into sentences or paragraphs, one a line."
    )
