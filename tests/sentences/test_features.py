from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import ruisui
from ruisui.sentences import overlap
from ruisui.sentences.alignment import Comparison
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.pooling import CELLS, Nodes
from ruisui.sentences.tokens import Splitter
from ruisui.text.tokenizer import Tokenizer
from ruisui.vectors.units import normalise


def pooled_by_definition(matrix):
    for axis in 0, 1:
        while matrix.shape[axis] < CELLS:
            matrix = matrix.repeat(2, axis)
    down, across = ([size * cell // CELLS for cell in range(CELLS + 1)] for size in matrix.shape)
    return [
        [matrix[down[i] : down[i + 1], across[j] : across[j + 1]].min() for j in range(CELLS)] for i in range(CELLS)
    ]


@pytest.mark.parametrize(("first", "second"), list(product([1, 3, 13, 15, 47], [1, 7, 29, 101])))
def test_pooling_follows_the_definition(first, second):
    vectors = normalise(np.random.default_rng(first).normal(size=(first + second, 8)).astype(np.float32))
    nodes = Nodes(vectors, np.empty((0, 2)), np.array([0, first, first + second]))
    pooled, summaries = nodes.compare(np.array([[0, 1], [1, 0]]))
    distances = cdist(vectors[:first], vectors[first:])
    np.testing.assert_allclose(pooled[0], pooled_by_definition(distances), atol=1e-5)
    np.testing.assert_allclose(pooled[1], pooled[0].T, atol=1e-5)
    assert summaries[0, 0, 0] == pytest.approx(np.mean(distances.min(axis=1)[: (first + 1) // 2] < 0.5))


def test_the_matrix_has_every_word_and_phrase(matcher):
    explanation = matcher.explain("a b c d", "e f g")
    assert explanation.distances.shape == (2 * 4 - 1, 2 * 3 - 1)
    assert [explanation.second.text(node) for node in (0, 1, 2, 4)] == ["e", "f", "g", "e f g"]
    np.testing.assert_allclose(explanation.pooled, pooled_by_definition(explanation.distances), atol=1e-5)


@given(*[st.lists(st.integers(0, 2), max_size=9)] * 2)
def test_shared_ngrams_against_brute_force(first, second):
    symbols, starts = np.array(first + second, np.int32), np.cumsum([0, len(first), len(second)])
    covered = overlap._covered(symbols, starts, np.ones((len(symbols), 1)), np.array([[0, 1]]), 3)
    for side, (here, there) in enumerate([(first, second), (second, first)]):
        for n in 1, 2, 3:
            ngrams = [here[max(end - n, 0) : end] for end in range(1, len(here) + 1)]
            shared = [any(there[k : k + len(ngram)] == ngram for k in range(len(there))) for ngram in ngrams]
            assert covered[0, side, 0, n] == sum(shared)


def test_number_features():
    texts = ["none", "nil", "5 and 1,000", "1000 of 5", "5", "6.5"]
    pairs = np.array([[0, 1], [2, 3], [2, 4], [4, 5]])
    assert overlap._numbers(texts, pairs).tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]]


def test_similarities_against_plain_arithmetic(matcher, world):
    analysis = matcher.analyse(world.pairs(1, 3)[0][:2])
    text, meanings = analysis.sentences, matcher.retraining.meanings(analysis.words)
    (a, u), (b, v) = ((meanings.units[ids], meanings.weights[ids]) for ids in np.split(text.ids, [text.starts[1]]))
    matched = np.average((a @ b.T).max(axis=1), weights=u), np.average((a @ b.T).max(axis=0), weights=v)
    expected = [1 - cdist([u @ a], [v @ b], "cosine")[0, 0], *sorted(matched)]
    np.testing.assert_allclose(Comparison(text, meanings, np.array([[0, 1]])).similarities[0], expected, atol=1e-5)


def test_no_feature_depends_on_which_sentence_is_first(matcher, world):
    analysis = matcher.analyse([f"{a} {'Also 7 ' * n}" for n, (a, *_) in enumerate(world.pairs(8, 4))])
    pairs, meanings = np.arange(8).reshape(-1, 2), matcher.retraining.meanings(analysis.words)
    forward, swapped = (analysis.features(each, meanings) for each in (pairs, pairs[:, ::-1]))
    for name, group in forward.items():
        np.testing.assert_allclose(swapped[name], group, atol=1e-5, err_msg=name)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("He said: “Don’t pay $3.50...”", 'He said : " Do n\'t pay $ 3.50 ... "'),
        ("`` It 's '' the cat's", "\" It 's \" the cat 's"),
        ("l'homme हिन्दी ＡＢＣ cafe\u0301", "l'homme हिन्दी ABC café"),
        ("\ufeff \u200b \x07", ""),
    ],
)
def test_tokens(text, tokens):
    assert Splitter(Tokenizer("words"))(text) == tokens.split()


def test_imported_keys_stay_whole_and_raw_words_are_still_found():
    lexicon = Lexicon(ruisui.Vectors(["U.S.", "item-17", "cat", "void"], np.diag([1, 1, 1, np.nan])))
    tokens = lexicon.split("U.S. item-17 Cat, void")
    words = lexicon.look_up(tokens)
    assert dict(zip(tokens, words.known, strict=True)) == {"U.S.": 1, "item-17": 1, "Cat": 1, ",": 0, "void": 0}
    np.testing.assert_allclose(np.linalg.norm(words.units, axis=1), 1, rtol=1e-5)


def test_an_unknown_form_is_derived_from_its_stem(language, model):
    stem = next(stem for stem in language.stems if stem + "mul" not in model)
    known, derived, typo, other = Lexicon(model).look_up([stem, stem + "mul", "qwertzuiop", "qwertzuiopp"]).units
    assert known @ derived > 0.6
    assert typo @ other > 0.6 > abs(typo @ known)
