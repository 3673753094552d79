"""Blocks of text to the ids of a fixed vocabulary. Most pieces are words as they stand, and need no tokeniser."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import compress, filterfalse, repeat
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ruisui.arrays import Ids
from ruisui.lm.vocabulary import END, END_MARK, MISSING, SKIPPED, START_MARK, UNKNOWN, UNKNOWN_MARK, UNSURE, Vocabulary
from ruisui.text.blocks import LIST_END, TOKEN_END, Block

if TYPE_CHECKING:
    from ruisui.lm.pieces import PieceTable

_MARK_IDS = {START_MARK: SKIPPED, END_MARK: SKIPPED, UNKNOWN_MARK: UNKNOWN}
_GAP = re.compile(r"[\0- ]")
_BUILDING = Lock()  # or each thread would build a table of its own


class Encoder:
    """Threads may call it at the same time."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._tokenizer = vocabulary, vocabulary.tokenizer
        self._keeps_ascii = vocabulary.tokenizer.name == "whitespace"

    def __call__(self, block: Block, missing: list[str] | None = None) -> Ids:
        """The ids, with `MISSING` for each word outside the vocabulary. Those words are added to `missing`."""
        if not block.is_split:
            return self._by_pieces(block.data, missing)
        tokens = block.data.decode().replace(LIST_END, TOKEN_END + LIST_END + TOKEN_END).split(TOKEN_END)
        with _BUILDING:
            index = self._index
        return _find(tokens, index, missing)

    def _by_pieces(self, text: bytes, missing: list[str] | None) -> Ids:
        with _BUILDING:
            table = self._table
        ids, unsure = table.look_up(text, trust_ascii=self._keeps_ascii and missing is None)
        if not unsure:
            return ids
        found, strangers = table.look_up(self._tokenizer.spaced(unsure).encode(), trust_ascii=False)
        found[found == UNSURE] = _find(strangers.split("\n")[:-1], self._altered, missing)
        lengths = np.ones(len(ids), np.int64)
        lengths[ids == UNSURE] = np.diff(np.flatnonzero(found == END), prepend=-1) - 1
        ids = ids.repeat(lengths)
        ids[ids == UNSURE] = found[found != END]
        return ids

    @cached_property
    def _index(self) -> dict[str, int]:
        return {**self._vocabulary.index, **_MARK_IDS, "": SKIPPED, LIST_END: END}

    @cached_property
    def _table(self) -> "PieceTable":
        from ruisui.lm.pieces import PieceTable  # here, since it loads Numba

        words = list(self._vocabulary.words)
        for place in self._altered.values():
            words[place] = END_MARK  # whose id is then overwritten
        ids = np.append(np.arange(len(words)), list(_MARK_IDS.values())).astype(np.int32)
        return PieceTable([*words, *_MARK_IDS], ids)

    @cached_property
    def _altered(self) -> dict[str, int]:
        """The words that the tokeniser would not leave as they are, such as some from token lists or other tools."""
        words = self._vocabulary.words[UNKNOWN + 1 :]
        altered = set(filter(_GAP.search, words)) if _GAP.search("".join(words)) else set()
        doubtful = filterfalse(str.isascii, words) if self._keeps_ascii else words
        doubtful = [word for word in doubtful if word not in altered]
        results = "\0".join(["", *self._tokenizer.split("\n".join(doubtful)), ""]).split("\n")
        altered.update(word for word, result in zip(doubtful, results, strict=False) if result != f"\0{word}\0")
        return {word: self._vocabulary.index[word] for word in altered}


def _find(tokens: list[str], index: Mapping[str, int], missing: list[str] | None) -> Ids:
    ids = np.fromiter(map(index.get, tokens, repeat(MISSING)), np.int32, len(tokens))
    if missing is not None:
        missing += compress(tokens, (ids == MISSING).tolist())
    return ids.compress(ids != SKIPPED)
