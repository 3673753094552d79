"""Threads that train one model together, a short round at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier, BrokenBarrierError

import numpy as np

from ruisui.text.encoding import EncodedCorpus
from ruisui.training.claims import Claims
from ruisui.training.model import Model
from ruisui.training.schedule import NO_PIECE, Piece, pieces, rounds_after
from ruisui.training.sharing import Borrower
from ruisui.training.worker import Score, Worker

_HOT_ROWS = 256
_PIECES_A_ROUND = 8  # for each thread
_PIECES_A_MERGE = 8  # of all seeded threads together, unless there are more threads
_IDS_A_THREAD = 20_000
_IDS_A_SEEDED_THREAD = 130_000  # so that lockstep merges many times an epoch


class Team:
    def __init__(self, corpus: EncodedCorpus, model: Model) -> None:
        self._size, self._settings, self._seed = len(corpus), model.settings, model.seed
        is_seeded = model.settings.seed is not None
        enough = math.ceil(len(corpus) / (_IDS_A_SEEDED_THREAD if is_seeded else _IDS_A_THREAD))
        threads = max(min(model.settings.threads, enough), 1)
        self._claims = [Claims(matrix, threads) for matrix in model.matrices if is_seeded and threads > 1]
        self._workers = [Worker(corpus, model, self._borrowers(model, n, threads)) for n in range(threads)]
        self._barrier = Barrier(threads)
        self._pool = ThreadPoolExecutor(threads)
        self._compile()

    def close(self) -> None:
        self._barrier.abort()
        self._pool.shutdown()

    def pieces(self, epoch: int, random: np.random.Generator) -> Iterator[Piece]:
        return pieces(self._size, epoch, len(self._workers), self._settings, random)

    def rounds(self, epoch: int, done: float) -> Iterator[Callable[[], Score]]:
        remaining = self.pieces(epoch, np.random.default_rng([self._seed, 1 + epoch]))
        for some in rounds_after(remaining, _PIECES_A_ROUND * len(self._workers), done * self._size):
            yield partial(self.train, some)

    def train(self, pieces: Sequence[Piece]) -> Score:
        threads = len(self._workers)
        if self._claims:
            # Fewer threads can merge less often, and a longer piece has fewer contested rows for its length.
            run = max(min(_PIECES_A_MERGE, len(pieces)) // threads, 1)
            joined = [Piece.join(pieces[first : first + run]) for first in range(0, len(pieces), run)]
            padded = [*joined, *[NO_PIECE] * (-len(joined) % threads)]
            work = partial(self._in_lockstep, wait=self._barrier.wait)
            scores = self._pool.map(work, range(threads), (padded[n::threads] for n in range(threads)))
        else:
            scores = self._pool.map(partial(self._freely, iter(pieces)), self._workers)
        return Score.total(scores)

    def _borrowers(self, model: Model, thread: int, threads: int) -> list[Borrower]:
        if self._claims:
            return [claims.borrowers[thread] for claims in self._claims]
        hot = _HOT_ROWS if threads > 1 else 0
        return [Borrower(matrix, np.full(min(hot, len(matrix)), -1, np.int32)) for matrix in model.matrices]

    def _compile(self) -> None:
        """Compile the kernels in this thread, which is the one that Ctrl-C reaches."""
        if self._claims:
            self._in_lockstep(0, [NO_PIECE], wait=lambda: None)
        else:
            self._freely([NO_PIECE], self._workers[0])

    @staticmethod
    def _freely(remaining: Iterable[Piece], worker: Worker) -> Score:
        """Take the next piece whenever ready. Only the most frequent rows are kept apart from other threads."""
        scores = []
        for piece in remaining:
            for borrower in worker.borrowers:
                borrower.borrow(np.arange(len(borrower.slots), dtype=np.int32))
            scores.append(worker.train(worker.draw(piece)))
            for borrower in worker.borrowers:
                borrower.give_back()
        return Score.total(scores)

    def _in_lockstep(self, thread: int, pieces: Sequence[Piece], wait: Callable[[], object]) -> Score:
        """No memory is ever written by two threads at once, so the result does not depend on their timing."""
        worker, scores = self._workers[thread], []
        try:
            for piece in pieces:
                draw = worker.draw(piece)
                for claims, rows in zip(self._claims, worker.rows_of(draw), strict=True):
                    claims.stake(thread, rows)
                wait()
                for claims in self._claims:
                    claims.borrow(thread)
                wait()
                scores.append(worker.train(draw))
                wait()
                for claims in self._claims:
                    claims.merge(thread)
        except BrokenBarrierError:
            pass  # the thread that broke it raises the cause
        except BaseException:
            self._barrier.abort()
            raise
        return Score.total(scores)
