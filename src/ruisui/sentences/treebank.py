"""The user's trees: bracketed, as in the Penn and Stanford Sentiment treebanks, or CoNLL-U."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.sentences.records import Lines
from ruisui.sentences.tokens import Sentences, check_length
from ruisui.text import conllu

_FIRST_LINE = re.compile(r"(?:\s*#.*\n)*+\s*(\(.*)")
_LABELLED = re.compile(r"\([^\s()]*\s*(\(|[^\s()]+\)\s*(\(|\Z)|\Z)")
_LABEL = re.compile(r"\(([^\s()]*)")
_MOST_WORDY_LABELS = 100
_PART = re.compile(r"\([^ \t()]*|\)|[^ \t()]+")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
_TRACE = "-NONE-"


class Tree(NamedTuple):
    words: list[str]
    depths: list[int]
    """As `forest` explains them."""
    labels: dict[tuple[int, int], str]
    """By a span's first word and the one past its last."""

    def __str__(self) -> str:
        """In brackets. A span with no label has X."""
        spans = sorted({(n, n + 1) for n in range(len(self.words))} | self.brackets(), key=lambda span: -span[1])
        opening, closing = [""] * len(self.words), [""] * len(self.words)
        for start, stop in spans:
            opening[start] += f"({self.labels.get((start, stop), 'X')} "
            closing[stop - 1] += ")"
        words = (word.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "\u00a0") for word in self.words)
        return " ".join(map("".join, zip(opening, words, closing, strict=True)))

    def brackets(self) -> set[tuple[int, int]]:
        """The spans of two or more words."""
        spans, unclosed = set(), [(0, 0)]
        for gap, depth in enumerate([*self.depths[1:], 0], 1):
            start = gap - 1
            while unclosed[-1][1] > depth:
                start = unclosed.pop()[0]
                spans.add((start, gap))
            if unclosed[-1][1] < depth:
                unclosed.append((start, depth))
        return spans

    def retokenised(self, split: Callable[[str], Sequence[str]]) -> Self:
        """The same tree over our tokens. A word that is cut becomes a phrase."""
        words: list[str] = []
        depths: list[int] = []
        places, deepest = [0], max(self.depths) + 1
        for word, depth in zip(self.words, self.depths, strict=True):
            tokens = split(word) or [word]
            words += tokens
            depths += [depth] + [deepest] * (len(tokens) - 1)
            places.append(len(words))
        return type(self)(words, depths, {(places[a], places[b]): label for (a, b), label in self.labels.items()})


def flatten(trees: Sequence[Tree]) -> tuple[Sentences, Ids]:
    depths = np.fromiter(chain.from_iterable(tree.depths for tree in trees), np.int32)
    return Sentences.of(tree.words for tree in trees), depths


def unflatten(sentences: Sentences, depths: Ids) -> list[Tree]:
    ends = pairwise(sentences.starts.tolist())
    return [Tree(sentences[row], depths[start:stop].tolist(), {}) for row, (start, stop) in enumerate(ends)]


def holds_trees(lines: Lines) -> bool:
    if conllu.is_conllu(Path(lines.path).suffix, lines.start):
        return True
    if not (found := _FIRST_LINE.match(lines.start)):
        return False
    first = found[1].strip()
    unclosed = list(accumulate((character == "(") - (character == ")") for character in first))
    return bool(_LABELLED.match(first)) or (first.count("(") > 1 and all(unclosed[:-1]))


def _spaced_if_unlabelled(lines: list[str]) -> list[str]:
    """In `((the cat) (sat down))`, what follows a bracket is a word. Labels would be few, or in capitals."""
    openers = [label for line in lines for label in _LABEL.findall(line)]
    labels = list(filter(None, openers))
    wordy = {label for label in labels if not label.isupper() and any(map(str.isalpha, label))}
    are_words = len(wordy) > len(set(labels)) / 2 and (
        len(wordy) > _MOST_WORDY_LABELS or (len(labels) < len(openers) and 3 * len(wordy) > len(labels))
    )
    return [line.replace("(", "( ") for line in lines] if are_words else lines


def read_trees(source: PathLike | Lines, encoding: str | None = None) -> list[Tree]:
    lines = source if isinstance(source, Lines) else Lines(source, encoding)
    path = lines.path
    if conllu.is_conllu(Path(path).suffix, lines.start):
        trees = [_from_heads(sentence, path) for sentence in conllu.read_sentences(lines, str(path))]
    else:
        trees = list(_from_brackets(_spaced_if_unlabelled(list(lines)), path))
    if not trees:
        raise InputError(f"{path} has no trees. Give bracketed ones, such as (S (NP we) (VP agree)), or CoNLL-U.")
    return trees


def _from_brackets(lines: Iterable[str], path: PathLike) -> Iterator[Tree]:
    tree, first_line = Tree([], [], {}), 0
    unclosed: list[tuple[str, int]] = []
    shallowest = 0  # since the last word
    for number, line in enumerate(lines, 1):
        for part in () if not unclosed and line.lstrip().startswith("#") else _PART.findall(line):
            if part[0] == "(":
                first_line = first_line if unclosed else number
                unclosed.append((part[1:], len(tree.words)))
            elif not unclosed:
                raise InputError(
                    f"{path}, line {number:,}: '{part:.30}' stands outside any tree. Check the brackets before it. "
                    "Trees look like (S (NP we) (VP agree)), or are in CoNLL-U."
                )
            elif part == ")":
                label, start = unclosed.pop()
                shallowest = min(shallowest, len(unclosed))
                if label and start < len(tree.words):
                    tree.labels[start, len(tree.words)] = label
                if not unclosed and tree.words:
                    yield tree
                    tree = Tree([], [], {})
            elif unclosed[-1][0] != _TRACE:
                tree.words.append(_ESCAPES.get(part) or part.replace("\\/", "/").replace("\\*", "*"))
                tree.depths.append(shallowest)
                shallowest = len(unclosed)
    if unclosed:
        raise InputError(f"{path}, line {first_line:,}: the tree that starts here is never closed. Add the missing ).")


def _from_heads(sentence: list[conllu.Word], path: PathLike) -> Tree:
    """A word and all that depend on it make a phrase. Two neighbours fork where their lines of heads meet."""
    words = [word.form for word in sentence]
    check_length(words)

    def heads(place: int | None) -> set[int]:
        line: set[int] = set()
        while place is not None:
            if place in line:
                raise InputError(f"{path}: the heads of '{' '.join(words):.60}' run in a circle. Correct column 7.")
            line.add(place)
            place = sentence[place].head
        return line

    if len(words) > 1 and all(word.head is None for word in sentence):
        raise InputError(f"{path}: '{' '.join(words):.60}' has no heads in column 7. Parse the file first.")
    return Tree(words, [0, *(1 + len(a & b) for a, b in pairwise(map(heads, range(len(words)))))], {})
