"""What every language model does. A kind of model supplies two methods, and the rest follows from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.lm import sampling
from ruisui.lm.results import Evaluation, LineScores, Prediction, WordScore, word_scores
from ruisui.lm.vocabulary import END_MARK, Vocabulary
from ruisui.text.reading import Corpus, Document, Reading

if TYPE_CHECKING:
    from ruisui.lm.networks.features import Features
    from ruisui.vectors import Vectors


class LanguageModel(ABC):
    """Scores are base-10 logarithms, as in ARPA files. Each line is scored alone, and its end is a token.

    A `sentence` is a string or a list of tokens. A `text` is a corpus: a path, or an iterable of sentences.
    `features` are for a model that was trained with some, and have a row for each line with a word.
    """

    def __init__(self, vocabulary: Vocabulary, history: Mapping[str, Any]) -> None:
        self.vocabulary = vocabulary
        self.history = dict(history)

    @abstractmethod
    def log_probabilities(self, ids: Ids) -> Floats:
        """log10 of each id's probability, given those before it on its line. Threads may call this at the same time.

        The ids are whole lines of any length, each with `END` after it.
        """

    @abstractmethod
    def distribution(self, line: Ids) -> Floats:
        """The probability of each word of the vocabulary after the ids that begin a line, in a new array."""

    def scorer(self, features: "Features") -> Callable[[Ids], Floats]:
        """`log_probabilities` for the lines that go with these rows."""
        raise InputError("This model takes no features. Train one with --method log-bilinear --features FILE.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.history.get('method')}, {len(self.vocabulary):,} words>"

    def info(self) -> dict[str, Any]:
        """What the model holds, and how it was made."""
        return {**self.history, "words": len(self.vocabulary), "tokenizer": self.vocabulary.tokenizer.name}

    def score(self, sentence: Document) -> float:
        """The log probability of one sentence."""
        words = [*self.vocabulary.split(sentence), END_MARK]
        return sum(self.log_probabilities(self.vocabulary.encode(words)).tolist(), 0.0)

    def score_words(self, sentence: Document) -> list[WordScore]:
        """The log probability of each word of one sentence, and of its end."""
        words = [*self.vocabulary.split(sentence), END_MARK]
        logs, index = self.log_probabilities(self.vocabulary.encode(words)), self.vocabulary.index
        return list(word_scores(words, logs, [word not in index for word in words]))

    def score_lines(
        self,
        text: Corpus,
        *,
        features: "Features | None" = None,
        encoding: str | None = None,
        column: str | None = None,
        threads: int = 0,
    ) -> LineScores:
        """A score for each line of a file, row of a table or item of a list, blank or not."""
        from ruisui.lm import scoring

        return scoring.score_lines(self, text, features, Reading(encoding=encoding, column=column), threads)

    def score_lines_by_word(
        self, text: Corpus, *, encoding: str | None = None, column: str | None = None, threads: int = 0
    ) -> Iterator[list[WordScore]]:
        """Yield what `score_words` gives for each of the lines that `score_lines` would score."""
        from ruisui.lm import scoring

        return scoring.score_words(self, text, Reading(encoding=encoding, column=column), threads)

    def evaluate(
        self,
        text: Corpus,
        *,
        features: "Features | None" = None,
        encoding: str | None = None,
        column: str | None = None,
        threads: int = 0,
    ) -> Evaluation:
        """The perplexity of a text. It is read as a training corpus is, so blank lines do not count."""
        from ruisui.lm import scoring

        return scoring.evaluate(self, text, features, Reading(encoding=encoding, column=column), threads)

    def predict(self, start: Document = "", k: int = 10) -> list[Prediction]:
        """The likeliest words after the start of a sentence."""
        return sampling.predict(self, start, k)

    def generate(
        self,
        start: Document = "",
        *,
        lines: int = 1,
        max_words: int = 100,
        temperature: float = 1.0,
        seed: int | None = None,
    ) -> list[str]:
        """Sample sentences that begin with `start`. A temperature of 0 always takes the likeliest word."""
        return sampling.generate(self, start, lines, max_words, temperature, np.random.default_rng(seed))

    def vectors(self) -> "Vectors":
        """The word vectors that a neural model learned, without those of `</s>` and `<unk>`."""
        raise InputError(f"A {self.history.get('method')} model has no word vectors. Use one of --method nnlm or rnn.")

    def save(self, path: PathLike) -> None:
        """Write a model file, or ARPA if the name has `.arpa` in it."""
        from ruisui.lm import saving

        saving.write(self, path, as_arpa=saving.names_arpa(path))

    def export(self, path: PathLike) -> None:
        """Write ARPA, or a model file if the name ends in `.ruisui`."""
        from ruisui.lm import saving

        saving.write(self, path, as_arpa=not saving.names_model(path))
