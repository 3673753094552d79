"""Search and near-duplicates in many texts: cheap vectors find candidates, and the matcher scores those."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.sentences.duplicates import LARGE, find_leaders, limiting_threads, nearest
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.treebank import read_sentences
from ruisui.text.reading import Corpus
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
        read = read_sentences(texts, encoding, column)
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

    def info(self) -> dict[str, Any]:
        index = self.vectors.search_index
        return {**self.matcher.info(), "kind": self.KIND, "texts": len(self), "index": index and index.to_json()}

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} texts>"

    def indexed(self, seed: int | None = None) -> Self:
        """With an approximate index, if there are texts enough for one to pay. That needs the `index` extra."""
        with limiting_threads(self.matcher, self.vectors):
            return replace(self, vectors=self.vectors.indexed(seed=seed)) if len(self) >= LARGE else self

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
        with limiting_threads(self.matcher, self.vectors):
            rows = nearest(self.vectors, unit, max(_SHORTLIST, 2 * k))[0][0].tolist()
        query, *texts = self.matcher.lexicon.split.clipped([query, *(self.texts[row] for row in rows)])
        scores = self.matcher.scores([(query, text) for text in texts]).tolist()
        hits = [Hit(row, self.texts[row], score) for row, score in zip(rows, scores, strict=True)]
        return sorted(hits, key=lambda hit: (-hit.score, hit.row))[:k]

    def duplicates(self, min_score: float = DUPLICATE, *, exact: bool = False) -> list[list[Hit]]:
        """Groups of texts, each of which scores at least `min_score` with its group's first, the earliest.

        So a chain of small differences never joins two texts that are unlike. Texts with other numbers are never
        joined, nor those with no words. At 1, only texts with the same wording are. A large collection gets an
        approximate index for the purpose, unless `exact` is set.
        """
        if not 0 < min_score <= 1:
            raise InputError(f"--min-score is {min_score}. Give a score above 0 and up to 1, such as {DUPLICATE}.")
        groups: dict[int, list[Hit]] = {}
        with limiting_threads(self.matcher, self.vectors):
            leaders = find_leaders(self.matcher, self.vectors, min_score, exact)
        for row, (first, score) in leaders.items():
            groups.setdefault(first, [Hit(first, self.texts[first], 1.0)]).append(Hit(row, self.texts[row], score))
        log.info(f"{len(leaders):,} of the {len(self):,} texts repeat an earlier one, in {len(groups):,} groups.")
        return [group for _, group in sorted(groups.items())]

    def unique(self, min_score: float = 1, *, exact: bool = False) -> list[int]:
        """The rows that repeat no earlier one. A high score does not prove the same facts, hence the default."""
        repeats = {hit.row for group in self.duplicates(min_score, exact=exact) for hit in group[1:]}
        return [row for row in range(len(self)) if row not in repeats]
