"""Run a recurrent cell through time. The matrix's gradient is one large product at the end, not one in each step."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import jax
import jax.numpy as jnp

from ruisui.neural.products import dot, narrow, outer_sum
from ruisui.neural.step import Tree

Pair: TypeAlias = tuple[jax.Array, jax.Array]
Cell: TypeAlias = Callable[[jax.Array, jax.Array], Pair]
"""From the gates, each between -1 and 1, and the last contents to the output and the new contents."""


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def recur(cell: Cell, inputs: jax.Array, matrix: jax.Array, keeps: jax.Array, state: Pair) -> tuple[jax.Array, Pair]:
    """Every output, and the last state. A step's gates are tanh(its `inputs` + the last output @ `matrix`).

    Time is the first axis. The state is cleared where `keeps` is 0. No gradient passes through `state`, in or out.
    """
    (outputs, last), _ = _forward(cell, inputs, matrix, keeps, state)
    return outputs, last


def _forward(cell: Cell, inputs: jax.Array, matrix: jax.Array, keeps: jax.Array, state: Pair) -> tuple[Tree, Tree]:
    def step(state: Pair, given: Pair) -> tuple[Pair, Tree]:
        output, contents = (part * given[1] for part in state)
        gates = jnp.tanh(given[0] + dot(output, matrix))
        state = cell(gates, contents)
        return state, (state[0], gates, contents)

    matrix = narrow(matrix)
    last, (outputs, gates, contents) = jax.lax.scan(step, state, (inputs, keeps))
    return (outputs, last), (matrix, keeps, state[0], outputs, gates, contents)


def _backward(cell: Cell, saved: Tree, gradients: Tree) -> tuple[jax.Array, jax.Array, None, None]:
    matrix, keeps, first, outputs, gates, contents = saved

    def step(later: Pair, given: Tree) -> tuple[Pair, jax.Array]:
        of_output, keep, *arguments = given
        of_gates, of_contents = jax.vjp(cell, *arguments)[1]((later[0] + of_output, later[1]))
        of_gates *= 1 - arguments[0] ** 2
        return (dot(of_gates, matrix, 1) * keep, of_contents * keep), of_gates

    nothing = jnp.zeros_like(first)
    _, of_gates = jax.lax.scan(step, (nothing, nothing), (gradients[0], keeps, gates, contents), reverse=True)
    return of_gates, outer_sum(jnp.concatenate([first[None], outputs[:-1]]) * keeps, of_gates), None, None


recur.defvjp(_forward, _backward)
