"""Linear interpolation of any language models."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError
from ruisui.lm.model import LanguageModel
from ruisui.lm.results import LN_10, perplexity
from ruisui.lm.vocabulary import UNKNOWN, Vocabulary
from ruisui.progress import log
from ruisui.text.reading import Corpus, Reading

_MAX_STEPS = 2_000
_TOLERANCE = 1e-5  # in log perplexity


class Mixture(LanguageModel):
    """A weighted mean of its parts' probabilities, over all their words together.

    A part gives the words that it lacks one probability, that of `<unk>`. So that it still sums to 1 here, the share
    `unknown_shares[part]` of that stays with `<unk>`, and the rest is split evenly among those words.
    """

    def __init__(
        self,
        parts: Sequence[LanguageModel],
        weights: Sequence[float],
        unknown_shares: Sequence[float],
        history: Mapping[str, Any],
    ) -> None:
        super().__init__(_union(parts), history)
        if len(weights) != len(parts) or not all(0 <= weight < np.inf for weight in weights) or not any(weights):
            raise InputError(f"--weights is {list(weights)}. Give {len(parts)} numbers of 0 or more, not all 0.")
        self.parts = tuple(parts)
        self.weights = [float(weight / sum(weights)) for weight in weights]
        self.unknown_shares = list(unknown_shares)
        self._own_ids = [part.vocabulary.encode(self.vocabulary.words) for part in parts]
        self._shares = [_shares(ids, share) for ids, share in zip(self._own_ids, unknown_shares, strict=True)]

    def _fit(self, ids: Ids) -> None:
        """Set the weights and shares that suit these held-out lines."""
        unknown = np.count_nonzero(ids == UNKNOWN)
        lacked = (np.count_nonzero(own[ids] == UNKNOWN) for own in self._own_ids)
        self.unknown_shares = [float((unknown + 1) / (tokens + 2)) for tokens in lacked]  # Laplace's rule
        self._shares = list(map(_shares, self._own_ids, self.unknown_shares))
        logs = self._part_logs(ids)
        self.weights, mean_log = _likeliest_weights(logs)
        alone, mixed = perplexity(logs.mean(axis=1, dtype=np.float64)).tolist(), float(perplexity(mean_log))
        self.history |= {"valid_perplexity": mixed, "part_perplexities": alone}
        log.info(
            f"Fitted the weights on {len(ids):,} tokens. Their perplexity is {mixed:,.2f}, which is "
            f"{max(1 - mixed / min(alone), 0):.1%} below that of the best part."
        )

    def info(self) -> dict[str, Any]:
        return {**super().info(), "parts": [part.history.get("method") for part in self.parts], "weights": self.weights}

    def log_probabilities(self, ids: Ids) -> Floats:
        scaled, scale = _scaled(self._part_logs(ids))
        mixed = sum(weight * row for weight, row in zip(self.weights, scaled, strict=True))
        return np.asarray(np.log10(np.maximum(mixed, np.finfo(np.float64).tiny)) + scale, np.float32)

    def _part_logs(self, ids: Ids) -> Floats:
        """A row of log probabilities for each part, over the whole vocabulary."""
        parts = zip(self.parts, self._own_ids, self._shares, strict=True)
        return np.array([part.log_probabilities(own[ids]) + np.log10(shares[ids]) for part, own, shares in parts])

    def distribution(self, line: Ids) -> Floats:
        total = np.zeros(len(self.vocabulary), np.float32)
        for part, own, shares, weight in zip(self.parts, self._own_ids, self._shares, self.weights, strict=True):
            total += weight * shares * part.distribution(own[line])[own]
        return total


def mix(
    parts: Sequence[LanguageModel],
    valid: Corpus | None = None,
    *,
    weights: Sequence[float] | None = None,
    encoding: str | None = None,
    column: str | None = None,
    threads: int = 0,
) -> Mixture:
    """Interpolate models, with the weights that make the held-out text `valid` likeliest, or with given `weights`."""
    if len(parts) < 2 or not all(isinstance(part, LanguageModel) for part in parts):
        raise InputError(f"A mixture takes two or more models, not {parts!r:.80}. In Python, open each with lm.load.")
    if (valid is None) == (weights is None):
        raise InputError("Give either --valid, a held-out text to fit the weights on, or --weights.")
    even = [0.5] * len(parts)
    mixture = Mixture(parts, even if weights is None else weights, even, {"method": "mixture"})
    if valid is not None:
        from ruisui.lm.scoring import read_whole
        from ruisui.text.sources import Sources

        sources = Sources(valid, Reading(encoding=encoding, column=column))
        mixture._fit(read_whole(mixture.vocabulary, sources, threads, "--valid").ids)
    return mixture


def _union(parts: Sequence[LanguageModel]) -> Vocabulary:
    first, *others = (part.vocabulary.tokenizer for part in parts)
    if other := next((tokenizer for tokenizer in others if tokenizer != first), None):
        raise InputError(
            f"The models split text differently: {first.to_json()!s:.100} and {other.to_json()!s:.100}. "
            "Train them with the same --tokenizer and its options."
        )
    return Vocabulary(list(dict.fromkeys(chain.from_iterable(part.vocabulary.words for part in parts))), first)


def _shares(own_ids: Ids, unknown_share: float) -> Floats:
    """For each word of the mixture, its share of the probability of what a part takes it for."""
    shares = np.ones(len(own_ids), np.float32)
    if lacked := np.count_nonzero(own_ids == UNKNOWN) - 1:
        shares[own_ids == UNKNOWN] = (1 - unknown_share) / lacked
        shares[UNKNOWN] = unknown_share
    return shares


def _scaled(logs: Floats) -> tuple[NDArray[np.float64], Floats]:
    """Probabilities relative to the highest for each token, so that they cannot all underflow; and its logarithm."""
    highest = logs.max(axis=0)
    return np.exp(np.multiply(logs - highest, LN_10, dtype=np.float64)), highest


def _likeliest_weights(logs: Floats) -> tuple[list[float], float]:
    """Expectation maximisation. Returns the weights, and the mean log probability under them."""
    scaled, scale = _scaled(logs)
    weights = np.full(len(logs), 1 / len(logs))
    for _ in range(_MAX_STEPS):
        gradient = scaled @ (1 / (weights @ scaled)) / len(scale)
        if gradient.max() - 1 < _TOLERANCE:  # the likelihood is concave, so this bounds what is left to gain
            break
        weights *= gradient
    return weights.tolist(), float(np.mean(np.log10(weights @ scaled) + scale))
