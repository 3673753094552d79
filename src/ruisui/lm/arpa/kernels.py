"""Taking ARPA rows apart and putting them together. The numbers and the words themselves are left to other kernels."""

import numpy as np

from ruisui.arrays import Bytes, Counts, Ids
from ruisui.jit import inline, kernel, u64

_NEWLINE, _TAB, _SPACE, _ZERO = b"\n\t 0"


@kernel
def split_rows(text: Bytes, order: int, numbers: Bytes, words: Bytes, lines: Counts) -> tuple[int, int, int, bool]:
    """Copy each row's numbers as a line `0 probability backoff`, and its words with a NUL after each.

    The text must end in a newline. `lines` gets the line of each row, blank lines being no rows. Stops at a row with
    the wrong number of fields. Returns the rows before that, the lengths of both copies, and whether all was well.
    """
    one = u64(1)
    at = to_numbers = to_words = u64(0)
    rows = line = fields = 0
    while at < u64(len(text)):
        byte = text[at]
        if byte == _NEWLINE:
            lines[rows] = line
            if fields:
                if not order < fields <= order + 2:
                    return rows, 0, 0, False
                if fields == order + 1:
                    numbers[to_numbers], numbers[to_numbers + one] = _SPACE, _ZERO
                    to_numbers += u64(2)
                numbers[to_numbers] = _NEWLINE
                to_numbers += one
                rows += 1
            line, fields, at = line + 1, 0, at + one
        elif _is_gap(byte):
            at += one
        elif 1 <= fields <= order:
            while not _is_gap(text[at]):
                words[to_words] = text[at]
                at, to_words = at + one, to_words + one
            words[to_words] = 0
            to_words, fields = to_words + one, fields + 1
        else:
            if not fields:
                numbers[to_numbers] = _ZERO
                to_numbers += one
            numbers[to_numbers] = _SPACE
            to_numbers, fields = to_numbers + one, fields + 1
            while not _is_gap(text[at]):
                numbers[to_numbers] = text[at]
                at, to_numbers = at + one, to_numbers + one
    return rows, np.int64(to_numbers), np.int64(to_words), True  # type: ignore[return-value]


@inline
def _is_gap(byte: int) -> bool:
    return byte <= _SPACE and byte in (_SPACE, _TAB, _NEWLINE, 0)


@kernel
def join_rows(ngrams: Ids, spellings: Bytes, starts: Counts, numbers: Bytes, ends: Counts) -> Bytes:
    """The rows of these n-grams. Each spelling has a space after it, and `ends` gives one or two numbers a row."""
    rows, order = ngrams.shape
    per_row = len(ends) // rows
    length = ends[-1] + rows * per_row
    for word in ngrams.ravel():
        length += starts[u64(word + 1)] - starts[u64(word)]
    text = np.empty(length, np.uint8)
    at = read = 0
    for row in range(rows):
        at, read = _copy(numbers, read, ends[row * per_row], text, at), ends[row * per_row]
        text[at] = _TAB
        at += 1
        for column in range(order):
            word = ngrams[row, column]
            at = _copy(spellings, starts[u64(word)], starts[u64(word + 1)], text, at)
        if per_row == 2:
            text[at - 1] = _TAB
            at, read = _copy(numbers, read, ends[2 * row + 1], text, at) + 1, ends[2 * row + 1]
        text[at - 1] = _NEWLINE
    return text


@inline
def _copy(source: Bytes, start: int, stop: int, target: Bytes, at: int) -> int:
    for i in range(stop - start):
        target[u64(at + i)] = source[u64(start + i)]
    return at + stop - start


@kernel
def contexts_of(starts: Ids, ngrams: Ids, context: int) -> Ids:
    """The context of each of these n-grams of a trie, which are in order. `context` is that of the first."""
    contexts = np.empty_like(ngrams)
    for i in range(len(ngrams)):
        while starts[u64(context + 1)] <= ngrams[i]:
            context += 1
        contexts[i] = context
    return contexts
