"""Trees built by merging the best pair of neighbours again and again, in all sentences at once."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.jit import kernel
from ruisui.sentences.forest import Forest

Proposer: TypeAlias = Callable[[Floats, Counts, Counts, Counts], tuple[Floats, Floats]]
"""From children side by side, and the tokens at which they start, meet and stop, to their parents and a score each."""


class Chart:
    """Sentences partway to being trees. A gap is named by the token after it, and each open gap offers a merge."""

    def __init__(self, starts: Counts, leaves: Floats, propose: Proposer) -> None:
        count = len(leaves)
        self._starts, self._propose = starts, propose
        # A sentence starts with an offer for each gap, and each merge renews at most two.
        self._nodes = np.empty((4 * count, leaves.shape[1]), leaves.dtype)
        self._children, self._spans = np.full((4 * count, 2), -1), np.empty((4 * count, 2), np.int64)
        self._nodes[:count], self._spans[:count] = leaves, np.arange(count)[:, None] + (0, 1)
        self._levels = [slice(0, count)]
        self._ending, self._beginning = np.arange(-1, count), np.arange(count + 1)  # the nodes on each side of a gap
        self._is_gap = np.ones(count + 1, bool)
        self._is_gap[starts] = False
        self.offers = np.zeros(count, np.int64)
        """The node that closing each gap would make."""
        self.scores = np.full(count, -np.inf, np.float32)
        self.depths: Ids = np.zeros(count, np.int32)
        self.steps_left = int(np.diff(starts).max(initial=1)) - 1
        self._offer(np.flatnonzero(self._is_gap))

    @property
    def forest(self) -> Forest:
        """Every node that was offered, whether it was taken or not."""
        size = self._levels[-1].stop
        return Forest(len(self.depths), self._children[:size], self._spans[:size], self._levels[1:])

    def best(self, scores: Floats) -> Counts:
        """The gap with the highest of these scores in each sentence, or -1 if all are -inf."""
        return _best(scores, self._starts)

    def merge(self, gaps: Counts) -> None:
        gaps = gaps[gaps >= 0]
        nodes = self.offers[gaps]
        starts, stops = self._spans[nodes].T
        self._beginning[starts] = self._ending[stops] = nodes
        self.scores[gaps], self.depths[gaps] = -np.inf, self.steps_left
        self.steps_left -= 1
        beside = np.concatenate([starts, stops])
        self._offer(beside[self._is_gap[beside]])

    def finish(self) -> Ids:
        while self.steps_left:
            self.merge(self.best(self.scores))
        return self.depths

    def _offer(self, gaps: Counts) -> None:
        if not len(gaps):
            return
        level = slice(self._levels[-1].stop, self._levels[-1].stop + len(gaps))
        self._levels.append(level)
        children, spans = self._children[level], self._spans[level]
        children[:, 0], children[:, 1] = self._ending[gaps], self._beginning[gaps]
        spans[:, 0], spans[:, 1] = self._spans[children[:, 0], 0], self._spans[children[:, 1], 1]
        pairs = self._nodes[children].reshape(len(gaps), -1)
        self._nodes[level], self.scores[gaps] = self._propose(pairs, spans[:, 0], gaps, spans[:, 1])
        self.offers[gaps] = np.arange(level.start, level.stop)


@kernel
def _best(scores: Floats, starts: Counts) -> Counts:
    gaps = np.empty(len(starts) - 1, np.int64)
    for sentence in range(len(gaps)):
        gaps[sentence], highest = -1, -np.inf
        for gap in range(starts[sentence], starts[sentence + 1]):
            if scores[gap] > highest:
                gaps[sentence], highest = gap, scores[gap]
    return gaps
