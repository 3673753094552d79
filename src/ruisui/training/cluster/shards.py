"""Deal a corpus out to the workers, and join their counts into one vocabulary.

The text stays in Ray's store on this machine, so the workers need no shared files, and a shard can be read again.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import ray
from xxhash import xxh3_64, xxh3_64_hexdigest

from ruisui import limits
from ruisui.errors import InputError, whole_number
from ruisui.progress import log
from ruisui.text.blocks import LIST_END, Block
from ruisui.text.interning import StringTable
from ruisui.text.reading import Corpus, Reading
from ruisui.text.sources import Sources
from ruisui.text.survey import Survey
from ruisui.text.vocabulary import Tally, Vocabulary, check_not_empty, choose, least_count
from ruisui.training.cluster.connection import connected
from ruisui.training.cluster.exchange import Exchange
from ruisui.training.cluster.workers import Workers
from ruisui.training.model import Model


@dataclass(frozen=True, eq=False)
class Shards(Vocabulary):
    """A corpus whose ids are with the workers."""

    workers: Workers
    threads: int
    """Of each worker."""
    _text_digest: str

    def digest(self) -> str:
        return xxh3_64_hexdigest(ascii((self._text_digest, self.tokenizer.to_json(), self.words)).encode())

    def crew(self, model: Model) -> Exchange:
        return Exchange(self.workers, model)


@contextmanager
def distribute(corpus: Corpus, reading: Reading, address: str, count: int | None, threads: int) -> Iterator[Shards]:
    """As `encode`, on `count` workers of the cluster at `address`. Zero threads or less share out its cores."""
    _check(reading, count)
    sources, survey = Sources(corpus, reading), Survey()
    with connected(address):
        blocks, cuts, digest = _store(sources.with_bar(map(survey.watch, sources.blocks())))
        tokenizer = reading.make_tokenizer(reading.chosen_tokenizer or survey.tokenizer())
        reading.check_inherited(survey)
        count, threads = _spread(count, threads, len(blocks))
        with closing(Workers(count)) as workers:
            counted = workers.prepare(lambda n, shard: shard.count.remote(blocks[n::count], tokenizer, threads))
            tally = Tally(StringTable())
            # Sorted, so that the order of equally frequent words does not depend on the number of workers.
            tally.table.number(sorted({word for each in counted for word in each.words}))
            ids = [tally.table.number(each.words) for each in counted]
            for own, each in zip(ids, counted, strict=True):
                tally.add(own, each.counts)
            tally.documents = sum(each.documents for each in counted) - cuts
            sources.warn_of_skipped()
            check_not_empty(tally, tokenizer)

            min_count = least_count(tally.counts, reading)
            vocabulary, places = choose(tally, tokenizer, reading, min_count, len(sources.skipped))
            shared = ray.put(vocabulary)
            workers.prepare(lambda n, shard: shard.encode.remote(shared, places[ids[n]]))
            yield Shards(vocabulary.words, vocabulary.counts, tokenizer, vocabulary.report, workers, threads, digest)


def _check(reading: Reading, count: int | None) -> None:
    if count is not None:
        whole_number("--workers", count, most=limits.MAX_WORKERS)
    if reading.phrases:
        raise InputError(
            "--phrases needs the whole text on one machine. Train with it on a part of the text first, "
            "and give that model to the cluster's run with --vectors."
        )


def _spread(count: int | None, threads: int, blocks: int) -> tuple[int, int]:
    """How many workers to use, and how many threads each."""
    cores = [int(cpus) for node in ray.nodes() if node["Alive"] and (cpus := node["Resources"].get("CPU", 0)) >= 1]
    if not cores:
        raise InputError("The Ray cluster has no machine with a core to offer. Add one with `ray start --address`.")
    count = max(min(int(count or max(len(cores), 2)), blocks), 1)
    threads = threads if threads > 0 else max(min(cores) * len(cores) // max(count, len(cores)), 1)
    log.info(f"Workers: {count}, on {min(count, len(cores))} of {len(cores)} machines. Threads for each: {threads}.")
    return count, threads


def _store(blocks: Iterable[Block]) -> tuple[list[Any], int, str]:
    """Store blocks so that each ends a line and any worker can take it. Also give the lines cut, and a hash."""
    stored, cuts, unfinished, digest = [], 0, b"", xxh3_64()
    for block in blocks:
        digest.update(block.data)
        line_end = LIST_END.encode() if block.is_split else b"\n"
        lines, found, rest = (unfinished + block.data).rpartition(line_end)
        stored.append(ray.put(block._replace(data=(lines if found else rest) + line_end)))
        cuts, unfinished = cuts + (not found), rest if found else b""
    return stored, cuts, digest.hexdigest()
