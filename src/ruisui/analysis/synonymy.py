"""Candidate synonyms: words that are each among the other's nearest."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from xopen import xopen

from ruisui.analysis import solr
from ruisui.analysis.targets import SOLR_HEADING, check_name, check_target, suffixes_of
from ruisui.analysis.words import frequent_units
from ruisui.arrays import Counts, Floats, Ids
from ruisui.errors import InputError, whole_number
from ruisui.files import PathLike, replacing
from ruisui.limits import MAX_NEIGHBOURS
from ruisui.progress import log
from ruisui.spreadsheet import write_csv
from ruisui.text.tokenizer import Tokenizer
from ruisui.vectors import Vectors
from ruisui.vectors.filters import least_score
from ruisui.vectors.search import nearest_others
from ruisui.vectors.units import normalise, paired_dots

Kind: TypeAlias = Literal["synonym", "spelling", "inflection"]
Format: TypeAlias = Literal["csv", "solr"]

KINDS: tuple[Kind, ...] = get_args(Kind)
_APART = 0.05  # the share of neighbours that occur together least, which all count alike
_SURROUNDINGS = 20  # more neighbours of each word, which hold its forms and show what is ordinary near it


class Pair(NamedTuple):
    first: str
    """The more frequent word."""
    second: str
    kind: Kind
    score: float
    """How far the pair stands out from its surroundings, less how much the two words occur together."""
    cosine: float


@dataclass(frozen=True, repr=False)
class Synonyms:
    pairs: list[Pair]
    """Synonyms, then spellings, then inflections, each best first."""
    tokenizer: Tokenizer

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"<Synonyms: {len(self):,} pairs>"

    def write(
        self,
        path: PathLike,
        format: Format | None = None,
        *,
        inflections: bool = False,
        split_underscores: bool = False,
    ) -> None:
        """Write a CSV file if the name has .csv, or else a synonyms file for Solr and Elasticsearch.

        Args:
            inflections: Put them in a synonyms file too. They are a stemmer's job, and include happy : unhappy.
            split_underscores: Split the phrases that another tool joined. The model's own are always split.
        """
        check_target(path)
        if choose_format(path, format) == "csv":
            rows = ((*pair[:3], round(pair.score, 4), round(pair.cosine, 4)) for pair in self)
            write_csv(path, [Pair._fields, *rows])
            return
        with replacing(path) as draft, xopen(draft, "wb", threads=0) as file:
            file.writelines(line.encode() for line in self._solr_lines(inflections, split_underscores))

    def _solr_lines(self, inflections: bool, split_underscores: bool) -> Iterator[str]:
        yield SOLR_HEADING
        for kind in KINDS:
            if not (pairs := [pair[:2] for pair in self if pair.kind == kind]):
                continue
            if kind == "inflection" and not inflections:
                log.info("The synonyms file leaves inflections to your stemmer. --kind inflection asks for them.")
            else:
                yield f"\n# {kind}\n"
                yield from solr.rules(pairs, self.tokenizer, split_underscores)


def choose_format(path: PathLike, format: Format | None) -> Format:
    if format is None:
        check_name(path, "End it in .csv, or in .txt for Solr")
    if format not in (None, *get_args(Format)):
        raise InputError(f"There is no format {format!r}. Choose {' or '.join(get_args(Format))}.")
    return format or ("csv" if ".csv" in suffixes_of(path) else "solr")


def synonyms(
    vectors: Vectors,
    *,
    kind: str | Collection[str] | None = None,
    neighbours: int = 2,
    min_score: float = 0.15,
    limit: int = 30_000,
) -> Synonyms:
    """Find mutual neighbours, and tell inflections and spellings from the rest.

    Args:
        kind: Which of `synonym`, `spelling` and `inflection` to give.
        neighbours: Synonyms must each be among this many of the other's nearest words, its own forms aside.
        min_score: The least score of a pair of synonyms. The other kinds have their forms as evidence.
        limit: Use only this many of the most frequent words.
    """
    from ruisui.analysis.kinds import resemblance  # here, since the other analyses need neither Numba nor SciPy

    kinds = KINDS if kind is None else [kind] if isinstance(kind, str) else kind
    if unknown := set(kinds) - set(KINDS):
        raise InputError(f"There is no kind of pair {unknown.pop()!r}. Choose from {', '.join(KINDS)}.")
    whole_number("neighbours", neighbours)
    if neighbours > MAX_NEIGHBOURS:
        raise InputError(f"--neighbours is {neighbours:,}. Give up to {MAX_NEIGHBOURS}, or cluster for large groups.")
    min_score = least_score({"min_score": min_score})
    rows, units = frequent_units(vectors, limit)
    words = [vectors.words[row] for row in rows.tolist()]

    near, cosines = nearest_others(units, neighbours + _SURROUNDINGS)
    pairs, places = _mutual(near)
    is_word, is_inflection, is_spelling, is_slip = resemblance(words, units, pairs)
    # A word's own forms are its nearest, but take no synonym's place.
    is_rival = np.ones(near.shape, bool)
    is_rival.flat[places[is_inflection | is_spelling | is_slip]] = False
    rivals_ahead = (is_rival.cumsum(axis=1) - is_rival).ravel()[places].max(axis=1)

    cosine = cosines.ravel()[places[:, 0]]
    scores = cosine - np.median(cosines, axis=1)[pairs].mean(axis=1) - _togetherness(vectors, rows, pairs)
    stands_out = (rivals_ahead < neighbours) & (scores >= min_score)
    chosen = {
        "synonym": is_word & stands_out,
        "spelling": is_spelling | is_slip & stands_out,
        "inflection": is_inflection,
    }
    order = np.argsort(-scores, kind="stable")
    found = [
        Pair(words[pairs[each, 0]], words[pairs[each, 1]], kind, float(scores[each]), float(cosine[each]))
        for kind in KINDS
        if kind in kinds
        for each in order[chosen[kind][order]].tolist()
    ]
    totals = Counter(pair.kind for pair in found)
    log.info(f"Pairs found: {', '.join(f'{totals[kind]:,} {kind}' for kind in KINDS if kind in kinds)}.")
    if "synonym" in kinds and not totals["synonym"]:
        log.warning(
            f"No two words stand out by {min_score:g} from their neighbours. Lower --min-score for weaker pairs."
        )
    return Synonyms(found, vectors.tokenizer)


def _mutual(near: Ids) -> tuple[Ids, Counts]:
    """The pairs in which each word lists the other, and those two places in the flattened lists."""
    owners, others = np.arange(len(near)).repeat(near.shape[1]), near.ravel().astype(np.int64)
    _, there, back = np.intersect1d(owners << 32 | others, others << 32 | owners, True, return_indices=True)
    places = np.column_stack([there, back])[owners[there] < others[there]]
    return owners[places].astype(np.int32), places


def _togetherness(vectors: Vectors, rows: Ids, pairs: Ids) -> Floats:
    """How much more than most neighbours each word of a pair predicts the other, if the model kept its outputs.

    A writer picks one of two synonyms, but uses both of los : angeles, and often both of import : export.
    """
    if "output" not in vectors.originals or not len(pairs):
        return np.zeros(len(pairs), np.float32)
    sides = (
        normalise(each[rows].astype(np.float32)) for each in (vectors.unrefined().matrix, vectors.originals["output"])
    )
    inputs, outputs = (normalise(side - side.mean(axis=0)) for side in sides)
    first, second = pairs.T
    together = (paired_dots(inputs, first, outputs, second) + paired_dots(inputs, second, outputs, first)) / 2
    # Words such as `the` predict nothing, and must not win by that alone.
    return np.asarray(np.maximum(together, np.quantile(together, _APART)) - np.median(together))
