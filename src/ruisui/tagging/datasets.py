"""Tagged sentences, in one form whatever their source."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple, Self, TypeAlias

from ruisui.tagging.notation import Notation

Kind: TypeAlias = Literal["tags", "spans", "roles"]

PREDICATES = "predicates"
VERB = "V"


class Example(NamedTuple):
    words: list[str]
    tags: list[str]
    """Spans and roles are in IOB2."""
    predicate: int | None = None


@dataclass(frozen=True)
class Dataset:
    origin: str
    kind: Kind
    examples: list[Example]
    """The examples of one sentence's predicates are in a row, and share one list of words."""
    name: str | None = None
    notation: Notation = field(default_factory=Notation)

    @cached_property
    def labels(self) -> Counter[str]:
        tags = (tag for example in self.examples for tag in example.tags)
        return Counter(tags if self.kind == "tags" else (tag[2:] for tag in tags if tag[0] == "B"))

    @cached_property
    def size(self) -> int:
        return sum(len(example.words) for example in self.examples)

    @cached_property
    def sentences(self) -> list[list[Example]]:
        return [list(group) for _, group in groupby(self.examples, lambda example: id(example.words))]

    def share_among(self, labels: Iterable[str]) -> float:
        """How much of the annotation uses these labels."""
        return sum(self.labels[label] for label in labels) / self.labels.total() if self.labels else 1

    def __add__(self, other: Self) -> Self:
        return replace(self, origin=f"{self.origin} and {other.origin}", examples=self.examples + other.examples)
