"""The tagger's peer: CRFsuite with the usual features. It imports nothing of ours, so that it can be timed alone."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path

import pycrfsuite


def features(words: Sequence[str]) -> list[list[str]]:
    """The word, its affixes and case, its neighbours with their endings and case, and word pairs."""
    lowered = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    cases = ["", *(f"{word.istitle():d}{word.isupper():d}{word.isdigit():d}{'-' in word:d}" for word in words), ""]
    return [
        [
            *(f"w{offset}={lowered[place + offset]}" for offset in range(5)),
            *(f"c{offset}={cases[place + offset]}" for offset in range(3)),
            f"before={lowered[place + 1]} {word}",
            f"after={word} {lowered[place + 3]}",
            *(f"e{offset}={lowered[place + offset][-3:]}" for offset in (1, 3)),
            *(f"p{length}={word[:length]}" for length in (1, 2, 3)),
            *(f"s{length}={word[-length:]}" for length in (1, 2, 3, 4)),
        ]
        for place, word in enumerate(lowered[2:-2])
    ]


def train(examples: Iterable[tuple[Sequence[str], Sequence[str]]], path: Path | str) -> None:
    trainer = pycrfsuite.Trainer(verbose=False, params={"c1": 0.1, "c2": 0.1, "max_iterations": 100})
    for words, tags in examples:
        trainer.append(features(words), tags)
    trainer.train(str(path))


def load(path: Path | str) -> Callable[[Sequence[str]], list[str]]:
    crf = pycrfsuite.Tagger()
    crf.open(str(path))
    return lambda words: crf.tag(features(words))


def column(path: str, index: int) -> list[list[str]]:
    """Of each sentence of a file with a word on each line, and tabs between its columns."""
    lines = Path(path).read_text("utf-8").split("\n")
    return [[line.split("\t")[index] for line in block] for is_filled, block in groupby(lines, bool) if is_filled]
