"""The cluster's workers, and the replacing of those that are lost."""

from collections.abc import Callable
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError

from ruisui import __version__
from ruisui.errors import RuisuiError
from ruisui.progress import log
from ruisui.training.cluster.shard import Shard

Result = TypeVar("Result")

_ATTEMPTS = 4
# A token claim keeps workers off a head without cores, and leaves the survivors room for a lost machine's shard.
_RemoteShard: Any = ray.remote(num_cpus=0.01, scheduling_strategy="SPREAD")(Shard)


class Workers:
    def __init__(self, count: int) -> None:
        self.actors = [_RemoteShard.remote(number, count, __version__) for number in range(count)]
        self._steps: list[Callable[[int, Any], Any]] = []
        self._results: list[list[Any]] = [[] for _ in range(count)]

    def __len__(self) -> int:
        return len(self.actors)

    def close(self) -> None:
        for actor in self.actors:
            ray.kill(actor)

    def prepare(self, step: Callable[[int, Any], Any]) -> list[Any]:
        """Have each worker take a step, and any that later replaces it. `step` gets its number and its actor."""
        self._steps.append(step)
        return self.persist(lambda: list(ray.get([results[-1] for results in self._results])))

    def persist(self, work: Callable[[], Result]) -> Result:
        """Do some work on the workers, and again if one is lost meanwhile."""
        for attempt in range(_ATTEMPTS):
            try:
                if attempt:
                    self._replace_lost()
                self._catch_up()
                return work()
            except RayError as error:
                if isinstance(cause := getattr(error, "cause", None), RuisuiError):
                    raise cause from None
                failure = error
        raise RuisuiError(
            f"The cluster failed {_ATTEMPTS} times in a row. Check that each machine has ruisui and enough memory. "
            f"Ray says: {str(failure).strip().splitlines()[-1]}"
        ) from failure

    def _catch_up(self) -> None:
        begun = []
        for number, (actor, results) in enumerate(zip(self.actors, self._results, strict=True)):
            missed = [step(number, actor) for step in self._steps[len(results) :]]
            results += missed
            begun += missed
        ray.get(begun)

    def _replace_lost(self) -> None:
        for number, actor in enumerate(self.actors):
            try:
                ray.get(actor.__ray_ready__.remote())
            except RayError:
                log.warning(f"Worker {number + 1} of {len(self)} was lost. Its shard will run again.")
                ray.kill(actor)
                self.actors[number], self._results[number] = _RemoteShard.remote(number, len(self), __version__), []
