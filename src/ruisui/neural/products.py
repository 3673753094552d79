"""Matrix products of 16-bit factors with 32-bit sums. A processor with bfloat16 does them over twice as fast.

XLA widens a factor that has been transposed, so `.T` is kept away from them.
"""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp

_fence: Callable[[jax.Array], jax.Array] = jax.lax.optimization_barrier  # XLA merges nothing across it


def narrow(values: jax.Array) -> jax.Array:
    return values.astype(jnp.bfloat16)


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def dot(values: jax.Array, matrix: jax.Array, axis: int = 0) -> jax.Array:
    """`values @ matrix`, or `values @ matrix.T` if `axis` is 1, with gradients that are as fast."""
    flat = narrow(values).reshape(-1, values.shape[-1])
    sums = jax.lax.dot_general(flat, narrow(matrix), (((1,), (axis,)), ((), ())), preferred_element_type=jnp.float32)
    return sums.reshape(*values.shape[:-1], -1)


def outer_sum(left: jax.Array, right: jax.Array) -> jax.Array:
    """`left.T @ right`, summed over all axes but the last. It copies `left`, which should be the smaller."""
    width = left.shape[-1]
    copied = _fence(left.reshape(-1, width).T.ravel()).reshape(width, -1)
    return _fence(dot(copied, right.reshape(-1, right.shape[-1])))


def _forward(values: jax.Array, matrix: jax.Array, axis: int) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
    return dot(values, matrix, axis), (values, matrix)


def _backward(axis: int, factors: tuple[jax.Array, jax.Array], gradient: jax.Array) -> tuple[jax.Array, jax.Array]:
    values, matrix = factors
    of_matrix = outer_sum(values, gradient)
    return dot(gradient, matrix, 1 - axis), of_matrix.T if axis else of_matrix


dot.defvjp(_forward, _backward)
