"""The loss that JAX differentiates. The head's softmax is exact, and a band's is estimated from a sample of it."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import jax
import jax.numpy as jnp

from ruisui.lm.networks.backend import NEVER, Array, Arrays, Backend
from ruisui.lm.networks.network import Network
from ruisui.neural.dropout import dropout
from ruisui.neural.products import dot
from ruisui.neural.recurrence import recur
from ruisui.neural.step import Rows


class Tail(NamedTuple):
    """The targets that are in bands, padded with band 0, and the rivals that they share."""

    places: Array  # in the batch
    targets: Array
    bands: Array
    biases: Array
    rivals: Array
    rival_bands: Array
    rival_biases: Array
    rival_weights: Array  # how many words of its band each stands for


class Inputs(NamedTuple):
    ids: Array
    targets: Array
    counted: Array
    head_places: Array
    head_biases: Array
    tail: Tail | None
    features: Array | None
    seed: Array


class _Training(Backend):
    xp = jnp
    dot = staticmethod(dot)
    recur = staticmethod(recur)

    def __init__(self, share: float, seed: Array) -> None:
        self._share, self._seed, self._layers = share, seed, count()

    def drop(self, values: Array) -> Array:
        return dropout(values, self._share, self._seed, next(self._layers))


@dataclass(frozen=True)
class Objective:
    network: Network
    dropout: float
    shrinkage: float
    """The weight of half a word vector's squared length, for each token."""

    def __call__(self, weights: Arrays, rows: Rows, inputs: Inputs, memory: Arrays) -> tuple[Array, Array, Arrays]:
        backend, (vectors, head, *tail_rows) = _Training(self.dropout, inputs.seed), rows["words"]
        predictors, attention, memory = self.network.read(backend, weights, inputs.ids, vectors, memory)
        if inputs.features is not None:
            predictors += dot(backend.drop(inputs.features), weights["features"])
        predictors = predictors.reshape(inputs.ids.size, -1)

        logs = _log_softmax_at(dot(predictors, head, 1) + inputs.head_biases, inputs.head_places)
        squares = jnp.sum(head**2)
        if tail := inputs.tail:
            logs = logs.at[tail.places].add(_within_bands(predictors[tail.places], tail, *tail_rows))
            squares += jnp.sum(tail.rival_weights[:, None] * tail_rows[1] ** 2)
        logs = logs.reshape(inputs.ids.shape)
        if attention:
            logs = attention.mix(backend, logs, inputs.targets)
        tokens = inputs.counted.sum()
        penalty = self.shrinkage * tokens * squares / 2  # it steers, but is no part of the loss that is reported
        return penalty - jax.lax.stop_gradient(penalty) - jnp.sum(logs * inputs.counted), tokens, memory


def _within_bands(predictors: Array, tail: Tail, targets: Array, rivals: Array) -> Array:
    own = jnp.sum(predictors * targets, axis=1) + tail.biases
    scores = dot(predictors, rivals, 1) + (tail.rival_biases + jnp.log(tail.rival_weights))
    competes = (tail.bands[:, None] == tail.rival_bands) & (tail.targets[:, None] != tail.rivals)
    return -jax.nn.softplus(jax.nn.logsumexp(jnp.where(competes, scores, NEVER), axis=1) - own)


def _log_softmax_at(scores: Array, places: Array) -> Array:
    is_chosen = places[:, None] == jnp.arange(scores.shape[1])
    return jnp.where(is_chosen, scores, 0).sum(axis=1) - jax.nn.logsumexp(scores, axis=1)
