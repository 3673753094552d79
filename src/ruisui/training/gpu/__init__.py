"""word2vec on an NVIDIA GPU. The host reads and samples the text, and the card holds the model."""

from ruisui.errors import MissingExtraError

try:
    import numba_cuda  # noqa: F401
except ImportError as error:
    raise MissingExtraError("--device cuda", "cuda") from error

from ruisui.training.gpu.card import Card, check_card

__all__ = ["Card", "check_card"]
