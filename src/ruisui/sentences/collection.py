"""Search and near-duplicates in many texts: cheap vectors find candidates, and the matcher scores those."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.sentences.duplicates import LARGE, find_leaders, nearest
from ruisui.sentences.matcher import Matcher
from ruisui.text.reading import Corpus
from ruisui.text.texts import read_texts
from ruisui.vectors import Vectors

DUPLICATE = 0.9
_SHORTLIST = 30


class Hit(NamedTuple):
    row: int
    """From 0."""
    text: str
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    KIND: ClassVar[str] = "sentence collection"

    matcher: Matcher
    vectors: Vectors
    """Its words are the texts."""

    @classmethod
    def of(cls, matcher: Matcher, texts: Corpus, *, encoding: str | None = None, column: str | None = None) -> Self:
        """A text for each line of a file, record of a table or item of a list."""
        read = read_texts(texts, encoding, column)
        collection = cls(matcher, Vectors(read, matcher.units(read)))
        if not len(collection.vectors.candidates.rows):
            raise InputError(
                f"The collection has {len(read):,} lines, and no word in any. Check that it is the right file."
            )
        log.info(f"Read {len(read):,} texts.")
        return collection

    @property
    def texts(self) -> list[str]:
        return self.vectors.words

    @property
    def is_large(self) -> bool:
        """Whether an approximate index would pay."""
        return len(self) >= LARGE

    def info(self) -> dict[str, Any]:
        index = self.vectors.search_index
        return {**self.matcher.info(), "kind": self.KIND, "texts": len(self), "index": index and index.to_json()}

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} texts>"

    def indexed(self, seed: int | None = None) -> Self:
        """This collection with an approximate index, which needs the `index` extra."""
        return replace(self, vectors=self.vectors.indexed(seed=seed))

    def save(self, path: PathLike) -> None:
        """The file holds the matcher too."""
        from ruisui.sentences import saving

        saving.save(self, path)

    def search(self, query: str, k: int = 10) -> list[Hit]:
        """The `k` texts most like `query`, best first. A query with no words finds none."""
        if k < 1:
            raise InputError(f"k is {k}. Ask for 1 result or more.")
        unit = self.matcher.units([query])
        if not unit.any():
            return []
        rows = nearest(self.vectors, unit, max(_SHORTLIST, 2 * k))[0][0].tolist()
        query, *texts = self.matcher.lexicon.split.clipped([query, *(self.texts[row] for row in rows)])
        scores = self.matcher.scores([(query, text) for text in texts]).tolist()
        hits = [Hit(row, self.texts[row], score) for row, score in zip(rows, scores, strict=True)]
        return sorted(hits, key=lambda hit: (-hit.score, hit.row))[:k]

    def duplicates(self, threshold: float = DUPLICATE, *, exact: bool = False) -> list[list[Hit]]:
        """Groups of texts, each of which scores at least `threshold` with its group's first, the earliest.

        So a chain of small differences never joins two texts that are unlike. Texts with other numbers are never
        joined, nor those with no words. At 1, only texts with the same wording are. A large collection gets an
        approximate index for the purpose, unless `exact` is set.
        """
        if not 0 < threshold <= 1:
            raise InputError(f"The threshold is {threshold}. Give a score above 0 and up to 1, such as {DUPLICATE}.")
        groups: dict[int, list[Hit]] = {}
        for row, (first, score) in find_leaders(self.matcher, self.vectors, threshold, exact).items():
            groups.setdefault(first, [Hit(first, self.texts[first], 1.0)]).append(Hit(row, self.texts[row], score))
        return [group for _, group in sorted(groups.items())]
