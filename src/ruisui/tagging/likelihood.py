"""Collobert's sentence-level likelihood: a path's score against the scores of all paths.

The sums over paths are products of scaled probabilities, which cost a CPU far less than logsumexp over pairs of states.
"""

import math

import jax
import jax.numpy as jnp

from ruisui.tagging.network import Array, Layout

_FLOOR = -30.0  # below a word's best score; it keeps products of probabilities within float32
_LANES = 16


def path_loss(scores: Array, transitions: Array, layout: Layout, path: Array, counted: Array) -> jax.Array:
    """-log p(path), summed over sentences. Rows that are not `counted` must be sentences of one word."""
    is_first, is_last = layout.before == 0, layout.after == 0
    scores = scores + is_first[:, None] * transitions[-1, :-1] + is_last[:, None] * transitions[:-1, -1]
    scores = scores - jax.lax.stop_gradient(scores.max(axis=1, keepdims=True))
    is_true = path[:, None] == jnp.arange(scores.shape[1])
    scores = jnp.where(counted[:, None], scores, jnp.where(is_true, 0, _FLOOR))
    true = jnp.sum(scores * is_true) + jnp.sum(jnp.where(is_first, 0, transitions[jnp.roll(path, 1), path]))
    return _log_partition(scores, transitions[:-1, :-1], layout) - true


@jax.custom_vjp
def _log_partition(scores: Array, transitions: Array, layout: Layout) -> jax.Array:
    return _forward(scores, transitions, layout)[0]


def _forward(scores: Array, transitions: Array, layout: Layout) -> tuple[jax.Array, tuple[Array, ...]]:
    emitted, moves = jnp.exp(jnp.maximum(scores, _FLOOR)), jnp.exp(transitions)
    arriving = _sweep(emitted, moves, layout.before)
    return jnp.log(jnp.sum(arriving * emitted, axis=1)).sum(), (emitted, moves, layout, arriving)


def _backward(kept: tuple[Array, ...], scale: Array) -> tuple[Array, Array, None]:
    """The gradients are the expected counts of the states and of the transitions."""
    emitted, moves, layout, arriving = kept
    ahead = emitted * _sweep(emitted[::-1], moves.T, layout.after[::-1])[::-1]
    ahead /= jnp.sum(arriving * ahead, axis=1, keepdims=True)
    behind = jnp.roll(_shares(arriving * emitted), 1, axis=0) * (layout.before > 0)[:, None]
    return scale * arriving * ahead, scale * moves * (behind.T @ ahead), None


_log_partition.defvjp(_forward, _backward)


def _sweep(emitted: Array, moves: Array, before: Array) -> jax.Array:
    """For each word and state, the weight of the paths that arrive there, as a share of those up to the last word.

    A step of a loop costs more than its arithmetic, so the words are cut into lanes that advance together. Each lane
    then starts again from where its neighbour ended, until the longest sentence has been run from its first word.
    """
    lanes = math.gcd(len(emitted), _LANES)
    emitted, before = emitted.reshape(lanes, -1, len(moves)).swapaxes(0, 1), before.reshape(lanes, -1).T

    def step(previous: Array, word: tuple[Array, Array]) -> tuple[Array, Array]:
        arriving = jnp.where(word[1][:, None] == 0, 1, _shares(previous) @ moves)
        return arriving * word[0], arriving

    def run(_: int, ended: tuple[Array, Array]) -> tuple[Array, Array]:
        return jax.lax.scan(step, jnp.roll(ended[0], 1, axis=0), (emitted, before))

    runs = 1 + -(-before[0].max() // len(before))
    _, arriving = jax.lax.fori_loop(0, runs, run, (emitted[0], emitted))
    return arriving.swapaxes(0, 1).reshape(-1, len(moves))  # type: ignore[no-any-return]


def _shares(weights: Array) -> Array:
    return weights / weights.sum(axis=1, keepdims=True)
