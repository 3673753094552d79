"""The back-off n-gram model, whichever way it was estimated."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from ruisui.arrays import Floats, Ids
from ruisui.lm.model import LanguageModel
from ruisui.lm.results import LN_10
from ruisui.lm.trie import Trie
from ruisui.lm.vocabulary import END, Vocabulary


class NgramModel(LanguageModel):
    """p(w | h) is that of the n-gram hw if the model has it, and otherwise backoff(h) p(w | h less its first word)."""

    def __init__(self, vocabulary: Vocabulary, trie: Trie, history: Mapping[str, Any]) -> None:
        super().__init__(vocabulary, history)
        self.trie = trie

    @property
    def order(self) -> int:
        return len(self.trie.sizes)

    def info(self) -> dict[str, Any]:
        return {**super().info(), "order": self.order, "ngrams": list(self.trie.sizes)}

    def log_probabilities(self, ids: Ids) -> Floats:
        return self._kernel(np.ascontiguousarray(ids, np.int32))

    @cached_property
    def _kernel(self) -> Callable[[Ids], Floats]:
        from ruisui.lm import lookup  # here, since it loads Numba

        trie = self.trie
        return partial(lookup.score, self.order, trie.starts, trie.backoffs, trie.words, trie.logs)

    def distribution(self, line: Ids) -> Floats:
        trie, history = self.trie, [END, *line[-self.order :].tolist()]
        found = (self._find(history[-length:]) for length in range(1, min(self.order - 1, len(history)) + 1))
        contexts = [context for context in found if context is not None]
        backoffs = trie.backoffs[contexts]
        probabilities: Floats = self._unigrams * np.exp(LN_10 * backoffs.sum())
        for longer, context in enumerate(contexts, 1):
            ngrams = slice(*trie.starts[context : context + 2])
            probabilities[trie.words[ngrams]] = np.exp(LN_10 * (trie.logs[ngrams] + backoffs[longer:].sum()))
        return probabilities

    @cached_property
    def _unigrams(self) -> Floats:
        return np.asarray(np.exp(LN_10 * self.trie.logs[: len(self.vocabulary)]))

    def _find(self, ids: list[int]) -> int | None:
        ngram, words = ids[0], self.trie.words
        for word in ids[1:]:
            start, stop = self.trie.starts[ngram : ngram + 2].tolist()
            ngram = bisect_left(words.data, word, start, stop)
            if ngram == stop or words[ngram] != word:
                return None
        return ngram
