"""How a file spells the tags of its spans, such as `B-PER`, `B_PER`, `PER-B` or a bare `PER`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ruisui.tagging.spans import OUTSIDE, Scheme, scheme_of, spans_of, tags_of

_BARE = re.compile("[BIESLUM]")
_MARKS_FIRST = re.compile("[BIESLUM]([-_]).+")
_MARKS_LAST = re.compile(".+([-_])[BIESLUM]")
_OUTSIDES = (OUTSIDE, "0", "o", "_", "-")


@dataclass(frozen=True)
class Notation:
    scheme: Scheme = "IOB2"
    outside: str = OUTSIDE
    joiner: str = "-"
    marks_last: bool = False

    @classmethod
    def of(cls, counts: Counter[str]) -> Self | None:
        """None for tags that mark no spans. The scheme is left for `fitted`, unless the labels are bare."""
        outside = max(_OUTSIDES, key=counts.__getitem__)
        inside = set(counts) - {outside}
        for pattern, place in (_MARKS_FIRST, 0), (_MARKS_LAST, -1):
            matches = sorted(filter(None, map(pattern.fullmatch, inside)), key=lambda match: -counts[match[0]])
            marks = {match[0][place] for match in matches}
            if 2 * len(matches) >= len(inside) and (marks & set("BISU" if counts[outside] else "B")):
                return cls("IOB2", outside, matches[0][1], bool(place))
        if all(map(_BARE.fullmatch, inside)) and (not inside or ("B" in inside and inside & set("IE"))):
            return cls(outside=outside)
        return cls("IO") if 2 * counts[OUTSIDE] > counts.total() else None

    def fitted(self, sequences: Sequence[Sequence[str]]) -> Self:
        """With the scheme of these tags, which have been read."""
        return self if self.scheme == "IO" else replace(self, scheme=scheme_of(sequences))

    def read(self, tag: str) -> str | None:
        """The tag as O or B-X, or None if it is not in this notation."""
        if tag == self.outside:
            return OUTSIDE
        if self.scheme == "IO":
            return f"I-{tag}"
        if _BARE.fullmatch(tag):
            return tag
        if self.marks_last:
            return f"{tag[-1]}-{tag[:-2]}" if _MARKS_LAST.fullmatch(tag) else None
        return f"{tag[0]}-{tag[2:]}" if _MARKS_FIRST.fullmatch(tag) else None

    def write(self, tags: list[str]) -> list[str]:
        """From IOB2."""
        if self == _USUAL:
            return tags
        return [self._spell(tag) for tag in tags_of(spans_of(tags), len(tags), self.scheme)]

    def _spell(self, tag: str) -> str:
        mark, label = tag[0], tag[2:]
        if tag == OUTSIDE:
            return self.outside
        if self.scheme == "IO" or not label:
            return label or mark
        return self.joiner.join([label, mark] if self.marks_last else [mark, label])


_USUAL = Notation()
