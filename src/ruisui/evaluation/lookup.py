"""Finding a test's words among the vectors."""

from ruisui.errors import InputError
from ruisui.vectors import Vectors
from ruisui.vectors.units import inverse_norms


class Lookup:
    """The rows that a test may use: the first `limit`, less those with no direction.

    Unless case is kept, keys that differ in case alone are one word, and the most frequent of them gives its vector.
    This is gensim's rule, down to comparing in upper case, so that figures can be set beside published ones.
    """

    def __init__(self, vectors: Vectors, limit: int | None = None, keep_case: bool = False) -> None:
        if limit is not None and limit < 1:
            raise InputError(f"A limit of {limit} leaves no words. Give 1 or more, or none to use every word.")
        self._vectors = vectors
        self._fold = str if keep_case else str.upper
        self.matrix = vectors.matrix[:limit]
        self.inverse_norms = inverse_norms(self.matrix)
        rows = self.inverse_norms.nonzero()[0].tolist()
        keys = list(map(self._fold, map(vectors.words.__getitem__, rows)))
        self._first = dict(zip(reversed(keys), reversed(rows), strict=True))
        self._others: dict[str, list[int]] = {}  # few keys have any, and a list for each would take longer than a test
        for key, row in zip(keys, rows, strict=True) if len(self._first) < len(rows) else ():
            if self._first[key] != row:
                self._others.setdefault(key, []).append(row)

    def rows(self, word: str) -> list[int]:
        """The rows that count as `word`, most frequent first. An unknown word has none."""
        row = self._vectors.row(word)
        key = self._fold(self._vectors.tokenizer.key(word) if row is None else self._vectors.words[row])
        return [self._first[key], *self._others.get(key, ())] if key in self._first else []
