"""From a corpus to a language model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from ruisui.errors import InputError, whole_number
from ruisui.files import PathLike
from ruisui.limits import MAX_ORDER
from ruisui.lm.model import LanguageModel
from ruisui.lm.networks.features import Features
from ruisui.lm.networks.settings import NEURAL, flag, methods_with
from ruisui.lm.ngram import NgramModel
from ruisui.text.reading import Corpus, Reading
from ruisui.threads import thread_count

if TYPE_CHECKING:
    from ruisui.lm.batches import Batch
    from ruisui.lm.corpus import TrainingText
    from ruisui.vectors import Vectors

Method: TypeAlias = Literal["kneser-ney", "katz", "nnlm", "rnn", "log-bilinear"]

_DEFAULT_ORDERS = {"kneser-ney": 5, "katz": 3}  # Katz trusts rare long n-grams too much


def train(
    corpus: Corpus,
    *,
    method: Method = "kneser-ney",
    order: int | None = None,
    prune: Sequence[int] = (),
    valid: Corpus | None = None,
    vectors: "Vectors | None" = None,
    dim: int | None = None,
    hidden: int | None = None,
    layers: int | None = None,
    cell: Literal["lstm", "elman"] | None = None,
    direct: bool | None = None,
    cache: int | None = None,
    shortlist: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    dropout: float | None = None,
    weight_decay: float | None = None,
    features: Features | None = None,
    valid_features: Features | None = None,
    checkpoint: PathLike | None = None,
    seed: int | None = None,
    min_count: int = 1,
    tokenizer: str = "auto",
    keep_case: bool = False,
    lemmas: bool = False,
    user_dictionary: PathLike | None = None,
    encoding: str | None = None,
    column: str | None = None,
    threads: int = 0,
) -> LanguageModel:
    """Train a language model. Each keyword is the option of the same name in `ruisui lm train --help`.

    `corpus` is a file, folder or glob, or an iterable of `Path`s, texts or token lists. Settings that are left as None
    are chosen to suit its size. `checkpoint` is a file in which a neural run keeps its progress, and resumes from.
    """
    settings = _given(order=order, dim=dim, hidden=hidden, layers=layers, cell=cell, direct=direct, cache=cache)
    settings |= _given(shortlist=shortlist, epochs=epochs, lr=lr, dropout=dropout, weight_decay=weight_decay, seed=seed)
    extras = _given(vectors=vectors, features=features, valid_features=valid_features, checkpoint=checkpoint)
    is_pruned = not isinstance(prune, Iterable) or any(prune)
    _check_options(method, settings | extras | _given(valid=valid, prune=is_pruned or None))
    reading = Reading(tokenizer, keep_case, False, lemmas, user_dictionary, encoding, column, min_count)
    threads = thread_count(threads)

    from ruisui.lm.corpus import read_corpus
    from ruisui.lm.scoring import read_whole
    from ruisui.text.sources import Rows, Sources

    learn: Callable[[TrainingText, Batch | None], LanguageModel]
    if method in NEURAL:
        from ruisui.lm.networks.training import Trainer

        learn = Trainer(method, settings, threads, **extras).train
    else:
        thresholds = _thresholds(_DEFAULT_ORDERS[method] if order is None else order, prune)
        learn = partial(_estimate, method, thresholds, threads)

    open_text = Sources if features is None else Rows
    valid_sources = None if valid is None else open_text(valid, reading)  # a wrong path is refused before any reading
    text = read_corpus(open_text(corpus, reading), reading, threads)
    return learn(text, read_whole(text.vocabulary, valid_sources, threads, "--valid") if valid_sources else None)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _check_options(method: str, given: Mapping[str, Any]) -> None:
    if method not in get_args(Method):
        raise InputError(f"There is no method {method!r}. Choose {', '.join(get_args(Method))}.")
    for name in given:
        if method not in (methods := methods_with(name)):
            raise InputError(
                f"{flag(name)} is for --method {' or '.join(methods)}, and the method is {method}. Change one of them."
            )
    if "shortlist" in given and (given.get("cache") or "features" in given):
        raise InputError("--shortlist works with neither --cache nor --features. Leave one of them out.")
    if ("valid_features" in given) != ("valid" in given and "features" in given):
        raise InputError("--valid-features has a row for each line of --valid. Give both or neither with --features.")


def _estimate(
    method: str, thresholds: list[int], threads: int, text: "TrainingText", held_out: "Batch | None"
) -> NgramModel:
    from ruisui.lm.estimation import ngram_model
    from ruisui.lm.scoring import record_held_out

    model = ngram_model(text, method, thresholds, threads)
    if held_out:
        record_held_out(model, held_out, model.log_probabilities(held_out.ids))
    return model


def _thresholds(order: int, prune: Sequence[int]) -> list[int]:
    """A pruning threshold for each order. The last one given serves the rest."""
    whole_number("--order", order, most=MAX_ORDER)
    given = (list(prune) if isinstance(prune, Iterable) else [prune]) or [0]
    are_counts = all(isinstance(threshold, Integral) for threshold in given)
    if not are_counts or given[0] != 0 or len(given) > order or any(a > b for a, b in pairwise(given)):
        raise InputError(
            f"--prune is {','.join(map(str, given))}. Give up to {order} counts, one for each order, that start at 0 "
            "and never fall, such as 0,0,1. To drop rare words, use --min-count."
        )
    return [int(given[min(n, len(given) - 1)]) for n in range(order)]
