"""Raw text as sentences of tokens with their offsets, cut as nearly as can be as the training data was.

The tokenisers for vectors drop punctuation and places, which a tagger needs.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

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
_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSERS = set("\"'”»)]」』")


@dataclass(frozen=True, eq=False)
class Splitter:
    lexicon: Lexicon
    style: Style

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
            folded = fold(chunk[0])
            if folded == chunk[0]:
                yield from ((chunk.start() + start, chunk.start() + end) for start, end in self._cut(folded))
                continue
            clusters = [(char, each.end()) for each in _CLUSTER.finditer(chunk[0]) for char in fold(each[0])]
            ends = {clusters[end - 1][1] for _, end in self._cut("".join(char for char, _ in clusters))}
            yield from pairwise(chunk.start() + end for end in [0, *sorted(ends)])

    def _cut(self, chunk: str) -> list[Offsets]:
        """Of text between spaces."""
        if chunk.isascii() and chunk.isalpha() and not self.style.by_character:
            return [(0, len(chunk))]
        if self.style.by_character:
            pieces = _CLUSTER.findall(chunk)
        elif self._segmenter and UNSPACED.search(chunk):
            pieces = [piece for word in self._segmenter(chunk).split() for piece in self._pieces(word)]
        else:
            pieces = [part for piece in self._pieces(chunk) for part in longest_words(piece, self.lexicon)]
        return list(pairwise(accumulate(map(len, pieces), initial=0)))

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
