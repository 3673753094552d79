"""Training a matcher on pairs."""

from dataclasses import replace

import numpy as np

from ruisui.arrays import Counts, Floats
from ruisui.progress import log
from ruisui.sentences.analysis import Analysis, Features, KnownTrees, numbered
from ruisui.sentences.anchors import make_anchors
from ruisui.sentences.autoencoder import Objective
from ruisui.sentences.examples import Examples
from ruisui.sentences.labels import Scale
from ruisui.sentences.matcher import Matcher
from ruisui.sentences.retraining import Retraining
from ruisui.sentences.scorer import Scorer
from ruisui.sentences.vocabulary import Vocabulary

_FOLDS = 4
_MOST_SCORED = 40_000  # pairs. That is plenty for the scorer's few hundred weights
_MOST_UNLABELLED = 20_000  # texts that the autoencoder draws its sample from


def fit_matcher(
    matcher: Matcher, examples: Examples, known: KnownTrees, objective: Objective, random: np.random.Generator
) -> Matcher:
    """Train `matcher`'s autoencoder on all the texts, and the rest on the pairs that have labels."""
    pairs, numbers = examples.rated()
    scale = Scale.of(numbers, examples.origin) if pairs else None

    texts = sorted({text for row in examples.texts for text in row})
    sample = matcher.analyse([texts[row] for row in random.permutation(len(texts))[:_MOST_UNLABELLED]], known)
    sample.words.check_coverage(sample.sentences, examples.origin)
    depths = sample.depths if known or matcher.parser else None
    matcher.autoencoder.fit(sample.sentences, sample.words, depths, objective, random)
    if not scale:
        log.info("There are no labelled pairs, so scores will come from the word vectors and the spelling alone.")
        return matcher

    kind = f"graded from {scale.low:g} to {scale.high:g}" if scale.is_graded else "labelled yes or no"
    log.info(f"Learning from {len(pairs):,} pairs {kind}.")
    if lacking := len(examples.texts) - len(pairs):
        log.warning(f"{lacking:,} pairs lack a label or a sentence, and train only the autoencoder.")
    retraining, features, targets = cross_fitted(matcher, pairs, scale.shares(numbers), known, random)
    return replace(matcher, retraining=retraining, scorer=Scorer.fit(features, targets, random), scale=scale)


def cross_fitted(
    matcher: Matcher, pairs: list[tuple[str, ...]], targets: Floats, known: KnownTrees, random: np.random.Generator
) -> tuple[Retraining, Features, Floats]:
    """Word vectors retrained on all the pairs, and the features and targets for a scorer.

    A pair's features come from vectors that were retrained without it, or the scorer would trust them too much.
    """
    anchors, anchor_targets = make_anchors(pairs, targets, matcher.lexicon, random)
    texts, rows = numbered(pairs + anchors)
    analysis, targets = matcher.analyse(texts, known), np.append(targets, anchor_targets)
    real = np.arange(len(pairs))
    scored = np.array_split(random.permutation(len(rows))[:_MOST_SCORED], _FOLDS)
    parts = []
    for fold in scored:
        others = np.setdiff1d(real, fold)
        meanings = _retrained(analysis, rows[others], targets[others], random).meanings(analysis.words)
        parts.append(analysis.features(rows[fold], meanings))
    features = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return _retrained(analysis, rows[real], targets[real], random), features, targets[np.concatenate(scored)]


def _retrained(analysis: Analysis, pairs: Counts, targets: Floats, random: np.random.Generator) -> Retraining:
    sentences, words = analysis.sentences, analysis.words
    vocabulary = Vocabulary(dict.fromkeys(words.keys[each] for each in np.unique(sentences.ids)))
    retraining = Retraining.untrained(words.units.shape[1], vocabulary)
    retraining.fit(sentences, words, pairs, targets, random)
    return retraining
