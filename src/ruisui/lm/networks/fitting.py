"""Fit a network to lines of ids."""

from dataclasses import asdict
from typing import Any

import numpy as np
from xxhash import xxh3_64

from ruisui import store
from ruisui.files import PathLike
from ruisui.lm.networks import start
from ruisui.lm.networks.bands import Bands
from ruisui.lm.networks.lines import Lines
from ruisui.lm.networks.model import Learned, NeuralModel
from ruisui.lm.networks.objective import Objective
from ruisui.lm.networks.settings import Settings, flag
from ruisui.lm.networks.streams import Streams
from ruisui.lm.results import LN_10
from ruisui.lm.vocabulary import UNKNOWN, Vocabulary
from ruisui.neural.loop import Job, Plan, fit
from ruisui.neural.step import Parameters, Restraints
from ruisui.progress import log
from ruisui.vectors import Vectors

_ROW_RATE = 18  # Adagrad's, as a multiple of --lr
_ROW_INERTIA = 150  # about so many occurrences of a word
_SHRINKAGE = 300  # the penalty on word vectors over an epoch, as a multiple of --weight-decay
_WARMUP = 0.01
_JUDGED = 20_000  # tokens of held-out text that are scored after each epoch
_LEAST_JUDGED = 200
_STEPS, _LANES = 24, 64
_LEAST_BATCHES = 200  # in an epoch, if the text allows


def fit_network(
    vocabulary: Vocabulary,
    lines: Lines,
    held_out: Lines | None,
    settings: Settings,
    vectors: Vectors | None,
    checkpoint: PathLike | None,
    threads: int,
) -> tuple[Learned, dict[str, Any]]:
    """The network that did best on held-out text, and the record of its training."""
    words = len(vocabulary)
    network = settings.network(0 if lines.features is None else lines.features.shape[1])
    bands = Bands(words, (min(settings.shortlist, words),)) if settings.shortlist else Bands.covering(words)
    counts = np.bincount(lines.ids, minlength=words)
    lines, judged = _set_aside(lines, held_out)
    identity = {flag(name): value for name, value in asdict(settings).items()} | {
        "the hash of the tokenised corpus": _hash(vocabulary.words, *lines),
        "the hash of the held-out text": _hash(*judged or ()),
        "the hash of --vectors": vectors and _hash(vectors.words, vectors.matrix, vectors.counts),
    }
    if vectors is None and not (checkpoint and store.is_model(checkpoint)):
        vectors = start.learn_vectors(lines, vocabulary, network.dim, settings.seed)
    given = None if vectors is None else start.borrow(vectors, vocabulary, counts, network.dim)

    def learned(parameters: Parameters) -> Learned:
        weights = {name: np.asarray(weight) for name, weight in parameters.weights.items()}
        table = np.array(parameters.tables["words"])
        if not counts[UNKNOWN]:  # it was never read, so it stands for the rarest words that were
            table[UNKNOWN] = table[:words][counts == counts[UNKNOWN + 1 :].min()].mean(axis=0)
        return Learned(network, bands, weights, table, counts)

    def begin(random: np.random.Generator) -> Parameters:
        table = start.random_table(bands.rows, network.dim, counts, given, random)
        return Parameters(start.random_weights(network, random), {"words": table})

    def judge(parameters: Parameters) -> float:
        assert judged
        logs = NeuralModel(vocabulary, learned(parameters), {}).line_logs(judged)
        return float(-LN_10 * logs[judged.ids < bands.edges[-1]].mean(dtype=np.float64))

    tokens = len(lines.ids)
    objective = Objective(network, settings.dropout, _SHRINKAGE * settings.weight_decay / max(tokens, 100_000))
    lanes = min(max(tokens // (_STEPS * _LEAST_BATCHES), 4), _LANES)
    streams = Streams(lines, objective, bands, bands.biases(counts), _STEPS, lanes)
    plan = Plan(
        epochs=settings.epochs,
        rate=settings.lr,
        row_rate=_ROW_RATE * settings.lr,
        patience=max(3, settings.epochs // 4),
        untrained_loss=float(np.log(bands.edges[-1])),
        seed=settings.seed,
        threads=threads,
        restraints=Restraints(decay=settings.weight_decay, row_inertia=_ROW_INERTIA),
        warmup=_WARMUP,
    )
    job = Job(begin, streams.epoch, judge if judged else None, identity, network.blank_memory(lanes))
    parameters, losses, held_out_losses = fit(job, plan, checkpoint)
    return learned(parameters), {**settings.to_json(), "losses": losses, "held_out_losses": held_out_losses}


def _set_aside(lines: Lines, held_out: Lines | None) -> tuple[Lines, Lines | None]:
    """The lines to train on, and those that choose the epoch. Neither depends on the seed, which resuming may lack."""
    random = np.random.default_rng(0)
    if held_out:
        return lines, held_out if len(held_out.ids) <= _JUDGED else held_out.shuffled(random).split(_JUDGED)[0]
    if (tokens := min(len(lines.ids) // 20, _JUDGED)) < _LEAST_JUDGED:
        log.warning(
            f"{len(lines.ids):,} tokens are too few to hold any out, so the network may learn them by heart. "
            "--method kneser-ney suits so little text better."
        )
        return lines, None
    judged, rest = lines.shuffled(random).split(tokens)
    log.info(f"With no --valid, {len(judged.ids):,} tokens are held out to choose the best epoch.")
    return rest, judged


def _hash(*parts: Any) -> str:
    digest = xxh3_64()
    for part in parts:
        digest.update(np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()
