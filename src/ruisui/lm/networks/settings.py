"""What can be set about a neural language model, and the defaults that suit a corpus."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, Self

from ruisui import limits
from ruisui.errors import InputError, whole_number
from ruisui.lm.networks.network import CELLS, Network

NEURAL = ("nnlm", "rnn", "log-bilinear")
_COUNTING = ("kneser-ney", "katz")
_ONLY_FOR = {  # any other option is for the neural methods
    "order": (*_COUNTING, "nnlm", "log-bilinear"),
    "prune": _COUNTING,
    "valid": (*_COUNTING, *NEURAL),
    "seed": (*_COUNTING, *NEURAL),
    "cell": ("rnn",),
    **dict.fromkeys(("hidden", "layers", "direct", "shortlist"), ("nnlm", "rnn")),
}
_RANGES: dict[str, tuple[type, float, float]] = {
    "order": (int, 2, limits.MAX_ORDER),
    "dim": (int, 1, limits.MAX_DIMENSION),
    "hidden": (int, 1, limits.MAX_DIMENSION),
    "layers": (int, 1, limits.MAX_LAYERS),
    "cache": (int, 0, limits.MAX_CACHE),
    "shortlist": (int, 3, limits.MAX_VOCABULARY),
    "epochs": (int, 1, limits.MAX_EPOCHS),
    "seed": (int, 0, 2**64 - 1),
    "lr": (float, 1e-6, 1),
    "dropout": (float, 0, 0.9),
    "weight_decay": (float, 0, 10),
}
_USUAL_TOKENS = 2_000_000  # the size at which the defaults were tuned
_USUAL_REPEATS = 50  # tokens for each word
_ALPHABET = 500  # a vocabulary this small is of characters, or is like one


@dataclass(frozen=True)
class Settings:
    """Each field is the option of the same name."""

    method: str
    order: int
    dim: int
    hidden: int
    layers: int
    cell: str | None
    direct: bool
    cache: int
    shortlist: int | None
    epochs: int
    lr: float
    dropout: float
    weight_decay: float
    seed: int | None

    @classmethod
    def for_corpus(cls, method: str, tokens: int, words: int, chosen: Mapping[str, Any]) -> Self:
        """The user's choices, and for the rest what suits a corpus of this size."""
        size, is_recurrent = tokens / _USUAL_TOKENS, method == "rnn"
        width = min(max(size**0.25, 1 / 3), 1)
        passes = (8 if is_recurrent else 5) / size ** (0.6 if size > 1 else 0.25)
        dropout = min((0.025 if is_recurrent else 0.04) * round(chosen.get("epochs", passes)), 0.4)
        passes *= min(tokens / words / _USUAL_REPEATS, 1) ** 0.4  # rare words are soon learned by heart
        defaults: dict[str, Any] = {
            "order": {"rnn": 2, "nnlm": 8, "log-bilinear": 6}[method],
            "dim": 16 * round((12 if is_recurrent else 8) * width),
            "hidden": 32 * round((10 if is_recurrent else 8) * width),
            "layers": 0 if method == "log-bilinear" else 1,
            "cell": "lstm" if is_recurrent else None,
            "direct": method == "nnlm",
            "cache": 128 if is_recurrent and "shortlist" not in chosen else 0,
            "shortlist": None,
            "epochs": min(max(round(passes), 1), 60),
            "lr": 0.004 if is_recurrent else 0.003,
            "dropout": round(dropout, 3),
            "weight_decay": 0.1,
            "seed": None,
        }
        if words < _ALPHABET and tokens > 100 * words:  # what there is to learn is in the layers, not the vectors
            defaults |= {
                "dim": 32,
                "hidden": max(defaults["hidden"], 256),
                "lr": 0.008,
                "dropout": round(dropout / 4, 3),
            }
        return cls(method, **defaults | dict(chosen))

    def to_json(self) -> dict[str, Any]:
        """The settings that this method uses."""
        return {name: value for name, value in asdict(self).items() if self.method in methods_with(name)}

    def network(self, features: int) -> Network:
        network = Network(self.dim, self.hidden, self.layers, self.order, self.cell, self.direct, self.cache, features)
        if (weights := sum(map(math.prod, network.shapes().values()))) > limits.MAX_WEIGHTS:
            raise InputError(
                f"The network would have {weights:,} weights, and the limit is {limits.MAX_WEIGHTS:,}. "
                "Lower --hidden, --dim, --layers or --order."
            )
        return network


def checked(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The choices as plain Python values. A bad one is refused before any text is read."""
    return {name: _checked(name, value) for name, value in chosen.items()}


def _checked(name: str, value: Any) -> Any:
    if name in _RANGES:
        plain, least, most = _RANGES[name]
        if plain is int:
            return whole_number(flag(name), value, int(least), int(most))
        if not (isinstance(value, Real) and least <= float(value) <= most):
            raise InputError(f"{flag(name)} is {value!r}. Give a number from {least} to {most:,}.")
        return float(value)
    if name == "cell" and value not in CELLS:
        raise InputError(f"--cell is {value!r}. Choose {' or '.join(CELLS)}.")
    return bool(value) if name == "direct" else value


def methods_with(option: str) -> tuple[str, ...]:
    return _ONLY_FOR.get(option, NEURAL)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
