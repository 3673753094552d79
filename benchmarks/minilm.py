"""The peer of sentence_speed.py: all-MiniLM-L6-v2 on one thread. It needs onnxruntime and tokenizers<1.

    python benchmarks/minilm.py TOKENIZER.json MODEL.onnx PAIRS.tsv

It prints the seconds from texts to cosines, and the cosines.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

BATCH = 16


def embed(texts: list[str], tokenizer: Tokenizer, session: onnxruntime.InferenceSession) -> np.ndarray:
    """Texts of like length go together, so that next to nothing is spent on padding."""
    ids = [each.ids for each in tokenizer.encode_batch(texts)]
    order, vectors = np.argsort(list(map(len, ids))), np.empty((len(texts), 384), np.float32)
    for start in range(0, len(texts), BATCH):
        rows = order[start : start + BATCH]
        padded = np.array([ids[row] + [0] * (len(ids[rows[-1]]) - len(ids[row])) for row in rows])
        mask = (padded > 0).astype(np.int64)
        states = session.run(None, {"input_ids": padded, "attention_mask": mask, "token_type_ids": 0 * mask})[0]
        vectors[rows] = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main(tokenizer_file: str, model_file: str, pairs_file: str) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    tokenizer, options = Tokenizer.from_file(tokenizer_file), onnxruntime.SessionOptions()
    tokenizer.no_padding()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model_file, options)
    pairs = [line.split("\t") for line in Path(pairs_file).read_text("utf-8").splitlines()]
    embed(["to warm up"], tokenizer, session)

    start = time.perf_counter()
    texts = sorted({text for pair in pairs for text in pair})
    vectors = dict(zip(texts, embed(texts, tokenizer, session), strict=True))
    scores = [float(vectors[a] @ vectors[b]) for a, b in pairs]
    print(json.dumps({"seconds": time.perf_counter() - start, "scores": scores}))


if __name__ == "__main__":
    main(*sys.argv[1:])
