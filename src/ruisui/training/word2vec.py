"""Put a word2vec run together: its settings, start, checkpoint and crew."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ruisui.checkpoint import Checkpoint, Position
from ruisui.files import PathLike
from ruisui.progress import log
from ruisui.text.encoding import EncodedCorpus
from ruisui.text.vocabulary import Vocabulary
from ruisui.training.continuation import Start
from ruisui.training.model import Model
from ruisui.training.settings import Settings
from ruisui.training.team import Team
from ruisui.training.trainer import Trainer
from ruisui.vectors import Vectors

if TYPE_CHECKING:
    from ruisui.training.cluster import Shards

_SMALL_CORPUS = 1_000_000  # tokens


def train(
    text: "EncodedCorpus | Shards", chosen: Mapping[str, Any], checkpoint: PathLike | None, start: Start | None
) -> Vectors:
    """Learn word2vec's input vectors. The output vectors come along, for refining and for training further."""
    settings = start.settings(text, chosen) if start else _settings(text, chosen)
    options = settings.to_json() | ({} if isinstance(text, EncodedCorpus) else {"workers": len(text.workers)})
    saved = None if checkpoint is None else Checkpoint(checkpoint, _identity(text, options, start))
    model, position = _begin(text, settings, saved, start)
    with closing(Team(text, model) if isinstance(text, EncodedCorpus) else text.crew(model)) as crew:
        losses = Trainer(model, position, saved).run(crew)
    vectors = replace(model.finish(), history={"corpus": text.report, "training": options, "losses": losses})
    return start.extend(vectors) if start else vectors


def _settings(text: Vocabulary, chosen: Mapping[str, Any]) -> Settings:
    tokens, words = text.size()
    settings = Settings.for_corpus(tokens, words, **chosen)
    # What the small corpora in docs/benchmarks.md show.
    usual = Settings.for_corpus(tokens, words, method=settings.method, subwords=settings.subwords)
    if tokens <= _SMALL_CORPUS and (settings.method == "skipgram" or settings.epochs < usual.epochs / 3):
        log.warning(
            f"{tokens:,} tokens are few for {settings.method}, which then needs many epochs (by default, "
            f"{usual.epochs:,}). --method svd does about as well, and better than a short run."
        )
    return settings


def _identity(text: "EncodedCorpus | Shards", options: Mapping[str, Any], start: Start | None) -> dict[str, Any]:
    free = ("threads", "workers") if options["seed"] is None else ()  # such a run may resume on another machine
    return {
        "the hash of the tokenised corpus": text.digest(),
        "the hash of --vectors": start and start.digest(),
        **{f"--{name}": value for name, value in options.items() if name not in free},
    }


def _begin(
    text: Vocabulary, settings: Settings, saved: Checkpoint | None, start: Start | None
) -> tuple[Model, Position]:
    if saved and saved.exists:
        position = saved.position()
        model = Model(text, settings, position.seed)
        model.restore(saved.arrays(like=model.matrices))
        log.info(f"Resuming from {saved.path}, at {position.done(settings.epochs):.0%} of the run.")
        return model, position
    position = Position.start(settings.seed)
    model = Model(text, settings, position.seed)
    if start:
        start.fill(model)
    return model, position
