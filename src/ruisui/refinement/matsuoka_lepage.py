"""Matsuoka and Lepage's retraining of word vectors on formal analogies, as published.

Equation numbers are those of their paper, 形式的類推関係を用いた単語表現再学習.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Floats, Ids, Mask
from ruisui.errors import DivergedError, InputError
from ruisui.formal import Clusters, TooManyAnalogiesError, clusters
from ruisui.formal.analogy import normalised
from ruisui.formal.clustering import Batch
from ruisui.jit import kernel
from ruisui.progress import bar, log

# The four examples of an analogy A B C D (section 4.1), and their formal scores.
_ORDERS = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [1, 0, 2, 3], [0, 1, 3, 2]])
_FORMAL_SCORES = np.array([1, 1, 0, 0], np.float32)

_FLOATS_PER_CALL = 1 << 26


@dataclass(frozen=True)
class Settings:
    """The first four are the paper's values. It does not give the others."""

    sample: int = 10_000
    iterations: int = 150
    lr: float = 0.1
    variance: float = 0.01
    decay: float = 0.95
    """The factor on the learning rate after each iteration."""
    l2: float = 1.0
    """The weight of equation 7's second term."""
    max_analogies: int = 3_687
    """As many as the paper found. Exact clustering finds more, and this many are drawn from them."""
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"sample": 4, "iterations": 1, "max_analogies": 1, "lr": 1e-12, "variance": 1e-12}
        for setting in fields(self):
            value, lowest = getattr(self, setting.name), least.get(setting.name, 0)
            highest = 1 if setting.name == "decay" else math.inf
            if not (math.isfinite(value) and lowest <= value <= highest):
                raise InputError(
                    f"The setting {setting.name} is {value}, which is not from {lowest} to {highest}. "
                    f"Its default is {setting.default}."
                )


class Result(NamedTuple):
    matrix: Floats
    costs: list[float]
    """Equation 7 for each example on average, before training and after each iteration: the paper's Figure 2."""
    weights: Floats
    """W. Its large entries are the dimensions that carry the analogies."""
    cluster_sizes: dict[int, int]
    """How many clusters there are of each size: the paper's Figure 1."""
    analogies: Ids
    """The rows A, B, C and D of each analogy that was trained on."""


class Examples(NamedTuple):
    rows: Ids
    scores: Floats
    """The formal score: 1 for a positive example and 0 for a negative."""


class State(NamedTuple):
    """A word's vector is its start plus its move. The parameters S of equation 7 are the moves and W."""

    start: Floats
    moves: Floats
    weights: Floats


def retrain(words: Sequence[str], matrix: Floats, settings: Settings) -> Result:
    """Sample words, cluster them, extract analogies, and descend the cost. Other words' rows stay as they are."""
    random = np.random.default_rng(settings.seed)
    matrix = np.array(matrix, np.float32, order="C")
    if matrix.ndim != 2 or len(matrix) != len(words):
        raise InputError(
            f"There are {len(words):,} words, but the matrix has shape {matrix.shape}. Give a row for each."
        )
    lengths = np.sqrt(np.vecdot(matrix, matrix))
    analogies, cluster_sizes = _find_analogies(words, np.isfinite(lengths) & (lengths > 0), settings, random)
    if not len(analogies):
        log.warning("The words drawn have no formal analogies, so the vectors are unchanged.")
        return Result(matrix, [], np.zeros(matrix.shape[1], np.float32), cluster_sizes, analogies)

    rows, places = np.unique(analogies, return_inverse=True)
    quadruples = places.reshape(-1, 4)[:, _ORDERS].reshape(-1, 4).astype(np.int32)
    log.info("Training on %s examples from %s analogies.", f"{len(quadruples):,}", f"{len(analogies):,}")
    examples = Examples(quadruples, np.tile(_FORMAL_SCORES, len(analogies)))
    # At unit length, the paper's rate and variance suit vectors of any scale.
    moves, weights, costs = _train(matrix[rows] / lengths[rows, None], examples, settings, random)
    matrix[rows] += moves * lengths[rows, None]
    return Result(matrix, costs, weights, cluster_sizes, analogies)


