import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from ruisui.tagging import layers
from ruisui.tagging.learning import TrainingNetwork
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.likelihood import path_loss
from ruisui.tagging.network import Frames, Layout, Network, shapes
from ruisui.tagging.pretrained import STEPS, Pretrained
from ruisui.tagging.spans import spans_of, tags_of
from ruisui.tagging.tasks import Task
from ruisui.tagging.viterbi import best_paths, padded

TASKS = [Task("t", "tags", list("abcde")), Task("s", "spans", ["X"]), Task("r", "roles", ["A", "V"])]
LENGTHS = [3, 1, 5, 2, 4]


def totals(scores, transitions):
    """Every path through one sentence, and its score."""
    paths = np.array(list(itertools.product(range(scores.shape[1]), repeat=len(scores))))
    ended = np.pad(paths, ((0, 0), (1, 1)), constant_values=-1)
    return paths, scores[np.arange(len(scores)), paths].sum(1) + transitions[ended[:, :-1], ended[:, 1:]].sum(1)


def problem(task, rows):
    random = np.random.default_rng(0)
    scores, moves = (random.normal(0, 2, shape).astype("f") for shape in [(rows, 5), (6, 6)])
    return scores, moves + task.penalties


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.kind)
def test_viterbi_equals_enumeration(task):
    scores, transitions = problem(task, 10 * sum(LENGTHS))
    each = (totals(part, transitions) for part in np.split(scores, np.cumsum(10 * LENGTHS)[:-1]))
    expected = np.concatenate([paths[total.argmax()] for paths, total in each])
    np.testing.assert_array_equal(best_paths(scores, padded(transitions), *Layout.of(10 * LENGTHS)), expected)


@pytest.mark.parametrize(("task", "rows"), [(TASKS[0], 16), (TASKS[1], 32)])  # lanes of one word, and of two
def test_the_likelihood_and_its_gradients_equal_enumeration(task, rows):
    scores, transitions = problem(task, rows)
    layout, counted = Layout.of(LENGTHS, rows), np.arange(rows) < sum(LENGTHS)
    path = best_paths(-scores, padded(transitions), *layout) * counted

    def enumerated(scores, transitions):
        loss = 0
        for start, end in itertools.pairwise([0, *np.cumsum(LENGTHS)]):
            paths, total = totals(scores[start:end], transitions)
            loss += jax.nn.logsumexp(total) - total[(paths == path[start:end]).all(1).argmax()]
        return loss

    expected, found = (
        jax.jit(jax.value_and_grad(loss, (0, 1)))(scores, transitions)
        for loss in (enumerated, lambda s, t: path_loss(s, t, layout, path, counted))
    )
    for a, b in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("kind", "scheme"), [("spans", "IOBES"), ("roles", "IOB2")])
def test_exactly_the_valid_spans_are_allowed(kind, scheme):
    task = Task("t", kind, ["X", "Y"])
    for path, total in zip(*totals(np.zeros((3, len(task.states))), task.penalties), strict=True):
        tags = [task.states[state] for state in path]
        assert (total == 0) == (tags_of(spans_of(tags), 3, scheme) == tags)


@pytest.mark.parametrize("architecture", ["sentence", "linear"])
def test_training_and_tagging_run_one_network_and_sentences_stay_apart(architecture):
    random, task = np.random.default_rng(0), TASKS[2]
    weights = {
        name: random.normal(0, 0.05, shape).astype("f") for name, shape in shapes(architecture, [task], 0).items()
    }
    x = random.normal(size=(12, 128)).astype("f")

    def scores(network, x, lengths, frames):
        encoded = network.encode(network.embed(x), Layout.of(lengths))
        return network.score(network.relate(encoded, Frames.of(frames), task), task)

    plain, frames = Network(weights, architecture), [(0, 5, 1), (5, 12, 11), (5, 12, 7)]
    together = scores(plain, x, [5, 7], frames)
    np.testing.assert_allclose(together[-7:], scores(plain, x[5:], [7], [(0, 7, 2)]), atol=1e-4)
    trained = jax.jit(lambda w, x: scores(TrainingNetwork(w, architecture, 0, jnp.uint32(0)), x, [5, 7], frames))
    np.testing.assert_allclose(trained(weights, x), together, atol=0.03)  # its products are of 16 bits


def test_training_and_tagging_look_up_the_same():
    random, forms = np.random.default_rng(0), ["the", "Kalum", "1990s", "", "then"]
    codes = random.integers(-127, 128, (3, 5), np.int8)
    lexicon = Lexicon.of(forms, Pretrained(["kalum", "the"], codes))
    tables = {name: random.normal(size=(50, 64)).astype("f") for name in ("words", "affixes")}
    words, affixes, vectors = lexicon.entries(forms)
    network = TrainingNetwork({}, "window", 0, jnp.uint32(0))
    expected = network.look_up(tables["words"][words], tables["affixes"][affixes], vectors)
    found = layers.look_up(lexicon.all_rows(forms), tables["words"], tables["affixes"], codes, STEPS)
    np.testing.assert_allclose(found, expected, atol=1e-5)
