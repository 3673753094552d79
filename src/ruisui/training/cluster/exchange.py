"""Rounds of training on a cluster.

After a round, each worker merges everyone's changes to its part of the rows, and then all fetch every part. So a
machine's traffic follows the rows that were touched, however many machines there are. This process keeps a copy of the
model too, which checkpoints and new workers start from.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import ray
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from ruisui.arrays import Floats
from ruisui.progress import log
from ruisui.training.cluster.shard import Changes
from ruisui.training.cluster.workers import Workers
from ruisui.training.model import Model
from ruisui.training.worker import Score

_SHORTEST_ROUND = 1 / 256  # of an epoch
_FEWEST_ROUNDS, _MOST_ROUNDS = 8, 16  # in a later epoch
_GROWTH = 0.1
_STIFF_DIRECTIONS = 16
_TELLING_ROWS = 2000


class Exchange:
    def __init__(self, workers: Workers, model: Model) -> None:
        self._workers, self._model = workers, model
        self._all_agree = False
        self._costs: list[tuple[int, int, float]] = []

    def close(self) -> None:
        if self._costs:
            sent, merged, seconds = (sum(column) / len(self._costs) for column in zip(*self._costs, strict=True))
            log.info(
                f"Merged {len(self._costs):,} times. On average a worker sent {sent / 1e6:,.1f} MB, "
                f"the merged change was {merged / 1e6:,.1f} MB, and it took {seconds:.2f} s."
            )

    def rounds(self, epoch: int, done: float) -> Iterator[Callable[[], Score]]:
        for start, stop in _rounds_of(epoch, len(self._workers)):
            if stop > done:
                yield partial(self._apply, *self._workers.persist(partial(self._train, epoch, start, stop)))

    def _train(self, epoch: int, start: float, stop: float) -> tuple[Score, list[Changes]]:
        shards, model = self._workers.actors, self._model
        if not self._all_agree:
            matrices = ray.put(model.matrices)
            ray.get([shard.begin.remote(model.settings, model.seed, matrices) for shard in shards])
        self._all_agree = False  # until the round is whole
        training = [shard.train.remote(epoch, start, stop) for shard in shards]
        # A row's gradient is made of the other matrix's rows.
        directions = [_main_directions(matrix[:, : model.settings.dim]) for matrix in reversed(model.matrices)]
        scores = ray.get(training)

        began = time.perf_counter()
        offered = [shard.changes.options(num_returns=1 + len(shards)).remote() for shard in shards]
        sizes, *parts = zip(*offered, strict=True)
        merging = [shard.merge.remote(directions, *part) for shard, part in zip(shards, parts, strict=True)]
        applying = [shard.apply.remote(*merging) for shard in shards]
        merged, sent = ray.get(merging), sum(ray.get(list(sizes))) // len(shards)
        ray.get(applying)
        self._all_agree = True
        self._costs.append((sent, sum(each.nbytes for part in merged for each in part), time.perf_counter() - began))
        return Score.total(scores)._replace(share=stop - start), merged

    def _apply(self, score: Score, parts: list[Changes]) -> Score:
        for changes in parts:
            for change, matrix in zip(changes, self._model.matrices, strict=True):
                change.apply(matrix, matrix)
        return score


def _rounds_of(epoch: int, workers: int) -> Iterator[tuple[float, float]]:
    """Rounds are short at first: workers left alone with untrained vectors would each turn the space their own way."""
    start, longest = 0.0, 1 / min(max(2 * workers, _FEWEST_ROUNDS), _MOST_ROUNDS)
    while start < 1:
        stop = min(start + min(max(_GROWTH * (epoch + start), _SHORTEST_ROUND), longest), 1)
        yield start, stop
        start = stop


def _main_directions(matrix: NDArray[Any]) -> Floats:
    """The directions that frequent words share. In a long round, every worker corrects any error along them in full."""
    frequent = np.nan_to_num(matrix[:_TELLING_ROWS].astype(np.float32), posinf=0, neginf=0)  # the loss will tell
    return np.asarray(randomized_svd(frequent, _STIFF_DIRECTIONS, n_iter=2, random_state=0)[2])
