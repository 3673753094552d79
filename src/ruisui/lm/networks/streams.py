"""A corpus as batches: its lines are shuffled, laid end to end, and cut into lanes that are read side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.lm.networks.bands import Bands
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.objective import Inputs, Objective, Tail
from ruisui.lm.vocabulary import END
from ruisui.neural.step import Batch

_RIVALS = 1_024  # from all bands together
_TAIL_STEP = 32


@dataclass(frozen=True)
class Streams:
    lines: Lines
    objective: Objective
    bands: Bands
    biases: Floats
    steps: int
    lanes: int

    def epoch(self, random: np.random.Generator) -> Iterator[Batch]:
        lines = self.lines.shuffled(random)
        size = self.steps * self.lanes
        batches = -(-len(lines.ids) // size)

        def laid_out(values: Ids, padding: int) -> Ids:
            padded = np.pad(values, (0, batches * size - len(values)), constant_values=padding)
            return padded.reshape(self.lanes, batches, self.steps).transpose(1, 2, 0)

        beyond = self.bands.edges[-1]
        all_ids, all_targets = laid_out(np.roll(lines.ids, 1), END), laid_out(lines.ids, beyond)
        all_ids[0, 0] = END  # so that no lane goes on from the last epoch
        numbers = None if lines.features is None else laid_out(lines.numbers, 0)
        # One shape serves every batch and epoch. The few that overflow it leave some targets to the head alone.
        in_bands = np.mean((lines.ids >= self.bands.edges[0]) & (lines.ids < beyond))
        room = min(_TAIL_STEP * int((size * in_bands + 3 * size**0.5) / _TAIL_STEP + 1), size)
        head = self.bands.head
        for batch, (ids, targets) in enumerate(zip(all_ids, all_targets, strict=True)):
            counted = targets < beyond
            targets = np.where(counted, targets, END)
            tail = self._tail(targets.ravel(), room, random) if len(self.bands.edges) > 1 else None
            features = None if lines.features is None or numbers is None else lines.features[numbers[batch]]
            places, seed = self.bands.place_in_head(targets.ravel()), random.integers(2**32, dtype=np.uint32)
            inputs = Inputs(ids, targets, counted, places, self.biases[head], tail, features, seed)
            lookups = (ids, head, tail.targets, tail.rivals) if tail else (ids, head)
            yield Batch(self.objective, {"words": lookups}, inputs, 1 / batches)

    def _tail(self, targets: Ids, room: int, random: np.random.Generator) -> Tail:
        edges = self.bands.edges
        places = np.argsort(targets < edges[0], kind="stable")[:room].astype(np.int32)
        targets, sizes = targets[places], np.diff(edges)
        drawn = np.minimum(sizes, _RIVALS // len(sizes))
        samples = [
            start + random.choice(stop - start, some, replace=False)
            for (start, stop), some in zip(pairwise(edges), drawn, strict=True)
        ]
        rivals, weights = np.concatenate(samples).astype(np.int32), (sizes / drawn).repeat(drawn).astype(np.float32)
        about = [(ids, self.bands.band_of(ids), self.biases[ids]) for ids in (targets, rivals)]
        return Tail(places, *about[0], *about[1], weights)
