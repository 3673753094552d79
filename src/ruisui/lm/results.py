"""What a language model answers."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruisui.arrays import Counts, Floats

LN_10 = math.log(10)

_MAX_EXPONENT = 308  # of a finite float


class WordScore(NamedTuple):
    word: str  # as the tokeniser gave it, even if it was scored as `<unk>`
    log10: float
    unknown: bool


def word_scores(words: Iterable[str], logs: Floats, unknown: Iterable[bool]) -> Iterator[WordScore]:
    """In a third of the time that calling `WordScore` takes."""
    return map(tuple.__new__, repeat(WordScore), zip(words, logs.tolist(), unknown, strict=True))


class Prediction(NamedTuple):
    word: str
    probability: float


class Evaluation(NamedTuple):
    perplexity: float
    tokens: int  # words and line ends
    unknown: int  # words outside the vocabulary
    perplexity_known: float  # of the other tokens alone
    lines: int
    log10: float


@dataclass(frozen=True, eq=False)
class LineScores:
    """Arrays with an entry for each line."""

    log10: NDArray[np.float64]
    tokens: Counts
    unknown: Counts

    def __len__(self) -> int:
        return len(self.log10)

    @property
    def perplexity(self) -> NDArray[np.float64]:
        return perplexity(self.log10 / self.tokens)


def perplexity(mean_log10: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(10 ** np.minimum(np.negative(mean_log10, dtype=np.float64), _MAX_EXPONENT))
