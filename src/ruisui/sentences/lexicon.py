"""A unit vector and a weight for any token, known or not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import shake_128

import numpy as np
import regex

from ruisui.arrays import Floats, Mask
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.sentences.tokens import Sentences, Splitter
from ruisui.text.spelling import lower
from ruisui.vectors import Vectors
from ruisui.vectors.axes import principal_axes
from ruisui.vectors.inference import Deriver
from ruisui.vectors.subwords import character_ngrams
from ruisui.vectors.units import normalise

_COMMON_SHARE = 1e-3  # a word of this frequency has half weight (Arora, Liang and Ma 2017)
_TYPICAL_WORDS = 20_000
_REMEMBERED = 1 << 15
_SPELT_LETTERS = 40
_PATTERNS = 24
_CLITICS = {"n't": "not", "'s": "is", "'m": "is", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_LEAST_KNOWN = 0.7
_SYNONYMOUS = 0.55
_SHORTEST_STEM = 5
_PUNCTUATION = regex.compile(r"(?V1)[\p{P}`--[%#&@/]]+")


@dataclass(frozen=True, eq=False)
class Words:
    """What is known of each of some tokens."""

    keys: list[str]
    """In lower case."""
    units: Floats
    weights: Floats
    """Near 1 for a rare word, and near 0 for a very common one."""
    known: Mask
    is_mark: Mask

    def check_coverage(self, sentences: Sentences, origin: str) -> None:
        """Say how much of a training text the vectors know."""
        ids = sentences.ids[~self.is_mark[sentences.ids]]
        if not len(ids):
            raise InputError(f"{origin} has no words to learn from. Check that it is the right file.")
        share = self.known[ids].mean()
        if share >= _LEAST_KNOWN:
            log.info(f"The vectors have {share:.1%} of the words in {origin}.")
        else:
            unknown = self.keys[np.bincount(ids[~self.known[ids]]).argmax()]
            log.warning(
                f"The vectors have only {share:.1%} of the words in {origin}, and lack '{unknown:.40}', for one. "
                "Others are known by their spelling alone. Vectors of the same language and subject will do better."
            )


class Lexicon:
    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors
        self.split = Splitter(vectors.tokenizer, vectors.index)
        self._guess = lru_cache(_REMEMBERED)(self._inferred)
        self._noise = lru_cache(_REMEMBERED)(
            lambda ngram: shake_128(ngram.encode(errors="replace")).digest(vectors.dim)
        )

    def read(self, texts: Iterable[str]) -> Sentences:
        return Sentences.of(map(self.split, texts))

    def look_up(self, forms: Sequence[str]) -> Words:
        keys, index = list(map(lower, forms)), self.vectors.index
        rows = np.array([index.get(form, index.get(key, -1)) for form, key in zip(forms, keys, strict=True)], np.int64)
        units = self.centred(self.vectors.matrix[rows])
        known = (rows >= 0) & units.any(axis=1)
        for place in np.flatnonzero(~known):
            units[place] = self._guess(keys[place])
        weights = np.where(known, self._weights[rows], np.float32(1))
        for place in np.flatnonzero(~known):
            if (full := _CLITICS.get(keys[place], "")) in index:  # or `'s` would count as the rarest of words
                weights[place] = self._weights[index[full]]
        return Words(keys, units, weights, known, are_marks(keys))

    def synonym(self, word: str) -> str | None:
        """The nearest other common word, if `word` is known and that is very near."""
        if (row := self.vectors.index.get(word)) is None or not word.isalpha():
            return None
        cosines = self._common @ self.centred(self.vectors.matrix[row : row + 1])[0]
        cosines[row : row + 1] = 0
        return self.vectors.words[cosines.argmax()] if cosines.max() >= _SYNONYMOUS else None

    def centred(self, matrix: Floats) -> Floats:
        """Unit rows, less the direction that all words share. A row with no direction stays zero."""
        units = normalise(matrix)
        return normalise(units - self._centre * units.any(axis=-1, keepdims=True))

    def projection(self, dim: int) -> Floats:
        """The map onto the `dim` directions in which typical words differ most."""
        units = self._common
        return np.ascontiguousarray(principal_axes(units.T @ units, dim)[1], np.float32)

    @cached_property
    def _common(self) -> Floats:
        return self.centred(self.vectors.matrix[:_TYPICAL_WORDS])

    @cached_property
    def _centre(self) -> Floats:
        units = normalise(self.vectors.matrix[:_TYPICAL_WORDS])
        centre: Floats = units.sum(axis=0) / (len(units) + 10)  # a tiny vocabulary says little of the mean
        return centre

    @cached_property
    def _weights(self) -> Floats:
        # Not `likely_counts`: saved models were fitted to exactly these weights, even for words in alphabetical order.
        counts = self.vectors.counts
        frequencies = 1 / np.arange(1, len(self.vectors) + 1) if counts is None else counts  # Zipf's law
        return np.asarray(_COMMON_SHARE / (_COMMON_SHARE + frequencies / frequencies.sum()), np.float32)

    @cached_property
    def _derivers(self) -> list[Deriver]:
        """Without analogies, and with them."""
        known = self.vectors
        return [Deriver(known.index, known.matrix, known.patterns[:n], known.subwords) for n in (0, _PATTERNS)]

    def _inferred(self, key: str) -> Floats:
        """Failing other evidence, a random direction from the spelling, so that alike strings match each other."""
        # A search by analogy is slow when it fails, as it does for most names, so it needs a known stem.
        has_stem = any(key[:end] in self.vectors.index for end in range(max(len(key) - 3, _SHORTEST_STEM), len(key)))
        if (has_stem or self.vectors.subwords) and key.isalpha():
            inference = self._derivers[has_stem].derive(key)
            if inference and (unit := self.centred(inference.vector[None])[0]).any():
                return np.asarray(unit)
        ngrams = [key, *character_ngrams(key[:_SPELT_LETTERS], 3, 3)]
        noise = np.frombuffer(b"".join(map(self._noise, ngrams)), np.int8).reshape(len(ngrams), -1)
        total = noise.sum(axis=0, dtype=np.float32) + len(ngrams) / 2
        return np.asarray(total / (np.sqrt(total @ total) or 1))


def are_marks(forms: Sequence[str]) -> Mask:
    """Punctuation. Symbols such as +, $ and % count as words."""
    return np.array([not form.isalnum() and bool(_PUNCTUATION.fullmatch(form)) for form in forms], bool)
