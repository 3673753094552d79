"""The network as JAX trains it: its start, its dropout and its loss."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np

from ruisui.arrays import Floats, Ids, Mask
from ruisui.neural.dropout import dropout
from ruisui.neural.products import dot
from ruisui.neural.step import Rows
from ruisui.tagging.datasets import PREDICATES, Dataset
from ruisui.tagging.layers import LEAST_VARIANCE
from ruisui.tagging.likelihood import path_loss
from ruisui.tagging.network import DROPOUT, Architecture, Array, Frames, Layout, Network
from ruisui.tagging.spans import OUTSIDE
from ruisui.tagging.tasks import Task

_TABLE_DROPOUT = 0.3


class Inputs(NamedTuple):
    vectors: Floats
    layout: Layout
    frames: Frames | None
    path: Ids
    counted: Mask
    seed: np.uint32


@dataclass(frozen=True, eq=False)
class TaskLoss:
    task: Task
    architecture: Architecture
    noise: float
    """What every share of dropout is multiplied by."""
    margin: float
    """By which O must lose inside a span. Without it, a model that has learned its names by heart misses new ones."""

    @classmethod
    def of(cls, dataset: Dataset, task: Task, architecture: Architecture, epochs: int) -> Self:
        """The more `epochs`, the more dropout; the rarer spans are, the wider the margin."""
        outside = sum(example.tags.count(OUTSIDE) for example in dataset.examples)
        is_of_spans = task.kind == "spans" and task.name != PREDICATES
        odds = max(outside / (dataset.size - outside), 1) if is_of_spans else 1
        return cls(task, architecture, min((epochs / 15) ** 0.45, 2.2), 1.25 * math.log(odds))

    @property
    def untrained(self) -> float:
        """A bound on the loss of a guess, for each word."""
        return math.log(len(self.task.states) + 2) + self.margin

    def __call__(self, weights: Mapping[str, Array], rows: Rows, inputs: Inputs) -> tuple[jax.Array, jax.Array]:
        network, layout = TrainingNetwork(weights, self.architecture, self.noise, inputs.seed), inputs.layout
        x = network.encode(network.embed(network.look_up(rows["words"][0], rows["affixes"][0], inputs.vectors)), layout)
        if inputs.frames:
            x, layout = network.relate(x, inputs.frames, self.task), inputs.frames.layout
        scores, transitions = network.score(x, self.task), network.transitions(self.task)
        scores += self.margin * ((inputs.path[:, None] != 0) & (jnp.arange(scores.shape[1]) == 0))  # O is state 0
        return path_loss(scores, transitions, layout, inputs.path, inputs.counted), inputs.counted.sum()


@dataclass(frozen=True)
class TrainingNetwork(Network):
    noise: float
    seed: Array
    _layers: Iterator[int] = field(default_factory=count)

    def embed(self, rows: Array) -> Array:
        return self.affine("embedding", rows)

    def look_up(self, words: Array, affixes: Array, vectors: Array) -> Array:
        learned = self.thin(jnp.hstack([words, affixes.sum(axis=1)]), _TABLE_DROPOUT)
        return jnp.hstack([learned, self.thin(vectors, DROPOUT)])

    def affine(self, name: str, x: Array) -> Array:
        return dot(x, self.weights[name]) + self.weights[f"{name}.bias"]

    def residual(self, name: str, x: Array, layout: Layout, step: int, dropout: float) -> Array:
        scaled = x * (jnp.vecdot(x, x)[:, None] / x.shape[1] + LEAST_VARIANCE) ** -0.5
        windows = self.windows(self.thin(scaled, dropout), layout, (-step, 0, step))
        return x + jnp.maximum(self.affine(name, windows), 0)

    def thin(self, x: Array, share: float) -> Array:
        return dropout(x, min(share * self.noise, 0.55), self.seed, next(self._layers))

    def windows(self, x: Array, layout: Layout, offsets: Sequence[int]) -> Array:
        """By shifting, since the gradient of a look-up is a slow scatter."""
        reach = max(offsets)
        padded = jnp.pad(x, ((reach, reach), (0, 0)))
        is_inside = ((layout.before >= -offset) & (layout.after >= offset) for offset in offsets)
        shifted = (padded[reach + offset :][: len(x)] for offset in offsets)
        return jnp.hstack([rows * mask[:, None] for rows, mask in zip(shifted, is_inside, strict=True)])

    def max_over_time(self, x: Array, layout: Layout) -> Array:
        starts = jnp.arange(len(x)) - layout.before
        return jax.ops.segment_max(x, starts, len(x), indices_are_sorted=True)[starts]


def random_weights(shapes: Mapping[str, tuple[int, ...]], random: np.random.Generator) -> dict[str, Floats]:
    """Outputs start at zero, so that the first loss is that of a guess."""
    spreads = {"bias": 0, "output": 0, "transitions": 0, "max": 0.1, "distance": 3}
    return {
        name: random.normal(0, spreads.get(name.split(".")[-1], 0.7) / shape[0] ** 0.5, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
