"""The max-margin recursive parser (Socher, Manning and Ng 2010), which merges the best-scoring neighbours first.

A merge is scored from the vector of the phrase that it would make, and from the words at the phrase's ends and fork,
each seen in its context. A softmax says whether the phrase is a constituent or only a step toward one, so the trees
that it gives need not be binary.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.sentences.forest import Forest
from ruisui.sentences.greedy import Chart
from ruisui.sentences.lexicon import Lexicon, Words
from ruisui.sentences.network import (
    Network,
    Passed,
    Weights,
    add_rows,
    compose,
    cross_entropy,
    dropout,
    initial,
    softmax,
)
from ruisui.sentences.optimisers import Schedule, adam
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.vocabulary import Vocabulary

DIM = 128
_WINDOWS = 4  # layers, each of which sees one more word on either side
_CORNERS = 4  # the first and last word of each child
_CROSSING, _PARTIAL, _CONSTITUENT = range(3)
_BATCH_TOKENS = 3_200
_RATE = 3e-3
_DROPOUT = 0.15
_FORGETTING = 0.15
_EXPLORATION = 0.5  # the share of sentences in which the parser's own wrong merges stand
_LIKELY = 0.4  # a bracket that is this likely raises the expected F1


class Inputs(NamedTuple):
    """For each of some tokens, its vector and the rows of its traits."""

    units: Floats
    traits: Counts


class Lesson(NamedTuple):
    """What a run through some sentences showed: every phrase on offer, its kind, and pairs that must be ranked."""

    forest: Forest
    kinds: Counts
    right: Counts
    wrong: Counts


class Parser(Network):
    def __init__(self, weights: Weights, vocabulary: Vocabulary) -> None:
        super().__init__(weights)
        self.vocabulary = vocabulary

    @classmethod
    def untrained(cls, lexicon: Lexicon, sentences: Sentences, random: np.random.Generator, dim: int = DIM) -> Self:
        traits = list(map(_traits, sentences.forms))
        counts = np.bincount(sentences.ids).repeat(len(traits[0]))
        vocabulary = Vocabulary.of(chain.from_iterable(traits), counts.tolist(), least=2)
        weights = {
            "input": initial(random, lexicon.vectors.dim, dim, 0.3 * lexicon.vectors.dim**0.5),
            "traits": random.normal(0, 0.1, (len(vocabulary), dim)).astype(np.float32),
            **{f"window{n}": initial(random, 3 * dim, dim, 0.5) for n in range(_WINDOWS)},
            "composer": initial(random, 2 * dim, dim, 0.7),
            "corners": initial(random, dim, _CORNERS * dim, 0.5),
            "phrase": initial(random, dim, dim),
            "verdict": initial(random, dim, 4, 0.3),
        }
        return cls(weights, vocabulary)

    def inputs(self, sentences: Sentences, words: Words) -> Inputs:
        traits = self.vocabulary.rows(chain.from_iterable(map(_traits, sentences.forms)))
        return Inputs(words.units, traits.reshape(len(sentences.forms), len(_traits("a"))))

    def depths(self, sentences: Sentences, words: Words, binary: bool = True) -> Ids:
        inputs, depths = self.inputs(sentences, words), np.empty_like(sentences.ids)
        for rows in sentences.batches(_BATCH_TOKENS):
            some, places = sentences.take(rows)
            leaves = self.leaves(some, inputs, None)[0]
            depths[places] = found = self._chart(some, leaves).finish()
            if not binary:
                depths[places] = self._flattened(Forest.of(found), leaves)
        return depths

    def fit(
        self, sentences: Sentences, words: Words, depths: Ids, schedule: Schedule, random: np.random.Generator
    ) -> None:
        inputs = self.inputs(sentences, words)

        def learn(rows: Counts) -> float:
            some, places = sentences.take(rows)
            leaves, backward = self.leaves(some, inputs, random)
            loss, gradient = self.loss(self.lesson(some, leaves, depths[places], random), leaves)
            backward(gradient)
            return loss

        rates = dict.fromkeys(self.weights, _RATE) | dict.fromkeys(("traits", "input"), 4 * _RATE)
        adam(self, learn, schedule.batches(sentences, random), rates, "Training the parser")

    def lesson(self, sentences: Sentences, leaves: Floats, depths: Ids, random: np.random.Generator) -> Lesson:
        """Parse, noting at each step the best right merge and the best wrong one.

        A merge is right if its gap is at least as deep in the true tree as the gaps at the phrase's ends. So any way
        to make the tree binary will do, and a right merge still exists after a wrong one has been taken.
        """
        chart, truth = self._chart(sentences, leaves), np.append(depths, 0)
        explores = random.random(len(sentences)) < _EXPLORATION
        ranked = [np.empty((2, 0), np.int64)]
        while chart.steps_left:
            is_right = depths >= truth[chart.forest.spans[chart.offers]].max(axis=1)
            right = chart.best(np.where(is_right, chart.scores, -np.inf))
            wrong = chart.best(np.where(is_right, -np.inf, chart.scores))
            ranked.append(chart.offers[np.stack([right, wrong])[:, wrong >= 0]])
            chart.merge(np.where(explores, chart.best(chart.scores), right))
        forest = chart.forest
        starts, stops = forest.spans[forest.phrases].T
        inside = np.minimum.reduceat(truth, np.column_stack([starts + 1, stops]).ravel())[::2]
        kinds = _PARTIAL + np.sign(inside - np.maximum(truth[starts], truth[stops]))
        return Lesson(forest, kinds, *(np.hstack(ranked) - forest.leaves))

    def loss(self, lesson: Lesson, leaves: Floats) -> tuple[float, Floats]:
        """The hinge loss of the scores plus the cross-entropy of the kinds, and its gradient for the leaves."""
        verdicts, backward = self._judge_all(lesson.forest, leaves)
        gradient = np.zeros_like(verdicts)
        loss, gradient[:, 1:] = cross_entropy(verdicts[:, 1:], lesson.kinds)
        shortfalls = np.maximum(1 + verdicts[lesson.wrong, 0] - verdicts[lesson.right, 0], 0)
        tally = partial(np.bincount, weights=shortfalls > 0, minlength=len(verdicts))
        gradient[:, 0] = tally(lesson.wrong) - tally(lesson.right)
        return loss + float(shortfalls.sum()), backward(gradient)

    def leaves(self, sentences: Sentences, inputs: Inputs, random: np.random.Generator | None) -> Passed:
        traits = inputs.traits[sentences.ids]
        if random:  # or it would never learn to do without a word's own row
            traits[random.random(len(traits)) < _FORGETTING, 0] = 0
        leaves, through_input = self.affine("input", inputs.units[sentences.ids])
        embedded, through_traits = self.embed("traits", traits)
        leaves += embedded
        layers = []
        for n in range(_WINDOWS):
            thinned, through_dropout = dropout(leaves, _DROPOUT, random)
            windows, through_windows = _windows(thinned, sentences.starts)
            added, through_layer = self.relu(f"window{n}", windows)
            leaves = leaves + added
            layers.append((through_layer, through_windows, through_dropout))

        def backward(gradient: Floats) -> Floats:
            for layer, window, thinning in reversed(layers):
                gradient = gradient + thinning(window(layer(gradient)))
            return through_input(through_traits(gradient))

        return leaves, backward

    def _chart(self, sentences: Sentences, leaves: Floats) -> Chart:
        corners = self.affine("corners", leaves)[0].reshape(-1, leaves.shape[1])

        def propose(pairs: Floats, starts: Counts, gaps: Counts, stops: Counts) -> tuple[Floats, Floats]:
            parents = self.tanh("composer", pairs)[0]
            return parents, self._judge(parents, corners[_corner_rows(starts, gaps, stops)].sum(axis=0))[0][:, 0]

        return Chart(sentences.starts, leaves, propose)

    def _judge(self, phrases: Floats, context: Floats) -> tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]:
        """A score and the logits of the three kinds, for each phrase."""
        hidden, through_phrase = self.affine("phrase", phrases)
        hidden += context
        verdicts, through_verdict = self.affine("verdict", np.maximum(hidden, 0, out=hidden))

        def backward(gradient: Floats) -> tuple[Floats, Floats]:
            of_context = through_verdict(gradient) * (hidden > 0)
            return through_phrase(of_context), of_context

        return verdicts, backward

    def _judge_all(self, forest: Forest, leaves: Floats) -> Passed:
        nodes, through_trees = compose(forest, leaves, partial(self.tanh, "composer"))
        corners, through_corners = self.affine("corners", leaves)
        rows = _corner_rows(forest.spans[forest.phrases, 0], forest.forks, forest.spans[forest.phrases, 1])
        context = corners.reshape(-1, leaves.shape[1])[rows].sum(axis=0)
        verdicts, through_judge = self._judge(nodes[forest.phrases], context)

        def backward(gradient: Floats) -> Floats:
            of_nodes, of_corners = np.zeros_like(nodes), np.zeros_like(corners)
            of_nodes[forest.phrases], of_context = through_judge(gradient)
            for corner in rows:
                add_rows(of_corners.reshape(-1, leaves.shape[1]), corner, of_context)
            return through_trees(of_nodes) + through_corners(of_corners)

        return verdicts, backward

    def _flattened(self, forest: Forest, leaves: Floats) -> Ids:
        """Depths in which a phrase that is no constituent has melted into its parent."""
        is_constituent = np.ones(len(forest), np.int32)
        is_constituent[forest.phrases] = softmax(self._judge_all(forest, leaves)[0][:, 1:])[:, _CONSTITUENT] > _LIKELY
        of_nodes, depths = np.ones(len(forest), np.int32), np.zeros(forest.leaves, np.int32)
        for level in reversed(forest.levels):
            of_nodes[forest.children[level]] = of_nodes[level, None] + is_constituent[forest.children[level]]
        depths[forest.forks] = of_nodes[forest.phrases]
        return depths


def _corner_rows(starts: Counts, gaps: Counts, stops: Counts) -> Counts:
    rows: Counts = _CORNERS * np.array([starts, gaps - 1, gaps, stops - 1]) + np.arange(_CORNERS)[:, None]
    return rows


def _windows(vectors: Floats, starts: Counts) -> Passed:
    """Each token between its neighbours, with zeros beyond the ends of its sentence."""
    windows = np.empty((len(vectors), 3, vectors.shape[1]), vectors.dtype)
    windows[1:, 0], windows[:, 1], windows[:-1, 2] = vectors[:-1], vectors, vectors[1:]
    firsts = starts[starts < len(vectors)]
    windows[firsts, 0] = windows[firsts - 1, 2] = 0

    def backward(gradient: Floats) -> Floats:
        parts = gradient.reshape(windows.shape)
        parts[firsts, 0] = parts[firsts - 1, 2] = 0
        parts[:-1, 1] += parts[1:, 0]
        parts[1:, 1] += parts[:-1, 2]
        return parts[:, 1]

    return windows.reshape(len(vectors), 3 * vectors.shape[1]), backward


def _traits(form: str) -> Sequence[str]:
    """The word itself comes first."""
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in form[:20])
    key = form.lower()
    return f"={key}", f"-{key[-2:]}", f"~{key[-3:]}", "^" + re.sub(r"(.)\1+", r"\1\1", shape)
