"""Texts to vectors, as a step of a scikit-learn pipeline."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ruisui import api
from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.text.tokenizer import Tokenizer
from ruisui.vectors import Vectors
from ruisui.vectors.units import inverse_norms, normalise


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each text, or list of tokens, into the mean direction of its known words, at unit length.

    Args:
        vectors: Vectors or the path of a vector file. With none, `fit` trains on the texts that it is given.
        train_options: Options for `ruisui.train`, such as `{"dim": 100}`.
        tokenizer: The name of a tokeniser to use in place of the vectors' own. Imported vectors use `words`.
    """

    def __init__(
        self,
        vectors: Vectors | PathLike | None = None,
        *,
        train_options: Mapping[str, Any] | None = None,
        tokenizer: str | None = None,
    ) -> None:
        self.vectors = vectors
        self.train_options = train_options
        self.tokenizer = tokenizer

    def fit(self, texts: Iterable[Any], y: object = None) -> Self:
        if self.vectors is None:
            named = {"tokenizer": self.tokenizer} if self.tokenizer else {}
            self.vectors_ = api.train(_documents(texts), **{**(self.train_options or {}), **named})
        else:
            self.vectors_ = self.vectors if isinstance(self.vectors, Vectors) else api.load(self.vectors)
        # A vector file does not say how its text was split, and splitting at spaces would lose `end.` and `(this`.
        name = self.tokenizer or ("words" if "imported" in self.vectors_.history else self.vectors_.tokenizer.name)
        own = self.vectors_.tokenizer
        self.tokenizer_ = own if name == own.name else Tokenizer(name, keep_case=True)
        return self

    def fit_transform(self, texts: Iterable[Any], y: object = None) -> Floats:
        documents = _documents(texts)  # they may be a generator
        return self.fit(documents).transform(documents)

    def transform(self, texts: Iterable[Any]) -> Floats:
        check_is_fitted(self)
        vectors = self.vectors_

        @cache
        def row_of(token: str) -> int | None:
            row = vectors.row(token)
            return vectors.row(token.lower()) if row is None and self.tokenizer_ is not vectors.tokenizer else row

        rows: list[int] = []
        ends = [0]
        for document in _documents(texts):
            tokens = self.tokenizer_(document) if isinstance(document, str) else document
            rows += [row for row in map(row_of, tokens) if row is not None]
            ends.append(len(rows))
        used, columns = np.unique(np.array(rows, np.int64), return_inverse=True)
        bags = csr_array((np.ones(len(rows), np.float32), columns, ends), shape=(len(ends) - 1, len(used)))
        sums = bags @ normalise(vectors.matrix[used])
        if empty := np.count_nonzero(inverse_norms(sums) == 0):
            log.warning(f"{empty:,} of {len(sums):,} texts have no known word, so their vectors are zero.")
        return normalise(sums)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array([f"textvectorizer{column}" for column in range(self.vectors_.dim)], object)

    def __sklearn_clone__(self) -> Self:
        # Vectors never change, so a search over parameters need not copy them for each fold.
        return type(self)(**self.get_params(deep=False))


def _documents(texts: Any) -> list[Any]:
    """Texts or token lists, with an empty text for each missing value."""
    if isinstance(texts, str | bytes | Mapping):
        raise InputError(f"Expected a list of texts, but got {texts!r:.60}. Put a single text in a list.")
    if getattr(texts, "ndim", 1) == 2:
        if texts.shape[1] != 1:
            raise InputError(f"Expected one column of texts, but got {texts.shape[1]}. Select the column first.")
        texts = np.asarray(texts, object)[:, 0]
    documents = [text if isinstance(text, str) else _tokens(text) for text in texts]
    is_split = any(isinstance(document, list) for document in documents)
    return [([] if is_split else "") if document is None else document for document in documents]


def _tokens(document: Any) -> list[str] | None:
    if isinstance(document, Iterable) and not isinstance(document, bytes):
        return list(map(str, document))
    if str(document) in ("None", "nan", "<NA>"):
        return None
    raise InputError(f"{document!r:.60} is neither a text nor a list of tokens. Convert the column to strings.")
