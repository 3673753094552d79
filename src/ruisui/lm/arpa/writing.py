"""Writing ARPA in canonical form: UTF-8, tabs between fields, sorted n-grams, and digits that give each float back."""

import json
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from xopen import xopen

from ruisui.arrays import Bytes, Floats, Ids
from ruisui.errors import InputError
from ruisui.files import PathLike, replacing
from ruisui.limits import MAX_LOG
from ruisui.lm.arpa import kernels
from ruisui.lm.arpa.rows import TOKENIZER_NOTE
from ruisui.lm.ngram import NgramModel
from ruisui.lm.vocabulary import END, START_MARK
from ruisui.progress import log
from ruisui.text.tokenizer import Tokenizer
from ruisui.threads import map_in_order, thread_count
from ruisui.vectors.formats import digits

_BLOCK_ROWS = 1 << 15
_SEPARATOR = re.compile("[ \t\n\r]")


def write_arpa(model: NgramModel, path: PathLike) -> None:
    if spaced := next(filter(_SEPARATOR.search, model.vocabulary.words), None):
        raise InputError(f"The word {spaced[:60]!r} has a space or line break, which ARPA cannot hold. Rename it.")
    with replacing(path) as draft, xopen(draft, "wb", threads=0) as stream:
        if (tokenizer := model.vocabulary.tokenizer) != Tokenizer():
            log.info(f"Other tools will need their text split as the '{tokenizer.name}' tokeniser splits it.")
            stream.write(f"{TOKENIZER_NOTE}{json.dumps(tokenizer.to_json(), ensure_ascii=False)}\n".encode())
        for block in _Formatter(model).blocks():
            stream.write(block)


class _Formatter:
    def __init__(self, model: NgramModel) -> None:
        self._trie, self._order = model.trie, model.order
        self._start_mark = len(model.vocabulary)
        self._spellings = np.frombuffer(" ".join([*model.vocabulary.words, START_MARK, ""]).encode(), np.uint8)
        self._starts = np.append(0, np.flatnonzero(self._spellings == ord(" ")) + 1)

    def blocks(self) -> Iterator[bytes | memoryview]:
        sizes, offsets = self._trie.sizes, self._trie.offsets
        yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % (n, size + (n == 1)) for n, size in enumerate(sizes, 1))
        for n in range(1, self._order + 1):
            yield b"\n\\%d-grams:\n" % n
            first, stop = offsets[n - 1 : n + 1]
            if n == 1:
                yield self._line_marks().data
                first += 1
            parts = (slice(start, min(start + _BLOCK_ROWS, stop)) for start in range(first, stop, _BLOCK_ROWS))
            yield from (text.data for text in map_in_order(partial(self._ngrams, n), parts, thread_count()))
        yield b"\n\\end\\\n"

    def _line_marks(self) -> Bytes:
        """The trie's first unigram is two rows: it has the back-off weight of `<s>` and the probability of `</s>`."""
        logs = np.array([-MAX_LOG, self._trie.logs[END]], np.float32)
        backoffs = np.array([self._trie.backoffs[END], 0], np.float32) if self._order > 1 else logs[:0]
        return self._rows(np.array([[self._start_mark], [END]], np.int32), logs, backoffs)

    def _ngrams(self, n: int, part: slice) -> Bytes:
        trie = self._trie
        ngrams = np.empty((part.stop - part.start, n), np.int32)
        ngrams[:, -1] = trie.words[part]
        numbers = np.arange(part.start, part.stop, dtype=np.int32)
        for column in reversed(range(n - 1)):
            numbers = kernels.contexts_of(trie.starts, numbers, trie.starts.searchsorted(numbers[0], "right") - 1)
            ngrams[:, column] = trie.words.take(numbers)
        ngrams[ngrams[:, 0] == END, 0] = self._start_mark
        return self._rows(ngrams, trie.logs[part], trie.backoffs[part])

    def _rows(self, ngrams: Ids, logs: Floats, backoffs: Floats) -> Bytes:
        values = np.column_stack([logs, backoffs] if len(backoffs) else [logs]).reshape(-1, 1)
        numbers, ends = np.empty(len(values) * digits.MOST_BYTES_PER_VALUE, np.uint8), np.empty(len(values), np.int64)
        digits.format_rows(values, 0, numbers, ends)
        return kernels.join_rows(ngrams, self._spellings, self._starts, numbers, ends)
