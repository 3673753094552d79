"""Count a corpus's words, and choose which of them to keep."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ruisui.arrays import Counts, Ids
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.text.interning import LINE_END, StringTable, with_room
from ruisui.text.reading import Reading
from ruisui.text.survey import is_clause
from ruisui.text.tokenizer import Tokenizer

DEFAULT_MIN_COUNT = 5

_TINY_CORPUS = 10_000  # tokens


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str] = field(repr=False)  # most frequent first; ties in order of first appearance
    counts: Counts = field(repr=False)
    tokenizer: Tokenizer
    report: dict[str, Any]

    def size(self) -> tuple[int, int]:
        """The tokens and the words that there are to learn from."""
        if len(self.words) < 2:
            raise InputError(f"The vocabulary is the one word '{self.words[0]}'. Add text, or lower --min-count.")
        return int(self.counts.sum()), len(self.words)


class Tally:
    """Counts the ids that pass through it."""

    def __init__(self, table: StringTable) -> None:
        self.table = table
        self.documents = 0
        self._counts = np.zeros(1, np.int64)
        self._in_line = False

    def __call__(self, ids: Ids) -> Ids:
        if len(ids):
            self.add(ids, 1)
            is_word = ids != LINE_END
            self.documents += int(np.count_nonzero(is_word[1:] > is_word[:-1])) + int(is_word[0] > self._in_line)
            self._in_line = bool(is_word[-1])
        return ids

    def add(self, ids: Ids, counts: Counts | int) -> None:
        self._counts = with_room(self._counts, self.table.size)
        np.add.at(self._counts, ids, counts)

    @property
    def counts(self) -> Counts:
        self._counts[LINE_END] = 0
        return self._counts[: self.table.size]


def check_not_empty(tally: Tally, tokenizer: Tokenizer) -> None:
    if not tally.counts.any():
        hint = " If punctuation is meant to be words, use --tokenizer whitespace." if tokenizer.name == "words" else ""
        raise InputError(f"The corpus is empty: it has 0 documents and 0 tokens. Check its path and --column.{hint}")


def least_count(counts: Counts, reading: Reading) -> int:
    tokens, frequent = counts.sum(), counts[counts >= DEFAULT_MIN_COUNT]
    if reading.min_count or tokens >= _TINY_CORPUS:
        return int(reading.min_count or DEFAULT_MIN_COUNT)
    keep_all = frequent.sum() < 0.75 * tokens
    log.warning(
        f"The corpus has only {tokens:,} tokens{', so every word is kept (--min-count 1)' if keep_all else ''}. "
        "Good vectors take about a million tokens."
    )
    return 1 if keep_all else DEFAULT_MIN_COUNT


def choose(
    tally: Tally, tokenizer: Tokenizer, reading: Reading, min_count: int, skipped: int
) -> tuple[Vocabulary, Ids]:
    """The vocabulary, and for each of the tally's ids its place there, or -1."""
    counts = tally.counts
    is_kept = counts >= min_count
    if reading.known_words:
        rare = np.flatnonzero((counts > 0) & ~is_kept)
        is_kept[rare] = [word in reading.known_words for word in tally.table.spell(rare)]
    kept = np.flatnonzero(is_kept)
    kept = kept[np.argsort(-counts[kept], kind="stable")]
    words = tally.table.spell(kept)
    segmenter = tokenizer.segmenter
    if tokenizer.name in ("words", "ja") and not (segmenter and (segmenter.user_words or segmenter.user_file)):
        kept, words = _without_clauses(kept, words)

    report: dict[str, Any] = {
        "documents": tally.documents,
        "tokens": int(counts.sum()),
        "vocabulary": len(kept),
        "dropped_words": int(np.count_nonzero(counts)) - len(kept),
        "dropped_tokens": int(counts.sum() - counts[kept].sum()),
        "min_count": min_count,
        "tokenizer": tokenizer.name,
        "phrases": len(tokenizer.phrases),
        "skipped_files": skipped,
    }
    read = f"{report['documents']:,} documents and {report['tokens']:,} tokens"
    if not words:
        raise InputError(
            f"No word reaches --min-count {min_count}: the corpus has {read}, and the commonest of its "
            f"{report['dropped_words']:,} words occurs {counts.max():,} times. Lower --min-count, or add text."
        )
    log.info(
        f"Read {read} with the '{tokenizer.name}' tokeniser. Kept {len(words):,} words; dropped "
        f"{report['dropped_words']:,} words ({report['dropped_tokens']:,} tokens) with --min-count {min_count}."
    )
    places = np.full(len(counts), -1, np.int32)
    places[kept] = np.arange(len(kept))
    return Vocabulary(words, counts[kept], tokenizer, report), places


def _without_clauses(kept: Counts, words: list[str]) -> tuple[Counts, list[str]]:
    """A quotation in Chinese does not change the tokeniser, but neither is it a word."""
    clauses = {word for word in words if is_clause(word)}
    if not clauses:
        return kept, words
    log.warning(f"Dropped {len(clauses):,} runs of text without spaces, such as '{min(clauses)[:20]}'.")
    return kept[[word not in clauses for word in words]], [word for word in words if word not in clauses]
