"""`ruisui lm`: the commands that make a model, or convert one."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from typer import Argument, Option

from ruisui.cli.corpus_options import Column, CorpusPaths, KeepCase, Lemmas, UserDictionary
from ruisui.cli.lm import Features, Model
from ruisui.cli.options import Dim, Encoding, Epochs, ExportFile, Json, ModelOutput, Rate, Seed, Threads
from ruisui.cli.output import print_table
from ruisui.cli.paths import checkpoint_beside, open_vectors, save
from ruisui.errors import InputError
from ruisui.progress import log

Number = TypeVar("Number")

Valid = Annotated[
    list[Path] | None, Option(metavar="FILE", help="Held-out text, which no model was trained on. Repeatable.")
]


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
        str | None,
        Option(metavar="N,N,...", help="For each order, drop n-grams seen at most this often. The last repeats."),
    ] = None,
    valid: Valid = None,
    vectors: Annotated[Path | None, Option("--vectors", metavar="VECTORS", help="Word vectors to start from.")] = None,
    dim: Dim = None,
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
    epochs: Epochs = None,
    lr: Rate = None,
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

    _check_output(output, "a neural model" if method in NEURAL else None)
    checkpoint = checkpoint_beside(output) if method in NEURAL else None
    model = lm.train(
        corpus,
        method=method,
        order=order,
        prune=_numbers("--prune", prune or "", int),
        valid=valid or None,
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
    save(model, output, json, checkpoint)


def mix(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Two or more models.")],
    output: ModelOutput,
    valid: Valid = None,
    weights: Annotated[str | None, Option(metavar="X,X,...", help="Use these weights instead of fitting them.")] = None,
    encoding: Encoding = None,
    column: Column = None,
    threads: Threads = 0,
    json: Json = False,
) -> None:
    """Interpolate models, with weights fitted on held-out text."""
    from ruisui import lm

    _check_output(output, "a mixture")
    given = None if weights is None else _numbers("--weights", weights, float)
    parts = [lm.load(model, encoding) for model in models]
    mixture = lm.mix(parts, valid or None, weights=given, encoding=encoding, column=column, threads=threads)
    save(mixture, output, json)
    if json:
        return
    alone = [f"{each:,.2f}" for each in mixture.history.get("part_perplexities", ())] or [""] * len(parts)
    shown = (f"{weight:.4f}" for weight in mixture.weights)
    print_table(("model", "weight", "perplexity" * bool(valid)), zip(map(str, models), shown, alone, strict=True))


def export(model: Model, out: ExportFile, encoding: Encoding = None) -> None:
    """Write an n-gram model as ARPA. An output named *.ruisui is written in our format, which opens much sooner."""
    from ruisui.files import check_not_input
    from ruisui.lm import saving

    check_not_input(out, model)
    saving.check_target(out, as_arpa=not saving.names_model(out))
    saving.load(model, encoding).export(out)
    log.info(f"Wrote {out}.")


def vectors(model: Model, output: ModelOutput, json: Json = False) -> None:
    """Save the word vectors that a neural model learned. The commands that take VECTORS open them."""
    from ruisui import lm, store

    store.check_target(output)
    save(lm.load(model).vectors(), output, json)


def _check_output(output: Path, not_arpa: str | None) -> None:
    """`not_arpa` names the model, if it is of a kind that ARPA cannot hold."""
    from ruisui.lm import saving

    if not_arpa and saving.names_arpa(output):
        raise InputError(f"{output} names an ARPA file, which cannot hold {not_arpa}. Name it *.ruisui.")
    saving.check_target(output, saving.names_arpa(output))


def _numbers(option: str, text: str, parse: Callable[[str], Number]) -> list[Number]:
    try:
        return [parse(number) for number in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"{option} is '{text}'. Give numbers with commas between them, as --help shows.") from None
