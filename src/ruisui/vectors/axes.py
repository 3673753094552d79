"""Principal axes, on which other models keep word vectors in fewer dimensions."""

import numpy as np

from ruisui.arrays import Floats


def principal_axes(moments: Floats, dim: int) -> tuple[Floats, Floats]:
    """Of a matrix of second moments, the `dim` greatest variances, and a column for the axis of each."""
    variances, axes = np.linalg.eigh(moments)
    return variances[::-1][:dim], axes[:, ::-1][:, :dim]
