"""A corpus as batches of windows for the ranking network, with some held out to judge it by."""

import math
from collections.abc import Iterator

import numpy as np

from ruisui.arrays import Counts, Ids, Mask
from ruisui.neural.step import Batch
from ruisui.neural.window import ranking_loss
from ruisui.text.encoding import BREAK, EncodedCorpus
from ruisui.training.sampling import keep_shares, noise_stream
from ruisui.training.schedule import shuffled_spans, span_length
from ruisui.training.settings import Settings

GROUP = 32  # windows that share their corrupt words

_POOL = 1 << 18  # ids whose windows are shuffled together
_SHORTEST_SPAN = 256
_STRETCH = 64  # ids held out in a row: the neighbours of a lone window would give it away
_HELD_OUT_SHARE = 0.02
_LEAST_HELD_OUT, _MOST_HELD_OUT = 1_000, 40_000  # ids


class Windows:
    """The row after the last word's is the padding, which stands in for whatever is beyond a line's ends."""

    def __init__(self, corpus: EncodedCorpus, settings: Settings, groups: int) -> None:
        self._corpus, self._settings, self._groups = corpus, settings, groups
        self._offsets = np.delete(np.arange(-settings.window, settings.window + 1), settings.window)
        shares = keep_shares(corpus.counts, settings.sample)
        self._keep = np.append(shares, 0)  # the last is for BREAK
        random = np.random.default_rng(0)  # so that runs with different seeds are judged alike
        self._noise = noise_stream(np.ceil(corpus.counts * shares).astype(np.int64), random)

        wanted = min(_HELD_OUT_SHARE * len(corpus), _MOST_HELD_OUT)
        self._period = math.ceil(len(corpus) * _STRETCH / wanted)
        starts = np.arange(0, len(corpus), self._period)
        ids, places = self._read(np.column_stack([starts, starts + _STRETCH]))
        # A word that occurs nowhere else is still trained on, or its vector would be noise.
        has_spare = corpus.counts > np.bincount(ids[ids != BREAK], minlength=len(corpus.words))
        self._can_hold_out = np.append(has_spare & (wanted >= _LEAST_HELD_OUT), False)
        self.held_out = list(self._batches(ids, self._is_held_out(ids, places), 0, random))

    def epoch(self, random: np.random.Generator) -> Iterator[Batch]:
        size = len(self._corpus)
        spans = shuffled_spans(size, span_length(size, self._settings.window, _SHORTEST_SPAN), random)
        for pool in np.array_split(spans, min(math.ceil(size / _POOL), len(spans))):
            ids, places = self._read(pool)
            yield from self._batches(ids, ~self._is_held_out(ids, places), np.diff(pool).sum() / size, random)

    def _read(self, spans: Counts) -> tuple[Ids, Counts]:
        """The spans' ids with a break after each, and their places in the corpus."""
        parts = [np.append(self._corpus.read(start, stop), np.int32(BREAK)) for start, stop in spans.tolist()]
        places = [start + np.arange(len(part)) for start, part in zip(spans[:, 0], parts, strict=True)]
        return np.concatenate(parts), np.concatenate(places)

    def _is_held_out(self, ids: Ids, places: Counts) -> Mask:
        return np.asarray((places % self._period < _STRETCH) & self._can_hold_out[ids])

    def _batches(self, ids: Ids, is_centre: Mask, share: float, random: np.random.Generator) -> Iterator[Batch]:
        """Thin out `ids`, and yield the windows around the centres that are left, in random order."""
        kept = random.random(len(ids)) < self._keep[ids]
        words, lines = ids[kept], np.cumsum(ids == BREAK)[kept]
        has_context = np.bincount(lines)[lines] > 1
        centres = random.permutation(np.flatnonzero(is_centre[kept] & has_context))
        reach, padding = self._settings.window, np.int32(len(self._corpus.words))
        words, lines = np.pad(words, reach), np.pad(lines, reach, constant_values=-1)

        slots = np.arange(self._groups * GROUP).reshape(self._groups, GROUP)
        for first in range(0, len(centres), slots.size):
            middle = reach + centres.take(first + slots, mode="wrap")
            around = middle[..., None] + self._offsets
            contexts = np.where(lines[around] == lines[middle][..., None], words[around], padding)
            corruptions = random.choice(self._noise, (self._groups, self._settings.negative))
            is_real = first + slots < len(centres)  # the last batch is filled up to the one compiled shape
            counted = is_real[..., None] & (words[middle][..., None] != corruptions[:, None])
            lookups = {"words": (contexts, words[middle], corruptions)}
            yield Batch(ranking_loss, lookups, counted, float(share * is_real.sum() / len(centres)))
