"""Strings to numbers, at about 40 bytes a distinct string, where a Python dictionary would take 150."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruisui import limits
from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.text import kernels
from ruisui.text.blocks import LIST_END, TOKEN_END, Block
from ruisui.text.tokenizer import Tokenizer
from ruisui.threads import map_in_order

LINE_END = 0

_MAX_PIECES = 1 << 19


class StringTable:
    """Numbers strings from 1, in order of first appearance."""

    def __init__(self, first: Sequence[str] = ()) -> None:
        self.size = 1
        self._slots = np.zeros(1 << 10, np.uint64)
        self._spellings = np.zeros(1, np.uint8)  # UTF-8, each followed by a NUL
        self._starts = np.array([0, 1], np.int64)
        self.number(first)

    @property
    def bytes_held(self) -> int:
        return int(self._starts[self.size])

    def intern(self, data: bytes, is_split: bool = False) -> Ids:
        """The ids of the strings and line ends in `data`, which is laid out as a block's is."""
        text = np.frombuffer(data + bytes(kernels.STRIDE), np.uint8)
        last_gap, line_end = (ord(LIST_END), ord(LIST_END)) if is_split else (ord(" "), ord("\n"))
        most = int(np.count_nonzero(text <= last_gap))
        self._reserve(most, len(text))
        ids = np.empty(2 * most, np.int32)
        written, self.size = kernels.intern(
            text, last_gap, line_end, self._slots, self._spellings, self._starts, self.size, ids
        )
        return ids[:written]

    def number(self, strings: Iterable[str]) -> Ids:
        return self.intern(TOKEN_END.join(strings).encode(), is_split=True)

    def _reserve(self, strings: int, length: int) -> None:
        self._spellings = with_room(self._spellings, self.bytes_held + length)
        self._starts = with_room(self._starts, self.size + strings + 1)
        needed = 1 << ((self.size + strings) * 4 // 3).bit_length()
        if needed > len(self._slots):
            held = self._spellings[: self.bytes_held].tobytes()
            self._slots, self.size = np.zeros(needed, np.uint64), 1
            self.intern(held, is_split=True)  # which gives each string its old number

    def lines_from(self, first: int) -> str:
        """The strings from number `first` on, one a line."""
        return self._spellings[self._starts[first] : self.bytes_held].tobytes().replace(b"\0", b"\n").decode()

    def longer_than(self, length: int, first: int) -> list[str]:
        """The strings from number `first` on that have more than `length` characters."""
        suspects = first + np.flatnonzero(np.diff(self._starts[first : self.size + 1]) > length)
        return [string for string in self.spell(suspects) if len(string) > length]

    def spell(self, ids: Iterable[int | np.integer[Any]]) -> list[str]:
        spellings, starts = self._spellings.data, self._starts.data
        return [str(spellings[starts[i] : starts[i + 1] - 1], "utf-8") for i in map(int, ids)]


class Substitution:
    """Replaces each id of a stream by a run of new ones. The end of a line comes first, and never repeats."""

    def __init__(self, line_end: int) -> None:
        self._previous = line_end
        self._starts = np.array([0, 1], np.int32)
        self._replacements = np.array([line_end], np.int32)
        self._size = 1

    def forget(self, after: int) -> None:
        """Keep the runs of the ids up to this one."""
        self._size = after + 1

    def extend(self, lengths: NDArray[Any], replacements: Ids) -> None:
        """Give the next ids their runs, which lie end to end in `replacements`."""
        filled, size = int(self._starts[self._size]), self._size + len(lengths)
        self._starts = with_room(self._starts, size + 1)
        self._starts[self._size + 1 : size + 1] = filled + np.cumsum(lengths)
        self._replacements = with_room(self._replacements, filled + len(replacements))
        self._replacements[filled : filled + len(replacements)] = replacements
        self._size = size

    def __call__(self, ids: Ids) -> Ids:
        out = np.empty(2 * len(ids), np.int32)
        filled = 0
        while True:
            used, written = kernels.substitute(ids, self._starts, self._replacements, self._previous, out[filled:])
            ids, filled = ids[used:], filled + written
            if filled:
                self._previous = int(out[filled - 1])
            if not len(ids):
                return out[:filled]
            out = with_room(out, len(out) + 1)


class _Pieces(NamedTuple):
    """A block as the numbers of its pieces between spaces."""

    block: Block
    ids: Ids
    new: str
    """The pieces that were first seen in it, one a line."""
    starts_afresh: bool


class Interner:
    """Turns blocks into word ids. Python tokenises each distinct piece between spaces once; kernels do the rest.

    The `reserved` words get the first ids, and stay whole between spaces whatever the tokeniser would make of them.
    """

    def __init__(self, tokenizer: Tokenizer, reserved: Sequence[str] = ()) -> None:
        self.words = StringTable()
        self._tokenizer = tokenizer
        self._reserved = reserved
        self._pieces = StringTable(reserved)
        self._expand = Substitution(LINE_END)
        self._expand.extend(np.ones(len(reserved), np.int32), self.words.number(reserved))

    def __call__(self, blocks: Iterable[Block], threads: int) -> Iterator[Ids]:
        """Finding the pieces is half of the work, and a second thread can do it a little ahead."""
        return map(self._word_ids, map_in_order(self._cut, blocks, 1) if threads > 1 else map(self._cut, blocks))

    def _cut(self, block: Block) -> _Pieces:
        if is_full := self._pieces.size > _MAX_PIECES or self._pieces.bytes_held > _MAX_PIECES * 16:
            self._pieces = StringTable(self._reserved)
        known = self._pieces.size
        ids = self._pieces.intern(b"" if block.is_split else block.data)
        return _Pieces(block, ids, self._pieces.lines_from(known), is_full)

    def _word_ids(self, pieces: _Pieces) -> Ids:
        block, known_words = pieces.block, self.words.size
        if pieces.starts_afresh:
            self._expand.forget(after=len(self._reserved))
        if pieces.new:
            ids = self.words.intern(self._tokenizer.spaced(pieces.new).encode())
            self._expand.extend(np.diff(np.flatnonzero(ids == LINE_END), prepend=-1) - 1, ids[ids != LINE_END])
        ids = self.words.intern(block.data, is_split=True) if block.is_split else self._expand(pieces.ids)
        if long := self.words.longer_than(limits.MAX_TOKEN_LENGTH, known_words):
            raise InputError(
                f"{block.origin} has a token of over {limits.MAX_TOKEN_LENGTH:,} characters, which starts "
                f"'{long[0][:30]}'. Remove it if it is encoded data; for text without spaces, choose another "
                "--tokenizer."
            )
        if self.words.size - 1 > limits.MAX_VOCABULARY:
            raise InputError(
                f"The corpus has over {limits.MAX_VOCABULARY:,} distinct tokens. It may hold hashes or time stamps; "
                "remove those, or train on a part of it."
            )
        return ids


def with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, or a copy padded with zeros to at least `length`."""
    if length <= len(array):
        return array
    larger = np.zeros(max(length, 2 * len(array)), array.dtype)  # pages take no memory until they are written
    larger[: len(array)] = array
    return larger
