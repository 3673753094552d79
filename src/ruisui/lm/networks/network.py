"""From words to the vector that predicts the next one: Bengio's window, Mikolov's recurrence, or Kiros's sum.

Text runs down several lanes at once, line after line, a few steps at a time. A `memory` joins one stretch to the next.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ruisui.lm.networks import cache
from ruisui.lm.networks.backend import Array, Arrays, Backend, Pair
from ruisui.lm.vocabulary import END


def _lstm(xp: Any, gates: Array, contents: Array) -> Pair:
    """The input gate is one less the forget gate, which saves a quarter of the work and bounds the contents."""
    forget, show, fresh = xp.split(gates, 3, axis=-1)
    contents = fresh + (0.5 + 0.5 * forget) * (contents - fresh)
    return (0.5 + 0.5 * show) * xp.tanh(contents), contents


def _elman(xp: Any, gates: Array, contents: Array) -> Pair:
    return gates, contents


CELLS = {"lstm": (_lstm, 3), "elman": (_elman, 1)}  # with the number of gates for each unit


class Readout(NamedTuple):
    predictors: Array
    """A word's score is its vector's product with these."""
    attention: cache.Attention | None
    memory: Arrays


@dataclass(frozen=True)
class Network:
    """The shape of a model. Each field but `features` is the option of the same name."""

    dim: int
    hidden: int
    layers: int
    order: int  # of the window; a recurrent network's is 2
    cell: str | None
    direct: bool
    cache: int
    features: int

    def shapes(self) -> dict[str, tuple[int, ...]]:
        window = width = (self.order - 1) * self.dim
        shapes: dict[str, tuple[int, ...]] = {}
        for layer in range(self.layers):
            gates = self.hidden * (CELLS[self.cell][1] if self.cell else 1)
            shapes |= {f"input{layer}": (width, gates), f"bias{layer}": (gates,)}
            shapes |= {f"recurrent{layer}": (self.hidden, gates)} if self.cell else {}
            width = self.hidden
        shapes |= {"output": (width, self.dim), "bias": (self.dim,)}
        shapes |= {"direct": (window, self.dim)} if self.direct else {}
        shapes |= {"features": (self.features, self.dim)} if self.features else {}
        return shapes | (cache.shapes(width) if self.cache else {})

    def blank_memory(self, lanes: int) -> Arrays:
        memory: Arrays = {"age": np.zeros((1, lanes), np.int32)}
        memory["window"] = np.zeros((self.order - 2, lanes, self.dim), np.float32)
        for layer in range(self.layers if self.cell else 0):
            memory[f"state{layer}"] = np.zeros((2, lanes, self.hidden), np.float32)
        return memory | (cache.blank_memory(lanes, self.cache) if self.cache else {})

    def read(self, backend: Backend, weights: Arrays, ids: Array, vectors: Array, memory: Arrays) -> Readout:
        """`vectors` are those of the `ids`. An `END` among them starts a line, and nothing before it is seen."""
        xp, dot = backend.xp, backend.dot
        steps = xp.arange(len(ids), dtype=xp.int32)[:, None]
        ages = steps - xp.maximum.accumulate(xp.where(ids == END, steps, -1 - memory["age"]), axis=0)
        after = {"age": ages[-1:]}

        recent = xp.concatenate([memory["window"], backend.drop(vectors * self.dim**0.5)])
        after["window"] = recent[len(ids) :]
        lags = range(self.order - 1)
        values = window = xp.concatenate(
            [recent[lags[-1] - lag :][: len(ids)] * (ages >= lag)[..., None] for lag in lags], axis=-1
        )
        for layer in range(self.layers):
            values = dot(values, weights[f"input{layer}"]) + weights[f"bias{layer}"]
            if self.cell:
                cell, keeps = partial(CELLS[self.cell][0], xp), (ages > 0)[..., None].astype(xp.float32)
                before = memory[f"state{layer}"]
                values, state = backend.recur(cell, values, weights[f"recurrent{layer}"], keeps, (before[0], before[1]))
                after[f"state{layer}"] = xp.stack(state)
            else:
                values = xp.tanh(values)
            values = backend.drop(values)

        predictors = dot(values, weights["output"]) + weights["bias"]
        if self.direct:
            predictors += dot(window, weights["direct"])
        if not self.cache:
            return Readout(predictors, None, after)
        attention, kept = cache.attend(backend, weights, values, ids, ages, memory)
        return Readout(predictors, attention, after | kept)
