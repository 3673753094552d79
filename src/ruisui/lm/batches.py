"""Text that is to be scored, as batches of whole lines. One thread reads, and the others encode and score."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from ruisui.arrays import Counts, Ids, Mask
from ruisui.lm.vocabulary import END, MISSING, UNKNOWN, Vocabulary, line_starts
from ruisui.text.blocks import LIST_END, Block
from ruisui.text.sources import Sources
from ruisui.text.workers import segment_blocks
from ruisui.threads import map_in_order, thread_count

Outcome = TypeVar("Outcome")


class Batch(NamedTuple):
    ids: Ids  # whole lines, each with `END` after it
    unknown: Mask  # where `UNKNOWN` replaced a word
    unknown_words: list[str]  # those words, if they were asked for

    @property
    def line_starts(self) -> Counts:
        return line_starts(self.ids)


def map_batches(
    work: Callable[[Batch], Outcome],
    vocabulary: Vocabulary,
    sources: Sources,
    threads: int,
    drop_blank: bool = False,
    spell: bool = False,
) -> Iterator[Outcome]:
    """Yield what `work` makes of each batch, in order. No batch is empty."""
    threads, encode, segmenter = thread_count(threads), vocabulary.encoder, vocabulary.tokenizer.segmenter

    def encode_and_work(lines: list[Block]) -> list[Outcome]:
        unknown_words: list[str] = []
        ids = np.concatenate([encode(block, unknown_words if spell else None) for block in lines])
        if drop_blank:
            ids = ids[(ids != END) | np.append(False, ids[:-1] != END)]
        unknown = ids == MISSING
        np.copyto(ids, UNKNOWN, where=unknown)
        return [work(Batch(ids, unknown, unknown_words))] if len(ids) else []

    # Words are spelled for printing as they come, and a bar would get in their way.
    blocks = sources.blocks() if spell else sources.with_bar(sources.blocks(), "Scoring")
    tasks = _whole_lines(segment_blocks(blocks, segmenter, threads) if segmenter else blocks)
    yield from chain.from_iterable(map_in_order(encode_and_work, tasks, threads))
    sources.warn_of_skipped()


def _whole_lines(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    unfinished: list[Block] = []
    for block in blocks:
        if end := block.data.rfind(LIST_END.encode() if block.is_split else b"\n") + 1:
            yield [*unfinished, block._replace(data=block.data[:end])]
            unfinished = []
        if end < len(block.data):
            unfinished.append(block._replace(data=block.data[end:]))
