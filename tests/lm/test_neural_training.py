"""Each run compiles its step, so there are few, and each is put to several uses."""

import subprocess
import sys
from itertools import count
from pathlib import Path

import jax
import numpy as np
import pytest

import ruisui
from ruisui import lm
from ruisui.errors import InputError
from ruisui.lm.networks import bands, fitting, start, streams
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.model import Learned
from ruisui.lm.networks.network import Network
from ruisui.lm.networks.objective import Objective
from ruisui.lm.networks.settings import Settings
from ruisui.lm.vocabulary import Vocabulary
from ruisui.neural import loop, step

SMALL = {"dim": 16, "hidden": 32, "epochs": 6, "lr": 0.01, "seed": 0, "threads": 1}
FOUR_SENTENCES = ["the cat sat on the mat", "the dog sat on the log", "a cat saw a dog", "the dog saw the cat"]


@pytest.fixture(scope="module", autouse=True)
def quick_compiling_and_small_bands():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bands, "_HEAD", 30)
        patch.setattr(streams, "_RIVALS", 64)
        jax.config.update("jax_disable_most_optimizations", True)
        yield
        jax.config.update("jax_disable_most_optimizations", False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, corpus, held_out):
    monkeypatch.chdir(tmp_path)
    Path("train.txt").write_text("\n".join(corpus))
    Path("test.txt").write_text("\n".join(held_out))


@pytest.fixture(scope="module")
def rnn(corpus, held_out):
    return lm.train(corpus, method="rnn", valid=held_out, **SMALL)


def test_the_loss_is_the_exact_one_when_every_rival_is_drawn():
    """JAX's batches, lanes and memory against NumPy's scoring."""
    random = np.random.default_rng(0)
    network, output = Network(8, 8, 1, 2, "lstm", True, 9, 2), bands.Bands(50, (6, 20, 50))
    ids = np.append(random.choice(50, 89, p=[0.1] + [0.9 / 49] * 49), 0).astype(np.int32)
    lines = Lines(ids, random.standard_normal((np.count_nonzero(ids == 0), 2), np.float32))
    weights = {name: 0.4 * random.standard_normal(shape, np.float32) for name, shape in network.shapes().items()}
    table, counts = 0.5 * random.standard_normal((output.rows, 8), np.float32), np.bincount(ids, minlength=50)
    objective, memory, total, tokens = jax.jit(Objective(network, 0, 1)), network.blank_memory(1), 0, 0
    for batch in streams.Streams(lines, objective, output, output.biases(counts), 7, 1).epoch(random):
        rows = {"words": tuple(table[each] for each in batch.lookups["words"])}
        loss, count, memory = objective(weights, rows, batch.inputs, memory)
        total, tokens = total + float(loss), tokens + int(count)
    model = lm.NeuralModel(Vocabulary(list(map(str, range(50)))), Learned(network, output, weights, table, counts), {})
    assert (total, tokens) == (pytest.approx(-np.log(10) * model.line_logs(lines).sum(), rel=1e-3), 90)


def test_the_recurrent_model_learns_and_mixes(rnn, corpus, held_out, trigrams, assert_sums_to_one):
    result = rnn.evaluate(held_out)
    assert rnn.info()["valid_perplexity"] == pytest.approx(result.perplexity)
    assert result.perplexity_known < 0.6 * lm.train(corpus, order=1).evaluate(held_out).perplexity_known
    assert rnn.predict("w2 w0", 1)[0].word == "w3"
    assert lm.mix([rnn, trigrams], held_out).evaluate(held_out).perplexity < result.perplexity
    assert_sums_to_one(rnn, ["", corpus[0], "unseen w399 w0"])


def test_an_unknown_word_is_rare_but_not_ruled_out(rnn, trigrams):
    assert rnn.score_words("w0 unseen")[1].log10 == pytest.approx(trigrams.score_words("w0 unseen")[1].log10, abs=1.5)


def test_an_interrupted_command_resumes_to_the_same_model(cli, rnn, held_out, monkeypatch):
    options = [part for name, value in SMALL.items() for part in (f"--{name}", value)]
    command = ["lm", "train", "train.txt", "-o", "m", "--method", "rnn", "--valid", "test.txt", *options]
    steps = count()

    def stop_in_the_second_epoch(*arguments):
        if next(steps) == 70:
            raise KeyboardInterrupt
        return step.learn(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "learn", stop_in_the_second_epoch)
        assert cli(*command).code == 130
    assert "--dropout was" in cli(*command, "--dropout", 0).err
    assert "Resuming" in cli(*command).err
    assert lm.load("m").evaluate(held_out) == rnn.evaluate(held_out)
    assert not Path("m.checkpoint").exists()