def _find_analogies(
    words: Sequence[str], usable: Mask, settings: Settings, random: np.random.Generator
) -> tuple[Ids, dict[int, int]]:
    """Cluster a sample of the words, and draw distinct analogies evenly from all that the clusters imply."""
    row_of = {normalised(words[row]): row for row in reversed(np.flatnonzero(usable).tolist())}
    found = _cluster_sample(sorted(row_of, key=row_of.__getitem__), settings)
    sizes: Counter[int] = Counter()
    drawn, seen = np.zeros((0, 4), np.int32), 0
    for batch in found.batches():
        sizes.update(batch.sizes.tolist())
        count = int((batch.sizes * (batch.sizes - 1) // 2).sum())
        seen += count
        wanted = min(settings.max_analogies, seen)
        new = min(max(random.binomial(wanted, count / seen), wanted - len(drawn)), count)
        kept = random.permutation(drawn)[: wanted - new]
        drawn = np.concatenate((kept, _analogies_at(batch, random.choice(count, new, replace=False))))

    # All eight ways to write an analogy have the same diagonals, and clusters may overlap.
    by_diagonals = {frozenset((frozenset((a, d)), frozenset((b, c)))): (a, b, c, d) for a, b, c, d in drawn.tolist()}
    rows = [[row_of[found.words[i]] for i in analogy] for analogy in by_diagonals.values() if len(set(analogy)) == 4]
    return np.array(rows, np.int32).reshape(-1, 4), dict(sorted(sizes.items()))


def _cluster_sample(words: list[str], settings: Settings) -> Clusters:
    sample = min(settings.sample, len(words))
    while True:
        try:
            return clusters(words, draw=sample, seed=settings.seed)
        except TooManyAnalogiesError:
            log.warning("%s of these words have too many analogies, so a quarter of them are drawn.", f"{sample:,}")
            sample //= 4


def _analogies_at(batch: Batch, numbers: Counts) -> Ids:
    """Number the analogies by their later pair, which forms one with each pair before it in its cluster."""
    earlier = np.arange(len(batch.pairs)) - np.repeat(np.cumsum(batch.sizes) - batch.sizes, batch.sizes)
    ends = np.cumsum(earlier)
    later = np.searchsorted(ends, numbers, side="right")
    return np.hstack((batch.pairs[later - (ends[later] - numbers)], batch.pairs[later]))


def _train(
    start: Floats, examples: Examples, settings: Settings, random: np.random.Generator
) -> tuple[Floats, Floats, list[float]]:
    """Return the vectors' moves, W and the costs."""
    dim = start.shape[1]
    # W starts where the Gaussian is steep: at zero, or far from it, there is no gradient.
    weights: Floats = random.standard_normal((dim,), np.float32)
    weights *= math.sqrt(settings.variance) / (float(_project(start, weights, examples).std()) or 1.0)
    state = State(start, np.zeros_like(start), weights)

    costs = [cost(state, examples, settings.variance, settings.l2)]
    step = max(1, _FLOATS_PER_CALL // dim)
    with bar("Retraining", settings.iterations) as advance:
        for iteration in range(settings.iterations):
            lr, order = settings.lr * settings.decay**iteration, random.permutation(len(examples.rows))
            for first in range(0, len(order), step):
                descend(state, examples, order[first : first + step], lr, float(settings.variance), float(settings.l2))
            costs.append(cost(state, examples, settings.variance, settings.l2))
            if not math.isfinite(costs[-1]):
                raise DivergedError(f"The cost blew up in iteration {iteration + 1}. Lower lr from {settings.lr}.")
            advance(1)
    return state.moves, weights, costs


def cost(state: State, examples: Examples, variance: float, l2: float) -> float:
    """Equation 7, averaged over the examples."""
    start, moves, weights = state
    with np.errstate(all="ignore"):
        along = _project(start, weights, examples) + _project(moves, weights, examples)
        semantic = np.exp(-np.square(along) / (2 * variance))  # equation 5
        squares = np.vecdot(moves, moves)[examples.rows].sum(axis=1) + weights @ weights
        return float(np.mean(np.square(examples.scores - semantic) + l2 * squares) / 2)


def _project(vectors: Floats, weights: Floats, examples: Examples) -> Floats:
    """W times each example's φ (equation 6)."""
    a, b, c, d = np.einsum("ij,j", vectors, weights)[examples.rows.T]
    return np.asarray(b - a - d + c)


@kernel
def descend(state: State, examples: Examples, order: Counts, lr: float, variance: float, l2: float) -> None:
    """Take a step of equation 8 for each example in `order`."""
    (start, moves, weights), (rows, scores) = state, examples
    phi = np.zeros(len(weights), np.float32)
    keep = np.float32(1 - lr * l2)
    for example in order:
        a, b, c, d = rows[example, 0], rows[example, 1], rows[example, 2], rows[example, 3]
        along = np.float32(0)
        for i in range(len(phi)):
            phi[i] = start[b, i] - start[a, i] - start[d, i] + start[c, i]
            phi[i] += moves[b, i] - moves[a, i] - moves[d, i] + moves[c, i]
            along += weights[i] * phi[i]
        semantic = math.exp(-along * along / (2 * variance))
        step = np.float32(lr * (scores[example] - semantic) * semantic * along / variance)
        for row, signed in ((a, -step), (b, step), (c, step), (d, -step)):
            for i in range(len(phi)):
                moves[row, i] = keep * moves[row, i] - signed * weights[i]
        for i in range(len(phi)):
            weights[i] = keep * weights[i] - step * phi[i]
