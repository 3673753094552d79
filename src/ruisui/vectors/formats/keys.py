"""From a file's keys and rows to Vectors, with a report of all that was odd about them."""

from collections.abc import Sequence

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.errors import InputError
from ruisui.files import PathLike, encoding_advice
from ruisui.limits import MAX_TOKEN_LENGTH
from ruisui.progress import log
from ruisui.vectors.subwords import Subwords
from ruisui.vectors.terms import warn_of
from ruisui.vectors.units import inverse_norms
from ruisui.vectors.vectors import Vectors


def decode_keys(keys: Sequence[bytes], path: PathLike, encoding: str | None) -> list[str]:
    """word2vec cuts long words at a byte, not a character. Such keys are kept, with their stray bytes escaped."""
    codec = encoding or "utf-8"
    words, escaped, foreign = [], [], []
    for row, key in enumerate(keys):
        try:
            words.append(key.decode(codec))
        except UnicodeDecodeError as error:
            words.append(key.decode(codec, "backslashreplace"))
            escaped.append(words[-1])
            if not error.reason.startswith(("unexpected end", "incomplete")):
                foreign.append(row)
    if len(foreign) > sum(not key.isascii() for key in keys) - len(escaped):
        raise InputError(
            f"{path}: the key '{words[foreign[0]]:.60}' of row {foreign[0] + 1:,} is not {codec}, nor are most of the "
            f"keys beyond ASCII. {encoding_advice(encoding)}"
        )
    warn_of(f"{path}: keys that are not whole {codec} were kept with their bytes escaped", escaped)
    return words


def assemble(
    words: list[str],
    matrix: Floats,
    source: PathLike,
    kind: str,
    counts: Counts | None = None,
    subwords: Subwords | None = None,
) -> Vectors:
    longest = max(words, key=len, default="")
    if len(longest) > MAX_TOKEN_LENGTH:
        raise InputError(
            f"{source}: the key of row {words.index(longest) + 1:,} has {len(longest):,} characters, and the limit is "
            f"{MAX_TOKEN_LENGTH:,}. Remove that row, or check that this is a vector file."
        )
    if len(set(words)) < len(words):
        first: dict[str, int] = {}
        repeats = [word for row, word in enumerate(words) if first.setdefault(word, row) != row]
        warn_of(f"{source}: duplicate keys were dropped, and the first of each kept", repeats)
        rows = list(first.values())
        words, matrix, counts = list(first), matrix[rows], None if counts is None else counts[rows]
    unusable = [words[row] for row in np.flatnonzero(inverse_norms(matrix) == 0)]
    warn_of(f"{source}: rows that are all zero, NaN or infinite will never be neighbours", unusable)
    log.info(f"Read {len(words):,} words of {matrix.shape[1]} dimensions from {source} ({kind}).")
    return Vectors(words, matrix, counts, subwords=subwords, history={"imported": {"format": kind}})
