"""What a tagger predicts: each task's labels, and the states that its network scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError
from ruisui.limits import MAX_TAGS
from ruisui.tagging.datasets import Dataset, Kind
from ruisui.tagging.notation import Notation
from ruisui.tagging.spans import OUTSIDE, spans_of, spell, tags_of

FORBIDDEN = -1e9

_MOST_LABELS_WITH_ENDS = 24  # marking where spans end helps, but doubles the states
_SAME_TASK = 0.8  # of a file's annotation


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    kind: Kind
    labels: Sequence[str]
    notation: Notation = field(default_factory=Notation)
    """How the training file wrote spans, and so how they are written out."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        task = cls(dataset.name or dataset.kind, dataset.kind, sorted(dataset.labels), dataset.notation)
        if not task.labels or len(task.states) < 2:
            raise InputError(f"Every word of {dataset.origin} has the same tag. Name another column, as in FILE:2.")
        if len(task.states) > MAX_TAGS:
            raise InputError(
                f"{dataset.origin} has {len(task.states):,} different tags, and the limit is {MAX_TAGS:,}. "
                "The column may hold words or lemmas: name another, as in FILE:2."
            )
        return task

    @cached_property
    def _marks(self) -> str:
        return "BIES" if self.kind == "spans" and len(self.labels) <= _MOST_LABELS_WITH_ENDS else "BI"

    @cached_property
    def states(self) -> list[str]:
        if self.kind == "tags":
            return list(self.labels)
        return [OUTSIDE, *(spell(mark, label) for label in self.labels for mark in self._marks)]

    @cached_property
    def penalties(self) -> Floats:
        """FORBIDDEN from each state to those that cannot follow it. The last row and column are a sentence's ends."""
        if self.kind == "tags":
            return np.zeros((len(self.states) + 1,) * 2, np.float32)
        marks, labels = np.array([(state[0], state[2:]) for state in [*self.states, OUTSIDE]]).T
        is_open, continues = np.isin(marks, ["B", "I"])[:, None], np.isin(marks, ["I", "E"])
        may_start = ~is_open if "E" in self._marks else True
        return np.where(np.where(continues, is_open & (labels[:, None] == labels), may_start), 0, FORBIDDEN).astype("f")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {state: number for number, state in enumerate(self.states)}

    def encode(self, tags: Sequence[str]) -> Ids:
        if self.kind != "tags":
            tags = tags_of(spans_of(tags), len(tags), "IOBES" if "E" in self._marks else "IOB2")
        return np.array([self._numbers[tag] for tag in tags], np.int32)

    @cached_property
    def _tags(self) -> "np.ndarray[tuple[int], np.dtype[np.object_]]":
        plain = {} if self.kind == "tags" else {"E": "I", "S": "B"}
        return np.array([plain.get(state[0], state[0]) + state[1:] for state in self.states], object)

    def decode(self, states: Ids) -> list[str]:
        """Spans come in IOB2."""
        return self._tags[states].tolist()  # type: ignore[no-any-return]


def group(datasets: Iterable[Dataset]) -> list[Dataset]:
    """One named dataset for each task. Files are of one task if they have one name or, with none, the same labels."""
    groups: list[Dataset] = []
    for new in datasets:
        number = next((number for number, old in enumerate(groups) if _is_same_task(old, new)), None)
        if number is None:
            groups.append(new)
        elif groups[number].kind == new.kind:
            groups[number] += new
        else:
            raise InputError(f"{groups[number].origin} and {new.origin} are both '{new.name}', but differ in kind.")
    for number, dataset in enumerate(groups):
        names = (dataset.kind + str(n) * (n > 1) for n in count(1))
        free = next(name for name in names if all(other.name != name for other in groups))
        groups[number] = dataset if dataset.name else replace(dataset, name=free)
    return groups


def _is_same_task(old: Dataset, new: Dataset) -> bool:
    if old.name or new.name:
        return old.name == new.name
    return old.kind == new.kind and max(old.share_among(new.labels), new.share_among(old.labels)) >= _SAME_TASK


def match(datasets: Iterable[Dataset], tasks: Sequence[Task]) -> dict[Task, Dataset]:
    """Held-out data, joined for each task that it tests."""
    named = group(replace(dataset, name=_task_for(dataset, tasks).name) for dataset in datasets)
    return {task: dataset for task in tasks for dataset in named if dataset.name == task.name}


def _task_for(dataset: Dataset, tasks: Sequence[Task]) -> Task:
    """The task of its name, or else the one that has most of its labels."""
    alike = [task for task in tasks if task.kind == dataset.kind]
    best = max(alike, key=lambda task: (task.name == dataset.name, dataset.share_among(task.labels)), default=None)
    if best is None or (best.name != dataset.name and dataset.share_among(best.labels) < 0.5):
        known = "; ".join(f"{task.name} ({', '.join(task.labels[:4])})" for task in tasks)
        raise InputError(
            f"{dataset.origin} has labels such as {', '.join(list(dataset.labels)[:4]) or OUTSIDE}, which fit none of "
            f"the tasks: {known}. Check the file, or name its column, as in FILE:2."
        )
    return best
