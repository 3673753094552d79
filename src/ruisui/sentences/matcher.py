"""The model that says whether two sentences mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.matches import Matches
from ruisui.progress import bar, log
from ruisui.sentences.analysis import Analysis, KnownTrees, known_trees, numbered
from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.examples import read_examples
from ruisui.sentences.explanation import Explanation
from ruisui.sentences.labels import Scale
from ruisui.sentences.lexicon import Lexicon, are_marks
from ruisui.sentences.model import Model
from ruisui.sentences.records import Source
from ruisui.sentences.retraining import Retraining
from ruisui.sentences.scorer import Scorer, unsupervised
from ruisui.sentences.treebank import read_sentences, read_trees
from ruisui.sentences.wording import wording
from ruisui.text.reading import Corpus
from ruisui.vectors import Vectors
from ruisui.vectors.units import blocks, normalise

_BATCH_PAIRS = 4_096
_HIGHEST = np.float32(0.999)  # 1 is kept for the same wording
_LEAST_GRADE = 0.7  # of a paraphrase. On the usual scale to 5, that lies between "roughly" and "mostly" equivalent
_LEAST_UNSUPERVISED = 0.72


@dataclass(frozen=True, eq=False, repr=False)
class Matcher(Model):
    KIND: ClassVar[str] = "sentence matcher"

    autoencoder: Autoencoder
    retraining: Retraining
    scorer: Scorer | None = None
    scale: Scale | None = None
    """Of the training labels. Without any, there is no scorer either."""

    @classmethod
    def untrained(cls, lexicon: Lexicon) -> Self:
        """It has only the word vectors to go by, and a phrase is the mean of its two parts."""
        return cls(lexicon, Autoencoder.untrained(lexicon), None, {}, Retraining.untrained(lexicon.vectors.dim))

    @property
    def threshold(self) -> float:
        """The least score of a paraphrase."""
        return _LEAST_UNSUPERVISED if not self.scale else _LEAST_GRADE if self.scale.is_graded else 0.5

    def similarity(self, first: str, second: str) -> float:
        if not (isinstance(first, str) and isinstance(second, str)):
            raise InputError(f"Two strings are needed, not {first!r:.40} and {second!r:.40}.")
        return float(self.scores([(first, second)])[0])

    def compare(
        self, pairs: Source, *, trees: PathLike | None = None, columns: Sequence[str] = (), encoding: str | None = None
    ) -> Floats:
        """A score from 0 to 1 for each pair. `trees` is a treebank, whose trees are used for the sentences in it."""
        texts = read_examples(pairs, 2, False, columns, encoding).texts
        return self.scores(texts, self.known_trees(trees, texts, encoding))

    def scores(self, pairs: Sequence[Sequence[str]], known: KnownTrees | None = None) -> Floats:
        """As `compare`, for pairs that have been read."""
        with self.limiting_threads():
            if len(pairs) <= _BATCH_PAIRS:
                return self._scores(pairs, known)
            scores = []
            with bar("Comparing", len(pairs), "pairs") as advance:
                for start in range(0, len(pairs), _BATCH_PAIRS):
                    scores.append(self._scores(pairs[start : start + _BATCH_PAIRS], known))
                    advance(len(scores[-1]))
            return np.concatenate(scores)

    def _scores(self, pairs: Sequence[Sequence[str]], known: KnownTrees | None) -> Floats:
        if not pairs:
            return np.empty(0, np.float32)
        texts, rows = numbered(pairs)
        analysis = self.analyse(texts, known)
        features = analysis.features(rows, self.retraining.meanings(analysis.words))
        scores = np.minimum((self.scorer or unsupervised)(features), _HIGHEST)
        scores[analysis.sentences.lengths[rows].min(axis=1) == 0] = 0
        wordings = list(map(wording, texts))
        scores[[wordings[a] == wordings[b] for a, b in rows.tolist()]] = 1
        return scores

    def analyse(self, texts: Sequence[str], known: KnownTrees | None = None) -> Analysis:
        marked = self.lexicon.read(texts)
        return Analysis(marked, self.lexicon.look_up(marked.forms), self.autoencoder, self.parser, known or {})

    def known_trees(self, path: PathLike | None, pairs: Sequence[Sequence[str]], encoding: str | None) -> KnownTrees:
        if path is None:
            return {}
        known, texts = known_trees(read_trees(path, encoding), self.lexicon), sorted(set().union(*pairs))
        analysis = self.analyse(texts)
        found = sum(analysis.keys(row) in known for row in range(len(texts)))
        if texts and not found:
            raise InputError(
                f"No tree in {path} has the words of any of the sentences. Check that it is the right file."
            )
        report = log.info if found == len(texts) else log.warning
        report(f"{path} has trees for {found:,} of the {len(texts):,} sentences. The model builds any others.")
        return known

    def explain(self, first: str, second: str, known: KnownTrees | None = None) -> Explanation:
        """The score, the phrases that matched, and the distances behind them."""
        score = float(self.scores([(first, second)], known)[0])
        return Explanation.of(score, self.analyse([first, second], known))

    def evaluate(
        self, data: Source, *, trees: PathLike | None = None, columns: Sequence[str] = (), encoding: str | None = None
    ) -> dict[str, Any]:
        """Accuracy and F1 for pairs labelled yes or no; correlations for graded ones."""
        examples = read_examples(data, 2, True, columns, encoding)
        texts, numbers = examples.rated()
        if not texts:
            raise InputError(f"{examples.origin} has no labelled pairs to test on. Add labels, or use compare.")
        scale = Scale.of(numbers, examples.origin)
        scores = self.scores(texts, self.known_trees(trees, texts, encoding))
        counts = {"pairs": len(texts), "skipped": len(examples.texts) - len(texts)}
        if scale.is_graded:
            from scipy.stats import pearsonr, spearmanr

            tests = {"spearman": spearmanr, "pearson": pearsonr}
            return counts | {
                name: float(test(scores, numbers)[0]) if np.ptp(scores) else 0 for name, test in tests.items()
            }
        true, guessed = numbers == scale.high, scores >= self.threshold
        tallies = (int(each.sum()) for each in (true & guessed, guessed, true))
        return counts | {"accuracy": float(np.mean(true == guessed)), **Matches(*tallies).shares()}

    def embed(self, texts: Corpus, *, encoding: str | None = None, column: str | None = None) -> Floats:
        """A cheap unit vector for each line: the weighted sum of its words. A line with no words has zeros."""
        return self.units(read_sentences(texts, encoding, column))

    def units(self, texts: Sequence[str]) -> Floats:
        """As `embed`, for texts that have been read."""
        sentences, dim = self.lexicon.read(self.lexicon.split.clipped(texts)), self.lexicon.vectors.dim
        sentences = sentences.keeping(~are_marks(sentences.forms)[sentences.ids])
        sums = np.zeros((len(texts), dim), np.float32)
        for block in blocks(len(sentences.forms), dim // 8 + 1):  # a large collection has too many forms to hold
            places = np.flatnonzero((sentences.ids >= block.start) & (sentences.ids < block.stop))
            meanings = self.retraining.meanings(self.lexicon.look_up(sentences.forms[block]))
            meanings.add_to(sums, sentences.owners[places], sentences.ids[places] - block.start)
        for block in blocks(*sums.shape):
            sums[block] = normalise(sums[block])
        return sums

    def word_vectors(self) -> Vectors:
        """The word vectors as training left them. Words that only the pairs had come last."""
        given = self.lexicon.vectors
        words = given.words + [key for key in self.retraining.vocabulary.keys if key not in given.index]
        looked_up = (self.lexicon.look_up(words[block]) for block in blocks(len(words), given.dim))
        matrix = np.concatenate([self.retraining.meanings(each).units for each in looked_up])
        counts = None if given.counts is None else np.pad(given.counts, (0, len(words) - len(given)), constant_values=1)
        return Vectors(words, matrix, counts, given.tokenizer, history={"retraining": dict(self.history)})
