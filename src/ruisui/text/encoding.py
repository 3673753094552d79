"""A corpus, read once and kept on disk as ids, so that memory follows the vocabulary and not the corpus."""

import ctypes
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from xxhash import xxh3_64

from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.progress import log
from ruisui.text import phrases
from ruisui.text.blocks import Block
from ruisui.text.idfile import IdFile
from ruisui.text.interning import Interner, Substitution
from ruisui.text.reading import Corpus, Reading
from ruisui.text.sources import Sources
from ruisui.text.survey import Survey
from ruisui.text.tokenizer import Tokenizer
from ruisui.text.vocabulary import Tally, Vocabulary, check_not_empty, choose, least_count
from ruisui.text.workers import segment_blocks
from ruisui.threads import thread_count

BREAK = -1

_BLOCKS_TO_CHOOSE_BY = 16
_ALSO_READS = {"ja": "words", "ids": "whitespace"}


@dataclass(frozen=True, eq=False)
class EncodedCorpus(Vocabulary):
    """Ids into `words`, with `BREAK` after each line. Rare words, and lines left empty, are gone."""

    _ids: IdFile = field(repr=False)

    @classmethod
    def of(cls, vocabulary: Vocabulary, places: Ids, ids: IdFile) -> "EncodedCorpus":
        """Replace each of `ids` by its place in the vocabulary, or by nothing where that is -1."""
        renumber = Substitution(BREAK)
        renumber.extend(places[1:] >= 0, places[places >= 0])
        ids.write(map(renumber, ids.chunks()))
        return cls(vocabulary.words, vocabulary.counts, vocabulary.tokenizer, vocabulary.report, ids)

    def __len__(self) -> int:
        return len(self._ids)

    def read(self, start: int, stop: int) -> Ids:
        """The ids that a slice would give, in a new array. Threads may call this at the same time."""
        return self._ids.read(start, stop)

    def digest(self) -> str:
        digest = xxh3_64(ascii(self.words).encode())
        for ids in self._ids.chunks():
            digest.update(ids.data)
        return digest.hexdigest()


@contextmanager
def encode(corpus: Corpus, reading: Reading | None = None, threads: int = 0) -> Iterator[EncodedCorpus]:
    """Tokenise a corpus and choose its vocabulary. The ids can be read until the context ends."""
    with closing(IdFile()) as ids:
        encoded = _encode(corpus, reading or Reading(), thread_count(threads), ids)
        _release_heap()
        yield encoded


def _release_heap() -> None:
    """glibc would keep the tens of megabytes that reading has freed, and training's matrices cannot reuse them."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such call, and no such need
            ctypes.CDLL(None).malloc_trim(0)


def _encode(corpus: Corpus, reading: Reading, threads: int, ids: IdFile) -> EncodedCorpus:
    sources = Sources(corpus, reading)
    tokenizer, tally = tokenize(sources, reading, threads, ids)
    min_count = least_count(tally.counts, reading)
    if reading.phrases:
        pairs = phrases.find_phrases(ids, tally.counts, min_count)
        log.info(f"Found {len(pairs):,} phrases.")
        tokenizer = replace(tokenizer, phrases=tuple(zip(*map(tally.table.spell, pairs.T), strict=True)))
        tally = _join_phrases(ids, tokenizer, tally)
    return EncodedCorpus.of(*choose(tally, tokenizer, reading, min_count, len(sources.skipped)), ids)


def tokenize(
    sources: Sources, reading: Reading, threads: int, ids: IdFile, reserved: Sequence[str] = (), prose: str = "words"
) -> tuple[Tokenizer, Tally]:
    """Write every token to `ids`, numbered as an `Interner` does. `prose` is what `auto` picks for ordinary text."""
    tokenizer, tally = _read(sources, reading, threads, ids, reserved, prose)
    sources.warn_of_skipped()
    check_not_empty(tally, tokenizer)
    return tokenizer, tally


def write_tokens(
    blocks: Iterable[Block], tokenizer: Tokenizer, threads: int, ids: IdFile, reserved: Sequence[str] = ()
) -> Tally:
    intern = Interner(tokenizer, reserved)
    tally = Tally(intern.words)
    with ExitStack() as stack:
        if tokenizer.segmenter:
            blocks = stack.enter_context(closing(segment_blocks(blocks, tokenizer.segmenter, threads)))
        ids.write(map(tally, intern(blocks, threads)))
    return _join_phrases(ids, tokenizer, tally)


def _read(
    sources: Sources, reading: Reading, threads: int, ids: IdFile, reserved: Sequence[str], prose: str
) -> tuple[Tokenizer, Tally]:
    """Write the corpus to `ids`. The start of the text chooses the tokeniser, and the whole must bear it out."""

    def write(blocks: Iterable[Block], name: str) -> tuple[Tokenizer, Tally]:
        tokenizer = reading.make_tokenizer(name)
        with closing(sources.with_bar(blocks)) as watched:
            return tokenizer, write_tokens(watched, tokenizer, threads, ids, reserved)

    survey = Survey()
    if reading.chosen_tokenizer:
        watched = map(survey.watch, sources.blocks()) if reading.inherited else sources.blocks()
        result = write(watched, reading.chosen_tokenizer)
        reading.check_inherited(survey)
        return result

    def suitable() -> str:
        name = survey.tokenizer()
        return prose if name == "words" else name

    blocks: Iterator[Block] = map(survey.watch, sources.blocks())
    blocks = chain(iter(list(islice(blocks, _BLOCKS_TO_CHOOSE_BY))), blocks)
    first_choice = suitable()
    result = write(blocks, first_choice)
    choice = suitable()
    if choice == first_choice or _ALSO_READS.get(first_choice) == survey.tokenizer():
        return result
    if not sources.can_repeat:
        raise InputError(
            f"The corpus starts like text for the '{first_choice}' tokeniser, but as a whole it needs '{choice}', and "
            f"a stream cannot be read twice. Run again with --tokenizer {choice}."
        )
    log.info(f"The start of the corpus was unlike the rest. Reading it again with the '{choice}' tokeniser.")
    del result
    return write(sources.blocks(), choice)


def _join_phrases(ids: IdFile, tokenizer: Tokenizer, tally: Tally) -> Tally:
    if not tokenizer.phrases:
        return tally
    table = tally.table
    pairs = table.number(chain.from_iterable(tokenizer.phrases)).reshape(-1, 2)
    phrase_ids = table.number(map(phrases.spell, tokenizer.phrases))
    tally = Tally(table)
    ids.write(map(tally, phrases.join_phrases(ids.chunks(), pairs, phrase_ids)))
    return tally
