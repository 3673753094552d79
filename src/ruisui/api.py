"""The public functions that join packages. Each imports the heavy ones when called, so that queries start at once."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from ruisui import store
from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.text.reading import Corpus, Reading
from ruisui.threads import thread_count
from ruisui.training.settings import Contexts, Method, Settings, Weighting
from ruisui.vectors import Vectors, check_vectors, model_file

if TYPE_CHECKING:
    from ruisui.refinement.relations import Pairs

Refinement: TypeAlias = Literal["offsets", "matsuoka-lepage"]


def train(
    corpus: Corpus,
    *,
    method: Method | None = None,
    dim: int | None = None,
    window: int | None = None,
    negative: int | None = None,
    epochs: int | None = None,
    sample: float | None = None,
    lr: float | None = None,
    subwords: bool = False,
    contexts: Contexts | None = None,
    weighting: Weighting | None = None,
    vectors: Vectors | None = None,
    checkpoint: PathLike | None = None,
    cluster: str | None = None,
    workers: int | None = None,
    refine: bool | None = None,
    threads: int = 0,
    seed: int | None = None,
    min_count: int | None = None,
    tokenizer: str = "auto",
    keep_case: bool = False,
    phrases: bool = False,
    lemmas: bool = False,
    user_dictionary: PathLike | None = None,
    encoding: str | None = None,
    column: str | None = None,
) -> Vectors:
    """Learn word vectors from text, then refine them.

    `corpus` is a file, folder or glob, or an iterable of `Path`s, texts or token lists. Each keyword is the option of
    the same name in `ruisui train --help`. Settings that are left as None are chosen to suit the corpus's size.
    `vectors` are trained further, get the text's new words, and by default are refined only if they were before.
    `checkpoint` is a file in which the run keeps its progress, and from which the same call resumes. Delete it once the
    result is safe.
    """
    reading = Reading(
        tokenizer=tokenizer,
        keep_case=keep_case,
        phrases=phrases,
        lemmas=lemmas,
        user_dictionary=user_dictionary,
        encoding=encoding,
        column=column,
        min_count=min_count,
    )
    if vectors is not None:
        check_vectors(vectors)
    given: dict[str, Any] = {
        "method": implied_method(method, contexts, weighting, vectors),
        "dim": dim,
        "window": window,
        "negative": negative,
        "epochs": epochs,
        "sample": sample,
        "lr": lr,
        "subwords": subwords or None,
        "contexts": contexts,
        "weighting": weighting,
        "threads": threads,
        "seed": seed,
    }
    chosen = {name: value for name, value in given.items() if value is not None}
    Settings.check(chosen)

    from ruisui.training.methods import Arrangements, learn

    learned = learn(corpus, reading, chosen, Arrangements(vectors, checkpoint, cluster, workers))
    if refine is None:
        refine = vectors is None or "refinement" in vectors.history  # refining would move others out of their space
    return _refine(learned, threads=threads) if refine else learned


def implied_method(
    method: Method | None, contexts: Contexts | None, weighting: Weighting | None, vectors: Vectors | None
) -> Method:
    """The method that `train` uses, given these of its keywords."""
    was_skipgram = vectors is not None and vectors.history.get("training", {}).get("method") == "skipgram"
    return method or ("svd" if contexts or weighting else "skipgram" if was_skipgram else "cbow")


def refine(
    vectors: Vectors,
    *,
    method: Refinement = "offsets",
    pairs: "Pairs" = (),
    withheld: Iterable[tuple[str, str]] = (),
    threads: int = 0,
    seed: int | None = None,
    encoding: str | None = None,
) -> Vectors:
    """Sharpen vectors by the formal analogies in their vocabulary. It starts from `vectors.unrefined()`.

    Args:
        method: `offsets`, or `matsuoka-lepage` for the paper's method as it was published.
        pairs: Related words to use as well: files, or (word, word) and (word, word, relation) tuples.
        withheld: Word pairs that must not be linked, so that they can test the result.
        seed: For the paper's method, which samples. `offsets` makes no random choice.
        encoding: That of the files in `pairs`.
    """
    from ruisui.refinement import offsets, relations

    check_vectors(vectors)
    if method not in get_args(Refinement):
        raise InputError(f"There is no refinement {method!r}. Choose {' or '.join(get_args(Refinement))}.")
    supplied, withheld, start = list(relations.read_pairs(pairs, encoding)), list(withheld), vectors.unrefined()
    record: dict[str, Any] = {"method": method}
    if method == "offsets":
        refined = offsets.refine(start, supplied, withheld, thread_count(threads))
        record["pairs"] = sum(len(pattern.pairs) for pattern in refined.patterns)
    elif supplied or withheld:
        raise InputError("The paper's method takes no pairs. Leave out --pairs, or use --method offsets.")
    else:
        from ruisui.refinement import matsuoka_lepage

        result = matsuoka_lepage.retrain(start.words, start.matrix, matsuoka_lepage.Settings(seed=seed or 0))
        refined = replace(start, matrix=result.matrix)
        record |= {"analogies": len(result.analogies), "costs": result.costs}
    originals = {**start.originals, "input": start.matrix}
    return replace(refined, originals=originals, history={**start.history, "refinement": record})


_refine = refine  # `train` has a parameter of that name


def load(path: PathLike, encoding: str | None = None) -> Vectors:
    """Open a model of ours, or a word2vec, GloVe or fastText file. The content decides which, not the name."""
    if store.is_model(path):
        return model_file.load(path)
    from ruisui.vectors.formats import read_vectors

    return read_vectors(path, encoding)
