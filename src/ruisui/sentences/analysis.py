"""Texts made ready to compare, and all that is measured of a pair of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.sentences.alignment import Comparison, Meanings
from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.forest import pruned
from ruisui.sentences.lexicon import Lexicon, Words, are_marks
from ruisui.sentences.overlap import either_way, overlap
from ruisui.sentences.parser import Parser
from ruisui.sentences.pooling import Nodes, pooled_cells, pooled_minima
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.trees import Tree, flatten, unflatten
from ruisui.text.spelling import lower

Features: TypeAlias = dict[str, Floats]
"""Groups of columns, with a row for each pair."""

KnownTrees: TypeAlias = Mapping[tuple[str, ...], list[int]]
"""The depths of the user's trees, by their words in lower case."""

_BATCH_TOKENS = 8_000


@dataclass(frozen=True, eq=False)
class Analysis:
    marked: Sentences
    words: Words
    autoencoder: Autoencoder
    parser: Parser | None
    known: KnownTrees

    @cached_property
    def sentences(self) -> Sentences:
        """Without punctuation, which would match in any two sentences. Only a parser sees it."""
        return self.marked.keeping(~self.words.is_mark[self.marked.ids])

    def keys(self, row: int) -> tuple[str, ...]:
        return tuple(map(lower, self.sentences[row]))

    @cached_property
    def depths(self) -> Ids:
        if self.parser:
            depths = pruned(self.parser.depths(self.marked, self.words), ~self.words.is_mark[self.marked.ids])
        else:
            depths = self.autoencoder.depths(self.sentences, self.words)
        for row, start in enumerate(self.sentences.starts[:-1].tolist()) if self.known else ():
            given = self.known.get(self.keys(row), [])
            depths[start : start + len(given)] = given
        return depths

    def nodes(self, rows: Counts) -> Nodes:
        some, places = self.sentences.take(rows)
        return Nodes.of(some, self._leaves, self.depths[places], self.autoencoder)

    @cached_property
    def _leaves(self) -> Floats:
        return self.autoencoder.leaves(self.words)

    def features(self, pairs: Counts, meanings: Meanings) -> Features:
        pooled, summaries = map(np.concatenate, zip(*map(self._pooled, self._batches(pairs)), strict=True))
        return {
            "overlap": overlap(self.sentences, self.words, pairs),
            "words": Comparison(self.sentences, meanings, pairs).features,
            "nodes": either_way(summaries),
            "cells": pooled_cells(pooled),
            "minima": pooled_minima(pooled),
        }

    def _batches(self, pairs: Counts) -> list[Counts]:
        tokens = np.cumsum(self.sentences.lengths[pairs].sum(axis=1))
        return np.split(pairs, np.flatnonzero(np.diff(tokens // _BATCH_TOKENS)) + 1)

    def _pooled(self, pairs: Counts) -> tuple[Floats, Floats]:
        rows, places = np.unique(pairs, return_inverse=True)
        return self.nodes(rows).compare(places)


def numbered(pairs: Iterable[Sequence[str]]) -> tuple[list[str], Counts]:
    """The distinct texts, and the pairs as rows of them. Neither depends on which text of a pair is first."""
    pairs = list(pairs)
    texts = sorted({text for pair in pairs for text in pair})
    rows = dict(zip(texts, range(len(texts)), strict=True))
    return texts, np.sort(np.array([(rows[a], rows[b]) for a, b in pairs], np.int64).reshape(-1, 2))


def known_trees(trees: Sequence[Tree], lexicon: Lexicon) -> KnownTrees:
    sentences, depths = flatten([tree.retokenised(lexicon.split) for tree in trees])
    kept = ~are_marks(sentences.forms)[sentences.ids]
    bare = unflatten(sentences.keeping(kept), pruned(depths, kept))
    return {tuple(map(lower, tree.words)): tree.depths for tree in bare}
