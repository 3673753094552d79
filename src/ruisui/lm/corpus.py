"""A training corpus as one array of ids."""

from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.limits import MAX_TOKENS
from ruisui.lm.vocabulary import END, END_MARK, MARKS, UNKNOWN, UNKNOWN_MARK, Vocabulary
from ruisui.progress import log
from ruisui.text.encoding import tokenize
from ruisui.text.idfile import IdFile
from ruisui.text.interning import Substitution
from ruisui.text.reading import Reading
from ruisui.text.sources import Sources

# In the interner's table, the end of a line comes first, then the marks, then the words.
_FIRST_WORD = 1 + len(MARKS)
_UNKNOWN_MARK = 1 + MARKS.index(UNKNOWN_MARK)


class TrainingText(NamedTuple):
    vocabulary: Vocabulary  # most frequent first, after the marks
    ids: Ids  # with `END` before the first line and after each; blank lines are gone
    report: dict[str, Any]


def read_corpus(sources: Sources, reading: Reading, threads: int) -> TrainingText:
    """Case and punctuation are part of what is modelled, so ordinary text is split at whitespace alone."""
    min_count = int(reading.min_count or 1)
    with closing(IdFile()) as file:
        tokenizer, tally = tokenize(sources, reading, threads, file, MARKS, prose="whitespace")
        if len(file) > MAX_TOKENS:
            raise InputError(f"The corpus has {len(file):,} tokens, and the limit is {MAX_TOKENS:,}. Use a part of it.")
        counts = tally.counts[_FIRST_WORD:]
        kept = np.flatnonzero(counts >= min_count)
        kept = kept[np.argsort(-counts[kept], kind="stable")]
        if not len(kept):
            raise InputError(
                f"No word reaches --min-count {min_count}: the corpus has {counts.sum():,} tokens, and the commonest "
                f"of its {len(counts):,} words occurs {counts.max(initial=0):,} times. Lower --min-count, or add text."
            )
        new_ids = np.full(len(tally.counts), UNKNOWN, np.int32)
        new_ids[_FIRST_WORD + kept] = UNKNOWN + 1 + np.arange(len(kept))
        stays = np.arange(len(new_ids)) >= _UNKNOWN_MARK
        renumber = Substitution(END)
        renumber.extend(stays[1:], new_ids[stays])
        ids = np.concatenate([np.array([END], np.int32), *map(renumber, file.chunks())])

    words = [END_MARK, UNKNOWN_MARK, *tally.table.spell(_FIRST_WORD + kept)]
    lines = int(np.count_nonzero(ids == END)) - 1
    rare = int(counts.sum() - counts[kept].sum())
    replaced = f" --min-count {min_count} made {len(counts) - len(kept):,} more ({rare:,} tokens) into {UNKNOWN_MARK}."
    log.info(
        f"Read {lines:,} lines and {len(ids) - 1:,} tokens, line ends included, with the '{tokenizer.name}' tokeniser. "
        f"Kept {len(kept):,} words.{replaced if rare else ''}"
    )
    report = {"lines": lines, "tokens": len(ids) - 1, "min_count": min_count, "replaced_tokens": rare}
    return TrainingText(Vocabulary(words, tokenizer), ids, report)
