"""A neural model as the fields and arrays of a model file."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruisui import store
from ruisui.arrays import Floats
from ruisui.limits import MAX_CACHE, MAX_LAYERS
from ruisui.lm.networks.bands import Bands
from ruisui.lm.networks.features import Standard
from ruisui.lm.networks.model import Learned, NeuralModel
from ruisui.lm.networks.multimodal import MultimodalModel
from ruisui.lm.networks.network import Network
from ruisui.lm.vocabulary import Vocabulary


def pack(model: NeuralModel) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    network, bands, weights, table, counts = model.learned
    standard = model.standard._asdict() if isinstance(model, MultimodalModel) else {}
    fields = {"type": "neural", "network": asdict(network), "edges": bands.edges}
    return fields, {**weights, "table": table, "counts": counts, **standard}


def unpack(file: store.ModelFile, fields: dict[str, Any], prefix: str, vocabulary: Vocabulary) -> NeuralModel:
    def floats(name: str, *shape: int) -> Floats:
        array = file.array(prefix + name, np.float32, *shape)
        if not np.isfinite(array).all():
            raise file.damaged(f"the array '{name}' has NaN or infinity")
        return array

    network, bands = Network(**fields["network"]), Bands(len(vocabulary), tuple(fields["edges"]))
    if not all(type(high) is int and low < high <= bands.words for low, high in pairwise((1, *(bands.edges or [0])))):
        raise file.damaged("its output layer does not match its vocabulary")
    if not (type(network.cache) is int and 0 <= network.cache <= MAX_CACHE and 0 <= network.layers <= MAX_LAYERS):
        raise file.damaged("its network's shape makes no sense")
    weights = {name: floats(name, *shape) for name, shape in network.shapes().items()}
    counts = file.array(prefix + "counts", np.int64, bands.words)
    learned = Learned(network, bands, weights, floats("table", bands.rows, network.dim), counts)
    if not network.features:
        return NeuralModel(vocabulary, learned, fields["history"])
    standard = Standard(*(floats(name, network.features) for name in Standard._fields))
    return MultimodalModel(vocabulary, learned, standard, fields["history"])
