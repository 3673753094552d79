"""Check mined synonyms against WordNet.

python benchmarks/synonyms.py WORDNET VECTORS...
"""

import argparse
from collections import defaultdict
from pathlib import Path

from measure import print_rows

import ruisui


def read_senses(folder: Path) -> dict[str, set[tuple[str, str]]]:
    """Each lemma's synsets. A line of an index ends with them, and its third field says how many."""
    senses = defaultdict(set)
    for index in folder.glob("index.*"):
        for fields in (line.split() for line in index.read_text().splitlines() if not line.startswith(" ")):
            senses[fields[0]] |= {(fields[1], synset) for synset in fields[-int(fields[2]) :]}
    return senses


def wordnet(folder: Path, paths: list[Path]) -> None:
    senses, rows = read_senses(folder), []
    for path in paths:
        found = ruisui.synonyms(ruisui.load(path), min_score=-1)
        candidates = [pair for pair in found if pair.kind == "synonym"]
        lists = {
            "synonyms, best 200": candidates[:200],
            "synonyms, score 0.15 or more": [pair for pair in candidates if pair.score >= 0.15],
            "best 200 by cosine alone": sorted(candidates, key=lambda pair: -pair.cosine)[:200],
            "spellings": [pair for pair in found if pair.kind == "spelling"],
        }
        for name, pairs in lists.items():
            right = [bool(senses[a] & senses[b]) for a, b, *_ in pairs if a in senses and b in senses]
            row = {"vectors": path.name, "list": name, "pairs": len(pairs), "both in WordNet": len(right)}
            rows.append(row | {"% sharing a synset": 100 * sum(right) / max(len(right), 1)})
    print_rows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="WordNet's database folder")
    parser.add_argument("vectors", type=Path, nargs="+")
    arguments = parser.parse_args()
    wordnet(arguments.wordnet, arguments.vectors)
