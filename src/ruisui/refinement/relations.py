"""Related words that the user supplies, from a lexicon or a thesaurus."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ruisui.errors import InputError
from ruisui.files import PathLike, read_lines
from ruisui.progress import log
from ruisui.refinement.links import Links
from ruisui.text.rows import read_table
from ruisui.vectors import Vectors

Pairs: TypeAlias = PathLike | Iterable[PathLike | Sequence[str]]
"""A file or WordNet's folder, or any mix of those, (word, word) and (word, word, relation)."""

_SYNSET = re.compile(r"\d{8} \d\d \w ([0-9a-f]{2}) ([^|]+)")  # its place, file, part of speech, size and words


def read_pairs(pairs: Pairs, encoding: str | None = None) -> Iterator[tuple[str, str, str]]:
    """A pair that names no relation takes its section's name, or else its file's."""
    for item in [pairs] if isinstance(pairs, str | os.PathLike) else pairs:
        if isinstance(item, str | os.PathLike) and (Path(item) / "data.noun").is_file():
            yield from _wordnet_pairs(Path(item))
        elif isinstance(item, str | os.PathLike):
            table = read_table(item, encoding)
            for row in table.body(lambda cells: len(cells) in (2, 3), "two words, and perhaps their relation"):
                first, second, relation, *_ = *row.cells, row.section or Path(item).stem
                yield first, second, relation
        elif len(item) in (2, 3):
            first, second, relation, *_ = *map(str, item), "related"
            yield first, second, relation
        else:
            raise InputError(f"{item!r} is not a pair. Give (word, word) or (word, word, relation).")


def _wordnet_pairs(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Synonyms, and the irregular forms of the exception lists."""
    for part in "noun", "verb", "adj", "adv":
        for number, line in enumerate(read_lines(folder / f"data.{part}"), 1):
            if match := _SYNSET.match(line):
                words = match[2].split()[: 2 * int(match[1], 16) : 2]
                synset = [word.partition("(")[0].lower() for word in words]  # galore(ip) marks where it stands
                yield from ((a, b, "synonym") for a, b in combinations(synset, 2))
            elif line[:1].strip():  # the licence is indented
                raise InputError(f"{folder / f'data.{part}'}, line {number}: this is not a synset. Copy WordNet again.")
        for forms in map(str.split, read_lines(folder / f"{part}.exc")):
            for lemma in forms[1:]:
                ending = next((ending for ending in ("ing", "est", "er", "s") if forms[0].endswith(ending)), "")
                yield lemma, forms[0], f"{part} {ending}"


def supplied_links(vectors: Vectors, pairs: Sequence[tuple[str, str, str]]) -> Links:
    names: dict[str, int] = {}
    numbered = {(vectors.row(a), vectors.row(b), names.setdefault(relation, len(names))) for a, b, relation in pairs}
    rows = np.array(sorted(row for row in numbered if None not in row and row[0] != row[1]), np.int32).reshape(-1, 3)
    if pairs and not len(rows):
        raise InputError(
            f"None of the {len(pairs):,} pairs, such as {pairs[0][0]} : {pairs[0][1]}, is of two words in the "
            "vocabulary. Check the columns, the language and the letter case."
        )
    if pairs:
        log.info(f"Using {len(rows):,} of the {len(pairs):,} pairs given. The rest repeat, or have an unknown word.")
    candidates = np.bincount(rows[:, 2], minlength=len(names))
    return Links(rows[:, :2], rows[:, 2], np.ones(len(rows), np.float32), list(names), candidates)
