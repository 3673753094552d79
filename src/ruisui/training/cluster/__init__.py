"""word2vec on a Ray cluster. Each worker trains its shard of the text, and all merge their changes after each round."""

from ruisui.errors import MissingExtraError

try:
    import ray  # noqa: F401
except ImportError as error:
    raise MissingExtraError("--cluster", "ray") from error

from ruisui.training.cluster.shards import Shards, distribute

__all__ = ["Shards", "distribute"]
