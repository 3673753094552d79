"""A pointer into the line so far, after Merity's pointer sentinel: a word that has been used is likely to come again.

One softmax covers the recent words and a sentinel. The sentinel's share goes to the output layer, so the sum stays 1.
"""

from typing import NamedTuple

import numpy as np

from ruisui.lm.networks.backend import NEVER, Array, Arrays, Backend
from ruisui.lm.vocabulary import UNKNOWN

_KEY = 48  # numbers
_MOST = 30.0  # the highest score, so that exponentials stay finite and the sentinel keeps a share


class Attention(NamedTuple):
    odds: Array
    """For each lane, step and place, its share over the sentinel's."""
    words: Array
    """The word at each lane and place."""

    def mix(self, backend: Backend, logs: Array, targets: Array) -> Array:
        """The natural log probability of each target, from the one that the output layer gives it."""
        xp = backend.xp
        copied = xp.where(self.words[:, None] == targets.T[..., None], self.odds, 0).sum(axis=-1).T
        copied = xp.where(copied > 1e-30, xp.log(xp.maximum(copied, 1e-30)), NEVER)
        return xp.logaddexp(logs, copied) - xp.log1p(self.odds.sum(axis=-1).T)


def shapes(width: int) -> dict[str, tuple[int, ...]]:
    return {"pointer": (width, 3 * _KEY), "pointer_bias": (3 * _KEY,)}


def blank_memory(lanes: int, size: int) -> Arrays:
    return {
        "words": np.zeros((size - 1, lanes), np.int32),
        "keys": np.zeros((size - 1, lanes, _KEY), np.float32),
        "lead": np.zeros((1, lanes, _KEY), np.float32),
    }


def attend(
    backend: Backend, weights: Arrays, values: Array, ids: Array, ages: Array, memory: Arrays
) -> tuple[Attention, Arrays]:
    """A word's key comes from the states before and after it, so a query can ask what it is or what it followed."""
    xp, steps, size = backend.xp, len(ids), len(memory["words"]) + 1
    queries, own, leads = xp.split(backend.dot(values, weights["pointer"]) + weights["pointer_bias"], 3, axis=-1)
    leads = xp.concatenate([memory["lead"], leads])
    keys = xp.concatenate([memory["keys"], own + leads[:-1]])
    words = xp.concatenate([memory["words"], ids])

    lags = (np.arange(steps)[:, None] + size - 1 - np.arange(len(words))).astype(np.int32)
    queries = queries.transpose(1, 0, 2)
    # A query's first number also lowers every score, which is the sentinel, and its second favours recent words.
    scores = (queries * _KEY**-0.5) @ keys.transpose(1, 2, 0)
    scores += queries[..., :1] - 3 - (1 + queries[..., 1:2]) * (np.log1p(np.abs(lags), dtype=np.float32) / 2)
    # Two unknown words are seldom the same word, so <unk> is never copied.
    is_open = (lags >= 0) & (lags < xp.minimum(ages, size).T[..., None]) & (words.T > UNKNOWN)[:, None]
    odds = xp.where(is_open, xp.exp(xp.minimum(scores, _MOST)), 0)
    return Attention(odds, words.T), {"words": words[steps:], "keys": keys[steps:], "lead": leads[-1:]}
