"""Collobert and Weston's window network, and the hinge cost that ranks a true window above corrupt ones."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ruisui.arrays import Floats
from ruisui.neural.step import Rows


class WindowNetwork(NamedTuple):
    """f(s) = output · hardtanh(W s + bias), for a window s of word vectors end to end.

    W is kept in two parts, so that the context's product serves the true centre word and every corrupt one.
    """

    context: Floats
    centre: Floats
    bias: Floats
    output: Floats

    @classmethod
    def random(cls, dim: int, context_words: int, hidden: int, random: np.random.Generator) -> "WindowNetwork":
        """A random network whose score already grows with the likeness of the centre to its context.

        Where hardtanh is straight, the context adds the same to a true and a corrupt window, and so learns nothing.
        Each unit therefore starts at a corner, and sees one random direction in every word of the window.
        """
        centre = random.normal(0, dim**-0.5, (dim, hidden))
        corners, signs = random.choice([-1, 1], (2, hidden))
        context = np.tile(centre * -corners * signs, (context_words, 1)) / np.sqrt(context_words)
        return cls(*(part.astype(np.float32) for part in (context, centre, corners, signs / np.sqrt(hidden))))

    def from_context(self, contexts: jax.Array) -> jax.Array:
        """What the hidden layer gets from the words around a centre, which are the last axis but one."""
        return contexts.reshape(*contexts.shape[:-2], -1) @ self.context + self.bias

    def score(self, activations: jax.Array) -> jax.Array:
        return jax.lax.clamp(-1.0, activations, 1.0) @ self.output


def ranking_loss(network: WindowNetwork, rows: Rows, counted: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Bollegala's equation 6, max(0, 1 - f(s) + f(sʷ)), summed over the pairs of s and w that are `counted`.

    Windows come in groups that share their corrupt words. `counted` has the axes group, window and corruption.
    """
    contexts, centres, corruptions = rows["words"]
    around = network.from_context(contexts)
    true = network.score(around + centres @ network.centre)
    corrupt = network.score(around[:, :, None] + (corruptions @ network.centre)[:, None])
    return jnp.sum(jax.nn.relu(1 - true[:, :, None] + corrupt) * counted), jnp.sum(counted)
