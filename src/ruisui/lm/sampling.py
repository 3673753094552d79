"""Predicting the next word, and generating text, from any model's distribution."""

from typing import TYPE_CHECKING

import numpy as np

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.lm.results import Prediction
from ruisui.lm.vocabulary import END, UNKNOWN
from ruisui.text.reading import Document

if TYPE_CHECKING:
    from ruisui.lm.model import LanguageModel

_BLOCK = 512  # words
_SHARPEST = 1e30  # power, which must fit in 32 bits


def predict(model: "LanguageModel", start: Document, k: int) -> list[Prediction]:
    if k < 1:
        raise InputError(f"k is {k}. Ask for at least one word.")
    vocabulary = model.vocabulary
    probabilities = model.distribution(vocabulary.encode(vocabulary.split(start)))
    best = np.flatnonzero(probabilities >= np.sort(probabilities)[-k:][0])
    best = best[np.argsort(-probabilities[best], kind="stable")][:k]
    return [Prediction(vocabulary.words[word], float(probabilities[word])) for word in best.tolist()]


def generate(
    model: "LanguageModel", start: Document, lines: int, max_words: int, temperature: float, random: np.random.Generator
) -> list[str]:
    if not 0 <= temperature < np.inf:
        raise InputError(f"--temperature is {temperature}. Give 0 or more; 1 samples from the model as it is.")
    vocabulary = model.vocabulary
    given = vocabulary.split(start)

    def sentence() -> str:
        ids = vocabulary.encode(given)
        for _ in range(max_words):
            probabilities = model.distribution(ids)
            probabilities[UNKNOWN] = 0
            if (word := _draw(probabilities, temperature, random)) == END:
                break
            ids = np.append(ids, np.int32(word))
        return " ".join([*given, *(vocabulary.words[word] for word in ids[len(given) :])])

    return [sentence() for _ in range(lines)]


def _draw(probabilities: Floats, temperature: float, random: np.random.Generator) -> int:
    if not temperature or not probabilities.any():
        return int(probabilities.argmax())
    weights = probabilities
    if temperature != 1:
        weights = np.power(weights / weights.max(), min(1 / temperature, _SHARPEST))
    # A block first and then a word in it, since a running sum over the whole vocabulary is slow.
    first = _BLOCK * _pick(np.add.reduceat(weights, np.arange(0, len(weights), _BLOCK)), random)
    return first + _pick(weights[first : first + _BLOCK], random)


def _pick(weights: Floats, random: np.random.Generator) -> int:
    totals = weights.cumsum(dtype=np.float64)
    return int(totals.searchsorted(random.random() * totals[-1], side="right"))
