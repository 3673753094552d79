"""An unfinished run on disk, which only the same run may take up."""

import json
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ruisui import __version__, store
from ruisui.errors import DivergedError, InputError, ModelFileError, NothingLearnedError
from ruisui.files import PathLike
from ruisui.progress import log

KIND = "checkpoint"

_INTERVAL = 30.0  # seconds
_WORK_PER_SAVE = 20  # a large model is saved less often, so that saving takes a twentieth of the time at most


@dataclass
class Position:
    """How far a run has come. With the arrays, it is all that resuming needs."""

    seed: int
    losses: list[float | None] = field(default_factory=list)
    held_out_losses: list[float] = field(default_factory=list)
    # The rest are of the epoch under way.
    batches: int = 0
    share: float = 0.0
    total_loss: float = 0.0
    examples: float = 0.0

    @classmethod
    def start(cls, seed: int | None) -> Self:
        return cls(secrets.randbits(64) if seed is None else seed)

    @property
    def epoch(self) -> int:
        return len(self.losses)

    @property
    def epochs_since_best(self) -> int:
        return len(self.held_out_losses) - 1 - int(np.argmin(self.held_out_losses)) if self.held_out_losses else 0

    @property
    def mean_loss(self) -> float:
        return self.total_loss / max(self.examples, 1)

    def done(self, epochs: int) -> float:
        return (self.epoch + self.share) / epochs

    def advance(self, loss: float, examples: float, share: float) -> None:
        self.batches += 1
        self.share += share
        self.total_loss += loss
        self.examples += examples

    def next_epoch(self) -> Self:
        losses = [*self.losses, self.total_loss / self.examples if self.examples else None]
        return replace(self, losses=losses, batches=0, share=0.0, total_loss=0.0, examples=0.0)


class _File(store.ModelFile):
    def damaged(self, reason: str) -> ModelFileError:
        return ModelFileError(f"The checkpoint {self.path} is damaged: {reason}. Delete it to start afresh.")


class Checkpoint:
    def __init__(self, path: PathLike, identity: Mapping[str, Any]) -> None:
        """`identity` names the data and every setting that the result depends on."""
        store.check_target(path, KIND)
        self.path = Path(path)
        self._identity = json.loads(json.dumps({"release": __version__, **identity}))
        self._next_save = time.monotonic() + _INTERVAL

    @property
    def exists(self) -> bool:
        return store.is_model(self.path)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_save

    def save(self, position: Position, arrays: Iterable[Any]) -> None:
        began = time.monotonic()
        numbered = {str(number): np.asarray(array) for number, array in enumerate(arrays)}
        store.save(self.path, KIND, {"identity": self._identity, "position": vars(position)}, numbered)
        self._next_save = time.monotonic() + max(_INTERVAL, _WORK_PER_SAVE * (time.monotonic() - began))

    def position(self) -> Position:
        return Position(**self._open().fields["position"])

    def arrays(self, like: Iterable[Any]) -> list[NDArray[Any]]:
        """What was saved, which must have the types and shapes of `like`."""
        file = self._open()
        return [
            file.array(str(number), array.dtype, *array.shape or (1,)).reshape(array.shape)
            for number, array in enumerate(like)
        ]

    def _open(self) -> _File:
        file = _File(self.path, KIND)
        saved = file.fields["identity"]
        changes = [
            f"{name} was {_shown(saved.get(name))} and is {_shown(self._identity.get(name))}"
            for name in self._identity | saved
            if saved.get(name) != self._identity.get(name)
        ]
        if changes:
            raise InputError(
                f"{self.path} is the checkpoint of another run: {'; '.join(changes)}. "
                "Repeat that run's data and settings to finish it, or delete the file to start afresh."
            )
        return file


@contextmanager
def guarding(checkpoint: Checkpoint | None, state: Callable[[], tuple[Position, Iterable[Any]]]) -> Iterator[None]:
    """Save the `state` at Ctrl-C. The run must change it only in uninterrupted steps."""
    try:
        yield
    except KeyboardInterrupt:
        position, arrays = state()
        if checkpoint and (position.epoch or position.batches):
            checkpoint.save(position, arrays)
            log.warning(f"Stopped in epoch {position.epoch + 1}. The same command will resume from {checkpoint.path}.")
        raise
    except (DivergedError, NothingLearnedError):
        if checkpoint:  # it could only fail again, and would stand in the way of other settings
            checkpoint.path.unlink(missing_ok=True)
        raise


def _shown(value: object) -> object:
    return "not given" if value is None else value
