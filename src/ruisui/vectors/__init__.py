"""Word vectors as a type of their own: queries, the model file and other tools' formats."""

from ruisui.vectors.queries import Neighbour
from ruisui.vectors.vectors import Vectors, check_vectors

__all__ = ["Neighbour", "Vectors", "check_vectors"]
