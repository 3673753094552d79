import math

import numpy as np
import pytest

import ruisui
from ruisui.errors import DivergedError, InputError
from ruisui.training.settings import Settings

QUICK = {"dim": 24, "epochs": 8, "refine": False}


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize(
    "options", [{"threads": 1}, {"threads": 4}, {"threads": 4, "seed": 1}, {"subwords": True}], ids=str
)
def test_words_of_a_topic_end_up_together(language, method, options):
    vectors = ruisui.train(language.lines, method=method, **QUICK, **options)
    losses, negative = vectors.history["losses"], vectors.history["training"]["negative"]
    assert language.purity(vectors) > 0.9  # chance is 1 in 12
    assert (1 + negative) * math.log(2) > losses[0] > losses[-1]
    assert len(losses) == 8


@pytest.mark.parametrize("options", [{"threads": 1}, {"threads": 3}, {"threads": 2, "subwords": True}], ids=str)
def test_a_seed_repeats_a_run_to_the_bit(language, options):
    first, again, other = (
        ruisui.train(language.lines * 5, dim=24, epochs=2, seed=seed, **options) for seed in (5, 5, 6)
    )
    assert first.matrix.tobytes() == again.matrix.tobytes()
    assert first.matrix.tobytes() != other.matrix.tobytes()


@pytest.mark.parametrize(
    "options",
    [{"dim": 1}, {"dim": 513}, {"window": 1, "negative": 1}, {"window": 200}, {"negative": 60}, {"sample": 0}],
    ids=str,
)
@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_any_shape_trains(language, method, options):
    vectors = ruisui.train(language.lines[:1500], **QUICK | options, method=method)
    assert vectors.dim == options.get("dim", 24)
    assert np.isfinite(vectors.matrix).all()
    assert vectors.history["losses"][-1] < vectors.history["losses"][0]


def test_no_window_crosses_a_line():
    vectors = ruisui.train([["a", "b"], ["c", "d"]] * 500, method="skipgram", **QUICK)
    scores = vectors.matrix @ vectors.originals["output"].T
    assert (scores > -2).tolist() == [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]


@pytest.mark.parametrize("corpus", [["the cat sat on the mat"], ["a good film", "a bad film"] * 50, ["two words"]])
def test_a_tiny_corpus_trains(corpus):
    vectors = ruisui.train(corpus)
    assert set(vectors) == set(" ".join(corpus).split())
    losses = [loss for loss in vectors.history["losses"] if loss is not None]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(("corpus", "cause"), [(["a", "b"] * 9, "share a line"), (["a a a a a a"], "one word")])
def test_a_corpus_with_nothing_to_learn_is_refused(corpus, cause):
    with pytest.raises(InputError, match=cause):
        ruisui.train(corpus)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize("lr", [3, 1e6, 1e40])
def test_divergence_stops_the_run(language, method, lr):
    with pytest.raises(DivergedError, match="--lr"):
        ruisui.train(language.lines, method=method, lr=lr, **QUICK)


def test_a_rate_too_low_to_learn_is_refused(language):
    with pytest.raises(InputError, match="--lr"):
        ruisui.train(language.lines, lr=1e-9, **QUICK)


@pytest.mark.parametrize(
    "options",
    [
        {"dim": 0},
        {"dim": 10**9},
        {"dim": 2.5},
        {"window": 0},
        {"negative": -1},
        {"epochs": 0},
        {"lr": 0},
        {"lr": math.nan},
        {"sample": -1},
        {"seed": -1},
        {"method": "glove"},
    ],
    ids=str,
)
def test_bad_settings_are_refused_before_the_corpus_is_read(options):
    with pytest.raises(InputError, match=next(iter(options))):
        ruisui.train("no such file", **options)


@pytest.mark.parametrize("threads", [0, -1])
def test_no_number_of_threads_means_every_core(threads):
    assert Settings(threads=threads).threads >= 1


def test_defaults_follow_the_corpus_and_yield_to_the_user():
    small, large = Settings.for_corpus(100_000, 3_000), Settings.for_corpus(10**9, 10**6, window=2)
    assert small.epochs > large.epochs
    assert small.dim < large.dim
    assert small.sample > large.sample
    assert large.window == 2


def test_a_seed_on_many_threads_learns_about_as_much_as_on_one(language):
    one, many = (ruisui.train(language.lines * 8, seed=0, threads=n, **QUICK).history["losses"][-1] for n in (1, 64))
    assert many == pytest.approx(one, rel=0.25)


def test_click_paths_stay_whole():
    paths = ["/home", "/cart/add", "/p/shoes", "/search", "/checkout"]
    assert sorted(ruisui.train([" ".join(paths)] * 9)) == sorted(paths)


@pytest.mark.parametrize("method", ["cbow", "skipgram"])
def test_ids_that_share_most_of_their_ngrams_train(method):
    random = np.random.default_rng(0)
    shelves = random.permutation(2000).reshape(200, 10)
    visits = shelves[random.integers(200, size=(8000, 1)), random.integers(10, size=(8000, 12))]
    lines = [[f"catalogue_item_{item:06}" for item in visit] for visit in visits]
    vectors = ruisui.train(lines, method=method, subwords=True, dim=24, epochs=20, threads=1, seed=0, refine=False)
    nearest = [int(vectors.similar(f"catalogue_item_{shelf[0]:06}")[0][0][-6:]) for shelf in shelves]
    assert np.mean([item in shelf for item, shelf in zip(nearest, shelves, strict=True)]) > 0.9


def test_long_runs_of_one_word_do_not_overshoot():
    random = np.random.default_rng(0)
    lines = [np.repeat(random.integers(300, size=20), 40).astype(str).tolist() for _ in range(60)]
    vectors = ruisui.train(lines, window=100, dim=32, epochs=5, threads=1, seed=0, refine=False)
    assert vectors.history["losses"][-1] < 1
