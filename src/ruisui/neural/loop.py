"""Run the epochs of any neural model: the falling rate, progress, early stopping, checkpoints and resuming."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np

from ruisui.checkpoint import Checkpoint, Position, guarding
from ruisui.errors import DivergedError, NothingLearnedError
from ruisui.files import PathLike
from ruisui.interrupts import uninterrupted
from ruisui.neural.runtime import keeping_memory, limit_threads
from ruisui.neural.step import Batch, Parameters, Restraints, State, Tree, learn, measure
from ruisui.progress import bar, log

_DIVERGED = 3  # times the untrained loss


@dataclass(frozen=True)
class Job:
    """What to learn. All that is random must come from the generator given, or a resumed run would differ."""

    start: Callable[[np.random.Generator], Parameters]
    batches: Callable[[np.random.Generator], Iterable[Batch]]
    """One epoch."""
    judge: Callable[[Parameters], float] | None
    """The loss on held-out data. With None, every epoch is run and the last is kept."""
    identity: Mapping[str, Any]
    """A hash of the data, and all settings (the plan's too), by the names that users know. A checkpoint must match."""
    memory: Tree = None
    """What the first batch's loss is handed, if each hands something to the next."""


@dataclass(frozen=True)
class Plan:
    epochs: int
    rate: float
    """Adam's, for the weights. Both rates fall to zero over the epochs."""
    row_rate: float
    """Adagrad's, for the tables."""
    patience: int
    """Stop after this many epochs without a new best on held-out data."""
    untrained_loss: float
    """The mean loss of a guess. A run that goes far above it, or never gets below it, is an error."""
    seed: int | None
    threads: int
    restraints: Restraints = field(default_factory=Restraints)
    warmup: float = 0.0
    """The share of the run over which the rates first rise."""


class Outcome(NamedTuple):
    parameters: Parameters
    """Those of the best epoch, as NumPy arrays."""
    losses: list[float | None]
    """Each epoch's mean, or None if it had no examples."""
    held_out_losses: list[float]


def fit(job: Job, plan: Plan, checkpoint: PathLike | None = None) -> Outcome:
    """Train, from `checkpoint` if it exists. It ends up holding the finished run: delete it once the result is safe."""
    limit_threads(plan.threads)
    saved = None if checkpoint is None else Checkpoint(checkpoint, job.identity)
    run = _Run(job, plan, saved)
    with guarding(saved, run.snapshot), keeping_memory():
        return run.finish()


def mean_loss(parameters: Parameters, batches: Iterable[Batch]) -> float:
    total, examples = np.sum([measure(parameters, batch) for batch in batches], axis=0)
    return float(total / examples)


class _Run:
    def __init__(self, job: Job, plan: Plan, checkpoint: Checkpoint | None) -> None:
        self.job, self.plan, self.checkpoint = job, plan, checkpoint
        saved = checkpoint if checkpoint and checkpoint.exists else None
        self.position = saved.position() if saved else Position.start(plan.seed)
        start = job.start(np.random.default_rng(self.position.seed))
        self.state, self.best = State.start(start, job.memory), start if job.judge else None
        if saved:
            leaves, arrangement = jax.tree.flatten((self.state, self.best))
            arrays = jax.device_put([np.array(array) for array in saved.arrays(like=leaves)])
            self.state, self.best = jax.tree.unflatten(arrangement, arrays)
            log.info(f"Resuming from {saved.path}, at {self._done:.0%} of the run.")

    def snapshot(self) -> tuple[Position, list[Any]]:
        return self.position, jax.tree.leaves((self.state, self.best))

    @property
    def _done(self) -> float:
        return self.position.done(self.plan.epochs)

    def finish(self) -> Outcome:
        began, done_before = time.perf_counter(), self._done
        with bar("Training", 1 - done_before) as advance:
            while self.position.epoch < self.plan.epochs and self.position.epochs_since_best < self.plan.patience:
                self._train_epoch(advance)
                self._close_epoch()
                done_now = max(self._done - done_before, 1e-3)  # a run may resume at the very end of an epoch
                self._report((time.perf_counter() - began) * (1 - self._done) / done_now)
        parameters = jax.tree.map(np.array, self.best or self.state.parameters)
        self._check_result(parameters)
        self._save()
        if since := self.position.epochs_since_best:
            log.info(f"Kept epoch {self.position.epoch - since}, which did best on held-out data.")
        return Outcome(parameters, self.position.losses, self.position.held_out_losses)

    def _train_epoch(self, advance: Callable[[float], None]) -> None:
        plan, position = self.plan, self.position
        batches = self.job.batches(np.random.default_rng([position.seed, 1 + position.epoch]))
        for batch in islice(batches, position.batches, None):
            left = 1 - self._done
            if (reached := self._done + batch.share / plan.epochs) < plan.warmup:
                left *= reached / plan.warmup
            with uninterrupted():
                self.state, sums = learn(self.state, batch, left * plan.rate, left * plan.row_rate, plan.restraints)
                position.advance(sums[0], sums[1], batch.share)
                if not position.mean_loss <= _DIVERGED * plan.untrained_loss:
                    raise self._diverged(position.epoch + 1, position.mean_loss)
            advance(batch.share / plan.epochs)
            if self.checkpoint and self.checkpoint.is_due:
                self._save()

    def _close_epoch(self) -> None:
        held_out = [self.job.judge(self.state.parameters)] if self.job.judge else []
        with uninterrupted():
            self.position = self.position.next_epoch()
            self.position.held_out_losses += held_out
            if held_out and not self.position.epochs_since_best:
                self.best = jax.tree.map(np.array, self.state.parameters)

    def _check_result(self, parameters: Parameters) -> None:
        if not all(np.isfinite(array).all() for array in jax.tree.leaves(parameters)):
            raise self._diverged(self.position.epoch, math.nan)  # in the last step, which no loss has seen
        losses = [loss for loss in self.position.losses if loss is not None]
        if not losses:
            raise NothingLearnedError("Nothing was learned: no epoch had an example. Add text, or raise --sample.")
        if min(losses) > 1.02 * self.plan.untrained_loss:
            raise self._diverged(self.position.epoch, losses[-1])
        if min(losses) > 0.99 * self.plan.untrained_loss:
            raise NothingLearnedError(
                f"Nothing was learned: the loss is still {losses[-1]:.3f} after {self.position.epoch:,} epochs. "
                "Leave out --lr, raise --epochs, or add text."
            )

    def _save(self) -> None:
        if self.checkpoint:
            self.checkpoint.save(*self.snapshot())

    def _report(self, seconds_left: float) -> None:
        epoch, epochs, loss = self.position.epoch, self.plan.epochs, self.position.losses[-1]
        if (epoch - 1) % math.ceil(epochs / 25) == 0 or epoch == epochs:  # a tiny corpus takes hundreds
            held_out = f", held out {self.position.held_out_losses[-1]:.4f}" if self.job.judge else ""
            log.info(
                f"Epoch {epoch}/{epochs}: loss {math.nan if loss is None else loss:.4f}{held_out}, "
                f"{seconds_left:,.0f} s left"
            )

    @staticmethod
    def _diverged(epoch: int, loss: float) -> DivergedError:
        return DivergedError(
            f"Training diverged in epoch {epoch}: the loss is {loss:.3g}. "
            "--lr is too high for these settings; leave it out, or try a quarter of it."
        )
