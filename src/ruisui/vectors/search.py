"""Exact search by cosine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil
from typing import Literal, TypeAlias, get_args

import numpy as np

from ruisui.arrays import Counts, Floats, Ids
from ruisui.errors import InputError
from ruisui.threads import map_in_order

AnalogyMethod: TypeAlias = Literal["3cosadd", "3cosmul"]

_TILE_QUERIES = 1024
_LEAST_SHARE = 128  # queries that are worth a thread
_BLOCK_VALUES = 1 << 20
_NOTHING = np.int64(0x7F800000_FFFFFFFF)  # column -1 with the score -inf, packed


def check_method(method: AnalogyMethod) -> None:
    if method not in get_args(AnalogyMethod):
        raise InputError(f"There is no analogy method {method!r}. Choose {' or '.join(get_args(AnalogyMethod))}.")


def analogy_scores(to_a: Floats, to_b: Floats, to_c: Floats, method: AnalogyMethod) -> Floats:
    """How well words answer a : b :: c : x, from their cosines to the three (Levy and Goldberg 2014)."""
    if method == "3cosadd":
        return to_b - to_a + to_c
    # Cosines are shifted to [0, 1]. The small constant is gensim's.
    return (1 + to_b) * (1 + to_c) / (2 * (1 + to_a) + 4e-6)


def nearest(queries: Floats, units: Floats, k: int) -> tuple[Ids, Floats]:
    """For each query, the `k` rows of `units` with the largest dot products, and those products, best first."""
    k = min(k, len(units))
    return in_tiles(
        lambda tile: best_columns(lambda block: tile @ units[block].T, len(tile), len(units), k), queries, k
    )


def nearest_others(units: Floats, k: int) -> tuple[Ids, Floats]:
    """For each row, the `k` nearest of the other rows, and its cosines to them."""
    rows, cosines = nearest(units, units, k + 1)
    # A row is not always first in its own list, since another may be equal to it.
    others = np.argsort(rows == np.arange(len(units))[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(rows, others, axis=1), np.take_along_axis(cosines, others, axis=1)


def in_tiles(search: Callable[[Floats], tuple[Ids, Floats]], queries: Floats, k: int) -> tuple[Ids, Floats]:
    """Run a search for `k` rows on tiles of the queries."""
    rows, scores = np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32)
    if not rows.size:
        return rows, scores

    def fill(tile: slice) -> None:
        rows[tile], scores[tile] = search(queries[tile])

    with _blas_threads(most=len(queries) // _LEAST_SHARE) as threads:
        rounds = ceil(len(queries) / threads / min(_TILE_QUERIES, _BLOCK_VALUES // k + 1))
        height = ceil(len(queries) / threads / rounds)
        tiles = [slice(start, start + height) for start in range(0, len(queries), height)]
        list(map_in_order(fill, tiles, threads) if threads > 1 else map(fill, tiles))
    return rows, scores


@contextmanager
def _blas_threads(most: int) -> Iterator[int]:
    """Take over the threads that BLAS may use, if there is work for all. It would leave them idle between products."""
    if most > 1:
        from threadpoolctl import ThreadpoolController

        blas = ThreadpoolController().select(user_api="blas")
        threads = min((library["num_threads"] for library in blas.info()), default=1)
        if 1 < threads <= most:
            with blas.limit(limits=1):
                yield threads
            return
    yield 1


def best_columns(scores_of: Callable[[slice], Floats], height: int, width: int, k: int) -> tuple[Ids, Floats]:
    """The `k` best columns in each row of a table too large to hold, and their scores. Of equals, the first wins.

    `scores_of` gives a block of columns. NaN and -inf are never chosen, and a row that runs short ends in -1 and -inf.
    """
    step = max(_BLOCK_VALUES // height, k)
    best = np.full((height, k), _NOTHING)
    for start in range(0, width, step):
        block = scores_of(slice(start, start + step))
        # After the first block few scores pass a row's kth best, and finding those is far cheaper than ranking all.
        passed = block > _unpack(best[:, -1:])[1]
        if np.count_nonzero(passed) > 3 * height * k:
            passed &= ~(block < _floor(block, k))
        rows, columns = np.divmod(np.flatnonzero(passed), block.shape[1])
        places = k + np.arange(len(rows)) - rows.searchsorted(rows)
        entries = np.full((height, places.max(initial=k) + 1), _NOTHING)
        entries[:, :k], entries[rows, places] = best, _pack(columns + start, block[rows, columns])
        entries.sort()
        best = entries[:, :k]
    return _unpack(best)


def _floor(block: Floats, k: int) -> Floats:
    """For each row, a score that `k` columns reach and few more do: the kth best of the peaks of groups of columns."""
    groups = min(max(8 * k, 128), block.shape[1])
    whole = block[:, : block.shape[1] // groups * groups]
    peaks = np.fmax.reduce(whole.reshape(len(block), -1, groups), axis=1)
    return -np.partition(-peaks, k - 1)[:, k - 1 : k]


def _pack(columns: Counts, scores: Floats) -> Counts:
    """Integers that sort by falling score and then by column, many times faster than the two would."""
    return _reorder((0 - scores).view(np.int32)).astype(np.int64) << 32 | columns  # 0 - 0.0 is not -0.0


def _unpack(entries: Counts) -> tuple[Ids, Floats]:
    return entries.astype(np.int32), 0 - _reorder((entries >> 32).astype(np.int32)).view(np.float32)


def _reorder(bits: Ids) -> Ids:
    """From a float's bits to an integer that sorts as it does, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)
