"""Scoring a whole text with any model."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.lm.batches import Batch, Outcome, map_batches
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.features import Features
from ruisui.lm.results import Evaluation, LineScores, WordScore, perplexity, word_scores
from ruisui.lm.vocabulary import Vocabulary
from ruisui.progress import log
from ruisui.text.reading import Corpus, Reading
from ruisui.text.sources import Rows, Sources
from ruisui.vectors.pools import limiting_pools


def evaluate(
    model: LanguageModel, text: Corpus, features: Features | None, reading: Reading, threads: int
) -> Evaluation:
    def scored(batch: Batch) -> list[float]:
        return _sums(batch, model.log_probabilities(batch.ids))

    if features is not None:
        return _summarise([_sums(*_with_features(model, Rows(text, reading), features, threads))])
    return _summarise(_all_batches(scored, model.vocabulary, Sources(text, reading), threads, "its path"))


def _with_features(model: LanguageModel, lines: Rows, features: Features, threads: int) -> tuple[Batch, Floats]:
    log_probabilities, batch = model.scorer(features), read_whole(model.vocabulary, lines, threads)
    return batch, log_probabilities(batch.ids)


def read_whole(vocabulary: Vocabulary, sources: Sources, threads: int, option: str = "its path") -> Batch:
    """The lines that `evaluate` would score, as one batch."""
    ids, unknown, _ = zip(*_all_batches(lambda batch: batch, vocabulary, sources, threads, option), strict=True)
    return Batch(np.concatenate(ids), np.concatenate(unknown), [])


def _all_batches(
    work: Callable[[Batch], Outcome], vocabulary: Vocabulary, sources: Sources, threads: int, option: str
) -> list[Outcome]:
    if not (outcomes := _gather(map_batches(work, vocabulary, sources, threads, drop_blank=True))):
        raise InputError(f"The text to score is empty: it has 0 lines with a word. Check {option} and --column.")
    return outcomes


def _gather(outcomes: Iterator[Outcome]) -> list[Outcome]:
    with limiting_pools(1, "blas"):  # each thread has its own batch for a network to multiply
        return list(outcomes)


def record_held_out(model: LanguageModel, held_out: Batch, logs: Floats) -> None:
    result = _summarise([_sums(held_out, logs)])
    model.history["valid_perplexity"] = result.perplexity
    log.info(f"The held-out text has perplexity {result.perplexity:,.2f}, and {result.unknown:,} unknown words.")


def _sums(batch: Batch, logs: Floats) -> list[float]:
    wide = logs.astype(np.float64)
    return [wide.sum(), wide[batch.unknown].sum(), len(logs), batch.unknown.sum(), len(batch.line_starts)]


def _summarise(batches: Sequence[list[float]]) -> Evaluation:
    total, of_unknown, tokens, unknown, lines = np.sum(batches, axis=0).tolist()
    overall, known = perplexity([total / tokens, (total - of_unknown) / (tokens - unknown)]).tolist()
    return Evaluation(overall, int(tokens), int(unknown), known, int(lines), total)


def score_lines(
    model: LanguageModel, text: Corpus, features: Features | None, reading: Reading, threads: int
) -> LineScores:
    def columns(batch: Batch) -> tuple[NDArray[Any], ...]:
        return _by_line(batch, model.log_probabilities(batch.ids))

    if features is not None:
        return LineScores(*_by_line(*_with_features(model, Rows(text, reading), features, threads)))
    no_lines = np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.int64)
    batches = _gather(map_batches(columns, model.vocabulary, Rows(text, reading), threads))
    return LineScores(*map(np.concatenate, zip(no_lines, *batches, strict=True)))


def _by_line(batch: Batch, logs: Floats) -> tuple[NDArray[Any], ...]:
    """The columns of `LineScores`."""
    starts = batch.line_starts
    totals = np.add.reduceat(logs, starts, dtype=np.float64)
    return totals, np.diff(starts, append=len(batch.ids)), np.add.reduceat(batch.unknown, starts, dtype=np.int64)


def score_words(model: LanguageModel, text: Corpus, reading: Reading, threads: int) -> Iterator[list[WordScore]]:
    def with_logs(batch: Batch) -> tuple[Batch, Floats]:
        return batch, model.log_probabilities(batch.ids)

    for batch, logs in map_batches(with_logs, model.vocabulary, Rows(text, reading), threads, spell=True):
        words = list(map(model.vocabulary.words.__getitem__, batch.ids.tolist()))
        for place, word in zip(np.flatnonzero(batch.unknown).tolist(), batch.unknown_words, strict=True):
            words[place] = word
        scores = word_scores(words, logs, batch.unknown.tolist())
        for length in np.diff(batch.line_starts, append=len(words)).tolist():
            yield list(islice(scores, length))
