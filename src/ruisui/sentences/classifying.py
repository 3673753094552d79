"""Training a classifier on labelled texts or trees."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ruisui.arrays import Ids
from ruisui.errors import InputError
from ruisui.limits import MAX_LABELS
from ruisui.progress import log
from ruisui.sentences.classifier import Classifier
from ruisui.sentences.committee import Committee, LabelledText
from ruisui.sentences.forest import Forest
from ruisui.sentences.labeller import UNLABELLED, Kind
from ruisui.sentences.lexicon import Words
from ruisui.sentences.model import Model
from ruisui.sentences.tokens import Sentences
from ruisui.sentences.trees import Tree
from ruisui.text.tables import listed


def labels_of(trees: Sequence[Tree], origin: str) -> list[str]:
    labels = sorted({label for tree in trees for label in tree.labels.values()})
    if not 2 <= len(labels) <= MAX_LABELS:
        raise InputError(
            f"A classifier needs from 2 to {MAX_LABELS:,} different labels, and {origin} has {len(labels):,}"
            f"{''.join(f', such as {label!r:.40}' for label in labels[:1])}. "
            "Name the column of texts and then that of labels with --columns."
        )
    return labels


def fit_classifier(
    model: Model,
    trees: Sequence[Tree],
    labels: list[str],
    text: tuple[Sentences, Words, Ids],
    kind: Kind,
    epochs: int | None,
    random: np.random.Generator,
) -> Classifier:
    """`trees` gives the labels of spans, and `text` the same sentences with the trees to compose them by."""
    sentences, words, depths = text
    roots = Counter(tree.labels.get((0, len(tree.words))) for tree in trees)
    shares = np.array([roots[label] + 0.5 for label in labels], np.float32)
    log.info(f"Learning {len(labels):,} labels from {len(trees) - roots[None]:,} texts: {listed(labels)}.")
    if roots[None]:
        log.warning(f"{roots[None]:,} more texts have no label.")

    classes = {label: number for number, label in enumerate(labels)}
    of_spans = {
        (offset + start, offset + stop): classes[label]
        for tree, offset in zip(trees, sentences.starts.tolist(), strict=False)
        for (start, stop), label in tree.labels.items()
    }
    forest = Forest.of(depths)
    of_nodes = np.array([of_spans.get(span, UNLABELLED) for span in zip(*forest.spans.T.tolist(), strict=True)])
    of_forks = np.full(forest.leaves, UNLABELLED)
    of_forks[forest.forks] = of_nodes[forest.phrases]

    labelled = LabelledText(sentences, words, depths, of_nodes[: forest.leaves], of_forks)
    committee = Committee.fit(labelled, len(labels), kind, epochs, random)
    shared = model.lexicon, model.autoencoder, model.parser, model.history
    return Classifier(*shared, committee, labels, shares / shares.sum())
