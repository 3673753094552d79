"""The network, written once for two array libraries: JAX trains it, and NumPy and the kernels of `layers` run it.

Sentences lie end to end in one array, with a row for each word.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.tagging import layers
from ruisui.tagging.tasks import Task

Array: TypeAlias = Any
"""Of NumPy or of JAX."""
Architecture: TypeAlias = Literal["window", "sentence", "linear"]

TABLE_DIM = 64
WIDTH = 128
_STEPS = (1, 1, 2)  # for each layer, how far apart the three words are that it joins
CONTEXT = sum(_STEPS)  # words on each side that the shared layers see
_ROLE_STEPS = (1, 2, 4, 1)
_LINEAR_WINDOW = (-2, -1, 0, 1, 2)
_POOLED = 32  # features whose max over time is taken
_SIGNS = 64
_FARTHEST = 24  # from a predicate; greater distances look alike
_TRANSITION_GAIN = 4  # so that transitions learn as fast as scores, which many weights move at once
DROPOUT, _ROLE_DROPOUT = 0.2, 0.1


class Layout(NamedTuple):
    """For each row, how many words of its sentence come before it and after it."""

    before: Ids
    after: Ids

    @classmethod
    def of(cls, lengths: Sequence[int], rows: int = 0) -> Self:
        """Any more `rows` are filled with sentences of one word."""
        places = [*map(range, lengths), [0] * (rows - sum(lengths))]
        return cls(np.fromiter(chain(*places), np.int32), np.fromiter(chain(*map(reversed, places)), np.int32))


class Frames(NamedTuple):
    """The words around each predicate, end to end, as rows of the sentences' array."""

    layout: Layout
    words: Ids
    predicates: Ids

    @classmethod
    def of(cls, frames: Sequence[tuple[int, int, int]], rows: int = 0) -> Self:
        """From the start, the end and the predicate of each."""
        starts, ends, predicates = np.array(frames, np.int32).T
        lengths = ends - starts
        layout = Layout.of(lengths.tolist(), rows)
        filling = 0, len(layout.before) - lengths.sum()
        starts, predicates = (np.pad(np.repeat(part, lengths), filling) for part in (starts, predicates))
        return cls(layout, starts + layout.before, predicates)


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Array]
    architecture: Architecture
    _panels: dict[str, Floats] = field(default_factory=dict, init=False)

    def encode(self, x: Array, layout: Layout) -> Array:
        """Each word in its context. All tasks share this."""
        if self.architecture == "linear":
            return self.thin(self.affine("window", self.windows(x, layout, _LINEAR_WINDOW)), DROPOUT)
        return self._convolve("shared", x, layout, _STEPS, DROPOUT)

    def relate(self, x: Array, frames: Frames, task: Task) -> Array:
        """Each word as a predicate sees it. What depends on one word alone is computed once for the sentence."""
        xp, name = x.__array_namespace__(), task.name
        distances = xp.clip(frames.words - frames.predicates, -_FARTHEST, _FARTHEST)
        pairs = (
            self.affine(f"{name}.word", x)[frames.words]
            + self.affine(f"{name}.predicate", x)[frames.predicates]
            + self.weights[f"{name}.distance"][distances + _FARTHEST]
        )
        if self.architecture == "linear":
            return pairs
        # Signs of what lies between the two, such as a comma or another verb, as differences of running sums.
        sums = xp.cumsum(xp.maximum(self.affine(f"{name}.signs", x), 0), axis=0)
        left, right = xp.minimum(frames.words, frames.predicates), xp.maximum(frames.words, frames.predicates)
        pairs += self.affine(f"{name}.between", xp.tanh((sums[xp.maximum(right - 1, left)] - sums[left]) / 4))
        return self._convolve(f"{name}.frame", pairs, frames.layout, _ROLE_STEPS, _ROLE_DROPOUT)

    def score(self, x: Array, task: Task) -> Array:
        return self.affine(f"{task.name}.output", x)

    def transitions(self, task: Task) -> Array:
        return _TRANSITION_GAIN * self.weights[f"{task.name}.transitions"] + task.penalties

    def _convolve(self, name: str, x: Array, layout: Layout, steps: Sequence[int], dropout: float) -> Array:
        """A time-delay network: layers that each add to a word what they see in a window around it."""
        for layer, step in enumerate(steps):
            if layer == len(steps) - 2 and f"{name}.max" in self.weights:
                x = x + self.affine(f"{name}.max", self.max_over_time(x[:, -_POOLED:], layout))
            x = self.residual(f"{name}.{layer}", x, layout, step, dropout)
        return self.thin(x, dropout)

    # Training replaces the rest.

    def embed(self, rows: Array) -> Array:
        """All that depends on a word alone, and so can be remembered. That includes the first layer's products."""
        x = self.affine("embedding", rows)
        return x if self.architecture == "linear" else np.concatenate([x, self._products("shared.0", x)], axis=1)

    def affine(self, name: str, x: Array) -> Array:
        if name not in self._panels:
            self._panels[name] = layers.packed(self.weights[name], self.weights[f"{name}.bias"])
        return layers.affine(x, self._panels[name], self.weights[name].shape[1])

    def residual(self, name: str, x: Array, layout: Layout, step: int, dropout: float) -> Array:
        products = x if name == "shared.0" else self._products(name, x)
        return layers.add_window(x, products, self.weights[f"{name}.bias"][None], *layout, step)

    def _products(self, name: str, x: Floats) -> Floats:
        """Of each word with the three parts of a window's matrix."""
        if name not in self._panels:
            self._panels[name] = layers.packed(np.hstack(np.vsplit(self.weights[name], 3)), np.zeros(3 * WIDTH, "f"))
        return layers.affine(x, self._panels[name], 3 * WIDTH)

    def thin(self, x: Array, share: float) -> Array:
        return x

    def windows(self, x: Array, layout: Layout, offsets: Sequence[int]) -> Array:
        """For each row, those at these offsets side by side, with zeros for any beyond its sentence."""
        near = x.take(np.arange(len(x))[:, None] + offsets, axis=0, mode="clip")
        near[(layout.before[:, None] < np.negative(offsets)) | (layout.after[:, None] < offsets)] = 0
        return near.reshape(len(x), len(offsets) * x.shape[1])

    def max_over_time(self, x: Array, layout: Layout) -> Array:
        starts = np.flatnonzero(layout.before == 0)
        return np.repeat(np.maximum.reduceat(x, starts), layout.after[starts] + 1, axis=0)


