"""Matrices in fewer bytes: a small code for each value, and a scale for each row."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.vectors.units import blocks, inverse_norms

Precision: TypeAlias = Literal["float16", "int8"]


def encode(matrix: Floats, precision: Precision) -> tuple[NDArray[Any], Floats]:
    """The codes and scales. Decoded values encode again without loss. A row with no direction becomes zero."""
    if precision not in get_args(Precision):
        raise InputError(f"The precision must be {' or '.join(get_args(Precision))}, not {precision!r}.")
    codes, scales = np.empty(matrix.shape, precision), np.empty((len(matrix), 1), np.float32)
    for block in blocks(*matrix.shape):
        rows = np.where(inverse_norms(matrix[block])[:, None] > 0, matrix[block], 0)
        peaks = np.abs(rows).max(axis=1, keepdims=True)
        peaks[peaks == 0] = 1
        if precision == "int8":
            scales[block] = _round_up(peaks / 127, bits=16)  # few enough for a code times its scale to be exact
            codes[block] = np.rint(rows / scales[block])
        else:
            scales[block] = _round_up(peaks, bits=1)
            codes[block] = rows / scales[block]
    return codes, scales


def decode(codes: NDArray[Any], scales: Floats) -> Floats:
    matrix: Floats = np.multiply(codes, scales, dtype=np.float32)
    return matrix


def _round_up(values: Floats, bits: int) -> Floats:
    fraction, exponent = np.frexp(values)
    rounded: Floats = np.ldexp(np.ceil(fraction * 2**bits), exponent - bits)
    return rounded
