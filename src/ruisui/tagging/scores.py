"""Accuracy, and precision, recall and F1 by label, as conlleval counts them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ruisui.matches import Matches
from ruisui.tagging.datasets import VERB, Kind
from ruisui.tagging.spans import Span, spans_of


@dataclass(frozen=True)
class Scores:
    """Where tags mark no spans, each word counts as one, and so the overall F1 is the accuracy."""

    words: int
    accuracy: float
    overall: Matches
    labels: dict[str, Matches]

    @classmethod
    def of(
        cls, kind: Kind, pairs: Iterable[tuple[list[str], list[str]]], write: Callable[[list[str]], list[str]] = list
    ) -> Self:
        """From each sentence's true tags and predicted tags. Accuracy compares them as they are written."""
        correct, found, wanted = Counter[str](), Counter[str](), Counter[str]()
        words = matches = 0
        for true, predicted in pairs:
            words += len(true)
            matches += sum(map(str.__eq__, write(true), write(predicted)))
            truth, prediction = _units(kind, true), _units(kind, predicted)
            for tally, spans in (correct, truth & prediction), (found, prediction), (wanted, truth):
                tally.update(label for _, _, label in spans)
        labels = {label: Matches(correct[label], found[label], wanted[label]) for label in sorted(found | wanted)}
        return cls(words, matches / max(words, 1), Matches(correct.total(), found.total(), wanted.total()), labels)

    @property
    def f1(self) -> float:
        return self.overall.f1

    def to_json(self) -> dict[str, Any]:
        labels = {label: tally.to_json() for label, tally in self.labels.items()}
        return {"words": self.words, "accuracy": self.accuracy, **self.overall.to_json(), "labels": labels}


def _units(kind: Kind, tags: Sequence[str]) -> set[Span] | set[tuple[int, int, str]]:
    if kind == "tags":
        return {(place, place + 1, tag) for place, tag in enumerate(tags)}
    return {span for span in spans_of(tags) if kind != "roles" or span.label != VERB}  # the predicate was given
