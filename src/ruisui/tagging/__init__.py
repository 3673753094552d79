"""Taggers: parts of speech, chunks, entities and semantic roles, alone or from one network."""

from typing import TYPE_CHECKING, Any

from ruisui.tagging.annotations import Annotation
from ruisui.tagging.saving import load
from ruisui.tagging.scores import Scores
from ruisui.tagging.spans import Span
from ruisui.tagging.tagger import Tagger

if TYPE_CHECKING:
    from ruisui.tagging.training import train

__all__ = ["Annotation", "Scores", "Span", "Tagger", "load", "train"]


def __getattr__(name: str) -> Any:
    if name == "train":  # it alone needs JAX
        from ruisui.tagging.training import train

        return train
    raise AttributeError(f"module 'ruisui.tagging' has no attribute {name!r}")
