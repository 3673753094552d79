"""The loop is tested on a model of its own: a weighted sum of a looked-up row is to equal a target."""

from dataclasses import replace
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from ruisui import checkpoint, store
from ruisui.errors import DivergedError, InputError, ModelFileError, OutputError
from ruisui.neural import loop
from ruisui.neural.loop import Job, Plan, fit, mean_loss
from ruisui.neural.step import Batch, Parameters, Restraints, State, learn

TARGETS = np.linspace(-1, 1, 20, dtype=np.float32)
PLAN = Plan(epochs=6, rate=0.02, row_rate=0.1, patience=2, untrained_loss=0.37, seed=3, threads=1)


def squared_error(weights, rows, targets):
    return jnp.sum((rows["items"][0] @ weights - targets) ** 2), targets.size


def start(random):
    return Parameters(np.ones(4, np.float32), {"items": random.normal(0, 0.01, (20, 4)).astype(np.float32)})


def batch_of(ids):
    return Batch(squared_error, {"items": (ids,)}, TARGETS.take(ids, mode="clip"), 1 / 10)


def batches(random):
    return (batch_of(random.integers(20, size=8)) for _ in range(10))


def judge(parameters):
    return mean_loss(parameters, [batch_of(np.arange(20))])


JOB = Job(start, batches, judge, {"--dim": 4})


def interrupted(steps):
    left = iter(range(steps))

    def stopping(random):
        for batch in batches(random):
            if next(left, None) is None:
                raise KeyboardInterrupt
            yield batch

    return replace(JOB, batches=stopping)


