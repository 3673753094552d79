"""Training at gensim's settings, on slices of text that the kernels were not tuned on."""

from pathlib import Path

import numpy as np
from training import GENSIMS_SETTINGS, as_options, write_tokens

from jobs import Job

TOKENS = 2_000_000


def prepare() -> None:
    if Path("ids.txt").exists():
        return
    for name, source in (("german", "de"), ("japanese", "ja")):
        write_tokens(Path(f"data/wiki-{source}.txt"), Path(f"{name}.txt"), TOKENS)
    words = Path("german.txt").read_text(encoding="utf-8").split()
    write_lines("small.txt", words[:100_000], 20)
    write_lines("short.txt", words, 3)
    random = np.random.default_rng(0)
    # Each visitor looks at items near one place in a catalogue of 100,000.
    clicks = np.repeat(random.integers(100_000, size=TOKENS // 20), 20) + random.zipf(1.5, TOKENS) % 1000
    write_lines("ids.txt", list(map(str, clicks)), 20)


def write_lines(name: str, words: list[str], length: int) -> None:
    lines = (" ".join(words[start : start + length]) + "\n" for start in range(0, len(words), length))
    Path(name).write_text("".join(lines), encoding="utf-8")


def job(method: str, about: str, file: str, dim: int = 100, negative: int = 5) -> Job:
    settings = GENSIMS_SETTINGS | {"method": method, "dim": dim, "negative": negative, "tokenizer": "whitespace"}
    return Job(
        f"train --method {method}",
        about,
        f"train {file} -o trained.ruisui --no-refine {as_options(settings)}",
        f"import ruisui\nruisui.train({file!r}, refine=False, **{settings})",
        "gensim",
        "from gensim.models import Word2Vec\n"
        f"Word2Vec(corpus_file={file!r}, vector_size={dim}, negative={negative}, sg={method == 'skipgram'}, workers=2)",
    )


JOBS = [
    job(method, *case)
    for method in ("cbow", "skipgram")
    for case in (
        ("German, 100,000 tokens", "small.txt"),
        ("German", "german.txt"),
        ("Japanese", "japanese.txt"),
        ("three words a line", "short.txt"),
        ("item ids", "ids.txt"),
        ("50 dimensions", "german.txt", 50),
        ("500 dimensions", "german.txt", 500),
        ("15 negatives", "german.txt", 100, 15),
    )
]
