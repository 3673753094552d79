"""Precision, recall and F1, for any model that finds things."""

from typing import Any, NamedTuple


class Matches(NamedTuple):
    correct: int
    found: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.found + self.wanted, 1)

    def shares(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}

    def to_json(self) -> dict[str, Any]:
        return self.shares() | self._asdict()
