"""`ruisui lm train`, and what `lm mix` shares with it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from typer import Option

from ruisui.cli.corpus_options import Column, CorpusPaths, KeepCase, Lemmas, UserDictionary
from ruisui.cli.options import Encoding, Json, ModelOutput, Seed, Threads
from ruisui.cli.output import print_json
from ruisui.cli.paths import checkpoint_beside, open_vectors
from ruisui.errors import InputError
from ruisui.progress import log

Number = TypeVar("Number")

Valid = Annotated[Path | None, Option(metavar="FILE", help="Held-out text, which no model was trained on.")]
Features = Annotated[Path | None, Option(metavar="FILE", help="A .npy file with a row of numbers for each line.")]


def train(
    corpus: CorpusPaths,
    output: ModelOutput,
    method: Annotated[
        Literal["kneser-ney", "katz", "nnlm", "rnn", "log-bilinear"],
        Option(help="The first two count n-grams, in seconds. The others are neural; rnn is the best."),
    ] = "kneser-ney",
    order: Annotated[
        int | None,
        Option(metavar="N", help="The longest n-grams that are seen.  [default: 5 for kneser-ney, 3 for katz]"),
    ] = None,
    prune: Annotated[
        str, Option(metavar="N,N,...", help="For each order, drop n-grams seen at most this often. The last repeats.")
    ] = "0",
    valid: Valid = None,
    vectors: Annotated[
        Path | None, Option("--vectors", metavar="VECTORS", help="Word vectors for a network to start from.")
    ] = None,
    dim: Annotated[int | None, Option(metavar="N", help="The length of a word's vector.")] = None,
    hidden: Annotated[int | None, Option(metavar="N", help="Units in a hidden layer.")] = None,
    layers: Annotated[int | None, Option(metavar="N", help="Hidden layers.  [default: 1]")] = None,
    cell: Annotated[
        Literal["lstm", "elman"] | None, Option(help="rnn's unit: gated, or plain.  [default: lstm]")
    ] = None,
    direct: Annotated[bool | None, Option(help="Also connect the input words straight to the output.")] = None,
    cache: Annotated[
        int | None, Option(metavar="N", help="Let a network copy from the line's last N words.  [default: 128 for rnn]")
    ] = None,
    shortlist: Annotated[
        int | None, Option(metavar="N", help="Predict the N commonest words by the network, and the rest by n-grams.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the corpus.")] = None,
    lr: Annotated[float | None, Option(metavar="X", help="The learning rate at the start.")] = None,
    dropout: Annotated[float | None, Option(metavar="X", help="The share of units left out of each step.")] = None,
    weight_decay: Annotated[float | None, Option(metavar="X", help="How hard weights are pulled toward zero.")] = None,
    features: Features = None,
    valid_features: Annotated[Path | None, Option(metavar="FILE", help="The same, for the lines of --valid.")] = None,
    seed: Seed = None,
    min_count: Annotated[int, Option(metavar="N", help="Turn words seen fewer times into <unk>.")] = 1,
    tokenizer: Annotated[
        str, Option(metavar="NAME", help="whitespace, words, ids, ja or characters. auto is whitespace for most text.")
    ] = "auto",
    keep_case: KeepCase = False,
    lemmas: Lemmas = False,
    user_dictionary: UserDictionary = None,
    encoding: Encoding = None,
    column: Column = None,
    threads: Threads = 0,
    json: Json = False,
) -> None:
    """Train a model on text with a sentence on each line. An output named *.arpa is written as ARPA.

    The neural settings that you leave out are chosen to suit the corpus's size. An interrupted neural run resumes when
    its command is repeated.
    """
    from ruisui import lm
    from ruisui.lm.networks.settings import NEURAL

    check_output(output, corpus, "a neural model" if method in NEURAL else None)
    checkpoint = checkpoint_beside(output) if method in NEURAL else None
    model = lm.train(
        corpus,
        method=method,
        order=order,
        prune=numbers("--prune", prune, int),
        valid=valid,
        vectors=open_vectors(vectors),
        dim=dim,
        hidden=hidden,
        layers=layers,
        cell=cell,
        direct=direct,
        cache=cache,
        shortlist=shortlist,
        epochs=epochs,
        lr=lr,
        dropout=dropout,
        weight_decay=weight_decay,
        features=features,
        valid_features=valid_features,
        checkpoint=checkpoint,
        seed=seed,
        min_count=min_count,
        tokenizer=tokenizer,
        keep_case=keep_case,
        lemmas=lemmas,
        user_dictionary=user_dictionary,
        encoding=encoding,
        column=column,
        threads=threads,
    )
    model.save(output)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    log.info(f"Saved the model to {output}.")
    if json:
        print_json(model.info())


def check_output(output: Path, inputs: list[Path], not_arpa: str | None) -> None:
    """`not_arpa` names the model, if it is of a kind that ARPA cannot hold."""
    from ruisui.files import check_not_input
    from ruisui.lm import saving

    for source in inputs:
        check_not_input(output, source)
    if not_arpa and saving.names_arpa(output):
        raise InputError(f"{output} names an ARPA file, which cannot hold {not_arpa}. Name it *.ruisui.")
    saving.check_target(output, saving.names_arpa(output))


def numbers(option: str, text: str, parse: Callable[[str], Number]) -> list[Number]:
    try:
        return [parse(number) for number in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"{option} is '{text}'. Give numbers with commas between them, as --help shows.") from None
