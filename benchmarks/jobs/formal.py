"""`ruisui formal`. Its one peer, Nlg, cannot be installed as a package, so `benchmarks/formal.py` times that.

The baselines here are what one would write in a few lines of Python.
"""

from pathlib import Path

from jobs import Job, vectors

LISTS = "data/tasks/wordlists"


def prepare() -> None:
    import ruisui

    vectors.prepare()
    Path("vectors/ja-words.txt").write_text("\n".join(ruisui.load("vectors/ja.ruisui").words[:1000]), "utf-8")
    Path("vectors/ids-words.txt").write_text("\n".join(f"sku{7919 * n % 10**6}" for n in range(1000)), "utf-8")


ANALOGIES = """
from ruisui import formal
rows = [line.split() for line in open('data/tasks/inflection/german-task1-dev', encoding='utf-8')]
rows.sort(key=lambda row: row[1])
analogies = [(a, b, c, d) for (a, _, b), (c, _, d) in zip(rows, rows[1:1001])]"""
DEFINITION = f"""{ANALOGIES}
from collections import Counter
from rapidfuzz.distance.Indel import distance as D
[Counter(a + d) == Counter(b + c) and D(a, b) == D(c, d) and D(a, c) == D(b, d) for a, b, c, d in analogies]"""
EDITS = f"""{ANALOGIES}
from difflib import SequenceMatcher
def solve(a, b, c):
    start, other, size = SequenceMatcher(None, a, b).find_longest_match()
    return b[:other] + c[start : len(c) - len(a) + start + size] + b[other + size :]
[solve(a, b, c) for a, b, c, _ in analogies]"""
GROUPS = """
from collections import Counter, defaultdict
from itertools import combinations
from rapidfuzz.distance.Indel import distance
words, groups = open({!r}, encoding='utf-8').read().split(), defaultdict(list)
def gain(a, b): return ''.join(sorted((Counter(b) - Counter(a)).elements()))
for a, b in combinations(words, 2): groups[gain(a, b), gain(b, a), distance(a, b)].append((a, b))"""


def searching(name: str, words: str, baseline: bool = False) -> Job:
    call = f"from ruisui import formal\nlist(formal.{name}({words!r}))"
    job = Job(f"formal {name}", Path(words).stem, f"formal {name} {words}", call)
    return job._replace(peer="grouping all pairs in Python", peer_python=GROUPS.format(words)) if baseline else job


JOBS = [
    Job(
        "formal check; 1,000 in Python",
        "German",
        "formal check Mann Männer Land Länder",
        f"{ANALOGIES}\n[formal.check(*each) for each in analogies]",
        "the definition in Python",
        DEFINITION,
    ),
    Job(
        "formal solve; 1,000 in Python",
        "German",
        "formal solve Mann Männer Land",
        f"{ANALOGIES}\n[formal.solve(a, b, c, k=1) for a, b, c, _ in analogies]",
        "swapping affixes by difflib",
        EDITS,
    ),
    searching("clusters", f"{LISTS}/de-1k.txt", baseline=True),
    *(
        searching("clusters", words)
        for words in ("vectors/ja-words.txt", "vectors/ids-words.txt", f"{LISTS}/de-20k.txt")
    ),
    *(searching("grids", words) for words in ("vectors/ja-words.txt", f"{LISTS}/de-20k.txt")),
    Job("formal patterns", "de", "formal patterns vectors/de.ruisui"),
    Job("formal patterns, unrefined", "ids", "formal patterns vectors/ids.ruisui"),
]
