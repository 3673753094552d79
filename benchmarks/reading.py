"""Reading raw English into a vocabulary, as the corpus grows or its lines change.

Usage: python benchmarks/reading.py DATA_FOLDER
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path

from measure import print_rows, run

RUISUI = """
import sys
from ruisui.text.encoding import encode
with encode(sys.argv[1]) as corpus:
    print(corpus.report["tokens"], len(corpus.words) + corpus.report["dropped_words"])
"""
PART_LINES = 100_000


def measure(name, corpus):
    seconds, megabytes, output = run([sys.executable, "-c", RUISUI, corpus])
    tokens, distinct = (f"{int(count):,}" for count in output.split())
    return {"run": name, "seconds": seconds, "peak MB": megabytes, "tokens": tokens, "distinct": distinct}


def shapes(text):
    """The same vocabulary in corpora of other sizes and line lengths, each as its pieces."""
    words = text.split()
    yield "a part", [text]
    yield "ten times the part", [text] * 10
    yield "the part on one line", [" ".join(words)]
    yield "the part, three words a line", (" ".join(words[n : n + 3]) + "\n" for n in range(0, len(words), 3))


def main(data):
    corpus = data / "wiki-en.txt"
    with corpus.open(encoding="utf-8") as file:
        part = "".join(islice(file, PART_LINES))
    with tempfile.TemporaryDirectory() as folder:
        shaped = Path(folder, "corpus.txt")
        shaped.write_text(part[:1_000_000], "utf-8")
        measure("compiling", shaped)
        rows = []
        for name, pieces in shapes(part):
            with shaped.open("w", encoding="utf-8") as file:
                file.writelines(pieces)
            rows.append(measure(name, shaped))
        print_rows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
