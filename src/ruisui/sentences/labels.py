"""What the labels of pairs mean: yes or no, or a grade on some scale."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.text.spelling import fold

_NUMBER = re.compile(r"[-+]?(\d{1,30}([.,]\d*)?|[.,]\d+)(e[-+]?0*\d)?", re.IGNORECASE)
_YES = ("yes", "y", "true", "t", "same", "paraphrase", "duplicate", "match", "similar", "wahr", "はい", "○")
_NO = ("no", "n", "false", "f", "different", "dissimilar", "falsch", "いいえ", "×")
_WORDS = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)
_MISSING = re.compile(r"|n/?a|nan|null", re.IGNORECASE)
_STRAY_SHARE = 0.02
_NEGATED = re.compile(rf"no[nt]?[ _-]?({'|'.join(_YES)})")


def number_of(label: str) -> float | None:
    """Yes is 1 and no is 0."""
    label = fold(label).strip().lower().replace("−", "-")
    if _NUMBER.fullmatch(label):
        return float(label.replace(",", "."))
    return 0.0 if _NEGATED.fullmatch(label) else _WORDS.get(label)


def canonical(label: str) -> str:
    """A data frame writes the class 1 as 1.0 if its column has a gap."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", label.strip())


def numbers_of(labels: Sequence[str], origin: str) -> Floats:
    """NaN for an empty label."""
    numbers = [np.nan if _MISSING.fullmatch(label) else number_of(label) for label in labels]
    if None in numbers:
        row = numbers.index(None)
        raise InputError(
            f"Pair {row + 1:,} of {origin} has the label '{labels[row]:.40}'. Label pairs 1 or 0, yes or no, or with "
            "a number that is higher for those more alike. If this column holds no labels, choose with --columns."
        )
    return np.array(numbers, np.float32)


class Scale(NamedTuple):
    low: float
    high: float
    is_graded: bool

    @classmethod
    def of(cls, numbers: Floats, origin: str) -> Self:
        values, counts = np.unique(numbers, return_counts=True)
        if len(values) < 2:
            raise InputError(
                f"Every labelled pair of {origin} has the label {values[0]:g}, so there is no difference to learn or "
                "test. Add pairs of the other kind, or leave out the labels."
            )
        usual = np.isin(numbers, values[np.argsort(counts)[-2:]])
        if np.mean(~usual) > _STRAY_SHARE:  # grades, among which a stray is further from the rest than they span
            low, high = np.quantile(numbers, [_STRAY_SHARE, 1 - _STRAY_SHARE], method="nearest")
            usual = (numbers >= 2 * low - high) & (numbers <= 2 * high - low)
        if not usual.all():
            raise InputError(
                f"{origin} has the label {numbers[~usual][0]:g}, but nearly all its labels run from "
                f"{numbers[usual].min():g} to {numbers[usual].max():g}. Correct it, or leave it empty if it means none."
            )
        return cls(float(values[0]), float(values[-1]), len(values) > 2)

    def shares(self, numbers: Floats) -> Floats:
        return (numbers - self.low) / np.float32(self.high - self.low)
