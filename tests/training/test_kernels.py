"""The kernels against plain NumPy, on generated inputs."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from ruisui.jit import simd
from ruisui.training import cbow, skipgram
from ruisui.training.ngrams import Composition
from ruisui.training.sampling import draw_windows, keep_chances, noise_stream
from ruisui.training.sharing import Borrower
from ruisui.training.step import BATCH, BLOCK, TILE, Passage, Scratch
from ruisui.vectors.subwords import character_ngrams

WORDS, TURNOVER = 40, 2


class Case:
    """A random text with line breaks and repeated words, and random matrices."""

    def __init__(self, seed, dim, window, negative, length=50, scale=1.0, together=4):
        random = np.random.default_rng(seed)
        self.dim, self.window, self.negative = dim, window, negative
        ids = np.where(random.random(length) < 0.1, -1, random.integers(WORDS, size=length)).astype(np.int32)
        self.tokens, self.first, self.last = draw_windows(ids, keep_chances(np.ones(WORDS), 0), window, seed, together)
        self.noise = random.integers(WORDS, size=length * TURNOVER + 2 * negative * window + 10 + TILE).astype(np.int32)
        self.inputs = simd.aligned_rows(WORDS, dim)
        self.outputs = simd.aligned_rows(WORDS, self.inputs.shape[1], simd.NARROW)
        for matrix in self.inputs, self.outputs:
            matrix[:, :dim] = random.normal(size=(WORDS, dim)) * scale * dim**-0.25

    def run(self, kernel, rate):
        inputs, outputs = Borrower(self.inputs).addresses, Borrower(self.outputs).addresses
        passage = Passage(
            inputs(self.tokens), outputs(self.tokens), self.first, self.last, outputs(self.noise), TURNOVER
        )
        scratch = Scratch.allocate(self.window, 2 * self.window * self.negative + 10 + TILE, self.inputs.shape[1])
        return kernel(passage, scratch, self.negative, math.ceil(self.dim / simd.LANES) * simd.LANES, rate)

    def copies(self):
        return self.inputs[:, : self.dim].astype(float), self.outputs[:, : self.dim].copy()

    def steps(self, size=4):
        """For each step: its positions, the positions in reach, and which of those are in whose window."""
        for step, start in enumerate(range(0, len(self.tokens), size)):
            here = np.arange(start, min(start + size, len(self.tokens)))
            reach = np.arange(self.first[here].min(), self.last[here].max() + 1)[:, None]
            yield step, here, reach.ravel(), (self.first[here] <= reach) & (reach <= self.last[here]) & (reach != here)

    def draw_noise(self, step, least, others):
        return self.noise[step * TURNOVER :][: least + -(least + others) % TILE]


def descend(x, outputs, rows, weights, rate):
    """Update `outputs`. Return the change for `x`, and the loss."""
    margins = np.sign(weights) * (outputs[rows].astype(float) @ x.T)
    change = np.zeros_like(x)
    for row, gradients in zip(rows, rate * weights * expit(-margins), strict=True):
        change += np.outer(gradients, outputs[row].astype(float))
        outputs[row] = outputs[row] + gradients @ x
    return change, (abs(weights) * np.logaddexp(0, -margins)).sum()


def plain_skipgram(case, inputs, outputs, rate):
    loss = pairs = 0
    for step, here, reach, is_context in case.steps():
        contexts = is_context.sum(axis=0)
        if not contexts.any():
            continue
        noise = case.draw_noise(step, math.ceil(case.negative * max(contexts.max() / 2, 1)), len(reach))
        rows = np.append(case.tokens[reach], noise)
        weights = np.vstack([is_context, np.tile(-case.negative * contexts / len(noise), (len(noise), 1))])
        for batch in (slice(start, start + BATCH) for start in range(0, len(rows), BATCH)):
            change, cost = descend(inputs[case.tokens[here]], outputs, rows[batch], weights[batch], rate)
            np.add.at(inputs, case.tokens[here], change)
            loss += cost
        pairs += contexts.sum()
    return loss, pairs


def plain_cbow(case, inputs, outputs, rate):
    loss = predictions = 0
    for block, here, reach, is_context in case.steps(BLOCK):
        contexts = is_context.sum(axis=0)
        means = is_context.T @ inputs[case.tokens[reach]] / np.maximum(contexts, 1)[:, None]
        changes = np.zeros_like(means)
        for step, four in enumerate(np.arange(len(here)).reshape(4, -1).T, block * BLOCK // 4):
            noise = case.draw_noise(step, case.negative, 4)
            rows = np.append(case.tokens[here[four]], noise)
            weights = np.vstack([np.eye(4), np.full((len(noise), 4), -case.negative / len(noise))])
            weights *= contexts[four] > 0
            for batch in (slice(start, start + BATCH) for start in range(0, len(rows), BATCH)):
                change, cost = descend(means[four], outputs, rows[batch], weights[batch], rate)
                changes[four] += change
                loss += cost
        words = case.tokens[reach]
        shares = np.minimum(cbow.MOST_REPEATS / np.bincount(words)[words], 1)
        np.add.at(inputs, words, shares[:, None] * (is_context @ changes))
        predictions += np.count_nonzero(contexts)
    return loss, predictions


KERNELS = [(skipgram.skipgram, plain_skipgram, 4), (cbow.cbow, plain_cbow, BLOCK)]


@pytest.mark.parametrize(("kernel", "plain", "together"), KERNELS, ids=["skipgram", "cbow"])
@given(st.integers(0, 2**32), st.integers(1, 130) | st.just(300), st.integers(1, 30), st.integers(1, 25) | st.just(60))
@settings(max_examples=60)
def test_update_equals_numpy(kernel, plain, together, seed, dim, window, negative):
    case, rate = Case(seed, dim, window, negative, together=together), 0.1 / negative / window
    inputs, outputs = case.copies()
    loss, count = plain(case, inputs, outputs, rate)
    assert case.run(kernel, rate) == (pytest.approx(loss, rel=1e-3), count)
    np.testing.assert_allclose(case.inputs[:, :dim], inputs, atol=3e-4)
    np.testing.assert_allclose(case.outputs[:, :dim], outputs, rtol=4e-3, atol=3e-4)
    assert not case.inputs[:, dim:].any()
    assert not case.outputs[:, dim:].any()


@pytest.mark.parametrize(("kernel", "plain", "together"), KERNELS, ids=["skipgram", "cbow"])
@pytest.mark.parametrize("scale", [0, 1, 3, 30])
def test_loss_is_true_at_any_score(kernel, plain, together, scale):
    case = Case(1, 20, 5, 7, scale=scale, together=together)
    loss, count = case.run(kernel, 0.0)
    assert loss == pytest.approx(plain(case, *case.copies(), 0)[0], rel=1e-4)
    if scale == 0:  # each prediction carries word2vec's weight of noise, however it is shared
        assert loss / count == pytest.approx(8 * math.log(2), rel=1e-4)


def test_skipgram_follows_the_gradient_of_its_loss():
    case, rate, nudge = Case(2, 6, 3, 4, length=12), 1e-4, 0.02
    start = case.inputs.copy(), case.outputs.copy()
    case.run(skipgram.skipgram, rate)
    moved = (case.inputs - start[0]) / rate
    for row, column in zip(case.tokens, range(6), strict=False):
        losses = []
        for sign in -1, 1:
            case.inputs[:], case.outputs[:] = start
            case.inputs[row, column] += sign * nudge
            losses.append(case.run(skipgram.skipgram, 0.0)[0])
        assert moved[row, column] == pytest.approx((losses[0] - losses[1]) / (2 * nudge), abs=0.02, rel=0.02)


@given(st.lists(st.integers(-1, 3), max_size=60), st.integers(1, 8), st.integers(0, 2**63))
def test_windows_stay_on_their_line(ids, window, seed):
    ids = np.array(ids, np.int32)
    tokens, first, last = draw_windows(ids, keep_chances(np.ones(4), 0), window, seed)
    lines = np.cumsum(ids < 0)[ids >= 0]
    count, positions = len(lines), np.arange(len(tokens))
    assert tokens[:count].tolist() == ids[ids >= 0].tolist()
    assert len(tokens) % 4 == 0
    assert (first[count:] == positions[count:]).all()
    assert (last[count:] == positions[count:]).all()
    assert (lines[first[:count]] == lines).all()
    assert (lines[last[:count]] == lines).all()
    assert (np.maximum(positions - first, last - positions) <= window).all()
    assert ((last > first)[:count] == (np.bincount(lines, minlength=1)[lines] > 1)).all()


def test_random_choices_follow_word2vecs_distributions():
    counts = np.array([90_000, 9_000, 1_000])
    ids = np.repeat(np.arange(3, dtype=np.int32), counts)
    tokens, first, _ = draw_windows(ids, keep_chances(counts, 0.01), 5, seed=1)
    share = counts / counts.sum()
    np.testing.assert_allclose(
        np.bincount(tokens) / counts, np.minimum(1, np.sqrt(0.01 / share) + 0.01 / share), rtol=0.05
    )
    reaches = (np.arange(len(tokens)) - first)[8:-4]
    np.testing.assert_allclose(np.bincount(reaches)[1:] / len(reaches), 0.2, rtol=0.15)
    noise = noise_stream(counts, np.random.default_rng(0))[:50_000]
    np.testing.assert_allclose(np.bincount(noise) / len(noise), counts**0.75 / (counts**0.75).sum(), rtol=0.1)


def test_ngrams_compose_a_word_and_all_take_its_change():
    words = ["walked", "talked", "walks", "zebra"]
    composition = Composition.of(words, np.array([9, 5, 3, 1]), 3, 4)
    ngrams = [character_ngrams(word, 3, 4) for word in words]
    assert set(composition.ngrams) == {g for each in ngrams for g in each if sum(g in other for other in ngrams) > 1}
    own_rows = composition.rows[composition.starts[:-1]]
    parts = [
        [own, *(composition.ngrams[g] for g in each if g in composition.ngrams)]
        for own, each in zip(own_rows, ngrams, strict=True)
    ]
    assert sorted({row for rows in parts for row in rows}) == list(range(len(composition)))
    owners = {g: tuple(g in each for each in ngrams) for g in composition.ngrams}
    assert len(set(owners.values())) == len(set(composition.ngrams.values())) < len(owners)
    assert len({(owners[g], row) for g, row in composition.ngrams.items()}) == len(set(owners.values()))

    matrix, scratch = simd.aligned_rows(len(composition), 20, simd.NARROW), simd.aligned_rows(8, 20)
    matrix[:, :20] = np.random.default_rng(0).normal(size=(len(matrix), 20))
    expected = matrix[:, :20].astype(float)
    means = [expected[rows].mean(axis=0) for rows in parts]
    np.testing.assert_allclose(composition.word_vectors(matrix, 20)[:, :20], means, atol=1e-6)
    tokens = np.array([2, 0, 2], np.int32)
    with composition.composed(tokens, Borrower(matrix), scratch, 20) as addresses:
        for token, slot in zip(tokens, (addresses - scratch.ctypes.data) // scratch.strides[0], strict=True):
            scratch[slot, :20] += token + 1
            expected[parts[token]] += token + 1
    np.testing.assert_allclose(matrix[:, :20], expected, atol=1e-2)


def test_a_word_of_common_ngrams_keeps_half_its_change_and_passes_little_on():
    composition = Composition.of([f"catalogue{n}" for n in range(100, 200)], np.ones(100), 3, 4)
    matrix, scratch = simd.aligned_rows(len(composition), 1, simd.NARROW), simd.aligned_rows(2, 1)
    with composition.composed(np.zeros(1, np.int32), Borrower(matrix), scratch, 1):
        scratch[1, 0] += 1
    assert matrix[composition.ngrams["cat"], 0] == pytest.approx(4 / 100, rel=0.01)
    assert composition.word_vectors(matrix, 1)[0, 0] == pytest.approx(0.5, rel=0.01)
