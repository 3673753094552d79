"""Fast word vectors from your own text, sharpened by the formal analogies in its vocabulary."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ruisui.errors import RuisuiError, UnknownWordError

if TYPE_CHECKING:
    from ruisui import formal, lm, sentences, tagging
    from ruisui.analysis import align, cluster, synonyms
    from ruisui.api import load, refine, train
    from ruisui.evaluation import evaluate
    from ruisui.report import write_report
    from ruisui.vectors import Vectors
    from ruisui.vectors.gensim import from_gensim

__version__ = "0.1.0"
__all__ = [
    "RuisuiError",
    "UnknownWordError",
    "Vectors",
    "align",
    "cluster",
    "evaluate",
    "formal",
    "from_gensim",
    "lm",
    "load",
    "refine",
    "sentences",
    "synonyms",
    "tagging",
    "train",
    "write_report",
]

# Names are imported on first use, so that `import ruisui` loads not even NumPy.
_HOMES = {
    "Vectors": "vectors",
    "align": "analysis",
    "cluster": "analysis",
    "evaluate": "evaluation",
    "from_gensim": "vectors.gensim",
    "load": "api",
    "refine": "api",
    "synonyms": "analysis",
    "train": "api",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name in ("formal", "lm", "sentences", "tagging"):
        return import_module(f"ruisui.{name}")
    if name in _HOMES:
        return getattr(import_module(f"ruisui.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'ruisui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
