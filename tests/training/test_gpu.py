"""Training on a GPU. Without one, the kernel runs in Numba's simulator, for which this file is also the program."""

import importlib.util
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import ruisui
from ruisui.errors import DivergedError, InputError

WORDS = 40
METHODS = ["skipgram", "cbow"]
QUICK = {"dim": 24, "epochs": 8, "refine": False, "device": "cuda"}


def has_gpu():
    return importlib.util.find_spec("numba_cuda") and importlib.import_module("numba.cuda").is_available()


on_gpu = pytest.mark.skipif("not has_gpu()", reason="needs an NVIDIA GPU and the cuda extra")


class Case:
    """A random text with line breaks and repeated words, and random matrices. Some rows have a limit on their rate."""

    def __init__(self, method, dim, window, negative, length, rate):
        random = np.random.default_rng([dim, window, negative])
        self.is_cbow, self.negative, self.rate = method == "cbow", negative, rate
        self.tokens, self.noise = (random.integers(WORDS, size=size, dtype=np.int32) for size in (length, 101))
        lines, places = np.cumsum(random.random(length) < 0.8 / window), np.arange(length)
        reach = random.integers(1, window + 1, length)
        self.first = np.maximum(places - reach, lines.searchsorted(lines)).astype(np.int32)
        self.last = np.minimum(places + reach, lines.searchsorted(lines, "right") - 1).astype(np.int32)
        self.noise_counts = (negative + np.arange(2 * window + 1)).astype(np.int32)
        self.matrices = (random.normal(size=(2, WORDS, dim)) * dim**-0.25).astype(np.float32)
        self.limits = random.uniform(0, 2 * rate, (2, WORDS)).astype(np.float32)

    def by_kernel(self, blocks):
        from numba import cuda

        from ruisui.training.gpu.kernel import THREADS, kernel_for

        arrays = *self.matrices.copy(), self.limits, self.tokens, self.first, self.last, self.noise, self.noise_counts
        *arrays, totals = map(cuda.to_device, (*arrays, np.zeros((2, THREADS))))
        launch = kernel_for(self.matrices.shape[2])[blocks, THREADS]
        launch(*arrays, 7, self.negative, self.is_cbow, np.float32(self.rate), totals)
        return np.array([array.copy_to_host() for array in arrays[:2]]), totals.copy_to_host().sum(axis=1)

    def by_definition(self):
        from ruisui.training.gpu.kernel import BATCH, MOST_REPEATS, POSITIONS

        inputs, outputs = matrices = self.matrices.astype(float)
        tokens, rates, totals = self.tokens, np.minimum(self.rate, self.limits)[..., None], np.zeros(2)
        for step, start in enumerate(range(0, len(tokens), POSITIONS)):
            here = np.arange(start, min(start + POSITIONS, len(tokens)))
            first, last = self.first[here], self.last[here]
            near = np.arange(first.min(), last.max() + 1)[:, None]
            contexts = tokens[near.ravel()], (first <= near) & (near <= last) & (near != here)
            own = tokens[here], np.diag(last > first)
            (sources, members), (targets, seen) = (contexts, own) if self.is_cbow else (own, contexts)
            drawn = self.noise_counts[(last - first).max()]
            rows = np.append(targets, self.noise.take(7 + step * self.noise_counts[-1] + np.arange(drawn), mode="wrap"))
            weights = np.vstack([seen, np.tile(-self.negative * seen.sum(axis=0) / drawn, (drawn, 1))])
            means = members.T @ inputs[sources] / np.maximum(members.sum(axis=0), 1)[:, None]
            changes = np.zeros_like(means)
            for batch in (slice(front, front + BATCH) for front in range(0, len(rows), BATCH)):
                margins = np.sign(weights[batch]) * (outputs[rows[batch]] @ means.T)
                gradients = weights[batch] / (1 + np.exp(margins))
                changes += gradients.T @ outputs[rows[batch]]
                np.add.at(outputs, rows[batch], rates[1, rows[batch]] * (gradients @ means))
                totals[0] += (abs(weights[batch]) * np.logaddexp(0, -margins)).sum()
            shares = np.minimum(MOST_REPEATS / np.bincount(sources)[sources], 1)[:, None]
            np.add.at(inputs, sources, shares * rates[0, sources] * (members @ changes))
            totals[1] += seen.sum()
        return matrices, totals

    def check(self, blocks=1, tolerance=1e-3):
        (found, totals), (expected, expected_totals) = self.by_kernel(blocks), self.by_definition()
        errors, changes = (np.linalg.norm(each - expected, axis=(1, 2)) for each in (found, self.matrices))
        assert (errors < tolerance * changes).all(), errors / changes
        assert totals[0] == pytest.approx(expected_totals[0], rel=tolerance)
        assert totals[1] == expected_totals[1]


def simulate():
    """A simulated thread is a real one, so blocks are made small. The simulator has no compiler to take options."""
    from numba import cuda

    sys.setswitchinterval(1e-5)
    sys.modules.setdefault("numba_cuda", cuda)
    plain = cuda.jit
    cuda.jit = lambda device=False, **options: plain(device=device)
    cuda.get_current_device = lambda: SimpleNamespace(MULTIPROCESSOR_COUNT=1)
    from ruisui.training.gpu import card, kernel

    kernel.POSITIONS, kernel.BATCH, kernel.THREADS = card.POSITIONS, _, card.THREADS = 2, 3, 6
    kernel.MOST_REPEATS = 1
    for method in METHODS:
        Case(method, dim=8, window=3, negative=2, length=13, rate=0.1).check(blocks=2)
    vectors = ruisui.train(["a b", "c d"], **QUICK | {"dim": 4, "epochs": 6, "negative": 1, "sample": 0, "lr": 0.3})
    assert vectors.history["training"]["device"] == "cuda"
    assert vectors.history["losses"][-1] < vectors.history["losses"][0]
    assert vectors.originals["output"].all()  # they start at zero