def test_vectors_go_out_and_come_back_in(cli, rnn, trigrams, corpus, held_out):
    rnn.save("m")
    assert cli("lm", "vectors", "m", "-o", "v").code == 0
    vectors = ruisui.load("v")
    assert (vectors.words, vectors.dim) == (rnn.vocabulary.words[2:], 16)
    assert vectors.counts[0] == " ".join(corpus).split().count(vectors.words[0])
    started = lm.train(corpus, method="rnn", valid=held_out, vectors=vectors, **SMALL)
    assert started.history["losses"][0] < rnn.history["losses"][0]
    with pytest.raises(InputError, match="no word vectors"):
        trigrams.vectors()
    with pytest.raises(InputError, match="none of the corpus's"):
        lm.train(FOUR_SENTENCES, method="nnlm", vectors=vectors)


@pytest.mark.parametrize("dim", [2, 10])
def test_borrowed_vectors_keep_their_main_directions(dim):
    matrix = [[4, 0, 0.1], [4, 0.2, 0], [-4, 0, 0], [0, 4, 0], [np.nan, 0, 0]]
    vectors = ruisui.Vectors(["a", "b", "c", "d", "e"], np.array(matrix))
    given = start.borrow(
        vectors, Vocabulary(["</s>", "<unk>", "b", "absent", "c", "a", "d", "e"]), np.full(8, 10**6), dim
    )
    assert given.shape == (8, min(dim, 3))
    assert np.isfinite(given).all()
    assert not given[[0, 1, 3]].any()
    assert given[2] @ given[5] > 0.95 * given[2] @ given[2] > 0 > given[2] @ given[4]


@pytest.mark.parametrize(
    ("words", "counts", "shares"),
    [("abc", [10**6, 150, 1], [1 / 51, 3 / 4]), ("abc", None, [1 / 11, 1 / 2]), ("abcdefg", None, [1, 1])],
)
def test_a_rare_word_s_vector_is_trusted_less_unless_it_is_from_other_text(words, counts, shares):
    vectors = ruisui.Vectors(list(words), np.eye(len(words)), counts and np.array(counts))
    given = start.borrow(vectors, Vocabulary(["</s>", "<unk>", "c", "b", "a"]), np.array([0, 0, 5, 50, 10**6]), 3)
    lengths = np.linalg.norm(given, axis=1)
    assert lengths[2:4] / lengths[4] == pytest.approx(shares, rel=1e-3)


def test_vectors_are_learned_from_the_text_if_it_can_give_any(language, monkeypatch):
    monkeypatch.setattr(start, "_LEAST_TOKENS", 0)
    monkeypatch.setattr(start, "_LEAST_WORDS", 0)
    words = [word for line in language.lines[:2_000] for word in [*line, "</s>"]]
    vocabulary = Vocabulary(list(dict.fromkeys(["</s>", "<unk>", *words])))
    assert language.purity(start.learn_vectors(Lines(vocabulary.encode(words)), vocabulary, 16, 0)) > 0.7
    assert start.learn_vectors(Lines(np.tile(np.int32([2, 0, 3, 0]), 9)), vocabulary, 16, 0) is None


def test_a_shortlist_trains_without_held_out_text(cli, corpus, held_out, assert_sums_to_one):
    options = "--method nnlm --shortlist 40 --layers 2 --epochs 8 --seed 0 --json"
    outcome = cli("lm", "train", "train.txt", "-o", "m", *options.split())
    assert "are held out" in outcome.err
    assert (len(outcome.json["held_out_losses"]), outcome.json["shortlist"]) == (8, 40)
    model = lm.load("m")
    assert model.evaluate(held_out).perplexity < 0.7 * lm.train(corpus, order=1).evaluate(held_out).perplexity
    assert_sums_to_one(model, ["", corpus[0], "unseen w399 w0"])


def test_four_sentences_of_characters_give_a_valid_model_and_a_notice(caplog, assert_sums_to_one):
    model = lm.train(FOUR_SENTENCES, method="nnlm", tokenizer="characters", seed=0)
    assert "too few to hold any out" in caplog.text
    assert model.predict("the d", 1)[0].word == "o"
    assert_sums_to_one(model, ["", "t h e", "z z"])


