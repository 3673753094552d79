"""Raw text as sentences of tokens with their offsets, cut as nearly as can be as the training data was.

The tokenisers for vectors drop punctuation and places, which a tagger needs.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import regex

from ruisui.tagging.annotations import Offsets
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.style import Style
from ruisui.text.japanese import Segmenter
from ruisui.text.spelling import fold
from ruisui.text.survey import UNSPACED
from ruisui.text.tokenizer import WORD
from ruisui.text.unspaced import longest_words

_TOKEN = regex.compile(
    rf"""(?:https?://|www\.) [^\s<>"]* [\w/] | [\w.+-]{{1,64}}+ @ [\w-]++ (?:\.[\w-]++)+
    | (?<!\w) [@\#] \p{{L}} \w*+ | \d++ (?:[:/]\d++)+ | (?:\p{{L}}\.){{2,}}+
    | {WORD} | \.{{2,}} | -{{2,}} | (?!\s)\X""",
    regex.VERBOSE,
)
_CLUSTER = regex.compile(r"\X")
_CHUNK = re.compile(r"\S+")
_NEGATION = re.compile("(?i)n't$")
_MOST_PARTS = 9  # words and marks in one token
_REMEMBERED, _LONGEST_REMEMBERED = 1 << 17, 40  # chunks, and the characters of one
_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSERS = set("\"'”»)]」』")


class Splitter:
    def __init__(self, lexicon: Lexicon, style: Style) -> None:
        self.lexicon, self.style = lexicon, style
        self._remembered: dict[str, list[int]] = {}

    @cached_property
    def _segmenter(self) -> Segmenter | None:
        return Segmenter.installed() if self.style.is_japanese else None

    def __call__(self, text: str) -> list[list[Offsets]]:
        """A sentence ends at a line's end, or at a stop that a lower-case letter does not follow."""
        sentences: list[list[Offsets]] = []
        has_stopped, last_end = False, 0
        for start, end in self.tokens(text):
            token, gap = text[start:end], text[last_end:start]
            is_stop = not token.isalpha() and bool(_STOP.fullmatch(token))
            trails = not gap and (token in _CLOSERS or is_stop)
            is_apart = bool(gap) or text[last_end - 1 : last_end] >= "\u3000"  # as after 。
            if not sentences or "\n" in gap or (has_stopped and is_apart and not trails and not token[0].islower()):
                sentences.append([])
            sentences[-1].append((start, end))
            has_stopped, last_end = is_stop or (has_stopped and trails), end
        return sentences

    def tokens(self, text: str) -> Iterator[Offsets]:
        for chunk in _CHUNK.finditer(text):
            start = offset = chunk.start()
            for end in self._remembered.get(chunk[0]) or self._ends(chunk[0]):
                yield start, offset + end
                start = offset + end

    def _ends(self, chunk: str) -> list[int]:
        """Of the tokens of text between spaces, which are found in its folded form."""
        if fold(chunk) == chunk:
            ends = list(accumulate(map(len, self._cut(chunk))))
        else:
            clusters = [(char, each.end()) for each in _CLUSTER.finditer(chunk) for char in fold(each[0])]
            pieces = self._cut("".join(char for char, _ in clusters))
            ends = sorted({clusters[end - 1][1] for end in accumulate(map(len, pieces))})
        if len(self._remembered) < _REMEMBERED and len(chunk) <= _LONGEST_REMEMBERED:
            self._remembered[chunk] = ends
        return ends

    def _cut(self, chunk: str) -> list[str]:
        if self.style.by_character:
            return _CLUSTER.findall(chunk)
        if chunk.isascii() and chunk.isalpha():
            return [chunk]
        if self._segmenter and UNSPACED.search(chunk):
            return [piece for word in self._segmenter(chunk).split() for piece in self._pieces(word)]
        return [part for piece in self._pieces(chunk) for part in longest_words(piece, self.lexicon)]

    def _pieces(self, chunk: str) -> Iterator[str]:
        """Words and marks, kept together where the training data has them so: `Mr.`, `e-mail`, `:)`."""
        tokens, first = _TOKEN.findall(chunk), 0
        while first < len(tokens):
            ends = range(min(first + _MOST_PARTS, len(tokens)), first + 1, -1)
            last = next((end for end in ends if self._is_one(tokens[first:end])), first + 1)
            yield from self._clitics("".join(tokens[first:last]))
            first = last

    def _is_one(self, tokens: list[str]) -> bool:
        word = "".join(tokens)
        if tokens[-1] == ".":  # `No.` and `in.` are words too, but far more often end a sentence
            return word in self.style.abbreviations
        is_compound = len(tokens) > 2 and set(tokens[1::2]) == {"-"} and all(map(str.isalnum, tokens[::2]))
        return word in self.lexicon or (is_compound and len(tokens) % 2 == 1 and self.style.keeps_hyphens)

    def _clitics(self, word: str) -> list[str]:
        if "'" not in word[1:-1] or self.style.keeps_apostrophes:
            return [word]
        negation = _NEGATION.search(word)
        for cut in negation.start() if negation else 0, word.rindex("'"):
            if cut and word[cut:] in self.lexicon:
                return [word[:cut], word[cut:]]
        cut = word.index("'") + 1
        return [word[:cut], word[cut:]] if word[:cut] in self.lexicon else [word]
