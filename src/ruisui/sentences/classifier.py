"""The model that gives a text, and each phrase of it, a label such as a sentiment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import bar, log
from ruisui.sentences.committee import Committee
from ruisui.sentences.examples import read_examples
from ruisui.sentences.forest import Forest
from ruisui.sentences.labels import number_of
from ruisui.sentences.model import Model
from ruisui.sentences.records import Lines, Source, opened
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.treebank import holds_trees, read_sentences, read_trees
from ruisui.text.reading import Corpus

_BATCH_TEXTS = 8_192
_BATCH_TOKENS = 2_000


class Phrase(NamedTuple):
    text: str
    start: int
    stop: int
    """In tokens, marks among them."""
    label: str
    probability: float


class Prediction(NamedTuple):
    label: str
    probabilities: dict[str, float]
    phrases: list[Phrase]
    """If they were asked for: from the whole text down to its words, each before its parts."""


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Model):
    KIND: ClassVar[str] = "sentence classifier"

    committee: Committee
    labels: list[str]
    shares: Floats
    """Of the training texts, for each label. They are the answer for an empty text."""

    def classify(
        self, texts: Corpus, *, by_phrase: bool = False, encoding: str | None = None, column: str | None = None
    ) -> list[Prediction]:
        """A prediction for each line of a file, record of a table or item of a list."""
        return self.predict(read_sentences(texts, encoding, column), by_phrase)

    def predict(self, texts: Sequence[str], by_phrase: bool = False) -> list[Prediction]:
        """As `classify`, for texts that have been read."""
        predictions = [self._prediction(self.shares, []) for _ in texts]
        with bar("Classifying", len(texts), "texts") as advance, self.limiting_threads():
            for start in range(0, len(texts), _BATCH_TEXTS):
                for rows, some, forest, found in self._run(texts[start : start + _BATCH_TEXTS]):
                    listed = self._phrases(some, forest, found) if by_phrase else [[] for _ in rows]
                    for row, root, below in zip(rows.tolist(), found[forest.roots], listed, strict=True):
                        predictions[start + row] = self._prediction(root, below)
                    advance(len(rows))
        return predictions

    def evaluate(
        self, data: Source, *, trees: PathLike | None = None, columns: Sequence[str] = (), encoding: str | None = None
    ) -> dict[str, Any]:
        """Accuracy on whole texts. Of a treebank only the words are used, and the model builds its own trees.

        With three or more labels that are numbers, `polarity_accuracy` is for telling the upper ones from the lower.
        """
        self._refuse(trees=trees)
        source = opened(data, encoding)
        if isinstance(source, Lines) and holds_trees(source):
            rows = [(" ".join(tree.words), tree.labels.get((0, len(tree.words)), "")) for tree in read_trees(source)]
        else:
            _, texts, labels = read_examples(source, 1, True, columns)
            rows = [(text, label) for (text,), label in zip(texts, labels or (), strict=False)]
        if not (labelled := [row for row in rows if row[1]]):
            raise InputError("There are no labelled texts to test on. Add a column of labels, or use classify.")
        truth, predictions = [label for _, label in labelled], self.predict([text for text, _ in labelled])
        if foreign := sorted(set(truth) - set(self.labels)):
            log.warning(
                f"The model has no label '{foreign[0]:.40}', so it is wrong on those texts. It has {self.labels}."
            )
        accuracy = np.mean([each.label == label for each, label in zip(predictions, truth, strict=True)])
        counts = {"texts": len(labelled), "skipped": len(rows) - len(labelled)}
        return counts | {"accuracy": float(accuracy), **self._polarity(predictions, truth)}

    def _polarity(self, predictions: list[Prediction], truth: list[str]) -> dict[str, Any]:
        numbers = [number for number in map(number_of, self.labels) if number is not None]
        if len(numbers) < max(3, len(self.labels)):
            return {}
        sides = dict(zip(self.labels, np.sign(np.array(numbers) - (min(numbers) + max(numbers)) / 2), strict=True))
        tested = sorted(set(truth) & set(sides), key=lambda label: number_of(label) or 0)
        is_of_sides = len(tested) == len(set(truth)) == 2  # a test of just the two, as 0 and 1
        true_sides = dict(zip(tested, (-1, 1), strict=True)) if is_of_sides else sides
        right = [
            true_sides[label] * sum(sides[name] * share for name, share in each.probabilities.items()) > 0
            for each, label in zip(predictions, truth, strict=True)
            if true_sides.get(label)
        ]
        return {"polar_texts": len(right), "polarity_accuracy": float(np.mean(right))} if right else {}

    def _run(self, texts: Sequence[str]) -> Iterator[tuple[Counts, Sentences, Forest, Floats]]:
        """Batches of the texts that are not empty, with every node's probabilities."""
        sentences = self.lexicon.read(self.lexicon.split.clipped(texts))
        words = self.lexicon.look_up(sentences.forms)
        depths, own = self.depths(sentences, words), self.committee.rows(sentences, words)
        for batch in sentences.batches(_BATCH_TOKENS):
            rows = batch[sentences.lengths[batch] > 0]
            some, places = sentences.take(rows)
            forest = Forest.of(depths[places])
            yield rows, some, forest, self.committee.probabilities(forest, words.units[some.ids], own[places])

    def _prediction(self, probabilities: Floats, phrases: list[Phrase]) -> Prediction:
        shares = dict(zip(self.labels, probabilities.tolist(), strict=True))
        return Prediction(max(shares, key=shares.__getitem__), shares, phrases)

    def _phrases(self, sentences: Sentences, forest: Forest, probabilities: Floats) -> list[list[Phrase]]:
        order, starts = forest.by_sentence(sentences.starts)
        lists = []
        for row, nodes in enumerate(np.split(order, starts[1:-1]) if len(sentences) else ()):
            tokens, spans, found = sentences[row], forest.spans[nodes] - sentences.starts[row], probabilities[nodes]
            columns = zip(spans.tolist(), found.argmax(axis=1).tolist(), found.max(axis=1).tolist(), strict=True)
            phrases = [Phrase(" ".join(tokens[a:b]), a, b, self.labels[best], share) for (a, b), best, share in columns]
            lists.append(sorted(phrases, key=lambda phrase: (phrase.start, -phrase.stop)))
        return lists
