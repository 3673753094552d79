"""What two sentences share on the surface: words, characters, numbers and names. No vectors here."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel
from ruisui.sentences.lexicon import Words
from ruisui.sentences.tokens import Sentences

WORD_ORDERS = 4
CHARACTER_ORDERS = 6
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def overlap(sentences: Sentences, words: Words, pairs: Counts) -> Floats:
    """A row for each pair, the same whichever sentence comes first. It starts with the share of common trigrams."""
    spelt = Sentences.of([words.keys[n : n + 1] for n in range(len(words.keys))])  # case aside
    symbols, weights = spelt.ids[sentences.ids], words.weights[sentences.ids]
    is_name = np.array([form[0].isupper() for form in sentences.forms], bool)[sentences.ids]
    is_number = np.array([form[0].isdigit() for form in sentences.forms], bool)[sentences.ids]
    of_words = _covered(symbols, sentences.starts, np.column_stack([weights, is_name, is_number]), pairs, WORD_ORDERS)

    keys = np.array([f"{key} " for key in words.keys], object)[sentences.ids].tolist()
    sizes = np.array([len(key) + 1 for key in words.keys], np.int64)[sentences.ids]
    text, starts = "".join(keys), np.append(0, np.cumsum(sizes))[sentences.starts]
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32).copy()
    of_characters = _covered(characters, starts, weights.repeat(sizes)[:, None], pairs, CHARACTER_ORDERS)

    texts = [text[a:b] for a, b in pairwise(starts.tolist())]
    coded = symbols.tobytes().decode("utf-32-le", "surrogatepass")  # a character for each word
    codes = [coded[a:b] for a, b in pairwise(sentences.starts.tolist())]
    lengths = sentences.lengths[pairs]
    directed = [
        _shares(of_words[:, :, :2]),
        _shares(of_characters),
        np.log1p(np.maximum(of_words[..., 0] - of_words[..., 1], 0)),  # the words, names and numbers left unmatched
        np.log1p(lengths[..., None]),
        (_each(codes, pairs, LCSseq.similarity)[:, None] / np.maximum(lengths, 1))[..., None],
    ]
    return np.column_stack(
        [
            _shares(of_characters[:, :, 1:])[..., 2].mean(axis=1),
            either_way(np.concatenate(directed, axis=2)),
            np.log1p(np.abs(lengths[:, 0] - lengths[:, 1])),
            _each(codes, pairs, Levenshtein.normalized_similarity),
            _each(texts, pairs, LCSseq.normalized_similarity),
            _numbers(texts, pairs),
        ]
    ).astype(np.float32)


def either_way(figures: Floats) -> Floats:
    """From figures for each sentence of each pair, to the lesser and the greater of each."""
    return np.hstack([np.minimum(figures[:, 0], figures[:, 1]), np.maximum(figures[:, 0], figures[:, 1])])


def _each(texts: list[str], pairs: Counts, scorer: Any) -> Floats:
    return np.asarray(cpdist(*([texts[row] for row in side] for side in pairs.T.tolist()), scorer=scorer), np.float32)


def _numbers(texts: list[str], pairs: Counts) -> Floats:
    """Socher's three: the same numbers or none, the same and at least one, and one set inside the other."""
    numbers = [{number.replace(",", "") for number in _NUMBER.findall(text)} for text in texts]
    both = ((numbers[a], numbers[b]) for a, b in pairs.tolist())
    return np.array([(a == b, a == b and bool(a), a < b or b < a) for a, b in both], np.float32).reshape(-1, 3)


def _shares(covered: Floats) -> Floats:
    shares: Floats = covered[..., 1:] / covered[..., :1].clip(min=1e-9)
    return shares.reshape(len(covered), 2, shares.shape[2] * shares.shape[3])


def _covered(symbols: Ids, starts: Counts, weights: Floats, pairs: Counts, orders: int) -> Floats:
    """For each pair, sentence and weighting, the weight of the n-grams that the other has too, for n from 0.

    The first weighting is an even one.
    """
    weightings = np.column_stack([np.ones(len(symbols)), weights]).astype(np.float32)
    totals = np.zeros((len(pairs), 2, weightings.shape[1], orders + 1), np.float32)
    _tally_runs(symbols, starts, weightings, np.ascontiguousarray(pairs), totals)
    return np.cumsum(totals[..., ::-1], axis=-1)[..., ::-1]


@kernel
def _tally_runs(symbols: Ids, starts: Counts, weightings: Floats, pairs: Counts, totals: Floats) -> None:
    """File each symbol's weight under the length of the longest shared run that ends with it."""
    orders = totals.shape[3] - 1
    for pair in range(len(pairs)):
        a, b = starts[pairs[pair, 0]], starts[pairs[pair, 1]]
        first, second = symbols[a : starts[pairs[pair, 0] + 1]], symbols[b : starts[pairs[pair, 1] + 1]]
        runs, earlier = np.zeros(len(second) + 1, np.int32), np.zeros(len(second) + 1, np.int32)
        in_second = np.zeros(len(second), np.int32)
        for i in range(len(first)):
            longest, symbol = np.int32(0), first[i]
            for j in range(len(second)):
                run = np.int32((earlier[j] + 1) * (second[j] == symbol))
                runs[j + 1], in_second[j], longest = run, max(in_second[j], run), max(longest, run)
            runs, earlier = earlier, runs
            order = orders if longest > i else min(longest, orders)  # a run from the very start could not be longer
            for weighting in range(weightings.shape[1]):
                totals[pair, 0, weighting, order] += weightings[a + i, weighting]
        for j in range(len(second)):
            order = orders if in_second[j] > j else min(in_second[j], orders)
            for weighting in range(weightings.shape[1]):
                totals[pair, 1, weighting, order] += weightings[b + j, weighting]
