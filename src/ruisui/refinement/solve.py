"""Move vectors so that linked pairs have the offsets that they should, and otherwise as little as possible."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ruisui.arrays import Floats, Ids
from ruisui.threads import map_in_order

_COLUMNS = 16  # dimensions are independent, and this many stay in the cache
_TOLERANCE = 0.02
_MOST_STEPS = 100


def solve(
    matrix: Floats, anchors: NDArray[Any], pairs: Ids, weights: Floats, relation: Ids, offsets: Floats, threads: int
) -> None:
    """Change `matrix` from x⁰ to the x that minimises  Σ anchor_v ‖x_v − x⁰_v‖² + Σ weight ‖x_b − x_a − offset‖².

    The first sum is over words v, and the second over pairs (a, b), each with the offset of its relation.
    """
    is_linked = np.bincount(pairs.ravel()) > 0
    rows, places = np.flatnonzero(is_linked), (np.cumsum(is_linked) - 1)[pairs]
    one, other, pulls = places.ravel(), places[:, ::-1].ravel(), weights.repeat(2)  # each pair, from either end
    degrees = np.bincount(one, pulls).astype(np.float32)[:, None]
    neighbours = csr_array((pulls, (one, other)))
    pushes = csr_array(
        (np.column_stack([-weights, weights]).ravel(), (one, relation.repeat(2))), (len(rows), len(offsets))
    )
    # Scaling to a unit diagonal is Jacobi's preconditioner, paid for once.
    scale = (degrees + anchors[rows, None]).astype(np.float32) ** -0.5
    off_diagonal = csr_array((-pulls * scale[one, 0] * scale[other, 0], (one, other)))

    def solve_columns(first: int) -> None:
        columns = slice(first, first + _COLUMNS)
        start = matrix[rows, columns]
        residual = scale * (pushes @ offsets[:, columns] + neighbours @ start - degrees * start)
        matrix[rows, columns] = start + scale * _conjugate_gradients(off_diagonal, residual)

    list(map_in_order(solve_columns, range(0, matrix.shape[1], _COLUMNS), threads))


def _conjugate_gradients(off_diagonal: csr_array, residual: Floats) -> Floats:
    """Solve for all columns as one system, since they share a matrix. SciPy's takes a vector at a time."""
    solution, direction = np.zeros_like(residual), residual.copy()
    size = first_size = _inner(residual, residual)
    for _ in range(_MOST_STEPS):
        if size <= _TOLERANCE**2 * first_size:
            break
        image = off_diagonal @ direction
        image += direction
        step = size / _inner(direction, image)
        solution += step * direction
        residual -= step * image
        size, previous = _inner(residual, residual), size
        direction *= size / previous
        direction += residual
    return solution


def _inner(left: Floats, right: Floats) -> float:
    return float(np.einsum("ij,ij->", left, right))  # not BLAS, whose own threads would fight ours
