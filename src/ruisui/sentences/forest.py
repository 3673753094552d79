"""Many binary trees in flat arrays, ordered so that a level of all of them is one matrix product.

Everywhere else a tree is only its *depths*: for each token, how deep the tree's fork just before it lies. A sentence's
first token has 0. So `(a (b c))` is 0 1 2, `((a b) c)` is 0 2 1, and the flat `(a b c)` is 0 1 1. Depths are sliced
and joined with their tokens, and any positive numbers make a tree.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from ruisui.arrays import Counts, Ids, Mask
from ruisui.jit import kernel


@dataclass(frozen=True, eq=False)
class Forest:
    """Nodes are numbered leaves first, a token each, and then level by level. Children precede their parents."""

    leaves: int
    children: Counts
    """Left and right, for every node. A leaf has -1."""
    spans: Counts
    """For every node, its first token and the one past its last."""
    levels: list[slice]

    @classmethod
    def of(cls, depths: Ids) -> Self:
        """Forks of equal depth branch to the right."""
        children, spans, heights = _grow(np.ascontiguousarray(depths, np.int32))
        order = np.argsort(heights, kind="stable")
        places = np.append(np.argsort(order), -1)
        levels = [slice(*ends) for ends in pairwise(np.cumsum(np.bincount(heights)).tolist())]
        return cls(len(depths), places[children[order]], spans[order], levels)

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def phrases(self) -> slice:
        return slice(self.leaves, len(self))

    @cached_property
    def sizes(self) -> Counts:
        return self.spans[:, 1] - self.spans[:, 0]

    @cached_property
    def forks(self) -> Counts:
        """For each phrase, the first token of its right child."""
        return np.asarray(self.spans[self.children[self.phrases, 1], 0])

    @cached_property
    def roots(self) -> Counts:
        """In the order of their sentences. An empty sentence has none."""
        roots = np.flatnonzero(np.bincount(self.children[self.phrases].ravel(), minlength=len(self)) == 0)
        return roots[np.argsort(self.spans[roots, 0])]

    def by_sentence(self, starts: Counts) -> tuple[Counts, Counts]:
        """Each sentence's words and then its phrases, left to right and upward; and where each sentence begins."""
        sentences = np.searchsorted(starts, self.spans[:, 0], "right") - 1
        order = np.lexsort((self.sizes, self.spans[:, 1], self.sizes > 1, sentences))
        return order, np.searchsorted(sentences[order], np.arange(len(starts)))


def pruned(depths: Ids, kept: Mask) -> Ids:
    """The same trees with only some of their tokens."""
    ends = np.flatnonzero(kept) + 1
    return np.minimum.reduceat(depths[: ends[-1]], np.append(0, ends[:-1])) if len(ends) else depths[:0]


@kernel
def _grow(depths: Ids) -> tuple[Counts, Counts, Counts]:
    leaves = len(depths)
    children, spans = np.empty((2 * leaves, 2), np.int64), np.empty((2 * leaves, 2), np.int64)
    heights, stack = np.zeros(2 * leaves, np.int64), np.empty(leaves, np.int64)
    nodes, top = leaves, -1
    for token in range(leaves):
        children[token, 0] = children[token, 1] = -1
        spans[token, 0], spans[token, 1] = token, token + 1
        top += 1
        stack[top] = token
        following = depths[token + 1] if token + 1 < leaves else 0
        while top > 0 and depths[spans[stack[top], 0]] > following:
            left, right = stack[top - 1], stack[top]
            children[nodes, 0], children[nodes, 1] = left, right
            spans[nodes, 0], spans[nodes, 1] = spans[left, 0], token + 1
            heights[nodes] = 1 + max(heights[left], heights[right])
            top -= 1
            stack[top] = nodes
            nodes += 1
    return children[:nodes], spans[:nodes], heights[:nodes]
