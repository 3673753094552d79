import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import ruisui
from ruisui.errors import DivergedError, InputError
from ruisui.text.encoding import encode
from ruisui.text.reading import Reading
from ruisui.training.ranking_windows import Windows
from ruisui.training.settings import Settings

QUICK = {"method": "ranking", "dim": 24, "negative": 4, "epochs": 2, "seed": 0, "refine": False}


def windows_in(batches, words):
    """Each window that counts, as its context and its centre. The padding is None."""
    names = [*words, None]
    for batch in batches:
        contexts, centres, _ = batch.lookups["words"]
        counted = batch.inputs.any(axis=-1)
        for context, centre in zip(contexts[counted].tolist(), centres[counted].tolist(), strict=True):
            yield tuple(names[row] for row in context), names[centre]


def test_words_of_a_topic_end_up_together(language):
    vectors = ruisui.train(language.lines, **QUICK | {"epochs": 5})
    assert language.purity(vectors) > 0.8  # chance is 1 in 12
    for losses in vectors.history["losses"], vectors.history["held_out_losses"]:
        assert 1 > losses[0] > losses[-1]


def test_an_epoch_has_every_window_once_and_none_crosses_a_line():
    lines = [list("abcdef"), list("g"), list("hi"), list("jakbl")]
    padded = [[None, None, *line, None, None] for line in lines if len(line) > 1]
    expected = [((*p[n - 2 : n], *p[n + 1 : n + 3]), p[n]) for p in padded for n in range(2, len(p) - 2)]
    with encode(lines, Reading(min_count=1)) as corpus:
        batches = list(Windows(corpus, Settings(window=2, sample=0), groups=2).epoch(np.random.default_rng(0)))
    assert Counter(windows_in(batches, corpus.words)) == Counter(expected)
    assert sum(batch.share for batch in batches) == pytest.approx(1)


def test_held_out_windows_are_not_trained_on_but_every_word_is():
    # Each word occurs twice, far apart, except those of the first line, where a stretch is held out.
    halves = [f"w{n}" for n in range(60_000)]
    with encode([["only", "here"], halves, halves], Reading(min_count=1)) as corpus:
        windows = Windows(corpus, Settings(window=1, negative=2, sample=0), groups=16)
        trained, held_out = (
            Counter(centre for _, centre in windows_in(batches, corpus.words))
            for batches in (windows.epoch(np.random.default_rng(0)), windows.held_out)
        )
    assert set(trained) == set(corpus.words)
    assert 0.015 < held_out.total() / 120_000 < 0.025
    assert max((trained + held_out).values()) == 2


@pytest.mark.parametrize("corpus", [["the cat sat on the mat"], ["a good film", "a bad film"] * 50, ["two words"]])
def test_a_tiny_corpus_trains(corpus):
    vectors = ruisui.train(corpus, method="ranking", dim=8, negative=4, seed=0)
    assert set(vectors) == set(" ".join(corpus).split())
    late = [loss for loss in vectors.history["losses"] if loss is not None][-20:]  # an epoch is only a few windows
    assert np.mean(late) < 0.9  # it starts at 1


def test_what_cannot_be_trained_is_refused():
    with pytest.raises(InputError, match="share a line"):
        ruisui.train(["a", "b"] * 9, method="ranking")
    with pytest.raises(InputError, match="--window 1000 and --dim 100"):
        ruisui.train(["two words"], method="ranking", window=1000)


@pytest.mark.parametrize(("lr", "error"), [(100, DivergedError), (1e40, DivergedError), (1e-9, InputError)])
def test_a_bad_rate_is_an_error(language, lr, error):
    with pytest.raises(error, match="--lr"):
        ruisui.train(language.lines, lr=lr, **QUICK | {"epochs": 1})


def test_a_checkpoint_serves_only_the_same_text_and_settings(language, tmp_path):
    options = QUICK | {"checkpoint": tmp_path / "run", "epochs": 1}
    ruisui.train(language.lines, **options)
    with pytest.raises(InputError, match="corpus"):
        ruisui.train([*language.lines[:-2], *language.lines[:-3:-1]], **options)  # the same words and counts
    with pytest.raises(InputError, match="--seed was 0 and is 1"):
        ruisui.train(language.lines, **options | {"seed": 1})


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_command_resumes_after_ctrl_c(language, cli, tmp_path):
    corpus, output = tmp_path / "corpus.txt", tmp_path / "model.ruisui"
    corpus.write_text("\n".join(map(" ".join, language.lines)))
    options = ["--method", "ranking", "--dim", "24", "--negative", "4", "--epochs", "2", "--seed", "0", "--no-refine"]
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "import ruisui.cli, ruisui.checkpoint as c; c._INTERVAL = 0; ruisui.cli.main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, "train", corpus, "-o", output, *options],
        stderr=subprocess.PIPE,
        text=True,
    ) as run:
        next(line for line in run.stderr if line.startswith("Epoch"))
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert not output.exists()

    assert "Resuming" in cli("train", corpus, "-o", output, *options).err
    assert sorted(tmp_path.iterdir()) == [corpus, output]
    np.testing.assert_array_equal(ruisui.load(output).matrix, ruisui.train(corpus, **QUICK).matrix)


def test_without_jax_the_extra_is_named():
    program = "import sys, ruisui; sys.modules['jax'] = None; ruisui.train('no such file', method='ranking')"
    assert "ruisui[neural]" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
