"""One sentence's tree, as a user sees it."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Ids
from ruisui.sentences.tokens import Sentences


class Tree(NamedTuple):
    words: list[str]
    depths: list[int]
    """As `forest` explains them."""
    labels: dict[tuple[int, int], str]
    """By a span's first word and the one past its last."""

    def __str__(self) -> str:
        """In brackets. A span with no label has X."""
        spans = sorted({(n, n + 1) for n in range(len(self.words))} | self.brackets(), key=lambda span: -span[1])
        opening, closing = [""] * len(self.words), [""] * len(self.words)
        for start, stop in spans:
            opening[start] += f"({self.labels.get((start, stop), 'X')} "
            closing[stop - 1] += ")"
        words = (word.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "\u00a0") for word in self.words)
        return " ".join(map("".join, zip(opening, words, closing, strict=True)))

    def brackets(self) -> set[tuple[int, int]]:
        """The spans of two or more words."""
        spans, unclosed = set(), [(0, 0)]
        for gap, depth in enumerate([*self.depths[1:], 0], 1):
            start = gap - 1
            while unclosed[-1][1] > depth:
                start = unclosed.pop()[0]
                spans.add((start, gap))
            if unclosed[-1][1] < depth:
                unclosed.append((start, depth))
        return spans

    def retokenised(self, split: Callable[[str], Sequence[str]]) -> Self:
        """The same tree over our tokens. A word that is cut becomes a phrase."""
        words: list[str] = []
        depths: list[int] = []
        places, deepest = [0], max(self.depths) + 1
        for word, depth in zip(self.words, self.depths, strict=True):
            tokens = split(word) or [word]
            words += tokens
            depths += [depth] + [deepest] * (len(tokens) - 1)
            places.append(len(words))
        return type(self)(words, depths, {(places[a], places[b]): label for (a, b), label in self.labels.items()})


def flatten(trees: Sequence[Tree]) -> tuple[Sentences, Ids]:
    depths = np.fromiter(chain.from_iterable(tree.depths for tree in trees), np.int32)
    return Sentences.of(tree.words for tree in trees), depths


def unflatten(sentences: Sentences, depths: Ids) -> list[Tree]:
    ends = pairwise(sentences.starts.tolist())
    return [Tree(sentences[row], depths[start:stop].tolist(), {}) for row, (start, stop) in enumerate(ends)]
