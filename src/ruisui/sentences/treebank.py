"""The user's trees: bracketed, as in the Penn and Stanford Sentiment treebanks, or CoNLL-U."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.sentences.records import Lines
from ruisui.sentences.tokens import check_length
from ruisui.sentences.trees import Tree
from ruisui.text import conllu
from ruisui.text.delimited import SAMPLE_ROWS
from ruisui.text.reading import Corpus
from ruisui.text.texts import read_texts

_FIRST_LINE = re.compile(r"(?:\s*#.*\n)*+\s*(\(.*)")
_LABELLED = re.compile(r"\([^\s()]*\s*(\(|[^\s()]+\)\s*(\(|\Z)|\Z)")
_NESTED = re.compile(r"\([^()]*\(")
_BARE_LINE = re.compile(r"^[^\s()#]", re.MULTILINE)
_LABEL = re.compile(r"\(([^\s()]*)")
_MOST_WORDY_LABELS = 100
_PART = re.compile(r"\([^ \t()]*|\)|[^ \t()]+")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
_TRACE = "-NONE-"


def holds_trees(lines: Lines) -> bool:
    return conllu.is_conllu(Path(lines.path).suffix, lines.start) or _starts_tree(lines.start)


def read_sentences(corpus: Corpus, encoding: str | None = None, column: str | None = None) -> list[str]:
    """As `read_texts`, but a file of bracketed trees gives the words of each."""
    texts = read_texts(corpus, encoding, column)
    start = "\n".join(texts[:SAMPLE_ROWS]) + "\n"
    if not (isinstance(corpus, str | os.PathLike) and _starts_tree(start) and _NESTED.search(start)):
        return texts
    if _BARE_LINE.search(start):  # prose that happens to open with a bracket
        return texts
    log.info(f"Reading the words of the trees in {corpus}.")
    return [" ".join(tree.words) for tree in _from_brackets(_spaced_if_unlabelled(texts), corpus)]


def _starts_tree(start: str) -> bool:
    if not (found := _FIRST_LINE.match(start)):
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
