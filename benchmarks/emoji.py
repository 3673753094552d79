"""The multimodal log-bilinear model on emoji: does a picture help to predict its name, and a name to find its picture?

Usage: python benchmarks/emoji.py DATA_FOLDER [valid]

It needs Pillow. The figures are of the test images, or with `valid`, of those that choose the epoch.
"""

import json
import logging
import re
import sys
import time
from pathlib import Path

import numpy as np
from measure import print_rows
from PIL import Image

from ruisui import lm

SKIN_TONE = re.compile(r"-1F3F[B-F]")
COMPONENTS = 128
SHARES = {"train": 0.7, "valid": 0.1, "test": 0.2}
OPTIONS = {"method": "log-bilinear", "tokenizer": "words", "min_count": 2, "seed": 0, "threads": 1}


def describe(path):
    """Three views of a picture: its colours by place, its colours by amount, and the directions of its edges."""
    picture = Image.open(path).convert("RGBA").resize((64, 64))
    pixels = np.asarray(picture) / 255
    opacity = pixels[..., 3]
    colours = pixels[..., :3] * opacity[..., None] + 1 - opacity[..., None]
    layout = np.dstack([colours, opacity]).reshape(8, 8, 8, 8, 4).mean(axis=(1, 3))
    amounts = np.bincount((np.minimum(colours * 6, 5).astype(int) @ [36, 6, 1]).ravel(), opacity.ravel(), 216)
    down, across = np.gradient(colours.mean(axis=2))
    directions = (np.arctan2(down, across) % np.pi / np.pi * 8 + 0.5).astype(int) % 8
    edges = (np.eye(8)[directions] * np.hypot(down, across)[..., None]).reshape(8, 8, 8, 8, 8).sum(axis=(1, 3))
    return layout.ravel(), np.sqrt(amounts), np.sqrt(edges.ravel())


def features(paths, is_training):
    """The three views at equal weight, reduced to the training pictures' principal components."""
    views = [np.array(view) for view in zip(*map(describe, paths), strict=True)]
    views = [view - view[is_training].mean(axis=0) for view in views]
    rows = np.hstack([view / np.linalg.norm(view[is_training]) for view in views])
    return rows @ np.linalg.svd(rows[is_training], full_matrices=False).Vh[:COMPONENTS].T


def read_splits(folder):
    """The names and features of each split. An emoji's skin tones are all in the same one."""
    index = json.loads((folder / "index.json").read_text("utf-8")).values()
    named = {folder / f"png/{each['unicode']}.png": each["name"] for each in index}
    paths = sorted(path for path in named if path.exists())
    _, families = np.unique([SKIN_TONE.sub("", path.stem) for path in paths], return_inverse=True)
    splits = np.random.default_rng(0).choice(list(SHARES), families.max() + 1, p=list(SHARES.values()))[families]
    names, rows = np.array([named[path] for path in paths]), features(paths, splits == "train")
    return {split: (names[splits == split].tolist(), rows[splits == split]) for split in SHARES}


def best_rows(model, name, rows):
    """A name with no known word finds nothing, and so counts as a miss."""
    is_known = any(word in model.vocabulary.index for word in model.vocabulary.split(name))
    return [match.row for match in model.retrieve(name, rows)] if is_known else []


def main(data, shown):
    splits = read_splits(data / "tasks/emoji")
    print_rows([{split: len(names) for split, (names, _) in splits.items()}])
    train, valid, (names, rows) = splits["train"], splits["valid"], splits[shown]
    began = time.process_time()
    model = lm.train(train[0], valid=valid[0], features=train[1], valid_features=valid[1], **OPTIONS)
    print(f"Training took {time.process_time() - began:.0f} CPU seconds.")
    blind = lm.train(train[0], valid=valid[0], **OPTIONS)

    found = [best_rows(model, name, rows) for name in names]
    recall = {f"recall at {k}": 100 * np.mean([row in best[:k] for row, best in enumerate(found)]) for k in (1, 10)}
    chance = {f"recall at {k}": 100 * k / len(found) for k in (1, 10)}
    shuffled = np.random.default_rng(0).permutation(rows)
    print_rows(
        [
            {"model": "with pictures", "perplexity": model.evaluate(names, features=rows).perplexity, **recall},
            {"model": "with the wrong pictures", "perplexity": model.evaluate(names, features=shuffled).perplexity},
            {"model": "trained without, and chance", "perplexity": blind.evaluate(names).perplexity, **chance},
        ]
    )
    print(f"{found.count([])} names have no known word.")
    step = len(names) // 12
    examples = zip(names[::step], model.annotate(rows[::step]), strict=True)
    print_rows([{"name": name, "annotation": annotation} for name, annotation in examples])


if __name__ == "__main__":
    logging.getLogger("ruisui").setLevel(logging.ERROR)  # many names have an unknown word
    main(Path(sys.argv[1]), "valid" if sys.argv[2:] == ["valid"] else "test")
