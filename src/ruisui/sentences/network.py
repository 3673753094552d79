"""Layers and their gradients, by hand: JAX would compile anew for each shape of forest.

A layer returns its output and a function that takes the output's gradient, adds to the weights' gradients, and returns
the input's. Arrays keep the type of the weights, so that the tests can check all of it in float64.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel
from ruisui.sentences.forest import Forest

Backward: TypeAlias = Callable[[Floats], Floats]
Passed: TypeAlias = tuple[Floats, Backward]
Layer: TypeAlias = Callable[[Floats], Passed]
Weights: TypeAlias = dict[str, Floats]


class Network:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.touched: dict[str, Counts] = {}
        """The rows of each table that have a gradient."""

    @cached_property
    def gradients(self) -> Weights:
        return {name: np.zeros_like(array) for name, array in self.weights.items()}

    def affine(self, name: str, inputs: Floats) -> Passed:
        """The last row of the weights is the bias."""
        matrix = self.weights[name]
        outputs = inputs @ matrix[:-1]
        outputs += matrix[-1]

        def backward(gradient: Floats) -> Floats:
            self.gradients[name][:-1] += inputs.T @ gradient
            self.gradients[name][-1] += gradient.sum(axis=0)
            return gradient @ matrix[:-1].T

        return outputs, backward

    def tanh(self, name: str, inputs: Floats) -> Passed:
        outputs, backward = self.affine(name, inputs)
        np.tanh(outputs, out=outputs)
        return outputs, lambda gradient: backward(gradient * (1 - outputs * outputs))

    def relu(self, name: str, inputs: Floats) -> Passed:
        outputs, backward = self.affine(name, inputs)
        np.maximum(outputs, 0, out=outputs)
        return outputs, lambda gradient: backward(gradient * (outputs > 0))

    def embed(self, name: str, rows: Counts) -> Passed:
        """A row of a table for each input, or the sum of several if `rows` has columns."""
        columns = np.atleast_2d(rows.T)

        def backward(gradient: Floats) -> Floats:
            for column in columns:
                add_rows(self.gradients[name], column, gradient)
            self.touched[name] = np.unique(rows)
            return gradient

        return self.weights[name][columns].sum(axis=0), backward


def initial(random: np.random.Generator, inputs: int, outputs: int, scale: float = 1) -> Floats:
    """Weights for `affine`, which keep the inputs' variance if `scale` is 1."""
    matrix = random.normal(0, scale / inputs**0.5, (inputs + 1, outputs)).astype(np.float32)
    matrix[-1] = 0
    return matrix


def averaging(dim: int, share: float = 0.5) -> Floats:
    """Weights for `affine` that take this share of each of two children."""
    return np.vstack([np.eye(dim), np.eye(dim), np.zeros(dim)], dtype=np.float32) * np.float32(share)


def unit_length(inputs: Floats) -> Passed:
    scales = 1 / np.sqrt(np.vecdot(inputs, inputs) + 1e-12)[:, None]
    units = inputs * scales
    return units, lambda gradient: (gradient - units * np.vecdot(gradient, units)[:, None]) * scales


def dropout(inputs: Floats, rate: float, random: np.random.Generator | None) -> Passed:
    if random is None:
        return inputs, lambda gradient: gradient
    draws = np.frombuffer(random.bytes(inputs.size), np.uint8).reshape(inputs.shape)
    mask = (draws >= 256 * rate) * np.float32(1 / (1 - rate))
    return inputs * mask, lambda gradient: gradient * mask


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def cross_entropy(logits: Floats, classes: Counts) -> tuple[float, Floats]:
    """The summed loss, and its gradient."""
    gradient, right = softmax(logits), (np.arange(len(classes)), classes)
    loss = -float(np.log(gradient[right] + 1e-30).sum())
    gradient[right] -= 1
    return loss, gradient


def compose(forest: Forest, leaves: Floats, layer: Layer) -> Passed:
    """A vector for every node. `layer` takes rows that hold two children side by side, and gives their parents."""
    width = leaves.shape[1]
    nodes = np.empty((len(forest), width), leaves.dtype)
    nodes[: forest.leaves] = leaves
    backwards = []
    for level in forest.levels:
        nodes[level], through = layer(nodes[forest.children[level]].reshape(-1, 2 * width))
        backwards.append(through)

    def backward(gradient: Floats) -> Floats:
        """Back-propagation through structure (Goller and Küchler 1996). It uses up `gradient`."""
        for level, through in zip(reversed(forest.levels), reversed(backwards), strict=True):
            add_rows(gradient, forest.children[level].ravel(), through(gradient[level]).reshape(-1, width))
        return gradient[: forest.leaves]

    return nodes, backward


def add_rows(target: Floats, rows: Counts | Ids, values: Floats) -> None:
    """`target[rows] += values`, in which a row may be named twice."""
    _add_rows(target, np.ascontiguousarray(rows, np.int64), np.ascontiguousarray(values, target.dtype))


@kernel
def _add_rows(target: Floats, rows: Counts, values: Floats) -> None:
    for place in range(len(rows)):
        row, value = target[rows[place]], values[place]
        for column in range(len(row)):
            row[column] += value[column]
