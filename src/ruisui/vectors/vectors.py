"""The Vectors type."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ruisui.arrays import Counts, Floats
from ruisui.errors import InputError, UnknownWordError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.text.tokenizer import Tokenizer
from ruisui.vectors.approximate import SearchIndex
from ruisui.vectors.candidates import Candidates
from ruisui.vectors.filters import Filters
from ruisui.vectors.inference import Deriver, Inference
from ruisui.vectors.patterns import Pattern
from ruisui.vectors.precision import Precision, decode, encode
from ruisui.vectors.queries import Neighbour, analogy, similar_each, similarity
from ruisui.vectors.search import AnalogyMethod
from ruisui.vectors.subwords import Subwords
from ruisui.vectors.terms import Key, Query
from ruisui.vectors.units import normalise

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_COMMON_SHARE = 1e-4
_KEYS = (int, str, Integral)  # the last is slow to test


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """Words, most frequent first, and a row of `matrix` for each."""

    words: list[str]
    matrix: Floats
    counts: Counts | None = None
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    subwords: Subwords | None = None
    patterns: Sequence[Pattern] = ()
    originals: Mapping[str, NDArray[np.floating[Any]]] = field(default_factory=dict)
    """What refining starts from: the `input` vectors, unless `matrix` still is those, and the `output` vectors."""
    history: Mapping[str, Any] = field(default_factory=dict)
    """How they were made: the `corpus` read, the `training`, its `losses` and `held_out_losses`, the `refinement`."""
    search_index: SearchIndex | None = None
    """For approximate search. A copy with another matrix does not keep it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", list(map(str, self.words)))
        object.__setattr__(self, "matrix", np.ascontiguousarray(self.matrix, np.float32))
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise InputError(
                f"{len(self.words):,} words need a row each, but the matrix has shape {self.matrix.shape}."
            )
        if self.search_index and self.search_index.matrix is not self.matrix:
            object.__setattr__(self, "search_index", None)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates.of(self.matrix)

    @cached_property
    def _deriver(self) -> Deriver:
        return Deriver(self.index, self.matrix, self.patterns, self.subwords)

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions, {len(self.patterns):,} patterns>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: Key) -> bool:
        return (type(word) is str and word in self.index) or self.row(word) is not None

    def __getitem__(self, word: Key) -> Floats:
        """The word's vector. For a word outside the vocabulary it is inferred, with a warning that says how."""
        if (row := self.row(word)) is not None:
            return self.matrix[row].copy()  # type: ignore[no-any-return]
        try:
            inference = self.infer(word)
        except UnknownWordError as error:
            raise UnknownWordError(f"{error} {self._advice(str(word))}") from None
        log.warning("'%s' is not in the vocabulary. Its vector was made %s.", word, inference.how)
        return inference.vector

    def row(self, word: Key) -> int | None:
        """The row of the exact key or, failing that, of its normalised form."""
        if type(word) is not str:
            if isinstance(word, bool) or not isinstance(word, _KEYS):  # or None would find the word 'none'
                raise InputError(f"A word must be one string or integer id, not {word!r:.60}.")
            word = str(word)
        exact = self.index.get(word)
        return exact if exact is not None else self.index.get(self.tokenizer.key(word))

    def infer(self, word: Key) -> Inference:
        """A vector for any word that there is evidence for, and how it was made."""
        if (row := self.row(word)) is not None:
            return Inference(self.matrix[row].copy())
        if inference := self._from_parts(str(word)) or self._deriver.derive(self.tokenizer.key(str(word))):
            return inference
        raise UnknownWordError(f"'{word}' is not among the {len(self):,} words, and cannot be derived from them.")

    def _from_parts(self, word: str) -> Inference | None:
        """A segmenter splits 動物園 and 書いた, so those are the mean of their parts, weighted toward the rare."""
        parts = self.tokenizer(word) if self.tokenizer.segmenter else []
        if len(parts) < 2 or self.counts is None or not all(part in self.index for part in parts):
            return None
        rows = [self.index[part] for part in parts]
        weights = 1 / (_COMMON_SHARE + self.counts[rows] / self.counts.sum())
        mean = np.average(normalise(self.matrix[rows]), axis=0, weights=weights)
        return Inference(mean.astype(np.float32), parts=tuple(parts))

    def _advice(self, unknown: str) -> str:
        from rapidfuzz import fuzz, process

        parts = self.tokenizer(unknown)
        if parts not in ([], [self.tokenizer.key(unknown)]):
            return f"This model's tokeniser reads it as: {' '.join(parts)}."
        matches = process.extract(unknown, self.words, scorer=fuzz.ratio, processor=str.lower, limit=3, score_cutoff=75)
        alike = " or ".join(f"'{match}'" for match, *_ in matches)
        return f"Did you mean {alike}?" if alike else "It was absent from the corpus, or too rare in it."

    def similarity(self, first: Key, second: Key) -> float:
        """The cosine between two words."""
        return similarity(self, first, second)

    def similar(
        self,
        word: Query,
        k: int = 10,
        *,
        plus: Query = (),
        minus: Query = (),
        approximate: bool = False,
        **filters: Unpack[Filters],
    ) -> list[Neighbour]:
        """The `k` words nearest by cosine to a word, a vector or the sum of a list, with `plus` and without `minus`.

        The search is exact unless `approximate` asks for the index. The filters are `only` and `exclude` (words),
        `limit` (the N most frequent), `regex` and `min_score`.
        """
        return self.similar_each([word], k, plus=plus, minus=minus, approximate=approximate, **filters)[0]

    def similar_each(
        self,
        words: Iterable[Query],
        k: int = 10,
        *,
        plus: Query = (),
        minus: Query = (),
        approximate: bool = False,
        skip_unknown: bool = False,
        **filters: Unpack[Filters],
    ) -> list[list[Neighbour]]:
        """`similar` for each of many, far faster than a loop. With `skip_unknown`, a word with no vector gets []."""
        return similar_each(self, words, k, plus, minus, approximate, skip_unknown, filters)

    def analogy(
        self, a: Key, b: Key, c: Key, k: int = 10, method: AnalogyMethod = "3cosadd", **filters: Unpack[Filters]
    ) -> list[Neighbour]:
        """The `k` best answers to: `a` is to `b` as `c` is to what? The filters are those of `similar`."""
        return analogy(self, a, b, c, k, method, filters)

    def indexed(self, recall: float = 0.95, seed: int | None = None) -> "Vectors":
        """These vectors with an index that finds this share of a word's ten nearest. `save` keeps it."""
        return replace(self, search_index=SearchIndex.of(Candidates.of(self.matrix), recall, seed or 0))

    def rounded(self, precision: Precision) -> "Vectors":
        """These vectors rounded to float16 or int8, which `save` stores in that type. They are compact."""
        if self.search_index:
            log.warning("The index is left out, since it was built for the vectors before rounding. Build it again.")
        subwords = self.subwords and replace(self.subwords, matrix=decode(*encode(self.subwords.matrix, precision)))
        matrix, history = decode(*encode(self.matrix, precision)), {**self.history, "rounded": precision}
        return replace(self, matrix=matrix, subwords=subwords, originals={}, history=history)

    def unrefined(self) -> "Vectors":
        """These vectors as they were before any refining."""
        if "refinement" not in self.history:
            return self
        if "input" not in self.originals:
            raise InputError(
                "These vectors are refined, and their compact file left out the ones from before. "
                "Use the full model, saved without --compact or --precision."
            )
        return replace(
            self,
            matrix=self.originals["input"],
            subwords=self.subwords and replace(self.subwords, projection=None),
            patterns=(),
            originals={name: self.originals[name] for name in self.originals if name != "input"},
            history={name: value for name, value in self.history.items() if name != "refinement"},
        )

    def info(self) -> dict[str, Any]:
        """What the model holds and how it was made, as JSON can hold it."""
        return {
            "words": len(self),
            "dim": self.dim,
            "tokenizer": self.tokenizer.name,
            "ngrams": len(self.subwords.matrix) if self.subwords else 0,
            "patterns": len(self.patterns),
            **({"index": self.search_index.to_json()} if self.search_index else {}),
            **self.history,
        }

    def save(self, path: PathLike, *, compact: bool = False) -> None:
        """Write the model file. A compact one leaves out what only refining again would need."""
        from ruisui.vectors import model_file

        model_file.save(self, path, compact)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write the vectors for another tool: word2vec, word2vec-binary, glove or projector."""
        from ruisui.vectors.formats import write_vectors

        write_vectors(self, path, format)

    def to_gensim(self) -> "KeyedVectors":
        from ruisui.vectors.gensim import to_gensim

        return to_gensim(self)


def check_vectors(vectors: object) -> None:
    if not isinstance(vectors, Vectors):
        raise InputError(f"Vectors are needed, not {vectors!r:.60}. Open a file with ruisui.load first.")
