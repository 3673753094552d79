"""Vectors for words outside the vocabulary."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import product
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Floats
from ruisui.formal.changes import LONGEST_AFFIX, LONGEST_INFIX, LONGEST_WORD, Affixes, Change, stem_worth
from ruisui.vectors.patterns import Pattern
from ruisui.vectors.subwords import Subwords, character_ngrams
from ruisui.vectors.units import normalise

_MOST_PATTERNS = 1_000  # the largest; the rest are too often accidents
_MOST_SOURCES = 4
_MOST_DETOURS = 8
_LEAST_TRUST = 0.15
_NGRAM_TRUST = 0.3
_LEAST_KNOWN_SHARE = 0.15  # of a word's n-grams
_OFFSET_SHARE = 0.6  # an offset is a guess, and the whole of it would drown some of the word's meaning


class Source(NamedTuple):
    """A word, and the changes of form that lead from it to an unknown one."""

    word: str
    changes: tuple[Change, ...]
    trust: float
    offset: Floats

    def __repr__(self) -> str:
        return f"{self.word} ({', '.join(map(str, self.changes))})"


class Inference(NamedTuple):
    """A vector, and how it was made. With no sources, n-grams or parts, it is the word's own."""

    vector: Floats
    sources: tuple[Source, ...] = ()
    ngrams: int = 0
    parts: tuple[str, ...] = ()

    @property
    def how(self) -> str:
        ways = [f"by analogy from {' and '.join(map(str, self.sources))}"] if self.sources else []
        ways += [f"from {self.ngrams} character n-grams"] if self.ngrams else []
        ways += [f"from its parts {' + '.join(self.parts)}"] if self.parts else []
        return ", and ".join(ways) or "from the vocabulary"


class Deriver:
    """Makes vectors by analogy and from character n-grams."""

    def __init__(
        self, index: Mapping[str, int], matrix: Floats, patterns: Sequence[Pattern], subwords: Subwords | None
    ) -> None:
        self._index, self._matrix, self._subwords = index, matrix, subwords
        # Each pattern run either way, filed under the affixes that it gives a word, surest first.
        self._steps: dict[Affixes, list[tuple[Affixes, bool, Change, float, Floats]]] = defaultdict(list)
        for pattern in sorted(patterns[:_MOST_PATTERNS], key=lambda pattern: -pattern.share):
            if isinstance(pattern.relation, Change) and (share := pattern.share) >= _LEAST_TRUST:
                for change, sign in (pattern.relation, 1), (pattern.relation.inverse(), -1):
                    offset = sign * _OFFSET_SHARE * pattern.offset
                    self._steps[change.after].append((change.before, change.is_internal, change, share, offset))
        self._used = [{affixes[place] for affixes in self._steps} for place in range(3)]

    def derive(self, word: str) -> Inference | None:
        """None if there is no evidence of either kind."""
        sources = self._sources(word) if len(word) <= LONGEST_WORD else []
        estimates = [(each.trust, normalise(self._matrix[self._index[each.word]] + each.offset)) for each in sources]
        rows = self._subwords.rows(word) if self._subwords and self._knows_ngrams(self._subwords, word) else []
        if self._subwords and rows:
            estimates.append((_NGRAM_TRUST, self._subwords.compose(rows)))
        if not estimates:
            return None
        trust, vectors = zip(*estimates, strict=True)
        return Inference(np.average(vectors, axis=0, weights=trust).astype(np.float32), tuple(sources), len(rows))

    def _knows_ngrams(self, subwords: Subwords, word: str) -> bool:
        """Whether enough of the word's n-grams were trained. A hashed one has a row even if it was never seen."""
        ngrams = character_ngrams(word, subwords.shortest, subwords.longest)
        if subwords.ngrams is None:
            return any(ngram in self._marked_words for ngram in ngrams)
        return len(subwords.rows(word)) >= _LEAST_KNOWN_SHARE * len(ngrams)

    @cached_property
    def _marked_words(self) -> str:
        return "<" + ">\0<".join(self._index) + ">"

    def _sources(self, word: str) -> list[Source]:
        """The known words that are one change away or, failing any, two."""
        if near := self._best_known(self._steps_back(word, self._index)):
            return near
        return self._best_known(
            Source(far.word, far.changes + near.changes, far.trust * near.trust, far.offset + near.offset)
            for near in self._detours(word)
            for far in self._steps_back(near.word, self._index, _LEAST_TRUST / near.trust)
        )

    def _detours(self, word: str) -> list[Source]:
        """The likeliest strings that are one change away. The surest changes usually give enough of the thousands."""
        for least in 0.8, 0.5, _LEAST_TRUST:
            found = [step for step in self._steps_back(word, None, least) if step.trust >= least]
            if len(found) >= _MOST_DETOURS:
                break
        return nlargest(_MOST_DETOURS, found, key=lambda step: step.trust)

    def _best_known(self, sources: Iterable[Source]) -> list[Source]:
        best: dict[str, Source] = {}
        for source in sorted(sources, key=lambda source: -source.trust):
            if source.trust >= _LEAST_TRUST:
                best.setdefault(source.word, source)
        return list(best.values())[:_MOST_SOURCES]

    def _steps_back(self, word: str, among: Container[str] | None, least: float = 0) -> Iterator[Source]:
        """The strings that one change turns into `word`. Changes with less trust than `least` are not tried."""
        ends, size = range(min(len(word), LONGEST_AFFIX + 1)), stem_worth(word)
        inner = {word[start : start + n] for start in range(len(word)) for n in range(LONGEST_INFIX + 1)}
        parts = [word[:n] for n in ends], sorted(inner), [word[len(word) - n :] for n in ends]
        choices = (filter(used.__contains__, part) for used, part in zip(self._used, parts, strict=True))
        for affixes in filter(self._steps.__contains__, map(Affixes._make, product(*choices))):
            stems = affixes.stems(word, False), affixes.stems(word, True)
            for (prefix, infix, suffix), is_internal, change, trust, offset in self._steps[affixes]:
                if trust < least:
                    break
                for head, tail in stems[is_internal]:
                    origin = f"{prefix}{head}{infix}{tail}{suffix}"
                    if among is None or origin in among:
                        # Short strings are one change from some word by accident: kinq from cinq.
                        shorter = min(size, stem_worth(origin))
                        yield Source(origin, (change,), trust * min(1, (shorter - 2) / 4), offset)
