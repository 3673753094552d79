"""From the rows of an ARPA file, in any order within their sections, to a model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.limits import MAX_LOG
from ruisui.lm import lookup
from ruisui.lm.arpa.rows import ArpaFile, Rows
from ruisui.lm.ngram import NgramModel
from ruisui.lm.pieces import PieceTable
from ruisui.lm.trie import ABSENT, Level, Trie
from ruisui.lm.vocabulary import END, END_MARK, START_MARK, UNKNOWN, UNKNOWN_MARK, UNSURE, Vocabulary
from ruisui.progress import log
from ruisui.text.spelling import compose


def read_arpa(path: PathLike, encoding: str | None) -> NgramModel:
    file = ArpaFile(path, encoding)
    builder = _Builder(file)
    for order in range(2, len(file.sizes) + 1):
        builder.add_order(order)
    file.expect("\\end\\")
    trie = Trie.join(builder.hand_over())
    if crossing := sum(file.sizes[1:]) - sum(trie.sizes[1:]):
        log.warning(f"Left out {crossing:,} n-grams of {path} that cross the start or end of a line.")
    log.info(f"Read {' + '.join(f'{size:,}' for size in file.sizes)} n-grams from {path}.")
    return NgramModel(Vocabulary(_composed(builder.words), file.tokenizer), trie, {"method": "imported"})


class _Builder:
    def __init__(self, file: ArpaFile) -> None:
        self._file = file
        unigrams = _read_unigrams(file)
        if not {START_MARK, END_MARK} <= unigrams.keys():
            raise InputError(f"{file.path} lacks {START_MARK} or {END_MARK}, so it cannot score whole lines.")
        unigrams[END_MARK][1] = unigrams.pop(START_MARK)[1]  # they share an id
        unknown = next((word for word in (UNKNOWN_MARK, UNKNOWN_MARK.upper()) if word in unigrams), UNKNOWN_MARK)
        if unknown not in unigrams:
            log.warning(f"{file.path} has no {UNKNOWN_MARK}, so an unknown word will score {-MAX_LOG:g}.")
            unigrams[unknown] = [-MAX_LOG, 0]

        # Likeliest first, as in a trained model: look-ups are quickest for low ids.
        rest = sorted((word for word in unigrams if word not in (END_MARK, unknown)), key=lambda w: -unigrams[w][0])
        self.words = [END_MARK, unknown, *rest]
        ids = np.arange(len(self.words) + 1, dtype=np.int32)
        self._table = PieceTable([*self.words, START_MARK], ids, last_gap="\0")
        logs, self._backoffs = np.array([unigrams[word] for word in self.words], np.float32).T
        self._levels = [Level(np.array([0, len(logs)], np.int32), np.zeros(1, np.float32), ids[:-1], logs)]
        self.words[UNKNOWN] = UNKNOWN_MARK

    def add_order(self, order: int) -> None:
        no_rows = np.zeros(0, np.int64), np.zeros((0, 2), np.float32)
        blocks = self._file.section(order, partial(self._keyed, order))
        keys, values = map(np.concatenate, zip(no_rows, *blocks, strict=True))
        if (keys[1:] <= keys[:-1]).any():
            by_key = np.argsort(keys)
            keys, values = keys[by_key], values.take(by_key, axis=0)
            if len(repeated := np.flatnonzero(keys[1:] == keys[:-1])):
                word = self.words[keys[repeated[0]] & 0xFFFFFFFF]
                raise InputError(f"{self._file.path} lists a {order}-gram that ends in '{word}' twice. Remove one.")
        starts = np.zeros(len(self._backoffs) + 1, np.int32)
        np.cumsum(np.bincount(keys >> 32, minlength=len(self._backoffs)), out=starts[1:])
        self._levels.append(Level(starts, self._backoffs, keys.astype(np.int32), values[:, 0].copy()))
        self._backoffs = values[:, 1].copy()

    def hand_over(self) -> Iterator[Level]:
        while self._levels:
            yield self._levels.pop(0)

    def _keyed(self, order: int, rows: Rows) -> tuple[Counts, Floats]:
        """Each n-gram that a line could hold, as the number of its context above its last word; and its values."""
        ids, strangers = self._table.look_up(rows.words, trust_ascii=False)
        if strangers:
            line, word = rows.lines[np.argmax(ids == UNSURE) // order], strangers.partition("\n")[0]
            raise self._file.error(line, f"the word '{word:.40}' is not among the 1-grams")
        columns, start_mark = ids.reshape(-1, order).T.copy(), len(self.words)
        fits = ((columns[1:] != start_mark) & (columns[:-1] != END)).all(axis=0)
        contexts, *middle, last = columns.compress(fits, axis=1)
        contexts[contexts == start_mark] = END
        for level, words in zip(self._levels[1:], middle, strict=True):
            contexts = lookup.extend(level.starts, level.words, contexts, words)
            if (contexts == ABSENT).any():
                line = rows.lines[fits][contexts == ABSENT][0]
                raise self._file.error(line, f"this {order}-gram's context is not among the {order - 1}-grams")
        return contexts.astype(np.int64) << 32 | last, rows.values.compress(fits, axis=0)


def _read_unigrams(file: ArpaFile) -> dict[str, list[float]]:
    unigrams: dict[str, list[float]] = {}
    for rows in file.section(1, lambda rows: rows):
        for word, values, line in zip(rows.words.decode().split("\0"), rows.values.tolist(), rows.lines, strict=False):
            if unigrams.setdefault(word, values) is not values:
                raise file.error(line, f"the 1-gram '{word:.40}' is listed twice")
    return unigrams


def _composed(words: list[str]) -> list[str]:
    """Text is read as NFC, so words must be spelled that way to be found. Of two spellings, the composed one wins."""
    taken = {"", START_MARK, *words}
    for place, word in enumerate(words):
        if not word.isascii() and (composed := compose(word)) not in taken:
            taken.add(composed)
            words[place] = composed
    return words
