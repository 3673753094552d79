"""The files that the commands which make a model treat alike."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ruisui.cli.output import print_json
from ruisui.errors import InputError

if TYPE_CHECKING:
    from ruisui.vectors import Vectors


def open_vectors(path: Path | None) -> "Vectors | None":
    """The file of --vectors. --encoding is not for it: a corpus in cp932 usually comes with vectors in UTF-8."""
    from ruisui import api

    try:
        return None if path is None else api.load(path)
    except InputError as error:
        if "--encoding" in str(error):
            raise InputError(f"{error} For --vectors, do that in `ruisui export {path} vectors.ruisui`.") from error
        raise


def checkpoint_beside(output: Path) -> Path:
    return output.with_name(f"{output.name}.checkpoint")


def save(model: Any, output: Path, json: bool, checkpoint: Path | None = None, **options: Any) -> None:
    """End a run. Its checkpoint goes only once the model is safe."""
    model.save(output, **options)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    if json:
        print_json(model.info())
