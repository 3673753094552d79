"""Running the clustering kernels over every shift, in threads, once a sample has shown that the job is manageable."""

import threading
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.formal.analogy import TooManyAnalogiesError
from ruisui.formal.cliques import Cover, cover_groups
from ruisui.formal.grouping import group
from ruisui.formal.lexicon import build_lexicon
from ruisui.formal.matching import NO_FOCUS, match_pairs
from ruisui.formal.readings import settle_twos
from ruisui.formal.subsequences import LANES
from ruisui.limits import MAX_CANDIDATES, MAX_GROUP, MAX_PAIRS_AT_ONCE, MAX_STEM
from ruisui.progress import bar
from ruisui.threads import map_in_order, thread_count

_SHIFTS_SAMPLED = 5
_TASKS_AHEAD = 16  # for each thread, so that one slow shift does not idle the others


@dataclass(frozen=True)
class Narrowing:
    min_size: int = 2
    min_stem: int = 0
    focus: int | None = None
    """The rank of a word that each cluster must hold."""
    disjoint: bool = False
    """Use each pair once, which leaves out some analogies."""

    def __post_init__(self) -> None:
        if not 2 <= self.min_size <= MAX_GROUP:
            raise InputError(f"The least size is {self.min_size}, but a cluster has from 2 to {MAX_GROUP:,} pairs.")
        if not 0 <= self.min_stem <= MAX_STEM:
            raise InputError(f"The least stem is {self.min_stem}. Give a number of characters from 0 to {MAX_STEM}.")


class ClusterSearch:
    """The search of one list of distinct words."""

    def __init__(self, words: list[str], narrowing: Narrowing) -> None:
        self._narrowing = narrowing
        self._lexicon = lexicon = build_lexicon(words, narrowing.min_stem)
        self._focus = NO_FOCUS if narrowing.focus is None else int(np.argmax(lexicon.ranks == narrowing.focus))
        sizes = np.diff(lexicon.bucket_starts)
        self._shifts = range(len(sizes) // 2 + 1)  # the others are these reversed
        self._most_pairs = int(sizes @ sizes)  # a shift of zero has the most
        self._scratch_size = max(max(map(len, words)), int(lexicon.stems.max()) + 1)
        self._own = threading.local()
        if self._most_pairs > MAX_PAIRS_AT_ONCE:
            raise self._too_many("are too many, or too much alike, to compare", "--draw 10000")

    def refuse_if_unmanageable(self) -> None:
        """Shifts are alike but for the few that hold a big pattern, so the median of a few tells the whole."""
        if self._focus != NO_FOCUS:
            self._match(0)
            return
        sizes = [np.diff(self._match(shift)[1]).astype(np.int64) for shift in self._shifts[: _SHIFTS_SAMPLED + 1]]
        first, *others = (int((size * (size - 1) // 2).sum()) for size in sizes)
        expected = first + sorted(others)[len(others) // 2] * (len(self._shifts) - 1)
        if expected > MAX_CANDIDATES:
            raise self._too_many(
                f"would give about {float(f'{expected:.1g}'):,.0f} candidate analogies, most of them coincidences, and "
                f"the limit is {MAX_CANDIDATES:,}",
                f"--min-stem {max(3, self._narrowing.min_stem + 1)}, --focus WORD or --draw N",
            )

    def run(self, threads: int) -> Generator[Ids, None, None]:
        """For each shift in turn, yield rows of (first word's rank, second word's rank, whether a cluster ends)."""
        cover = Cover(self._narrowing.min_size, self._focus, self._narrowing.disjoint, stop=np.zeros(1, np.bool_))
        pairs, bounds = self._match(self._shifts[-1])
        self._cover(pairs[:0], bounds[:1], cover)  # Ctrl-C reaches a compiler in this thread only

        def search(shift: int) -> Ids:
            return self._cover(*self._match(shift), cover)

        try:
            with bar("Clustering", len(self._shifts)) as advance:
                for found in map_in_order(search, self._shifts, thread_count(threads), _TASKS_AHEAD):
                    yield found
                    advance(1)
        finally:
            cover.stop[0] = True

    def _match(self, shift: int) -> tuple[Ids, Ids]:
        own = self._work_space()
        count = match_pairs(self._lexicon, shift, self._focus, own.keys, own.pairs, own.scratch)
        places, bounds = group(own.keys[:count], self._narrowing.min_size)
        pairs = own.pairs.take(places, axis=0)
        if len(pairs) > MAX_GROUP and np.diff(bounds).max() > MAX_GROUP:
            raise self._too_many(f"have over {MAX_GROUP:,} pairs that make one change, as item ids do", "--draw N")
        return pairs, bounds

    def _cover(self, pairs: Ids, bounds: Ids, cover: Cover) -> Ids:
        own = self._work_space()
        rows = cover_groups(self._lexicon, pairs, bounds, cover, own.scratch, own.places)
        return rows[: settle_twos(self._lexicon, rows, cover.disjoint, own.scratch)].copy()

    def _work_space(self) -> threading.local:
        own = self._own
        if not hasattr(own, "places"):
            own.keys, own.pairs = np.empty(self._most_pairs, np.uint64), np.empty((self._most_pairs, 2), np.int32)
            own.scratch = np.zeros(self._scratch_size, np.uint64)
            own.places = np.zeros((2, self._lexicon.alphabet_size, LANES), np.int32)
        return own

    def _too_many(self, problem: str, options: str) -> TooManyAnalogiesError:
        return TooManyAnalogiesError(
            f"These {len(self._lexicon.ranks):,} words {problem}. Narrow the search with {options}."
        )
