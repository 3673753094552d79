"""Batches, sets and filters, against brute force and gensim."""

import re
import tracemalloc

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from ruisui import UnknownWordError, Vectors
from ruisui.errors import InputError
from ruisui.text.tokenizer import Tokenizer
from ruisui.vectors import queries, search


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(400, 12)) * random.lognormal(size=(400, 1))
    matrix[[5, 6, 7]] = [[0], [np.nan], [np.inf]]
    return Vectors([f"w{n}" for n in range(400)], matrix)


@pytest.fixture(params=[False, True], ids=["whole", "blocks"])
def _blocking(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(search, "_BLOCK_VALUES", 200)
        monkeypatch.setattr("ruisui.vectors.units._BLOCK_VALUES", 200)
        monkeypatch.setattr(search, "_TILE_QUERIES", 16)
        monkeypatch.setattr(queries, "_BATCH_TERMS", 40)


def brute_force(vectors, word, k, passes=lambda row, score: True):
    with np.errstate(invalid="ignore"):
        units = vectors.matrix / np.linalg.norm(vectors.matrix.astype(float), axis=1, keepdims=True)
    scores = units @ units[vectors.index[word]]
    rows = [row for row in np.argsort(-scores) if np.isfinite(scores[row]) and passes(row, scores[row])]
    return [(vectors.words[row], pytest.approx(scores[row], abs=1e-6)) for row in rows if vectors.words[row] != word][
        :k
    ]


@given(st.integers(0, 40), st.integers(0, 90), st.integers(1, 100), st.integers(1, 300), st.booleans())
def test_nearest_equals_a_stable_sort(height, width, k, block, rising):
    random = np.random.default_rng(width)
    left, right = (random.integers(3, size=(rows, 4)).astype(np.float32) for rows in (height, width))  # many ties
    if rising:
        right.sort(axis=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_BLOCK_VALUES", block)
        patch.setattr(search, "_TILE_QUERIES", 7)
        rows, scores = search.nearest(left, right, k)
    np.testing.assert_array_equal(rows, np.argsort(-left @ right.T, kind="stable")[:, :k])
    np.testing.assert_array_equal(scores, -np.sort(-left @ right.T)[:, :k])


def test_memory_does_not_grow_with_the_table_of_scores():
    units = np.random.default_rng(0).normal(size=(50_000, 4)).astype(np.float32)
    tracemalloc.start()
    search.nearest(units[:2000], units, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 50_000 * 4 / 6


@pytest.mark.usefixtures("_blocking")
@pytest.mark.parametrize("k", [1, 10, 10**9])
def test_a_batch_equals_brute_force_and_single_queries(vectors, k):
    words = vectors.words[10:70]
    found = vectors.similar_each(iter(words), k)
    assert found[:5] == [brute_force(vectors, word, k) for word in words[:5]]
    assert found == [vectors.similar(word, k) for word in words]


@pytest.mark.usefixtures("_blocking")
@pytest.mark.parametrize(
    ("filters", "passes"),
    [
        ({"only": ["w1", "w5", "w30", "w31", "absent"]}, lambda row, _: row in (1, 30, 31)),
        ({"only": "w399"}, lambda row, _: row == 399),
        ({"only": []}, lambda row, _: False),
        ({"exclude": {f"w{n}" for n in range(0, 400, 2)}}, lambda row, _: row % 2),
        ({"limit": 50}, lambda row, _: row < 50),
        ({"regex": "7$"}, lambda row, _: row % 10 == 7),
        ({"min_score": 0.65}, lambda _, score: score >= 0.65),
        (
            {"limit": 200, "regex": re.compile("W1", re.I), "exclude": "w100", "min_score": 0},
            lambda row, score: row < 200 and str(row)[0] == "1" and row != 100 and score >= 0,
        ),
    ],
)
def test_filters_apply_before_the_best_are_chosen(vectors, filters, passes):
    words = vectors.words[20:40]
    assert vectors.similar_each(words, 8, **filters) == [brute_force(vectors, word, 8, passes) for word in words]
    for method in "3cosadd", "3cosmul":
        every = vectors.analogy("w1", "w2", "w3", 400, method)
        expected = [(word, score) for word, score in every if passes(vectors.index[word], score)]
        assert vectors.analogy("w1", "w2", "w3", 8, method, **filters) == expected[:8]


@pytest.mark.usefixtures("_blocking")
def test_sets_equal_gensims(vectors):
    theirs = KeyedVectors(vectors.dim)
    theirs.add_vectors(vectors.words[10:], vectors.matrix[10:])
    ours = Vectors(vectors.words[10:], vectors.matrix[10:])
    sets = [ours.words[start : start + size] for start, size in enumerate([1, 50, 2, 1, 7, 3])]
    for found, words in zip(ours.similar_each(sets, plus="w200", minus=["w300", "w301"]), sets, strict=True):
        expected = theirs.most_similar([*words, "w200"], ["w300", "w301"])
        assert found == [(word, pytest.approx(score, abs=1e-5)) for word, score in expected]


def test_a_batch_takes_a_matrix_of_vectors_or_an_array_of_ids():
    vectors = Vectors([100, 200, 300], np.array([[1, 0], [1, 1], [0, 3]]))
    assert [found[0].word for found in vectors.similar_each(np.array([[0, 1], [5, 0]]), 1)] == ["300", "100"]
    assert [found[0].word for found in vectors.similar_each(np.array([100, 300]), 1)] == ["200", "200"]
    assert vectors.similar(200, exclude=np.array([100])) == [("300", pytest.approx(0.5**0.5))]
    assert vectors.similar_each([]) == []


def test_filters_read_words_as_queries_do():
    vectors = Vectors(["tea", "café", "bar"], np.ones((3, 2)), tokenizer=Tokenizer("words"))
    assert [word for word, _ in vectors.similar("Tea", exclude=["CAFE\u0301"])] == ["bar"]
    assert [word for word, _ in vectors.similar("Tea", regex="e\u0301")] == ["café"]


def test_unknown_words_stop_a_batch_unless_it_may_skip_them(vectors, caplog):
    words = ["w1", "nope", "w5", ["w2", "never"], "w3"]
    with pytest.raises(UnknownWordError, match="'nope'"):
        vectors.similar_each(words)
    assert vectors.similar_each(words, skip_unknown=True) == [vectors.similar("w1"), [], [], [], vectors.similar("w3")]
    assert caplog.messages == ["Words with no usable vector have no neighbours (3: 'nope', 'w5', 'never')."]
    with pytest.raises(UnknownWordError):
        vectors.similar_each(words, plus="nope", skip_unknown=True)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ([], {}, "empty list"),
        ("w1", {"minus": "w1"}, "cancel out"),
        (["w1", "w2", "w3"], {"minus": ["w3", "w1", "w2"]}, "cancel out"),
        ("w1", {"minus": "w5"}, "'w5' is zero"),
        ("w1", {"regex": "*ing"}, "not a regular expression"),
        ("w1", {"limit": -1}, "limit is -1"),
        ("w1", {"k": 0}, "k is 0"),
        ("w1", {"min_score": float("nan")}, "least score"),
        ("w1", {"approximate": True}, "ruisui index"),
        (np.ones(3), {}, r"shape \(12,\)"),
    ],
)
def test_a_bad_query_names_its_fault(vectors, query, options, message):
    with pytest.raises(InputError, match=message):
        vectors.similar(query, **options)


def test_a_misspelt_filter_is_not_ignored(vectors):
    with pytest.raises(TypeError, match="'negative'"):
        vectors.similar("w1", negative=["w2"])
