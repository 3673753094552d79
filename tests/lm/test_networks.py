"""The layers and the exact probabilities, on networks with random weights. Nothing here is trained."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax
from threadpoolctl import threadpool_info, threadpool_limits

from ruisui import lm, store
from ruisui.errors import InputError, ModelFileError, OutputError
from ruisui.lm.networks.bands import Bands
from ruisui.lm.networks.features import Standard
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.model import Learned
from ruisui.lm.networks.network import Network

NNLM = Network(dim=6, hidden=5, layers=1, order=4, cell=None, direct=False, cache=0, features=0)
RNN = replace(NNLM, order=2, cell="lstm")
NETWORKS = {
    "nnlm": NNLM,
    "deep nnlm": replace(NNLM, layers=3, direct=True, cache=1),
    "lstm": RNN,
    "deep lstm with a cache": replace(RNN, layers=2, cache=40),
    "elman": replace(RNN, cell="elman", cache=3),
    "log-bilinear": replace(NNLM, layers=0, features=3),
}
KINDS = [*NETWORKS, "given features", "shortlist", "mixture"]


def npy(array):
    np.save(file := BytesIO(), array)
    return file.getvalue()


def untrained(network, vocabulary, edges=None):
    random = np.random.default_rng(0)
    bands = Bands(len(vocabulary), edges or (7, 30, len(vocabulary)))
    weights = {name: random.normal(0, 0.3, shape).astype(np.float32) for name, shape in network.shapes().items()}
    table = random.normal(0, 0.5, (bands.rows, network.dim)).astype(np.float32)
    learned = Learned(network, bands, weights, table, random.integers(50, size=len(vocabulary)))
    if network.features:
        return lm.MultimodalModel(vocabulary, learned, Standard.of(table[:, :3]), {"method": "log-bilinear"})
    return lm.NeuralModel(vocabulary, learned, {"method": "rnn"})


@pytest.fixture(scope="module")
def models(corpus):
    ngrams = lm.train(corpus[:80], order=4)
    made = {name: untrained(network, ngrams.vocabulary) for name, network in NETWORKS.items()}
    made["given features"] = made["log-bilinear"].given([1, -2, 0.5])
    made["shortlist"] = lm.ShortlistModel(untrained(NNLM, ngrams.vocabulary, (12,)), ngrams, {"method": "nnlm"})
    made["mixture"] = lm.mix([made["elman"], made["shortlist"], lm.train(corpus[80:99])], weights=[1, 1, 2])
    return made


@pytest.mark.parametrize("kind", KINDS)
def test_probabilities_sum_to_one_in_seen_and_unseen_contexts(models, kind, corpus, assert_sums_to_one):
    assert_sums_to_one(models[kind], ["", *corpus[:3], " ".join(corpus[:9])])

    @settings(max_examples=15)
    @given(st.lists(st.sampled_from(["w0", "w1", "w3", "w24", "w31", "<unk>", "unseen"]), max_size=12))
    def check(words):
        assert_sums_to_one(models[kind], [" ".join(words)])

    check()


def test_the_nnlm_is_bengio_s_equations(models):
    model = untrained(replace(NNLM, direct=True), words := models["nnlm"].vocabulary, (len(words),))
    _, _, weights, table, counts = model.learned
    window = np.concatenate([table[9], table[0], np.zeros(6)]) * 6**0.5  # latest first, and nothing before <s>
    hidden = np.tanh(window @ weights["input0"] + weights["bias0"])
    predictor = hidden @ weights["output"] + window @ weights["direct"] + weights["bias"]
    expected = softmax(table @ predictor + np.log(np.maximum(counts, 1)))
    np.testing.assert_allclose(model.distribution(np.array([9])), expected, rtol=1e-4)


def test_the_gated_cell_is_an_lstm_with_coupled_gates(models):
    model = untrained(RNN, words := models["lstm"].vocabulary, (len(words),))
    _, _, weights, table, counts = model.learned
    line, hidden, contents = np.arange(2, 40), np.zeros(5), np.zeros(5)
    for word in [0, *line]:
        sums = table[word] * 6**0.5 @ weights["input0"] + hidden @ weights["recurrent0"] + weights["bias0"]
        forget, show, fresh = expit(2 * sums[:5]), expit(2 * sums[5:10]), np.tanh(sums[10:])
        contents = forget * contents + (1 - forget) * fresh
        hidden = show * np.tanh(contents)
    expected = softmax(table @ (hidden @ weights["output"] + weights["bias"]) + np.log(np.maximum(counts, 1)))
    np.testing.assert_allclose(model.distribution(line), expected, rtol=1e-4)


def test_the_cache_raises_just_the_known_words_that_it_holds(models):
    cached = models["elman"]
    plain = lm.NeuralModel(cached.vocabulary, cached.learned._replace(network=replace(RNN, cell="elman")), {})
    line = np.array([20, 21, 1, 22])
    ratios = cached.distribution(line) / plain.distribution(line)
    assert np.flatnonzero(ratios > 1.001 * ratios.min()).tolist() == [21, 22]


def test_an_unseen_unk_is_as_likely_as_one_occurrence_in_the_last_band(models):
    counts = np.append([9, 0], np.full(len(models["lstm"].vocabulary) - 2, 3))
    model = lm.NeuralModel(models["lstm"].vocabulary, models["lstm"].learned._replace(counts=counts), {})
    probabilities = model.distribution(np.array([5, 9]))
    assert probabilities[1] == pytest.approx(probabilities[30:].sum() / counts[30:].sum(), rel=1e-4)


def test_scoring_word_by_word_leaves_the_caller_s_threads_alone(models):
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        for _ in zip(*(models[kind].score_lines_by_word(["w0", "w3"]) for kind in ("lstm", "nnlm")), strict=True):
            assert threadpool_info() == before


def test_the_shortlist_leaves_other_words_to_the_ngrams(models, corpus):
    model, line = models["shortlist"], models["shortlist"].vocabulary.encode(corpus[0].split())
    np.testing.assert_array_equal(model.distribution(line)[12:], model.ngrams.distribution(line)[12:])


@pytest.mark.parametrize("kind", KINDS)
def test_a_line_scores_the_same_whatever_is_beside_it(models, kind, held_out):
    text = ["", *held_out[:60], " ".join(held_out[:40]), "", "", *held_out[60:90]]
    assert models[kind].score_lines(text).log10 == pytest.approx([models[kind].score(line) for line in text], rel=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_marks_and_unknown_words_mean_what_they_do_for_ngrams(models, kind):
    model = models[kind]
    assert model.score("<s> w0 <unk> w3 </s>") == model.score("w0 never-seen w3") > -np.inf
    assert model.evaluate(["<s> w0 <unk> w3 </s>", "", "w0 never-seen"])[1:3] == (7, 1)
    assert "<unk>" not in " ".join(model.generate(lines=3, max_words=20, seed=0))


def test_a_long_line_is_scored_to_its_end(models):
    logs = [word.log10 for word in models["deep nnlm"].score_words("w0 w3 w5 " * 10_000)]
    assert logs[-4:-1] == pytest.approx(logs[9:12], rel=1e-4)
    assert np.isfinite(models["deep lstm with a cache"].score("w0 " * 3_000))


def test_an_id_outside_the_vocabulary_is_not_looked_up(models):
    for word in -1, len(models["lstm"].vocabulary):
        with pytest.raises(IndexError):
            models["lstm"].log_probabilities(np.array([word, 0]))


@given(st.lists(st.integers(0, 30), min_size=2, max_size=9))
def test_shuffling_and_splitting_keep_lines_with_their_features(lengths):
    ids = np.concatenate([[2 + number] * (1 + length) + [0] for number, length in enumerate(lengths)]).astype(np.int32)
    lines = Lines(ids, 2 + np.arange(len(lengths))[:, None]).shuffled(np.random.default_rng(0))
    parts = lines.split(len(ids) // 4 + 1)
    for part in parts:
        assert (part.features[part.numbers[part.ids > 0], 0] == part.ids[part.ids > 0]).all()
    assert sorted(word for part in parts for word in part.ids if word) == sorted(ids[ids > 0])


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "given features"])
def test_a_model_comes_back_from_its_file(models, kind, held_out, tmp_path):
    models[kind].save(tmp_path / "m")
    loaded = lm.load(tmp_path / "m")
    assert (type(loaded), loaded.info()) == (type(models[kind]), models[kind].info())
    assert loaded.evaluate(held_out) == models[kind].evaluate(held_out)
    with pytest.raises(OutputError, match="ARPA holds one n-gram model"):
        loaded.export(tmp_path / "m.arpa")


def test_one_row_of_features_may_be_in_a_file(models, tmp_path):
    for row in [1, -2, 0.5], [[1, -2, 0.5]]:
        np.save(tmp_path / "row.npy", row)
        assert models["log-bilinear"].given(tmp_path / "row.npy").predict() == models["given features"].predict()
    with pytest.raises(InputError, match="2 rows, and one is needed"):
        models["log-bilinear"].given(np.ones((2, 3)))
    with pytest.raises(InputError, match="takes no features"):
        models["lstm"].score_lines(["w0"], features=np.ones((1, 3)))


def test_a_model_given_features_is_not_saved_without_them(models, tmp_path):
    with pytest.raises(OutputError, match="came from"):
        models["given features"].save(tmp_path / "m")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("table", lambda array: array[:-1]),
        ("recurrent0", lambda array: array * np.nan),
        ("counts", lambda array: array[1:]),
        ("fields", lambda fields: fields | {"edges": [30, 7, fields["edges"][-1]]}),
        ("fields", lambda fields: fields | {"edges": [7, 30, 31]}),
        ("fields", lambda fields: fields | {"edges": []}),
        ("fields", lambda fields: fields | {"network": fields["network"] | {"cell": "other"}}),
        ("fields", lambda fields: fields | {"network": fields["network"] | {"cache": 10**12}}),
        ("fields", lambda fields: {"type": "shortlist", "parts": [fields, fields], "history": {}}),
    ],
)
def test_a_wrongly_built_file_is_refused(models, tmp_path, name, change):
    models["elman"].save(tmp_path / "m")
    file = store.ModelFile(tmp_path / "m", "language-model")
    content = {**file, "fields": file.fields}
    content[name] = change(content[name])
    store.save(tmp_path / "bad", "language-model", content.pop("fields"), content)
    with pytest.raises(ModelFileError, match="damaged"):
        lm.load(tmp_path / "bad")


def test_retrieval_ranks_rows_by_the_sentence_s_probability(models):
    model, rows = models["log-bilinear"], np.random.default_rng(1).normal(size=(9, 3))
    expected = sorted(((model.given(row).score("w0 w3"), number) for number, row in enumerate(rows)), reverse=True)
    assert model.retrieve("w0 w3", rows, k=4) == [(number, pytest.approx(log10)) for log10, number in expected[:4]]
    assert model.score("w0 w3") == pytest.approx(model.given(model.standard.means).score("w0 w3"))
    with pytest.raises(InputError, match="knows no word"):
        model.retrieve("unseen", rows)


@pytest.mark.parametrize(
    "rewrite",
    [
        np.asfortranarray,
        lambda rows: rows.astype(">f8"),
        lambda rows: rows.astype(np.uint8),
        lambda rows: rows[:, None],
    ],
)
def test_features_are_the_same_however_they_were_saved(models, tmp_path, rewrite):
    rows = np.arange(12.0).reshape(4, 3)
    np.save(tmp_path / "f.npy", rewrite(rows))
    assert models["log-bilinear"].retrieve("w0", tmp_path / "f.npy") == models["log-bilinear"].retrieve("w0", rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (np.ones((2, 4)), "4 numbers in a row, and the model takes 3"),
        (np.ones((3, 3)), "3 rows, and its text has 2 lines"),
        (np.ones(3), r"shape \(3,\)"),
        (np.array([["a", "b", "c"]] * 2), "row of numbers"),
        (np.array([[1, 2, 3], [1, np.nan, 3]]), "row 1"),
        (np.array([[1, 2, None]] * 2), "numpy.save"),
        (b"1,2,3\n4,5,6\n", "numpy.save"),
        (b"", "numpy.save"),
        (npy(np.ones((2, 3))).replace(b"}", b" "), "numpy.save"),
        (npy(np.ones((2, 3))) * 2, "after its first array"),
        (np.array([[1, 2, 3], [1, 3e38, 3]]), "Row 1 .* far outside"),
    ],
)
def test_bad_features_are_refused(models, tmp_path, content, message):
    path = tmp_path / "f.npy"
    path.write_bytes(content) if isinstance(content, bytes) else np.save(path, content)
    with pytest.raises(InputError, match=message):
        models["log-bilinear"].evaluate(["w0", "w3"], features=path)
