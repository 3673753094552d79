"""From counts to a back-off model, one order at a time, so that only two orders' counts are ever in memory."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats, Ids, Mask
from ruisui.jit import kernel, u64
from ruisui.lm import discounts
from ruisui.lm.corpus import TrainingText
from ruisui.lm.counting import Counted, count_ngrams, tally
from ruisui.lm.ngram import NgramModel
from ruisui.lm.spans import for_spans, gather
from ruisui.lm.trie import Level, Trie
from ruisui.progress import bar, log

# Katz divides by one less a sum of these, which 32 bits would leave with few digits.
Probabilities: TypeAlias = NDArray[np.float64]


def ngram_model(text: TrainingText, method: str, thresholds: Sequence[int], threads: int) -> NgramModel:
    levels = estimate(text.ids, len(text.vocabulary), thresholds, method == "katz", threads)
    trie = Trie.join(_with_bar(levels, len(thresholds)))
    log.info(f"Estimated {' + '.join(f'{size:,}' for size in trie.sizes)} n-grams.")
    return NgramModel(text.vocabulary, trie, {"method": method, "prune": thresholds, **text.report})


def _with_bar(levels: Iterator[Level], order: int) -> Iterator[Level]:
    with bar("Estimating", order) as advance:
        for level in levels:
            yield level
            advance(1)


def estimate(text: Ids, vocabulary: int, thresholds: Sequence[int], is_katz: bool, threads: int) -> Iterator[Level]:
    """Yield an order for each threshold, without the n-grams that occur no more often than that."""
    orders = count_ngrams(text, vocabulary, len(thresholds), threads)
    above: Counted | None = next(orders)
    probabilities = np.array([1 / vocabulary])  # below the unigrams lies the uniform distribution
    kept_contexts = np.ones(1, bool)
    fixed, fallback = [], discounts.FIXED_KATZ if is_katz else discounts.FIXED_KNESER_NEY
    for n, threshold in enumerate(thresholds, 1):
        assert above is not None
        level, above = above, next(orders, None)
        kept = level.counts > threshold
        if not is_katz and above is not None:
            level = level._replace(counts=_continuations(level, above))
        table = discounts.good_turing(level.counts) if is_katz else discounts.kneser_ney(level.counts)
        if table is None and kept.any() and not (is_katz and n == 1 and kept.all()):
            fixed.append(str(n))
        probabilities = gather(probabilities, level.suffixes, threads)
        backoffs = _smooth(level, kept, np.array(table or fallback), is_katz, vocabulary, probabilities, threads)
        smoothed = Level(level.starts, backoffs, level.words, _log10(probabilities, threads))
        yield _pruned(smoothed, kept_contexts, kept) if threshold else smoothed
        kept_contexts = kept if threshold else np.ones_like(kept)  # an unseen `<unk>` stays
    if fixed:
        log.warning(
            f"The text is too small or too regular to estimate discounts for order {', '.join(fixed)}. "
            f"Used fixed ones there: {', '.join(f'{discount:g}' for discount in fallback[1:])}."
        )


def _continuations(level: Counted, above: Counted) -> Ids:
    """Kneser and Ney count the different words before an n-gram. One that starts a line has none, and keeps its own."""
    counts = tally(above.suffixes, len(level.counts))
    np.copyto(counts, level.counts, where=counts == 0)
    return counts


def _smooth(
    level: Counted, kept: Mask, table: Probabilities, is_katz: bool, words: int, values: Probabilities, threads: int
) -> Floats:
    """Change `values` from the probability of each n-gram's suffix to its own. Returns the log back-off weights."""
    backoffs = np.empty(len(level.starts) - 1, np.float32)

    def smooth(contexts: slice) -> None:
        starts, weights = level.starts[contexts.start : contexts.stop + 1], backoffs[contexts]
        if is_katz:
            _katz(starts, level.counts, kept, table, words, values, weights)
        else:
            _interpolate(starts, level.counts, kept, table, values, weights)
        np.log10(weights, out=weights)

    for_spans(smooth, len(backoffs), threads)
    return backoffs


@kernel
def _interpolate(starts: Ids, counts: Ids, kept: Mask, table: Probabilities, p: Probabilities, weights: Floats) -> None:
    """p(w | h) = (c(hw) - D) / c(h) + weight(h) p(w | h'), where the weight is all that was discounted or pruned."""
    last = len(table) - 1
    for context in range(len(weights)):
        ngrams = range(u64(starts[context]), u64(starts[context + 1]))
        total = freed = 0.0
        for i in ngrams:
            total += counts[i]
            freed += table[u64(min(counts[i], last))] if kept[i] else counts[i]
        weights[context] = freed / total if total else 1.0
        for i in ngrams:
            p[i] = (counts[i] - table[u64(min(counts[i], last))] + freed * p[i]) / total


@kernel
def _katz(
    starts: Ids, counts: Ids, kept: Mask, table: Probabilities, words: int, p: Probabilities, weights: Floats
) -> None:
    """p(w | h) = (c(hw) - D) / c(h) if hw was seen. The other words share the rest in proportion to p(w | h')."""
    last = len(table) - 1
    for context in range(len(weights)):
        ngrams = range(u64(starts[context]), u64(starts[context + 1]))
        total = freed = covered = 0.0
        seen = 0
        for i in ngrams:
            total += counts[i]
            freed += table[u64(min(counts[i], last))] if kept[i] else counts[i]
            covered += p[i] * kept[i]
            seen += kept[i]
        has_unseen = seen < words  # or there is nothing to discount for
        if has_unseen and not freed:  # every count is too high to be discounted, yet no word may be impossible
            total, freed = total + 1, 1.0
        weights[context] = weight = freed / total / (1 - covered) if has_unseen else 1.0
        for i in ngrams:
            p[i] = (counts[i] - has_unseen * table[u64(min(counts[i], last))]) / total if kept[i] else weight * p[i]


def _log10(probabilities: Probabilities, threads: int) -> Floats:
    logs = np.empty(len(probabilities), np.float32)
    for_spans(lambda span: np.log10(probabilities[span], out=logs[span]), len(logs), threads)
    return np.minimum(logs, 0, out=logs)


def _pruned(level: Level, kept_contexts: Mask, kept: Mask) -> Level:
    """Thresholds never fall, so an n-gram that stays has a context and a suffix that stay."""
    before = np.zeros(len(kept) + 1, np.int32)
    np.cumsum(kept, out=before[1:])
    starts = before[level.starts[np.append(kept_contexts, True)]]
    return Level(starts, level.backoffs[kept_contexts], level.words[kept], level.logs[kept])
