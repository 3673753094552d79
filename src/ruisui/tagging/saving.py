"""A tagger in the model file, with all that it needs. Its tables take a byte for each number."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from ruisui import store
from ruisui.errors import ModelFileError
from ruisui.files import PathLike, reading
from ruisui.tagging.decoder import Decoder
from ruisui.tagging.lexicon import Lexicon
from ruisui.tagging.network import TABLE_DIM, Architecture, Network, shapes
from ruisui.tagging.notation import Notation
from ruisui.tagging.pretrained import Pretrained
from ruisui.tagging.style import Style
from ruisui.tagging.tagger import Tagger
from ruisui.tagging.tasks import Task
from ruisui.vectors.precision import decode, encode

KIND = "tagger"


def save(tagger: Tagger, path: PathLike) -> None:
    lexicon, network = tagger.decoder.lexicon, tagger.decoder.network
    fields = {
        "tasks": [asdict(task) for task in tagger.tasks.values()],
        "network": network.architecture,
        "words": lexicon.words,
        "affixes": lexicon.affixes,
        "pretrained": lexicon.pretrained.words,
        "style": asdict(tagger.style),
        "history": dict(tagger.history),
    }
    arrays: dict[str, Any] = {**network.weights, "pretrained": lexicon.pretrained.codes}
    for name, table in tagger.decoder.tables.items():
        arrays[name], arrays[f"{name}_scales"] = encode(table, "int8")
    store.check_target(path, KIND)
    store.save(path, KIND, fields, arrays)


def load(path: PathLike, *, threads: int = 0) -> Tagger:
    """Open a tagger. Running it needs no JAX."""
    if not store.is_model(path):
        with reading(path):  # which says why, if the file cannot be read
            raise ModelFileError(f"{path} is not a ruisui tagger. Give the file that `ruisui tag train` saved, first.")
    file = store.ModelFile(path, KIND)
    try:
        fields = file.fields
        tasks = [Task(**task | {"notation": Notation(**task["notation"])}) for task in fields["tasks"]]
        if fields["network"] not in get_args(Architecture):
            raise file.damaged("its network is of no known kind")
        codes = file.array("pretrained", np.int8, len(fields["pretrained"]) + 1, None)
        lexicon = Lexicon(fields["words"], fields["affixes"], Pretrained(fields["pretrained"], codes))
        tables = {
            name: decode(
                file.array(name, np.int8, len(fields[name]) + 1, TABLE_DIM),
                file.array(f"{name}_scales", np.float32, len(fields[name]) + 1, 1),
            )
            for name in ("words", "affixes")
        }
        wanted = shapes(fields["network"], tasks, codes.shape[1])
        weights = {name: file.array(name, np.float32, *shape) for name, shape in wanted.items()}
        decoder = Decoder(lexicon, tables, Network(weights, fields["network"]))
        return Tagger(
            {task.name: task for task in tasks}, decoder, Style(**fields["style"]), fields["history"], threads
        )
    except (KeyError, TypeError) as error:
        raise file.damaged(f"a part of it is missing or of the wrong type ({error})") from error