def test_one_long_line_still_has_a_part_held_out():
    lines, judged = fitting._set_aside(Lines(np.append(np.arange(2, 10_001), 0).astype(np.int32)), None)
    assert (len(lines.ids), len(judged.ids), lines.ids[-1], judged.ids[-1]) == (9_500, 501, 0, 0)


def test_features_say_what_the_text_is(cli):
    random = np.random.default_rng(0)
    colours, shapes = ["red", "green", "blue"], ["ring", "star", "box", "dot"]
    for name, picks in ("train", random.integers(12, size=400)), ("test", np.arange(12)):
        Path(f"{name}.txt").write_text("\n".join(f"a {colours[n % 3]} {shapes[n % 4]}" for n in picks))
        rows = np.hstack([np.eye(3)[picks % 3], np.eye(4)[picks % 4], np.ones((len(picks), 1))])
        np.save(name, 100 * rows + random.normal(size=rows.shape))
    options = "--method log-bilinear --features train.npy --valid test.txt --valid-features test.npy --seed 0 --json"
    facts = cli("lm", "train", "train.txt", "-o", "m", *options.split()).json
    with_features = cli("lm", "evaluate", "m", "test.txt", "--features", "test.npy", "--json").json["perplexity"]
    assert (
        facts["valid_perplexity"]
        == with_features
        < 1.3
        < cli(*["lm", "evaluate", "m", "test.txt", "--json"]).json["perplexity"]
    )
    scores = cli("lm", "score", "m", "test.txt", "--features", "test.npy", "--json").json
    assert scores[3]["log10"] == pytest.approx(lm.load("m").given(np.load("test.npy")[3]).score("a red dot"), abs=1e-5)
    assert "their mean stands in" in cli("lm", "score", "m", "test.txt").err
    assert cli("lm", "annotate", "m", "test.npy").out.splitlines() == Path("test.txt").read_text().splitlines()
    assert cli("lm", "retrieve", "m", "test.npy", "a", "blue", "star", "-k", 1, "--json").json[0]["row"] == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method rnn --order 3", "--order is for"),
        ("--hidden 9", "--hidden is for --method nnlm or rnn"),
        ("--method nnlm --prune 0,1", "--prune is for"),
        ("--method nnlm --order 1", "--order is 1"),
        ("--method rnn --dim 0", "--dim is 0"),
        ("--method rnn --lr nan", "--lr is nan"),
        ("--method rnn --hidden 16000", "the limit is"),
        ("--method rnn --shortlist 9 --cache 5", "--shortlist works with neither"),
        ("--method rnn -o m.arpa", "cannot hold a neural model"),
        ("--method rnn --valid empty.txt", "0 lines with a word. Check --valid"),
        ("--valid empty.txt", "0 lines with a word. Check --valid"),
        ("--method log-bilinear --features f.npy", "3 rows, and its text has 700 lines"),
        ("--method log-bilinear --features f.npy --valid test.txt", "--valid-features"),
        ("--method rnn --vectors absent", "Cannot read absent"),
    ],
)
def test_bad_options_are_refused_before_training(cli, options, message):
    Path("empty.txt").write_text("\n \n")
    np.save("f", np.eye(3))
    outcome = cli("lm", "train", "train.txt", "-o", "m", *options.split())
    assert outcome.code == 2
    assert message in outcome.err
    assert "Estimated" not in outcome.err
    assert "Epoch" not in outcome.err


@pytest.mark.parametrize("method", ["nnlm", "rnn"])
def test_defaults_take_longer_but_less_than_in_proportion_on_more_text(method):
    work = [tokens * Settings.for_corpus(method, tokens, 50_000, {}).epochs for tokens in (2 * 10**6, 2 * 10**7)]
    assert work[0] < work[1] < 4 * work[0]


def test_scoring_needs_no_jax(rnn):
    rnn.save("m")
    program = "import sys, ruisui; m = ruisui.lm.load('m'); m.score('w0'); m.generate(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout.split()
    assert not {"jax", "numba", "scipy"} & set(loaded)


def test_without_jax_the_extra_is_named():
    program = "import sys, ruisui; sys.modules['jax'] = None; ruisui.lm.train('no such file', method='rnn')"
    assert "ruisui[neural]" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
