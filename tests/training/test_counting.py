import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

import ruisui
from ruisui.errors import InputError
from ruisui.text.encoding import encode
from ruisui.text.reading import Reading
from ruisui.training.counting import dependencies, svd, windows
from ruisui.training.counting.weighting import weigh
from ruisui.training.settings import COUNT_BASED, Settings

LINES = st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=12), min_size=1, max_size=8)


def conllu(*sentences):
    """Each sentence is words of the form `form/head/relation`."""
    rows = ([word.split("/") for word in sentence.split()] for sentence in sentences)
    return "\n".join(
        "".join(
            f"{n}\t{form}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n" for n, (form, head, relation) in enumerate(row, 1)
        )
        for row in rows
    )


@given(LINES, st.integers(1, 5), st.integers(1, 60), st.integers(1, 60))
def test_window_counts_equal_the_definition(lines, window, pairs_at_once, tokens_at_once):
    expected = Counter()
    for line in lines:
        for i, j in np.ndindex(len(line), len(line)):
            if 0 < abs(i - j) <= window:
                expected[line[i], line[j]] += (window + 1 - abs(i - j)) / window
    with pytest.MonkeyPatch.context() as patch, encode(lines, Reading(min_count=1)) as corpus:
        patch.setattr(windows, "_PAIRS_AT_ONCE", pairs_at_once)
        patch.setattr(windows, "_TOKENS_AT_ONCE", tokens_at_once)
        counts = windows.count_windows(corpus, Settings(window=window, sample=0)).toarray()
        np.testing.assert_allclose(counts, [[expected[a, b] for b in corpus.words] for a in corpus.words], rtol=1e-5)


@pytest.mark.parametrize("weighting", ["ppmi", "lmi"])
def test_weights_equal_the_definition(weighting):
    counts = np.random.default_rng(0).poisson(0.8, (9, 14)).astype(np.float32)
    smoothed = counts.sum(axis=0) ** 0.75
    expected = np.zeros_like(counts)
    for w, c in zip(*counts.nonzero(), strict=True):
        information = math.log(counts[w, c] / counts[w].sum() / (smoothed[c] / smoothed.sum()))
        expected[w, c] = max(information, 0) * (counts[w, c] if weighting == "lmi" else 1)
    np.testing.assert_allclose(weigh(csr_array(counts), weighting).toarray(), expected, atol=1e-5)


@pytest.mark.parametrize("threads", [1, 3])
def test_svd_equals_scikit_learns(threads):
    weights = csr_array(np.random.default_rng(0).poisson(0.3, (200, 120)).astype(np.float32))
    left, values, _ = randomized_svd(weights, 20, n_iter=3, random_state=0)
    found = svd.factors(weights, 20, Settings(epochs=3, threads=threads), np.random.RandomState(0))
    np.testing.assert_allclose(found @ found.T, left * values**0.5 @ left.T, atol=1e-3)


@pytest.mark.parametrize("method", COUNT_BASED)
@pytest.mark.parametrize("weighting", ["ppmi", "lmi"])
def test_each_method_finds_the_topics(language, method, weighting):
    vectors = ruisui.train(language.lines, method=method, weighting=weighting, dim=16, refine=False, seed=0)
    assert language.purity(vectors) > 0.7  # chance is a twelfth
    assert method == "svd" or vectors.matrix.min() >= 0


@pytest.mark.parametrize("method", COUNT_BASED)
def test_a_tiny_corpus_gives_the_dimensions_asked_for_and_a_seed_repeats(method):
    texts = ["the cat sat on the mat", "the dog sat on the rug", "alone"]
    first, second = (ruisui.train(texts, method=method, dim=50, seed=3) for _ in range(2))
    assert first.matrix.shape == (7, 50)
    assert np.isfinite(first.matrix).all()
    assert first.matrix.any(axis=1).all()
    np.testing.assert_array_equal(first.matrix, second.matrix)


def test_skipgram_on_a_small_corpus_says_what_does_better(language, caplog):
    ruisui.train(language.lines, dim=8, refine=False)
    assert not caplog.records
    ruisui.train(language.lines, dim=8, refine=False, method="skipgram", epochs=2)
    assert "--method svd" in caplog.text


def test_lines_of_one_word_are_an_error():
    with pytest.raises(InputError, match="Nothing was learned"):
        ruisui.train(["a", "b", "c"] * 9, method="svd")


@pytest.mark.parametrize("arcs_at_once", [2, 1000])
def test_dependency_contexts_are_typed_and_run_both_ways(tmp_path, monkeypatch, arcs_at_once):
    monkeypatch.setattr(dependencies, "_ARCS_AT_ONCE", arcs_at_once)
    path = tmp_path / "a.conllu"
    path.write_text(
        conllu(
            "Cats/2/nsubj eat/0/root fish/2/obj ./2/punct",
            "dogs/2/nsubj Eat/0/root fish/2/obj with/5/case forks/2/obl",
            "cats/2/nsubj eat/0/root from/4/case bowls/2/obl",
        )
    )
    treebank = dependencies.Treebank(path, Reading())
    with encode(treebank, Reading(min_count=1)) as corpus:
        counts = treebank.count(corpus).toarray()
    columns = [{corpus.words[row]: column[row] for row in column.nonzero()[0]} for column in counts.T]
    # Seen more than once: cats as a subject, being the subject of eat, fish as an object, being the object of eat.
    assert columns == [{"eat": 2}, {"cats": 2, "dogs": 1}, {"eat": 2}, {"fish": 2}]


def test_the_command_trains_on_dependencies_in_a_treebank_folder(cli, tmp_path):
    roles = [(s, v, o) for s in ("cats", "dogs") for v in ("eat", "want") for o in ("fish", "rice")]
    (folder := tmp_path / "treebank").mkdir()
    (folder / "a.conllu").write_text(conllu(*(f"{s}/3/nsubj {o}/3/obj {v}/0/root" for s, v, o in roles * 5)))
    (folder / "a.txt").write_text("the same sentences as raw text\n" * 9)
    info = cli("train", folder, "-o", tmp_path / "m", "--contexts", "dependency", "--json").json
    assert (info["words"], info["training"]["method"]) == (6, "svd")
    near = cli("similar", tmp_path / "m", "Cats", "fish", "-k", 1, "--json").json
    assert [found[0]["word"] for found in near.values()] == ["dogs", "rice"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("just some words\n", {}, "should be word 1 of a CoNLL-U sentence"),
        (conllu("a/_/_ b/_/_"), {}, "no heads"),
        (conllu("a/2/x b/0/root"), {"phrases": True}, "--phrases"),
        (conllu("a/2/x b/0/root"), {"method": "cbow"}, "--contexts is for --method svd"),
        (conllu("a/2/x b/0/root"), {"subwords": True}, "--subwords is for"),
    ],
)
def test_dependency_contexts_refuse_what_they_cannot_use(tmp_path, text, options, message):
    (path := tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        ruisui.train(path, contexts="dependency", **options)


def test_dependency_contexts_say_that_they_have_no_window(tmp_path, caplog):
    (path := tmp_path / "a.conllu").write_text(conllu(*["a/2/x b/0/root"] * 2))
    ruisui.train(path, contexts="dependency", window=2, refine=False)
    assert "--window is for --contexts window" in caplog.text
    assert "--sample" not in caplog.text
