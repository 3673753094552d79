"""Whole lines of ids, with the features that go with each."""

from typing import NamedTuple

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.lm.vocabulary import END, line_starts


class Lines(NamedTuple):
    ids: Ids  # with `END` after each line
    features: Floats | None = None

    @property
    def starts(self) -> Counts:
        return line_starts(self.ids)

    @property
    def numbers(self) -> Ids:
        """For each id, that of its line."""
        return np.cumsum(np.append(False, self.ids[:-1] == END), dtype=np.int32)

    def shuffled(self, random: np.random.Generator) -> "Lines":
        starts = self.starts
        order = random.permutation(len(starts))
        lengths = np.diff(starts, append=len(self.ids))[order]
        places = (starts[order] - (lengths.cumsum() - lengths)).astype(np.int32).repeat(lengths)
        places += np.arange(len(places), dtype=np.int32)
        return Lines(self.ids[places], None if self.features is None else self.features[order])

    def split(self, tokens: int) -> tuple["Lines", "Lines"]:
        """About so many tokens, and the rest. A line is cut in two only if it would double that number."""
        cut = tokens + int(np.argmax(self.ids[tokens - 1 :] == END))
        cut = tokens if cut > 2 * tokens else cut
        first, rest = self.ids[:cut], self.ids[cut:]
        ended = np.count_nonzero(first == END)
        first = first if first[-1] == END else np.append(first, np.int32(END))
        if self.features is None:
            return Lines(first), Lines(rest)
        return Lines(first, self.features[: np.count_nonzero(first == END)]), Lines(rest, self.features[ended:])
