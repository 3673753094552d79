"""Features that go with lines of text, such as those of an image: one row of numbers for each line."""

import os
from io import BytesIO
from tokenize import TokenError
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.files import PathLike, reading
from ruisui.limits import MAX_DIMENSION
from ruisui.lm.networks.lines import Lines

Features: TypeAlias = PathLike | ArrayLike
"""A `.npy` file or an array. Each item along the first axis is flattened into a row."""

_FARTHEST = 1e6  # standard deviations


class Standard(NamedTuple):
    """Centres features, and scales them so that the training rows' numbers have a mean square of 1."""

    means: Floats
    scales: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        spreads = rows.std(axis=0, dtype=np.float64)
        if (rows == rows[0]).all():
            raise InputError(f"All {len(rows):,} rows of --features are the same, so they say nothing of the text.")
        # A feature that hardly varies in training must not be blown up when it does vary.
        scales = np.where(spreads > 0, 1 / np.maximum(spreads, np.median(spreads[spreads > 0]) / 3), 0)
        return cls(rows.mean(axis=0, dtype=np.float64).astype(np.float32), scales.astype(np.float32))

    def __call__(self, rows: Floats) -> Floats:
        if rows.shape[1] != len(self.means):
            raise InputError(
                f"The features have {rows.shape[1]:,} numbers in a row, and the model takes {len(self.means):,}. "
                "Make them in the same way as those that it was trained on."
            )
        with np.errstate(over="ignore", invalid="ignore"):
            standard = (rows - self.means) * self.scales
        if len(faulty := np.flatnonzero(~(abs(standard) < _FARTHEST).all(axis=1))):
            raise InputError(
                f"Row {faulty[0]} of the features, counting from 0, is far outside the range of those in training. "
                "It may have a mark for a missing value; mend it, or drop its line."
            )
        return standard

    def pair(self, lines: Lines, rows: Floats, option: str) -> Lines:
        if len(rows) != len(lines.starts):
            raise InputError(
                f"{option} has {len(rows):,} rows, and its text has {len(lines.starts):,} lines with a word. Give one "
                "row for each line, in the same order, and repeat a row that has several lines."
            )
        return Lines(lines.ids, self(rows))


def read_features(features: Features) -> Floats:
    name = features if isinstance(features, str | os.PathLike) else "The array of features"
    array = _as_array(features)
    if array.dtype.kind not in "biuf" or array.ndim < 2 or not array.size:
        raise InputError(f"{name} holds {array.dtype} of shape {array.shape}. Give a row of numbers for each line.")
    if array[0].size > MAX_DIMENSION:
        raise InputError(
            f"{name} has rows of {array[0].size:,} numbers, and the limit is {MAX_DIMENSION:,}. Reduce them, as by PCA."
        )
    with np.errstate(over="ignore"):
        rows = array.reshape(len(array), -1).astype(np.float32)
    if len(faulty := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
        raise InputError(f"{name} has NaN or infinity in row {faulty[0]}, counting from 0. Mend it, or drop its line.")
    return rows


def read_row(features: Features, width: int) -> Floats:
    """As `read_features`, for the one row of any shape that is all there is."""
    array = _as_array(features)
    if array.ndim > 1 and array.size == len(array) * width > width:
        raise InputError(f"--features has {len(array):,} rows, and one is needed here. Save that row by itself.")
    return read_features(array[None])


def _as_array(features: Features) -> NDArray[Any]:
    if isinstance(features, str | os.PathLike):
        return _load(features)
    try:
        return np.asarray(features)
    except ValueError as error:
        raise InputError("The rows of features differ in length. Give the same numbers for each line.") from error


def _load(path: PathLike) -> NDArray[Any]:
    with reading(path) as file:
        content = BytesIO(file.read())
    try:
        array = np.lib.format.read_array(content, allow_pickle=False)
    except (ValueError, EOFError, MemoryError, SyntaxError, TokenError) as error:
        raise InputError(f"{path} is not a whole .npy file of numbers ({error}). Write it with numpy.save.") from error
    if content.read(1):
        raise InputError(f"{path} goes on after its first array. Join the arrays, and call numpy.save once.")
    return array
