"""One step of training: Adam for the weights, and Adagrad for the rows of lookup tables that a batch uses.

JAX's gradient of a lookup is as large as the table, so the rows are gathered first, and their update is scattered.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import optax

from ruisui.arrays import Ids
from ruisui.interrupts import uninterrupted

Tree: TypeAlias = Any
"""Arrays, in any nest of tuples and dictionaries."""
Lookups: TypeAlias = Mapping[str, tuple[Ids, ...]]
Rows: TypeAlias = Mapping[str, tuple[jax.Array, ...]]
Loss: TypeAlias = Callable[..., tuple[Any, ...]]
"""From the weights, a batch's rows and its inputs to the summed loss, and the number of examples in that sum.

If the run has a memory, that is a fourth argument, and the memory for the next batch is a third result.
"""

_ADAM = optax.scale_by_adam()
_TINY = 1e-20


class Parameters(NamedTuple):
    weights: Tree
    tables: dict[str, Any]


class Batch(NamedTuple):
    """Each new `loss` or shape is compiled afresh, so pad batches to a few shapes."""

    loss: Loss
    """It comes with the batch, so that tasks can take turns at the same parameters."""
    lookups: Lookups
    """For each table, arrays of row numbers. The loss gets their rows in the same arrangement."""
    inputs: Tree
    share: float
    """How much of an epoch this is."""


class Restraints(NamedTuple):
    """What holds the parameters back. By default, nothing does."""

    decay: float = 0.0
    """Each step shrinks the weight matrices, but not biases or tables, by this times the rate, as in AdamW."""
    clip: float = 0.0
    """The greatest length of the weights' gradient, as a mean over a batch's examples."""
    row_inertia: float = 0.0
    """Where Adagrad's sums start. Without it, a row's first gradient moves it by the whole rate, however slight."""


_FREE = Restraints()


class State(NamedTuple):
    parameters: Parameters
    moments: Tree
    squares: dict[str, jax.Array]
    """For each row of each table, the sum of its gradients' mean squares."""
    memory: Tree = None
    """What one batch hands to the next, such as a recurrent state."""

    @classmethod
    @uninterrupted()
    def start(cls, parameters: Parameters, memory: Tree = None) -> "State":
        squares = {name: np.zeros(len(table), np.float32) for name, table in parameters.tables.items()}
        moments = jax.eval_shape(_ADAM.init, parameters.weights)
        moments = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), moments)
        # Copies, since steps write in place. `jnp.array` would compile a program for each shape.
        return cls(*jax.device_put(jax.tree.map(np.array, (parameters, moments, squares, memory))))


class _Selection(NamedTuple):
    """The rows of one table that a batch uses, each once, and where in those each of its lookups is."""

    ids: Ids
    places: tuple[Ids, ...]


@uninterrupted()
def learn(
    state: State, batch: Batch, rate: float, row_rate: float, restraints: Restraints = _FREE
) -> tuple[State, list[float]]:
    """Return the next state, and the summed loss beside its count. `state` is updated in place, so is used up."""
    selections = _select(state.parameters, batch.lookups)
    state, sums = _learn(batch.loss, restraints, state, selections, batch.inputs, rate, row_rate)
    return state, sums.tolist()


@uninterrupted()
def measure(parameters: Parameters, batch: Batch) -> list[float]:
    """The summed loss, beside its count."""
    selections = _select(parameters, batch.lookups)
    return _measure(batch.loss, parameters, selections, batch.inputs).tolist()  # type: ignore[no-any-return]


def _select(parameters: Parameters, lookups: Lookups) -> dict[str, _Selection]:
    selections = {}
    for name, arrays in lookups.items():
        size = len(parameters.tables[name])
        ids, places = np.unique(np.concatenate(arrays, axis=None), return_inverse=True)
        if ids[0] < 0 or ids[-1] >= size:  # JAX would take the nearest row
            raise IndexError(f"Rows {ids[0]} to {ids[-1]} were looked up in '{name}', which has {size}.")
        parts = np.split(places.astype(np.int32), np.cumsum([array.size for array in arrays[:-1]], dtype=int))
        selections[name] = _Selection(
            np.resize(ids, min(len(places), size)),  # to a fixed shape; the repeats have no place, so no gradient
            tuple(part.reshape(array.shape) for part, array in zip(parts, arrays, strict=True)),
        )
    return selections


def _gather(parameters: Parameters, selections: dict[str, _Selection]) -> dict[str, jax.Array]:
    return {name: parameters.tables[name][selection.ids] for name, selection in selections.items()}


def _arrange(gathered: dict[str, jax.Array], selections: dict[str, _Selection]) -> Rows:
    return {name: tuple(rows[places] for places in selections[name].places) for name, rows in gathered.items()}


@partial(jax.jit, static_argnames="loss")
def _measure(loss: Loss, parameters: Parameters, selections: dict[str, _Selection], inputs: Tree) -> jax.Array:
    return jnp.array(loss(parameters.weights, _arrange(_gather(parameters, selections), selections), inputs))


@partial(jax.jit, static_argnames=("loss", "restraints"), donate_argnames="state")
def _learn(
    loss: Loss,
    restraints: Restraints,
    state: State,
    selections: dict[str, _Selection],
    inputs: Tree,
    rate: float,
    row_rate: float,
) -> tuple[State, jax.Array]:
    def objective(weights: Tree, gathered: dict[str, jax.Array]) -> tuple[jax.Array, tuple[jax.Array, Tree]]:
        rows = _arrange(gathered, selections)
        if state.memory is None:
            total, count = loss(weights, rows, inputs)
            return total, (count, None)
        total, count, memory = loss(weights, rows, inputs, state.memory)
        return total, (count, memory)

    def moved(weight: jax.Array, change: jax.Array) -> jax.Array:
        return weight - rate * (change + restraints.decay * weight if weight.ndim > 1 else change)

    weights, tables, squares = state.parameters.weights, dict(state.parameters.tables), dict(state.squares)
    (total, (count, memory)), (gradient, row_gradients) = jax.value_and_grad(objective, (0, 1), has_aux=True)(
        weights, _gather(state.parameters, selections)
    )
    if restraints.clip:
        gradient, _ = optax.clip_by_global_norm(restraints.clip * jnp.maximum(count, 1)).update(gradient, ())
    direction, moments = _ADAM.update(gradient, state.moments)
    weights = jax.tree.map(moved, weights, direction)
    for name, rows in row_gradients.items():
        ids = selections[name].ids
        squares[name] = squares[name].at[ids].add(jnp.mean(rows**2, axis=1))
        scales = row_rate * jax.lax.rsqrt(squares[name][ids] + (restraints.row_inertia or _TINY))
        tables[name] = tables[name].at[ids].add(-scales[:, None] * rows)
    return State(Parameters(weights, tables), moments, squares, memory), jnp.array([total, count])
