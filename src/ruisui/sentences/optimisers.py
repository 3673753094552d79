"""Two ways to fit a network. Each takes a function that returns the loss and adds to the network's gradients."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats
from ruisui.errors import DivergedError
from ruisui.jit import kernel
from ruisui.progress import bar
from ruisui.sentences.network import Network
from ruisui.sentences.tokens import Sentences

_BATCH_TOKENS = 800
_WARM_UP = 0.05  # of the steps


def lbfgs(network: Network, names: Sequence[str], loss: Callable[[], float], iterations: int, decay: float) -> float:
    """Fit the named weights to the whole batch. `decay` pulls them toward where they start."""
    from scipy.optimize import minimize

    start = np.concatenate([network.weights[name].ravel() for name in names], dtype=np.float64)
    ends = np.cumsum([network.weights[name].size for name in names])

    def put(flat: NDArray[Any]) -> None:
        for name, part in zip(names, np.split(flat, ends), strict=False):
            network.weights[name].flat[:] = part
            network.gradients[name].fill(0)

    def objective(flat: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        put(flat)
        value, moved = loss(), flat - start
        gradient = np.concatenate([network.gradients[name].ravel() for name in names])
        return value + decay / 2 * moved @ moved, gradient + decay * moved

    result = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": iterations})
    put(result.x)
    return float(result.fun)


class Schedule(NamedTuple):
    epochs: int
    least_steps: int = 0
    """A small text gets more epochs, to make up this many."""

    def batches(self, sentences: Sentences, random: np.random.Generator) -> list[Counts]:
        tokens = min(_BATCH_TOKENS, len(sentences.ids) // 8 + 1)
        epochs = max(self.epochs, self.least_steps * tokens // len(sentences.ids))
        return [rows for _ in range(epochs) for rows in sentences.batches(tokens, random)]


def adam(
    network: Network,
    loss: Callable[[Counts], float],
    batches: Sequence[Counts],
    rates: Mapping[str, float],
    description: str,
) -> None:
    """Take a step for each batch, at rates that fall to zero. Of a table, only the rows that a batch used move."""
    moments = {name: np.zeros((2, *network.weights[name].shape), np.float32) for name in rates}
    with bar(description, len(batches), "batches") as advance:
        for step, batch in enumerate(batches, 1):
            if not np.isfinite(loss(batch)):
                raise DivergedError(f"{description} diverged at step {step:,}. Try another --seed.")
            done = step / (len(batches) + 1)
            pace = min(done / _WARM_UP, 1 - done) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for name, rate in rates.items():
                weights = network.weights[name]
                rows = network.touched.pop(name) if name in network.touched else np.arange(len(weights))
                _step(weights, network.gradients[name], moments[name], rows, np.float32(rate * pace))
            advance(1)


@kernel
def _step(weights: Floats, gradients: Floats, moments: Floats, rows: Counts, rate: np.float32) -> None:
    for row in rows:
        weight, gradient, mean, square = weights[row], gradients[row], moments[0, row], moments[1, row]
        for n in range(len(weight)):
            # The tiny terms keep an idle weight's moments from decaying into subnormal numbers, which are slow.
            mean[n] += np.float32(0.1) * (gradient[n] - mean[n] + np.float32(1e-20))
            square[n] += np.float32(0.01) * (gradient[n] * gradient[n] - square[n] + np.float32(1e-20))
            weight[n] -= rate * mean[n] / (np.sqrt(square[n]) + np.float32(1e-6))
            gradient[n] = 0
