"""Analogical clusters of a word list: lists of pairs of which any two form an analogy."""

import json
import random
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruisui.arrays import Bytes, Counts, Ids
from ruisui.errors import InputError
from ruisui.formal.analogy import normalised
from ruisui.formal.search import ClusterSearch, Narrowing
from ruisui.formal.wordlist import Words, distinct_words
from ruisui.jit import kernel
from ruisui.progress import log

_PAIRS_PER_BATCH = 1 << 19


class Cluster(tuple[tuple[str, str], ...]):
    """Pairs of words. Any two of them form an analogy."""

    def __str__(self) -> str:
        return " :: ".join(map(" : ".join, self))


class Batch(NamedTuple):
    """Clusters end to end, largest first: each pair as two places in the word list, and each cluster's size."""

    pairs: Ids
    sizes: Counts


@dataclass(frozen=True)
class Clusters:
    """The clusters of `words`. They are found as they are read, so each pass over them searches again."""

    words: list[str]
    search: ClusterSearch | None
    threads: int = 0

    def __iter__(self) -> Iterator[Cluster]:
        words = np.array(self.words, object)
        for batch in self.batches():
            pairs, start = list(zip(*words[batch.pairs.T].tolist(), strict=True)), 0
            for size in batch.sizes.tolist():
                yield Cluster(pairs[start : start + size])
                start += size

    def batches(self) -> Iterator[Batch]:
        """The clusters as arrays. A small list's come in one batch."""
        if self.search is None:
            return
        lengths = np.fromiter(map(len, self.words), np.int32)
        waiting, count = [], 0
        with closing(self.search.run(self.threads)) as found:
            for rows in found:
                waiting.append(rows)
                if (count := count + len(rows)) >= _PAIRS_PER_BATCH:
                    yield _arrange(np.concatenate(waiting), lengths)
                    waiting, count = [], 0
        if count:
            yield _arrange(np.concatenate(waiting), lengths)

    def text(self, spell: Callable[[str], str] = str) -> Iterator[str]:
        """Pieces of a text with a line `a : b :: c : d` for each cluster. Each word goes through `spell`."""
        return self._render([spell(word) for word in self.words], "", " : ", " :: ", "\n")

    def json(self) -> Iterator[str]:
        """Pieces of a JSON list of clusters, each a list of pairs."""
        quoted = [json.dumps(word, ensure_ascii=False) for word in self.words]
        pieces = self._render(quoted, ",\n[[", ", ", "], [", "]]")
        yield "[" + next(pieces, "").removeprefix(",")
        yield from pieces
        yield "\n]\n"

    def _render(self, words: list[str], *marks: str) -> Iterator[str]:
        parts = [part.encode("utf-8", "surrogatepass") for part in (*words, *marks)]
        content, starts = np.frombuffer(b"".join(parts), np.uint8), np.cumsum([0, *map(len, parts)])
        clusters = 0
        for batch in self.batches():
            clusters += len(batch.sizes)
            yield str(_spell_out(content, starts, *batch).data, "utf-8", "surrogatepass")
        log.info("Found %s clusters among %s words.", f"{clusters:,}", f"{len(words):,}")


def clusters(
    words: Words,
    *,
    min_size: int = 2,
    min_stem: int = 0,
    focus: str | None = None,
    draw: int | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Clusters:
    """Cluster words so that every analogy among four of them is in some cluster, unless an option narrows the search.

    `min_size` is the fewest pairs in a cluster, `min_stem` the shortest run of characters that a pair must share,
    `focus` a word that each cluster must hold, and `draw` how many of the words to draw at random.
    """
    listed = choose_words(words, draw, seed or 0, focus)
    rank = None if focus is None else listed.index(normalised(focus))
    return search_clusters(listed, Narrowing(min_size, min_stem, rank), threads)


def search_clusters(words: list[str], narrowing: Narrowing, threads: int = 0) -> Clusters:
    """The same for words that are distinct and in NFC already."""
    if len(words) < 4:
        return Clusters(words, None)
    search = ClusterSearch(words, narrowing)
    search.refuse_if_unmanageable()
    return Clusters(words, search, threads)


def choose_words(words: Words, draw: int | None, seed: int, focus: str | None = None) -> list[str]:
    """The distinct words, or a sample of them in the same order. The focus word is always drawn."""
    listed = distinct_words(words)
    drawn = set() if focus is None else {normalised(focus)}
    if not drawn.issubset(listed):
        raise InputError(
            f"The focus word '{focus}' is not among the {len(listed):,} words. Check its spelling and case."
        )
    if draw is None or draw >= len(listed):
        return listed
    if draw < 4:
        raise InputError(f"--draw is {draw}, but an analogy takes four words. Give 4 or more.")
    drawn.update(random.Random(seed).sample([word for word in listed if word not in drawn], draw - len(drawn)))
    return [word for word in listed if word in drawn]


def _arrange(rows: Ids, lengths: Ids) -> Batch:
    """Put large clusters first, shorter words on the left, and each cluster's pairs in the order of the list."""
    ends = np.flatnonzero(rows[:, 2]) + 1
    sizes = np.diff(ends, prepend=0)
    left, right = rows[:, 0], rows[:, 1]
    growth = lengths[right[ends - 1]] - lengths[left[ends - 1]]
    first_left, first_right = np.minimum.reduceat(left, ends - sizes), np.minimum.reduceat(right, ends - sizes)
    reverse = np.repeat(np.where(growth == 0, first_right < first_left, growth < 0), sizes)
    left, right = np.where(reverse, right, left), np.where(reverse, left, right)

    order = np.argsort(np.minimum(first_left, first_right) - sizes * len(lengths), kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    rows_in_order = np.argsort(np.repeat(places * len(lengths), sizes) + left)
    return Batch(np.stack((left[rows_in_order], right[rows_in_order]), axis=1), sizes[order])


@kernel
def _spell_out(content: Bytes, starts: Counts, pairs: Ids, sizes: Counts) -> Bytes:
    """Join parts of `content`. After the words, its parts are the marks before, within, between and after pairs."""
    before, within, between, after = len(starts) - 5, len(starts) - 4, len(starts) - 3, len(starts) - 2
    parts = np.zeros(4 * len(pairs) + len(sizes), np.int64)
    row = count = 0
    for size in sizes:
        for i in range(size):
            for part in (between if i else before, np.int64(pairs[row, 0]), within, np.int64(pairs[row, 1])):
                parts[count] = part
                count += 1
            row += 1
        parts[count] = after
        count += 1
    length = 0
    for part in parts:
        length += starts[part + 1] - starts[part]
    text, length = np.zeros(length, np.uint8), 0
    for part in parts:
        for i in range(starts[part], starts[part + 1]):
            text[np.uint64(length)] = content[np.uint64(i)]
            length += 1
    return text
