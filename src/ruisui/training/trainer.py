"""Run word2vec's epochs, on threads or on a cluster: the progress, the loss, checkpoints and resuming."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from ruisui.checkpoint import Checkpoint, Position, guarding
from ruisui.errors import DivergedError, NothingLearnedError
from ruisui.interrupts import uninterrupted
from ruisui.progress import bar, log
from ruisui.training.model import Model
from ruisui.training.settings import Settings
from ruisui.training.worker import Score

_LEAST_USEFUL_RATE = 1e-3
_ROUNDING = 1e-10  # of a sum of shares


class Crew(Protocol):
    def rounds(self, epoch: int, done: float) -> Iterator[Callable[[], Score]]:
        """The rounds after the `done` share of an epoch. The model changes only while one is called, which is brief."""


class Trainer:
    def __init__(self, model: Model, position: Position, checkpoint: Checkpoint | None) -> None:
        self._model, self._settings, self._position, self._checkpoint = model, model.settings, position, checkpoint
        self._tokens = int(model.vocabulary.counts.sum())

    def run(self, crew: Crew) -> list[float | None]:
        """Train the model to the end, and return each epoch's loss."""
        epochs = self._settings.epochs
        tokens_left = self._tokens * epochs * (1 - self._position.done(epochs))
        with guarding(self._checkpoint, self._state), bar("Training", tokens_left, "words") as advance:
            while self._position.epoch < epochs:
                self._train_epoch(crew, advance)
            self._check_trained()
        if self._checkpoint and self._checkpoint.exists:  # a run that was short is cheaper to repeat than to save
            self._checkpoint.save(*self._state())
        return self._position.losses

    def _train_epoch(self, crew: Crew, advance: Callable[[float], None]) -> None:
        position, began, share_before = self._position, time.perf_counter(), self._position.share
        for train_round in crew.rounds(position.epoch, position.share + _ROUNDING):
            with uninterrupted():
                score = train_round()
                position.advance(*score)
                self._check_loss()
            advance(score.share * self._tokens)
            if self._checkpoint and self._checkpoint.is_due:
                self._checkpoint.save(*self._state())
        self._position = position.next_epoch()
        if position.share > share_before:
            self._report((time.perf_counter() - began) / (position.share - share_before))

    def _state(self) -> tuple[Position, Iterable[Any]]:
        return self._position, self._model.matrices

    def _check_loss(self) -> None:
        untrained, loss, lr = _untrained_loss(self._settings), self._position.mean_loss, self._settings.lr
        if not loss < 2 * untrained:
            raise DivergedError(
                f"Training diverged in epoch {self._position.epoch + 1}: the loss began at {untrained:.3g} and is "
                f"{loss:.3g}. --lr {lr:g} is too high for these settings; try {min(lr / 4, 0.025):g}."
            )

    def _check_trained(self) -> None:
        settings, report = self._settings, self._model.vocabulary.report
        measured = [loss for loss in self._position.losses if loss is not None]
        if not measured:
            raise NothingLearnedError(
                f"Nothing was learned: no two kept words share a line, in {report['documents']:,} documents of "
                f"{report['tokens']:,} tokens. Put each sentence on one line, check --tokenizer, or raise --sample."
            )
        if min(measured) > (1 - 1e-4) * _untrained_loss(settings):
            finding = (
                f"the loss is still {measured[-1]:.3f} after {settings.epochs:,} epochs of "
                f"{report['tokens']:,} tokens at --lr {settings.lr:g}. Raise --epochs or --lr, or add text."
            )
            if settings.lr < _LEAST_USEFUL_RATE:
                raise NothingLearnedError(f"Nothing was learned: {finding}")
            log.warning(f"Very little was learned: {finding}")  # as in a quick trial on a few lines

    def _report(self, seconds: float) -> None:
        epoch, epochs, loss = self._position.epoch, self._settings.epochs, self._position.losses[-1]
        if (epoch - 1) % math.ceil(epochs / 25) == 0 or epoch == epochs:  # a tiny corpus takes hundreds
            log.info(
                f"Epoch {epoch}/{epochs}: loss {math.nan if loss is None else loss:.4f}, "
                f"{self._tokens / seconds:,.0f} words/s, {seconds * (epochs - epoch):,.0f} s left"
            )


def _untrained_loss(settings: Settings) -> float:
    return (1 + settings.negative) * math.log(2)
