"""Every hand-written backward pass, against central differences in float64."""

import numpy as np
import pytest

from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.forest import Forest
from ruisui.sentences.labeller import Labeller, Sizes
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.parser import Parser
from ruisui.sentences.retraining import Retraining
from ruisui.sentences.vocabulary import Vocabulary

STEP = 1e-6


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def text(world, random):
    """Sentences of several lengths, one word among them, with trees of no particular shape."""
    lexicon = Lexicon(world.vectors)
    sentences = lexicon.read([*(text for pair in world.pairs(2, 0) for text in pair[:2]), "the", "not zzz is"])
    depths = random.integers(1, 5, len(sentences.ids), np.int32)
    depths[sentences.starts[:-1]] = 0
    return lexicon, sentences, lexicon.look_up(sentences.forms), depths


def check(network, loss, random, fixed=()):
    """Along a few random directions in each array, so that every weight takes part."""
    for name, array in network.weights.items():
        network.weights[name] = array + random.normal(0, 0.1, array.shape)
    loss()
    gradients = {name: gradient.copy() for name, gradient in network.gradients.items() if name not in fixed}
    for name, gradient in gradients.items():
        assert gradient.any(), name
        start = network.weights[name]
        for direction in random.normal(size=(3, *start.shape)):
            network.weights[name] = start + STEP * direction
            above = loss()
            network.weights[name] = start - STEP * direction
            slope = (above - loss()) / (2 * STEP)
            assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-4, abs=1e-7), name
        network.weights[name] = start


@pytest.mark.parametrize("objective", ["plain", "unfolding"])
def test_autoencoders(text, random, objective):
    lexicon, sentences, words, depths = text
    network = Autoencoder.untrained(lexicon, 5)
    leaves = network.leaves(words)[sentences.ids].astype(float)
    check(network, lambda: network.loss(Forest.of(depths), leaves, objective), random, fixed=["projection"])


@pytest.mark.parametrize("kind", ["autoencoder", "matrix-vector"])
def test_classifiers(text, random, kind):
    _, sentences, words, depths = text
    network, forest = Labeller.untrained(kind, Sizes(24, 9, 9, 3, dim=4), random), Forest.of(depths)
    inputs = words.units[sentences.ids].astype(float), random.integers(9, size=(len(depths), 2))
    classes = random.integers(-1, 3, len(forest))
    check(network, lambda: network.loss(forest, *inputs, classes, np.random.default_rng(1)), random)


def test_parser(text, random):
    lexicon, sentences, words, depths = text
    network = Parser.untrained(lexicon, sentences, random, 4)
    inputs = network.inputs(sentences, words)
    lesson = network.lesson(sentences, network.leaves(sentences, inputs, None)[0], depths, random)
    assert len(lesson.wrong)

    def loss():
        leaves, backward = network.leaves(sentences, inputs, np.random.default_rng(1))
        value, gradient = network.loss(lesson, leaves)
        backward(gradient)
        return value

    check(network, loss, random)


def test_retraining_reaches_the_word_vectors(text, random):
    _, sentences, words, _ = text
    network = Retraining.untrained(24, Vocabulary(dict.fromkeys(words.keys)))
    inputs = words.units.astype(float), words.weights.astype(float), network.vocabulary.rows(words.keys)
    check(network, lambda: network.loss(sentences, *inputs, np.array([0.9, 0.1, 0.5])), random)
