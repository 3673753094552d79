"""Spans, and the ways to write them as one tag for each word."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias

Scheme: TypeAlias = Literal["IO", "IOB1", "IOB2", "IOBES", "BILOU", "BMES"]

OUTSIDE = "O"
BRACKETS = re.compile(r"(?:\(([^\s()*]+))?\*(\)?)")

# The marks of a span's first, middle and last word, and of a word alone.
_MARKS = {"IO": "IIII", "IOB1": "IIII", "IOB2": "BIIB", "IOBES": "BIES", "BILOU": "BILU", "BMES": "BMES"}


class Span(NamedTuple):
    start: int
    end: int
    """One past the last."""
    label: str


def spans_of(tags: Sequence[str]) -> list[Span]:
    """Read any scheme. As in conlleval, a tag that cannot continue a span starts one."""
    spans, start, label = [], None, ""
    for place, tag in enumerate([*tags, OUTSIDE]):
        if start is not None and (tag[0] in "OBSU" or tag[2:] != label or tags[place - 1][0] in "ESLU"):
            spans.append(Span(start, place, label))
            start = None
        if start is None and tag != OUTSIDE:
            start, label = place, tag[2:]
    return spans


def tags_of(spans: Iterable[Span], length: int, scheme: Scheme = "IOB2") -> list[str]:
    tags, previous = [OUTSIDE] * length, None
    for start, end, label in spans:
        first, middle, last, alone = (spell(mark, label) for mark in _MARKS[scheme])
        tags[start:end] = [alone] if end - start == 1 else [first, *[middle] * (end - start - 2), last]
        if scheme == "IOB1" and previous == (start, label):
            tags[start] = spell("B", label)
        previous = end, label
    return tags


def spell(mark: str, label: str) -> str:
    return f"{mark}-{label}" if label else mark


def scheme_of(sequences: Sequence[Sequence[str]]) -> Scheme:
    marks = {tag[0] for tags in sequences for tag in tags}
    if marks & set("LU"):
        return "BILOU"
    if marks & set("ESM"):
        return "BMES" if "M" in marks else "IOBES"
    openings = [tags[span.start][0] for tags in sequences for span in spans_of(tags)]
    return "IOB1" if openings.count("I") > openings.count("B") else "IOB2"


def brackets_of(spans: Iterable[Span], length: int) -> list[str]:
    """A role column of CoNLL-2005."""
    cells = ["*"] * length
    for start, end, label in spans:
        cells[start] = f"({label}*"
        cells[end - 1] += ")"
    return cells
