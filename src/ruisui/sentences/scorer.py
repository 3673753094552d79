"""From a pair's features to a score between 0 and 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ruisui.arrays import Floats
from ruisui.sentences.analysis import Features
from ruisui.sentences.network import Weights
from ruisui.sentences.pooling import SUMMARIES

_PRIORS = {"cells": 0.15, "minima": 0.4}  # how far each of these many columns is trusted, where the others have 1
_LANDMARKS = 300
_SHARPNESS = 0.6
_KERNEL_PRIOR = 8
_PENALTY = 40
_FURTHEST = 5  # standard deviations


@dataclass(frozen=True, eq=False)
class Scorer:
    """Logistic regression, which is a softmax over two classes, on the features and on their likeness to landmarks.

    The landmarks are some of the training pairs (Nyström's method). They let features count together.
    """

    weights: Weights

    @classmethod
    def fit(cls, features: Features, targets: Floats, random: np.random.Generator) -> Self:
        """A target between 0 and 1 counts as that much of a yes, and the rest of a no."""
        from sklearn.linear_model import LogisticRegression

        columns = np.hstack(list(features.values()))
        priors = np.concatenate([np.full(group.shape[1], _PRIORS.get(name, 1)) for name, group in features.items()])
        weights = {"mean": columns.mean(axis=0), "spread": columns.std(axis=0) + 0.02, "priors": priors.astype("f4")}
        scorer = cls(weights)
        scaled = scorer._scaled(features)
        weights["landmarks"] = random.permutation(scaled)[:_LANDMARKS]
        values, axes = np.linalg.eigh(scorer._likeness(weights["landmarks"]).astype(np.float64))
        whitening = _KERNEL_PRIOR * axes / np.sqrt(np.maximum(values, 1e-3))
        inputs = np.hstack([scaled, scorer._likeness(scaled) @ whitening])
        yes, no = np.flatnonzero(targets > 0), np.flatnonzero(targets < 1)
        regression = LogisticRegression(C=1 / _PENALTY, solver="newton-cholesky").fit(
            inputs[np.append(yes, no)],
            np.arange(len(yes) + len(no)) < len(yes),
            np.append(targets[yes], 1 - targets[no]),
        )
        linear, kernel = np.split(regression.coef_[0], [len(priors)])
        weights["coefficients"] = np.concatenate([linear, whitening @ kernel, regression.intercept_], dtype=np.float32)
        return scorer

    def __call__(self, features: Features) -> Floats:
        scaled, coefficients = self._scaled(features), self.weights["coefficients"]
        logits = np.hstack([scaled, self._likeness(scaled)]) @ coefficients[:-1] + coefficients[-1]
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))

    def _scaled(self, features: Features) -> Floats:
        standard = (np.hstack(list(features.values())) - self.weights["mean"]) / self.weights["spread"]
        return np.asarray(standard.clip(-_FURTHEST, _FURTHEST) * self.weights["priors"])

    def _likeness(self, scaled: Floats) -> Floats:
        landmarks, priors = self.weights["landmarks"], self.weights["priors"]
        squares = np.vecdot(scaled, scaled)[:, None] - 2 * scaled @ landmarks.T + np.vecdot(landmarks, landmarks)
        return np.asarray(np.exp(-_SHARPNESS / (priors @ priors) * squares))


def unsupervised(features: Features) -> Floats:
    """With no labels: the mean of the shared spelling, three similarities of words and, at half weight, phrases."""
    phrases = features["nodes"][:, SUMMARIES - 1 :: SUMMARIES].mean(axis=1)
    return np.asarray((features["overlap"][:, 0] + features["words"][:, :3].sum(axis=1) + phrases / 2).clip(0) / 4.5)
