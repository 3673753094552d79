"""Neural language models. JAX trains them, and NumPy alone scores with them."""