def test_the_kernel_equals_numpy_and_trains_in_the_simulator():
    subprocess.run([sys.executable, __file__], env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, check=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seed 0", "--seed"),
        ("--subwords", "--subwords"),
        ("--cluster local", "--cluster"),
        ("--method ranking", "JAX"),
        ("--weighting lmi", "--method svd"),
        ("--dim 1025", "1,024"),
    ],
)
def test_what_a_gpu_cannot_do_is_refused_before_reading(cli, tmp_path, options, cause):
    outcome = cli("train", tmp_path / "absent.txt", "-o", tmp_path / "m", "--device", "cuda", *options.split())
    assert outcome.code == 2
    assert cause in outcome.err
    assert "leave out --device" in outcome.err


def test_an_unknown_device_is_refused():
    with pytest.raises(InputError, match="cpu or cuda"):
        ruisui.train(["a b"], device="cuda:1")


def test_a_missing_extra_or_card_is_named_before_reading(tmp_path):
    command = [sys.executable, "-m", "ruisui", "train", "absent.txt", "-o", tmp_path / "m", "--device", "cuda"]
    result = subprocess.run(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, capture_output=True, text=True)
    assert result.returncode == 2
    assert ("no NVIDIA GPU" if importlib.util.find_spec("numba_cuda") else "ruisui[cuda]") in result.stderr


@on_gpu
@pytest.mark.filterwarnings("ignore:.*Grid size")
@pytest.mark.parametrize("method", METHODS)
class TestKernel:
    @pytest.mark.parametrize(
        ("dim", "window", "negative"), [(1, 1, 1), (100, 5, 5), (128, 40, 70), (300, 10, 10), (1024, 3, 2)]
    )
    def test_it_equals_numpy(self, method, dim, window, negative):
        Case(method, dim, window, negative, length=203, rate=0.1 / negative / window).check()

    def test_blocks_lose_none_of_each_others_updates(self, method):
        Case(method, dim=100, window=5, negative=5, length=4000, rate=1e-5).check(blocks=500, tolerance=0.03)


@on_gpu
@pytest.mark.parametrize("method", METHODS)
class TestTraining:
    @pytest.mark.parametrize("copies", [1, 200])
    def test_words_of_a_topic_end_up_together(self, language, method, copies, tmp_path):
        """The long text fills the card, whose blocks then all work on the same thousand words."""
        path = tmp_path / "text.txt"
        path.write_text("".join(" ".join(line) + "\n" for line in language.lines) * copies)
        vectors, on_cpu = (ruisui.train(path, method=method, **QUICK | {"device": each}) for each in ("cuda", "cpu"))
        assert language.purity(vectors) > 0.9  # chance is 1 in 12
        assert vectors.history["losses"][-1] == pytest.approx(on_cpu.history["losses"][-1], rel=0.03)

    @pytest.mark.parametrize(
        "options", [{"dim": 1}, {"window": 1, "negative": 1}, {"window": 1000}, {"negative": 1000}], ids=str
    )
    def test_any_shape_trains(self, language, method, options):
        vectors = ruisui.train(language.lines[:1500], **QUICK | options, method=method)
        assert np.isfinite(vectors.matrix).all()
        assert vectors.history["losses"][-1] < vectors.history["losses"][0]

    def test_no_window_crosses_a_line(self, method):
        vectors = ruisui.train([["a", "b"], ["c", "d"]] * 5000, method=method, **QUICK)
        scores = vectors.matrix @ vectors.originals["output"].T
        assert (scores > -2).tolist() == [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]

    def test_long_runs_of_one_word_do_not_diverge(self, language, method):
        lines = [*language.lines, *([f"run{n}"] * 300 for n in range(40))] * 20
        vectors = ruisui.train(lines, method=method, window=30, **QUICK)
        assert language.purity(vectors) > 0.9
        assert np.linalg.norm(vectors.matrix, axis=1).max() < 30

    def test_two_words_train(self, method):
        assert set(ruisui.train(["two words"], method=method, device="cuda")) == {"two", "words"}

    def test_divergence_stops_the_run(self, language, method):
        with pytest.raises(DivergedError, match="--lr"):
            ruisui.train(language.lines, method=method, lr=1e6, **QUICK)


@on_gpu
@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_an_interrupted_run_resumes_on_either_device(language, tmp_path, monkeypatch, device):
    from ruisui.training.gpu import Card

    def stopping(card, epoch, done, rounds=Card.rounds):
        if epoch == 7:
            raise KeyboardInterrupt
        return rounds(card, epoch, done)

    options = QUICK | {"checkpoint": tmp_path / "run"}
    with monkeypatch.context() as patch:
        patch.setattr(Card, "rounds", stopping)
        with pytest.raises(KeyboardInterrupt):
            ruisui.train(language.lines, **options)
    *_, before, after = ruisui.train(language.lines, **options | {"device": device}).history["losses"]
    assert after == pytest.approx(before, rel=0.05)


@on_gpu
def test_a_model_is_trained_further(language, model):
    lines = [[word.replace(language.stems[0], "new") for word in line] for line in language.lines]
    vectors = ruisui.train(lines, vectors=model, device="cuda", refine=False)
    assert language.stems[0] in [word for word, _ in vectors.similar("new", 5)]


if __name__ == "__main__":
    simulate()
