"""A few networks that label phrases together, and their training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.sentences.forest import Forest
from ruisui.sentences.labeller import UNLABELLED, Kind, Labeller, Sizes
from ruisui.sentences.lexicon import Words
from ruisui.sentences.network import Weights, cross_entropy, softmax
from ruisui.sentences.optimisers import Schedule, adam
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.vocabulary import Vocabulary

_MEMBERS = 3
_MOST_TOKENS = 1_000_000  # for more than one member
_MOST_HELD_OUT = 300  # texts, by each member
_MOST_WORD_PAIRS = 200_000
_ON_PHRASES, _ON_TEXTS = Schedule(5, 200), Schedule(3, 120)
_RATE = 3e-3
_OTHER_RATES = {"traits": 1e-2, "input": 5e-3, "factors": 5e-3}
_FORGETTING = 0.2
_SHARPNESSES = np.geomspace(0.2, 1, 20)


class LabelledText(NamedTuple):
    sentences: Sentences
    words: Words
    depths: Ids
    of_words: Counts
    of_forks: Counts
    """For each token, the class of the phrase that forks just before it."""

    def batch(self, texts: Counts, rows: Counts) -> tuple[Forest, Floats, Counts, Counts]:
        """For some of the texts: the trees, the tokens' vectors and rows, and the nodes' classes."""
        some, places = self.sentences.take(texts)
        forest = Forest.of(self.depths[places])
        classes = np.concatenate([self.of_words[places], self.of_forks[places[forest.forks]]])
        return forest, self.words.units[some.ids], rows[places], classes


@dataclass(frozen=True, eq=False)
class Committee:
    weights: Weights
    """Each array has a first axis for the members."""
    vocabulary: Vocabulary

    @classmethod
    def fit(cls, text: LabelledText, classes: int, kind: Kind, epochs: int | None, random: np.random.Generator) -> Self:
        """Each member holds out a few texts of its own, on which their confidence is then calibrated."""
        sentences, words = text.sentences, text.words
        vocabulary = _vocabulary(sentences, words)
        rows = cls({}, vocabulary).rows(sentences, words)
        sizes = Sizes(words.units.shape[1], len(set(words.keys)) + 1, len(vocabulary), classes)
        has_phrases = np.count_nonzero(text.of_forks != UNLABELLED) > len(sentences)
        schedule = Schedule(epochs) if epochs else _ON_PHRASES if has_phrases else _ON_TEXTS
        order, held = random.permutation(len(sentences)), min(len(sentences) // 10, _MOST_HELD_OUT)

        members, trials = [], []
        for n in range(_MEMBERS if len(sentences.ids) <= _MOST_TOKENS else 1):
            texts, member = np.roll(order, n * held), Labeller.untrained(kind, sizes, random)
            _train(member, text, rows, texts[held:], schedule, random)
            forest, units, own, truth = text.batch(texts[:held], rows)
            roots = forest.roots[truth[forest.roots] != UNLABELLED]
            trials.append((member.logits(forest, units, own)[roots], truth[roots]))
            members.append(member.weights)
        weights = {name: np.stack([member[name] for member in members]) for name in members[0]}
        weights["output"] *= _sharpness(trials)
        return cls(weights, vocabulary)

    def rows(self, sentences: Sentences, words: Words) -> Counts:
        """For each token, the rows of its word, of its word's ends, and of it with the word before."""
        of_forms = self.vocabulary.rows(chain.from_iterable(map(_traits, words.keys))).reshape(-1, len(_traits("")))
        return np.column_stack([of_forms[sentences.ids], self.vocabulary.rows(_word_pairs(sentences, words))])

    def probabilities(self, forest: Forest, units: Floats, rows: Counts) -> Floats:
        """For every node."""
        members = (
            Labeller(dict(zip(self.weights, each, strict=True))) for each in zip(*self.weights.values(), strict=True)
        )
        return softmax(np.mean([member.logits(forest, units, rows) for member in members], axis=0))


def _vocabulary(sentences: Sentences, words: Words) -> Vocabulary:
    """The words come first."""
    pairs = (pair for pair, count in Counter(_word_pairs(sentences, words)).most_common(_MOST_WORD_PAIRS) if count > 1)
    return Vocabulary(dict.fromkeys(chain(words.keys, chain.from_iterable(map(_traits, words.keys)), pairs)))


def _train(
    member: Labeller, text: LabelledText, rows: Counts, texts: Counts, schedule: Schedule, random: np.random.Generator
) -> None:
    def learn(batch: Counts) -> float:
        forest, units, own, classes = text.batch(texts[batch], rows)
        return member.loss(forest, units, own * (random.random(own.shape) >= _FORGETTING), classes, random)

    rates = {name: _OTHER_RATES.get(name, _RATE) for name in member.weights}
    adam(member, learn, schedule.batches(text.sentences.take(texts)[0], random), rates, "Training the classifier")


def _sharpness(trials: Sequence[tuple[Floats, Counts]]) -> float:
    """The factor of the logits that best predicts held-out texts (temperature scaling)."""
    logits, truth = map(np.concatenate, zip(*trials, strict=True))
    return float(min(_SHARPNESSES, key=lambda factor: cross_entropy(factor * logits, truth)[0]))


def _traits(key: str) -> list[str]:
    """Spaces, which no token has, keep the kinds apart."""
    return [key, f" {key[:4]}", f"  {key[:6]}", f"{key[-4:]} "]


def _word_pairs(sentences: Sentences, words: Words) -> list[str]:
    keys = np.array(words.keys, object)[sentences.ids]
    before = np.roll(keys, 1)
    before[sentences.starts[:-1][sentences.lengths > 0]] = "^"
    return list(before + " " + keys)
