"""What can be set about training, and the defaults that suit a corpus."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, Self, TypeAlias, get_args

from ruisui import limits
from ruisui.errors import InputError, whole_number
from ruisui.progress import log
from ruisui.threads import thread_count

Method: TypeAlias = Literal["cbow", "skipgram", "ranking", "svd", "nmf", "plsi", "lda"]
Contexts: TypeAlias = Literal["window", "dependency"]
Weighting: TypeAlias = Literal["ppmi", "lmi"]

WORD2VEC = ("cbow", "skipgram")
COUNT_BASED = ("svd", "nmf", "plsi", "lda")

_CHOICES = {"method": Method, "contexts": Contexts, "weighting": Weighting}
_ONLY_FOR = {
    "subwords": WORD2VEC,
    "negative": (*WORD2VEC, "ranking"),
    "lr": (*WORD2VEC, "ranking"),
    "contexts": COUNT_BASED,
    "weighting": COUNT_BASED,
}
_COUNTING: dict[str, dict[str, Any]] = {
    "svd": {"epochs": 3},
    "nmf": {"dim": 100, "epochs": 20},
    "plsi": {"dim": 100, "epochs": 20},
    "lda": {"dim": 100, "epochs": 3},
}
_WHOLE_NUMBERS = {
    "dim": (1, limits.MAX_DIMENSION),
    "window": (1, limits.MAX_WINDOW),
    "negative": (1, limits.MAX_NEGATIVE),
    "epochs": (1, limits.MAX_EPOCHS),
    "threads": (1, limits.MAX_THREADS),
    "seed": (0, 2**64 - 1),
}


@dataclass(frozen=True)
class Settings:
    """Each field is the option of the same name. The values here are word2vec's; `for_corpus` chooses better ones."""

    method: Method = "skipgram"
    dim: int = 100
    window: int = 5
    negative: int = 5
    epochs: int = 5
    sample: float = 1e-3
    lr: float = 0.025
    subwords: bool = False
    contexts: Contexts = "window"
    weighting: Weighting = "ppmi"
    threads: int = 0  # zero or less means one for each core
    seed: int | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            self._accept(name, str, getattr(self, name) in get_args(choices), f"one of {', '.join(get_args(choices))}")
        if isinstance(self.threads, Integral):
            object.__setattr__(self, "threads", thread_count(self.threads))
        for name, (least, most) in _WHOLE_NUMBERS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(f"--{name}", value, least, most))
        self._accept(
            "sample",
            float,
            isinstance(self.sample, Real) and 0 <= self.sample < 1,
            "a share below 1, such as 1e-4, or 0 to keep every token",
        )
        self._accept(
            "lr", float, isinstance(self.lr, Real) and 0 < self.lr < math.inf, "a number above 0, such as 0.025"
        )

    def _accept(self, name: str, kind: type, is_valid: bool, wanted: str) -> None:
        if not is_valid:
            raise InputError(f"--{name} is {getattr(self, name)!r}. Give {wanted}.")
        object.__setattr__(self, name, kind(getattr(self, name)))  # a NumPy number could not be saved as JSON

    def to_json(self) -> dict[str, Any]:
        """The settings that this method uses."""
        unused = {name for name, methods in _ONLY_FOR.items() if self.method not in methods}
        unused |= {"window", "sample"} if self.contexts == "dependency" else set()
        return {name: value for name, value in asdict(self).items() if name not in unused}

    @classmethod
    def check(cls, chosen: Mapping[str, Any]) -> None:
        """Refuse a bad value, or a choice that the method cannot honour, before any text is read."""
        method = cls(**chosen).method
        for name in sorted(chosen.keys() & _ONLY_FOR.keys()):
            if method not in _ONLY_FOR[name]:
                message = f"--{name} is for --method {' or '.join(_ONLY_FOR[name])}, and the method is {method}."
                if name not in ("negative", "lr"):  # those two only tune; the others ask for other vectors
                    raise InputError(f"{message} Change one of them.")
                log.warning(f"{message} It has no effect.")
        for name in sorted(chosen.keys() & {"window", "sample"}) if chosen.get("contexts") == "dependency" else ():
            log.warning(f"--{name} is for --contexts window. It has no effect on dependency contexts.")

    @classmethod
    def for_corpus(cls, tokens: int, words: int, **chosen: Any) -> Self:
        """The user's choices, and for the rest what suits a corpus of this size. docs/training.md has the table."""
        method = chosen.get("method", "cbow")
        is_cbow = method == "cbow"
        is_light = is_cbow and not chosen.get("subwords")  # the others learn more in a pass, and take longer over it
        passes = (16 if is_light else 7) * (17e6 / tokens) ** 0.4
        defaults = cls(
            method="cbow",
            dim=300 if tokens >= 5_000_000 else 100,
            window=10,
            negative=10 if is_cbow else 5,
            epochs=min(max(round(passes), 5), 200),
            # In a small vocabulary every word is frequent, and a fixed share would thin out all of them.
            sample=float(f"{min(max(1e-4, 1.5 / words), 0.5):.1g}"),
            lr=0.025 if is_light else 0.05,
        )
        if method in COUNT_BASED:
            defaults = replace(defaults, **_COUNTING[method])
        return replace(defaults, **chosen)
