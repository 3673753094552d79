"""`ruisui train` and `ruisui refine`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ruisui.cli.corpus_options import (
    Column,
    CorpusPaths,
    KeepCase,
    Lemmas,
    MinCount,
    Phrases,
    TokenizerName,
    UserDictionary,
)
from ruisui.cli.options import Dim, Encoding, Epochs, Json, ModelOutput, Rate, Seed, Threads, VectorsFile
from ruisui.cli.paths import checkpoint_beside, open_vectors, save
from ruisui.training.settings import COUNT_BASED, Contexts, Method, Weighting

Compact = Annotated[bool, Option("--compact", help="Leave out what only refining again would need.")]


def train(
    corpus: CorpusPaths,
    output: ModelOutput,
    method: Annotated[Method | None, Option(help="How to learn the vectors.  [default: cbow]")] = None,
    dim: Dim = None,
    window: Annotated[int | None, Option(metavar="N", help="The most context words on each side.")] = None,
    negative: Annotated[int | None, Option(metavar="N", help="Noise words for each prediction.")] = None,
    epochs: Epochs = None,
    sample: Annotated[float | None, Option(metavar="X", help="Thin out words more frequent than this.")] = None,
    lr: Rate = None,
    subwords: Annotated[bool, Option("--subwords", help="Also learn character n-grams.")] = False,
    contexts: Annotated[
        Contexts | None, Option(help="What svd, nmf, plsi and lda count: near words, or arcs in CoNLL-U.")
    ] = None,
    weighting: Annotated[
        Weighting | None, Option(help="How they weigh it: positive pointwise, or local, mutual information.")
    ] = None,
    vectors: Annotated[
        Path | None, Option("--vectors", metavar="VECTORS", help="Train these further, and add the text's new words.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Train on this Ray cluster. local starts one here.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="How many shards the cluster trains.  [default: one for each machine]")
    ] = None,
    refine: Annotated[
        bool | None,
        Option(
            "--refine/--no-refine",
            help="Sharpen the vectors by formal analogy.  [default: yes, or as --vectors were]",
            show_default=False,
        ),
    ] = None,
    threads: Threads = 0,
    seed: Seed = None,
    min_count: MinCount = None,
    tokenizer: TokenizerName = "auto",
    keep_case: KeepCase = False,
    phrases: Phrases = False,
    lemmas: Lemmas = False,
    user_dictionary: UserDictionary = None,
    encoding: Encoding = None,
    column: Column = None,
    compact: Compact = False,
    json: Json = False,
) -> None:
    """Learn word vectors from text, then refine them.

    The settings that you leave out are chosen to suit the corpus's size. After Ctrl-C or a crash, the same command
    resumes from MODEL.checkpoint.
    """
    from ruisui import api, store

    store.check_target(output)
    start = open_vectors(vectors)
    is_counted = api.implied_method(method, contexts, weighting, start) in COUNT_BASED
    checkpoint = None if is_counted else checkpoint_beside(output)
    learned = api.train(
        corpus,
        method=method,
        dim=dim,
        window=window,
        negative=negative,
        epochs=epochs,
        sample=sample,
        lr=lr,
        subwords=subwords,
        contexts=contexts,
        weighting=weighting,
        vectors=start,
        checkpoint=checkpoint,
        cluster=cluster,
        workers=workers,
        refine=refine,
        threads=threads,
        seed=seed,
        min_count=min_count,
        tokenizer=tokenizer,
        keep_case=keep_case,
        phrases=phrases,
        lemmas=lemmas,
        user_dictionary=user_dictionary,
        encoding=encoding,
        column=column,
    )
    save(learned, output, json, checkpoint, compact=compact)


def refine(
    vectors: VectorsFile,
    output: ModelOutput,
    method: Annotated[
        Literal["offsets", "matsuoka-lepage"], Option(help="Ours, or the paper's as it was published.")
    ] = "offsets",
    pairs: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Related words to use as well: word, word and relation. Repeatable."),
    ] = None,
    threads: Threads = 0,
    seed: Seed = None,
    encoding: Encoding = None,
    compact: Compact = False,
    json: Json = False,
) -> None:
    """Sharpen vectors by the formal analogies in their vocabulary."""
    from ruisui import api, store

    store.check_target(output)
    refined = api.refine(
        api.load(vectors, encoding), method=method, pairs=pairs or (), threads=threads, seed=seed, encoding=encoding
    )
    save(refined, output, json, compact=compact)
