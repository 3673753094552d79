"""Collobert and Weston's way to learn vectors: a network must rank real windows of text above corrupted ones."""

from functools import partial
from typing import Any

import numpy as np

from ruisui.errors import InputError
from ruisui.files import PathLike
from ruisui.limits import MAX_RANKING_INPUTS
from ruisui.neural.loop import Job, Plan, fit, mean_loss
from ruisui.neural.step import Parameters
from ruisui.neural.window import WindowNetwork
from ruisui.text.encoding import EncodedCorpus
from ruisui.training.ranking_windows import GROUP, Windows
from ruisui.training.settings import Settings
from ruisui.vectors import Vectors

_START_SPREAD = 0.01  # small, since a rare word keeps much of its start
_NETWORK_RATE = 0.005  # Adam's, as a share of --lr
_MOST_GROUPS = 16
_MOST_WORK = 10**9  # multiplications in a batch's scores, so that Ctrl-C is answered whatever the settings


def defaults(tokens: int, words: int) -> dict[str, Any]:
    """The settings that suit a corpus of this size. docs/ranking.md has the table."""
    return {
        "dim": 100,
        "window": 3,
        "negative": 16,
        "epochs": min(max(round(2.4 * (17e6 / tokens) ** 0.4), 2), 200),
        "sample": Settings.for_corpus(tokens, words).sample,
        "lr": 0.15,
    }


def train(corpus: EncodedCorpus, settings: Settings, checkpoint: PathLike | None = None) -> Vectors:
    """Resume from `checkpoint` if it exists, and keep it up to date. The caller deletes it once the result is safe."""
    check(corpus, settings)
    windows = Windows(corpus, settings, _groups(len(corpus), settings))
    job = Job(
        start=partial(_start, len(corpus.words), settings),
        batches=windows.epoch,
        judge=partial(mean_loss, batches=windows.held_out) if windows.held_out else None,
        identity=_identity(corpus, settings),
    )
    plan = Plan(
        epochs=settings.epochs,
        rate=_NETWORK_RATE * settings.lr,
        row_rate=settings.lr,
        patience=max(2, settings.epochs // 5),
        untrained_loss=1,
        seed=settings.seed,
        threads=settings.threads,
    )
    parameters, losses, held_out = fit(job, plan, checkpoint)
    history = {"corpus": corpus.report, "training": settings.to_json(), "losses": losses, "held_out_losses": held_out}
    return Vectors(corpus.words, parameters.tables["words"][:-1], corpus.counts, corpus.tokenizer, history=history)


def check(corpus: EncodedCorpus, settings: Settings) -> None:
    if _inputs(settings) > MAX_RANKING_INPUTS:
        raise InputError(
            f"--window {settings.window} and --dim {settings.dim} give the network {_inputs(settings):,} inputs, "
            f"and the limit is {MAX_RANKING_INPUTS:,}. Lower one of them."
        )
    if len(corpus) >= 2 * corpus.counts.sum():  # a break after every word
        raise InputError(
            f"There is nothing to learn: no two kept words share a line, in {corpus.report['documents']:,} documents "
            f"of {corpus.report['tokens']:,} tokens. Put each sentence on one line, or check --tokenizer."
        )


def _inputs(settings: Settings) -> int:
    return (2 * settings.window + 1) * settings.dim


def _hidden(settings: Settings) -> int:
    """About as many units as dimensions, so that the network can tell them all apart."""
    return 32 * min(max(round(settings.dim / 32), 2), 16)


def _groups(ids: int, settings: Settings) -> int:
    """How many groups of windows make a batch. A small corpus needs small batches, to take enough steps."""
    pairs = 20 * GROUP * settings.negative  # a unit of a corrupt window costs about twenty multiplications
    work = _hidden(settings) * (GROUP * _inputs(settings) + settings.negative * settings.dim + pairs)
    return max(min(_MOST_GROUPS, _MOST_WORK // work, ids // (256 * GROUP)), 1)


def _start(words: int, settings: Settings, random: np.random.Generator) -> Parameters:
    table = _START_SPREAD * random.standard_normal((words + 1, settings.dim), np.float32)
    network = WindowNetwork.random(settings.dim, 2 * settings.window, _hidden(settings), random)
    return Parameters(network, {"words": table})


def _identity(corpus: EncodedCorpus, settings: Settings) -> dict[str, Any]:
    options = {f"--{name}": value for name, value in settings.to_json().items() if name != "threads"}
    return {"the hash of the tokenised corpus": corpus.digest(), **options}