def shapes(architecture: Architecture, tasks: Sequence[Task], vector_dim: int) -> dict[str, tuple[int, ...]]:
    """Every weight's shape, by name."""
    is_deep = architecture != "linear"
    affine = {"embedding": (2 * TABLE_DIM + vector_dim, WIDTH)}
    if is_deep:
        affine |= _stack("shared", _STEPS, pools=architecture == "sentence")
    else:
        affine["window"] = len(_LINEAR_WINDOW) * WIDTH, WIDTH
    plain: dict[str, tuple[int, ...]] = {}
    for task in tasks:
        name, states = task.name, len(task.states)
        affine[f"{name}.output"] = WIDTH, states
        plain[f"{name}.transitions"] = states + 1, states + 1
        if task.kind == "roles":
            plain[f"{name}.distance"] = 2 * _FARTHEST + 1, WIDTH
            affine |= {f"{name}.word": (WIDTH, WIDTH), f"{name}.predicate": (WIDTH, WIDTH)}
        if task.kind == "roles" and is_deep:
            affine |= {f"{name}.signs": (WIDTH, _SIGNS), f"{name}.between": (_SIGNS, WIDTH)}
            affine |= _stack(f"{name}.frame", _ROLE_STEPS, pools=True)
    return {**affine, **{f"{name}.bias": shape[1:] for name, shape in affine.items()}, **plain}


def _stack(name: str, steps: Sequence[int], pools: bool) -> dict[str, tuple[int, int]]:
    stack = {f"{name}.{layer}": (3 * WIDTH, WIDTH) for layer in range(len(steps))}
    return stack | ({f"{name}.max": (_POOLED, WIDTH)} if pools else {})
