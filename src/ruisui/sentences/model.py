"""What every sentence model is: word vectors, and a way to give text its trees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.matches import Matches
from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.forest import pruned
from ruisui.sentences.lexicon import Lexicon, Words
from ruisui.sentences.parser import Parser
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.treebank import read_sentences, read_trees
from ruisui.sentences.trees import Tree, flatten, unflatten
from ruisui.text.reading import Corpus
from ruisui.threads import thread_count
from ruisui.vectors.pools import limiting_pools


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Alone, it is a parser. `Matcher` and `Classifier` add to it."""

    KIND: ClassVar[str] = "sentence parser"

    lexicon: Lexicon
    autoencoder: Autoencoder | None
    parser: Parser | None
    """Without one, trees come from the autoencoder."""
    history: Mapping[str, Any]
    threads: int = field(default=0, kw_only=True)
    """The most that its matrix products and its searches may use. 0 means one for each core."""

    def __repr__(self) -> str:
        return f"<{self.KIND.capitalize()}: {len(self.lexicon.vectors):,} words>"

    def parse(
        self, texts: Corpus, *, binary: bool = False, encoding: str | None = None, column: str | None = None
    ) -> list[Tree]:
        """A tree for each line. A parser's trees have only the constituents, unless `binary` asks for every merge."""
        sentences = self.lexicon.read(read_sentences(texts, encoding, column))
        return unflatten(sentences, self.depths(sentences, self.lexicon.look_up(sentences.forms), binary))

    def depths(self, sentences: Sentences, words: Words, binary: bool = True) -> Ids:
        with self.limiting_threads():
            if self.parser:
                return self.parser.depths(sentences, words, binary)
            assert self.autoencoder
            return self.autoencoder.depths(sentences, words)

    def limiting_threads(self) -> AbstractContextManager[Any]:
        return limiting_pools(thread_count(self.threads)) if self.threads > 0 else nullcontext()

    def evaluate(
        self, data: Any, *, trees: PathLike | None = None, columns: Sequence[str] = (), encoding: str | None = None
    ) -> dict[str, Any]:
        """Unlabelled brackets on the treebank's own tokens, beside those of right-branching trees.

        Punctuation is parsed but not scored, and a bracket counts if it has two words or more.
        """
        self._refuse(trees=trees, columns=columns)
        sentences, depths = flatten(read_trees(data, encoding))
        words = self.lexicon.look_up(sentences.forms)
        kept = ~words.is_mark[sentences.ids]
        truth, found, baseline = (
            unflatten(sentences.keeping(kept), pruned(each, kept))
            for each in (depths, self.depths(sentences, words, binary=False), sentences.positions)
        )
        scores = _bracket_scores(truth, found)
        return {"sentences": len(truth), **scores, "right_branching_f1": _bracket_scores(truth, baseline)["f1"]}

    def _refuse(self, **options: object) -> None:
        if given := [name for name, value in options.items() if value]:
            raise InputError(f"--{given[0]} does not apply to a {self.KIND}. Leave it out.")

    def info(self) -> dict[str, Any]:
        """What the model holds and how it was made, as JSON can hold it."""
        vectors, trees = self.lexicon.vectors, "parser" if self.parser else "greedy"
        return {"kind": self.KIND, "words": len(vectors), "dim": vectors.dim, "trees": trees, **self.history}

    def save(self, path: PathLike) -> None:
        """The file holds the word vectors too."""
        from ruisui.sentences import saving

        saving.save(self, path)


def _bracket_scores(truth: list[Tree], found: list[Tree]) -> dict[str, float]:
    tally: Counter[str] = Counter()
    for true, guessed in zip(map(Tree.brackets, truth), map(Tree.brackets, found), strict=True):
        tally.update(correct=len(true & guessed), found=len(guessed), wanted=len(true))
    return Matches(**tally).shares()