def assert_same(first, second):
    jax.tree.map(np.testing.assert_array_equal, first, second)


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A checkpoint that is saved after every step."""
    monkeypatch.setattr(checkpoint, "_INTERVAL", 0)
    monkeypatch.setattr(checkpoint, "_WORK_PER_SAVE", 0)
    return tmp_path / "run.checkpoint"


def test_steps_equal_adam_and_adagrad_on_the_dense_gradient():
    def loss(weights, rows, _):
        pairs, singles = rows["items"]
        return jnp.sum(jnp.sin(pairs[:, 0] * pairs[:, 1] + singles) @ weights), 5

    random = np.random.default_rng(0)
    weights, table = random.normal(size=4).astype(np.float32), random.normal(size=(20, 4)).astype(np.float32)
    state = State.start(Parameters(weights, {"items": table, "unused": table}))
    first_table, squares, adam = table, np.zeros((20, 1)), optax.adam(0.01)
    moments = adam.init(weights)
    dense = jax.jit(jax.grad(lambda w, t, ids: loss(w, {"items": (t[ids[0]], t[ids[1]])}, ())[0], argnums=(0, 1)))
    for _ in range(4):
        ids = random.integers(9, size=(5, 2)), random.integers(9, size=5)  # with repeats, and some rows never used
        state, _ = learn(state, Batch(loss, {"items": ids}, (), 0), 0.01, 0.1)
        gradient, table_gradient = map(np.asarray, dense(weights, table, ids))
        change, moments = adam.update(gradient, moments)
        squares += np.mean(table_gradient**2, axis=1, keepdims=True)
        weights, table = weights + change, table - 0.1 * table_gradient / np.sqrt(squares + 1e-30)
    np.testing.assert_allclose(state.parameters.weights, weights, atol=1e-5)
    np.testing.assert_allclose(state.parameters.tables["items"], table, atol=1e-5)
    np.testing.assert_array_equal(state.parameters.tables["unused"], first_table)


@pytest.mark.parametrize("row", [-1, 20])
def test_a_row_outside_the_table_is_not_clamped(row):
    with pytest.raises(IndexError, match="items"):
        learn(State.start(start(np.random.default_rng(0))), batch_of(np.array([0, row])), 0.1, 0.1)


@pytest.mark.parametrize("judge", [judge, None])
def test_it_learns(judge):
    parameters, losses, held_out = fit(replace(JOB, judge=judge), PLAN)
    np.testing.assert_allclose(parameters.tables["items"] @ parameters.weights, TARGETS, atol=0.1)
    assert (len(losses), len(held_out)) == (6, 6 if judge else 0)


def test_tasks_can_take_turns():
    def other_task(weights, rows, targets):
        return squared_error(weights[::-1] * jnp.array([1, -1, 1, -1]), rows, -targets)

    def both(random):
        for batch in batches(random):
            yield from (batch._replace(share=0.05), batch._replace(loss=other_task, share=0.05))

    parameters = fit(replace(JOB, batches=both, judge=None), replace(PLAN, epochs=10)).parameters
    everything = batch_of(np.arange(20))
    assert mean_loss(parameters, [everything, everything._replace(loss=other_task)]) < 0.01


def test_it_stops_early_and_keeps_the_best_epoch(path):
    verdicts, seen = iter([5, 3, 4, 2, 2, 6, 1]), []

    def scripted(parameters):
        seen.append(jax.tree.map(np.array, parameters))
        return next(verdicts)

    job, plan = replace(JOB, judge=scripted), replace(PLAN, epochs=50)
    outcome = fit(job, plan, path)
    assert outcome.held_out_losses == [5, 3, 4, 2, 2, 6]
    assert_same(outcome.parameters, seen[3])
    assert_same(fit(job, plan, path), outcome)


@pytest.mark.parametrize("steps", [1, 10, 11, 37, 59])
def test_a_resumed_run_equals_the_uninterrupted_one(path, steps):
    with pytest.raises(KeyboardInterrupt):
        fit(interrupted(steps), PLAN, path)
    # Enough batches for the epochs that are left, but not for a fresh start once an epoch is done.
    assert_same(fit(interrupted(60 - (steps - 1) // 10 * 10), PLAN, path), fit(JOB, PLAN))


def test_a_run_without_a_seed_resumes_with_the_one_it_drew(path):
    with pytest.raises(KeyboardInterrupt):
        fit(interrupted(15), replace(PLAN, seed=None), path)
    drawn = store.ModelFile(path, "checkpoint").fields["position"]["seed"]
    assert_same(fit(JOB, replace(PLAN, seed=None), path), fit(JOB, replace(PLAN, seed=drawn)))


def test_another_run_s_checkpoint_is_refused_and_left_alone(path):
    fit(JOB, PLAN, path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="--dim was 4 and is 5"):
        fit(replace(JOB, identity={"--dim": 5}), PLAN, path)
    assert path.read_bytes() == before


def test_a_damaged_checkpoint_is_refused(path):
    fit(JOB, PLAN, path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ModelFileError, match=r"damaged.*Delete it"):
        fit(JOB, PLAN, path)


def test_a_checkpoint_replaces_no_other_file(path):
    path.write_text("my notes")
    with pytest.raises(OutputError, match="your data"):
        fit(JOB, PLAN, path)
    store.save(path, "vectors", {}, {})
    with pytest.raises(OutputError, match="kind 'vectors'"):
        fit(JOB, PLAN, path)
    assert store.is_model(path)


@pytest.mark.parametrize(("row_rate", "error"), [(50, DivergedError), (np.inf, DivergedError), (1e-9, InputError)])
def test_a_failed_run_is_an_error_and_leaves_no_checkpoint(path, row_rate, error):
    job = replace(JOB, batches=lambda random: [batch_of(np.arange(20))] * 10)
    with pytest.raises(error, match="--lr"):
        fit(job, replace(PLAN, rate=0.0, row_rate=float(row_rate)), path)
    assert not path.exists()


def test_divergence_in_the_last_step_is_noticed():
    job = replace(JOB, batches=lambda random: [next(batches(random))], judge=None)
    with pytest.raises(DivergedError):
        fit(job, replace(PLAN, epochs=1, row_rate=np.inf))


def test_restraints_equal_clipped_adamw_and_adagrad_with_a_start():
    def loss(weights, rows, scale):
        return scale * (jnp.sum(rows["items"][0] @ weights["matrix"]) + weights["bias"].sum()), 2

    weights, table = (
        {"matrix": np.ones((4, 3), np.float32), "bias": np.ones(3, np.float32)},
        np.ones((1, 4), np.float32),
    )
    state, squares = State.start(Parameters(weights, {"items": table})), 50
    adamw = optax.adamw(0.1, weight_decay=0.5, mask={"matrix": True, "bias": False})
    peer = optax.chain(optax.clip_by_global_norm(2 * 3.0), adamw)
    moments, update = jax.jit(peer.init)(weights), jax.jit(peer.update)
    for scale in 1.0, -40.0:  # the second is clipped
        batch = Batch(loss, {"items": (np.array([0]),)}, scale, 0)
        state, _ = learn(state, batch, 0.1, 0.2, Restraints(decay=0.5, clip=3, row_inertia=50))
        of_row = scale * np.sum(weights["matrix"], axis=1)
        gradient = {"matrix": scale * table.T.repeat(3, axis=1), "bias": np.full(3, scale, np.float32)}
        change, moments = update(gradient, moments, weights)
        squares += np.mean(of_row**2)
        weights, table = jax.tree.map(np.add, weights, change), table - 0.2 * of_row / np.sqrt(squares)
    jax.tree.map(
        partial(np.testing.assert_allclose, atol=1e-5), state.parameters, Parameters(weights, {"items": table})
    )


def test_the_rates_rise_over_the_warm_up_and_then_fall(monkeypatch):
    rates = []
    monkeypatch.setattr(loop, "learn", lambda *given: rates.append(given[2]) or learn(*given))
    fit(replace(JOB, judge=None), replace(PLAN, warmup=0.1))
    steps = np.arange(60)
    np.testing.assert_allclose(rates, PLAN.rate * (1 - steps / 60) * np.minimum((steps + 1) / 6, 1))
