"""Word pairs grouped into relations, and what their vectors say about each relation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ruisui.arrays import Counts, Floats, Ids, Mask
from ruisui.formal.changes import Change
from ruisui.vectors.frequency import trust
from ruisui.vectors.units import has_direction, paired_dots


@dataclass(frozen=True)
class Links:
    pairs: Ids
    relation: Ids
    """Each pair's place in `relations`."""
    belief: Floats
    """The probability that each pair is real, and no accident of spelling."""
    relations: Sequence[Change | str]
    candidates: Counts
    """How many pairs each relation had before any were dropped."""

    def select(self, chosen: NDArray[Any]) -> Self:
        """Keep some of the pairs, and the relations that they use."""
        used, relation = np.unique(self.relation[chosen], return_inverse=True)
        relations = [self.relations[index] for index in used]
        return type(self)(
            self.pairs[chosen], relation.astype(np.int32), self.belief[chosen], relations, self.candidates[used]
        )

    def extend(self, pairs: Ids, relation: Ids, belief: Floats) -> Self:
        """Add pairs to the same relations."""
        return replace(
            self,
            pairs=np.concatenate([self.pairs, pairs]),
            relation=np.concatenate([self.relation, relation]),
            belief=np.concatenate([self.belief, belief]),
            candidates=self.candidates + np.bincount(relation, minlength=len(self.relations))[: len(self.relations)],
        )

    def join(self, other: Self) -> Self:
        """Add other relations, and their pairs."""
        return replace(
            self.extend(other.pairs, other.relation + len(self.relations), other.belief),
            relations=[*self.relations, *other.relations],
            candidates=np.concatenate([self.candidates, other.candidates]),
        )

    def totals(self, values: NDArray[Any] | None = None) -> Floats:
        """Each relation's sum of a value for each pair, or its number of pairs."""
        return np.bincount(self.relation, values, len(self.relations)).astype(np.float32)

    def offset_sums(self, matrix: Floats, weights: Floats) -> Floats:
        """Each relation's weighted sum of second word minus first."""
        entries = np.column_stack([-weights, weights]).ravel(), (self.relation.repeat(2), self.pairs.ravel())
        return np.asarray(csr_array(entries, (len(self.relations), len(matrix))) @ matrix)


class Geometry(NamedTuple):
    """For each relation: the direction and mean length of its offsets, and their mean cosine to one another's sum."""

    directions: Floats
    lengths: Floats
    consistency: Floats
    cosines: Floats
    """One for each pair."""


def measure(links: Links, units: Floats, counts: NDArray[Any], threads: int = 1) -> Geometry:
    first, second = links.pairs.T
    weights = links.belief * trust(np.minimum(counts[first], counts[second]))
    sums = links.offset_sums(units, weights)
    cosines = paired_dots(units, first, units, second, threads)
    lengths = np.sqrt(np.maximum(2 - 2 * cosines, 1e-12))

    # A pair is left out of the sum that it is compared with, or a relation of few pairs would always agree with itself.
    along_sum = np.subtract(*(paired_dots(units, rows, sums, links.relation, threads) for rows in (second, first)))
    squared_sums = np.vecdot(sums, sums)
    squared_rest = squared_sums[links.relation] - 2 * weights * along_sum + (weights * lengths) ** 2
    agreement = (along_sum - weights * lengths**2) / (lengths * np.sqrt(np.maximum(squared_rest, 1e-6)))
    agreement[links.totals()[links.relation] == 1] = 0

    total = links.totals(weights)
    directions = sums / np.sqrt(np.maximum(squared_sums, 1e-12))[:, None]
    return Geometry(
        directions, links.totals(weights * lengths) / total, links.totals(weights * agreement) / total, cosines
    )


def may_link(pairs: Ids, units: Floats, barred: Counts) -> Mask:
    """Which pairs have two usable vectors, and a key that is not among `barred`."""
    return np.asarray(np.logical_and(*has_direction(units)[pairs.T]) & ~np.isin(pair_keys(pairs), barred))


def pair_keys(pairs: Ids) -> Counts:
    """One number for each pair, whichever way round it is."""
    return np.asarray(np.minimum(*pairs.T).astype(np.int64) << 32 | np.maximum(*pairs.T))
