"""Dropout from an integer hash, since JAX's own generator costs a CPU more than the layer that it thins."""

import jax
import jax.numpy as jnp


def dropout(values: jax.Array, share: float, seed: jax.Array, layer: int) -> jax.Array:
    """Zero a random `share` of the values, and keep their expectation. `seed` is a uint32, drawn for each batch."""
    places = jnp.arange(values.size, dtype=jnp.uint32).reshape(values.shape)
    is_kept = _scramble(places + _scramble(jnp.uint32(seed) + layer)) >= jnp.uint32(share * 2**32)
    return jnp.asarray(values * is_kept / (1 - share))


def _scramble(bits: jax.Array) -> jax.Array:
    """MurmurHash3's finaliser."""
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * jnp.uint32(0xC2B2AE35)
    return jnp.bitwise_xor(bits, bits >> 16)
