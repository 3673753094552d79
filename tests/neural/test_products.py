"""The gradients that are written by hand, against JAX's own of the plain arithmetic."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from ruisui.neural.products import dot
from ruisui.neural.recurrence import recur


def normal(*shape):
    return np.random.default_rng(shape).normal(0, 0.5, shape).astype(np.float32)


def assert_same_with_gradients(ours, plain, *arguments):
    def both(function):
        return jax.value_and_grad(lambda *given: jnp.sin(function(*given) + 1).sum(), (0, 1))(*arguments)

    for found, expected in zip(*map(jax.tree.leaves, jax.jit(lambda: (both(ours), both(plain)))()), strict=True):
        np.testing.assert_allclose(found, expected, atol=0.015 * abs(expected).max())  # the factors have 8 bits


@pytest.mark.parametrize("axis", [0, 1])
def test_a_product_has_the_gradients_of_a_plain_one(axis):
    matrix = normal(4, 7) if axis else normal(7, 4)
    plain = (lambda a, b: a @ b.T) if axis else jnp.matmul
    assert_same_with_gradients(lambda a, b: dot(a, b, axis), plain, normal(3, 5, 7), matrix)


def test_a_recurrence_has_the_gradients_of_a_plain_scan():
    def cell(gates, contents):
        contents = contents * gates[:, :4] + gates[:, 4:]
        return jnp.tanh(contents), contents

    def plain(inputs, matrix):
        def step(state, given):
            state = cell(jnp.tanh(given[0] + state[0] * given[1] @ matrix), state[1] * given[1])
            return state, state[0]

        return jax.lax.scan(step, first, (inputs, keeps))[1]

    keeps, first = np.float32(normal(9, 3, 1) > -0.4), tuple(normal(2, 3, 4))
    assert 0 < keeps.mean() < 1
    assert_same_with_gradients(
        lambda *given: recur(cell, *given, keeps, first)[0], plain, normal(9, 3, 8), normal(4, 8)
    )
