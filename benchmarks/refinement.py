"""Score the refinement of some vectors beside the controls that tell a real gain from a cheap one.

python benchmarks/refinement.py VECTORS ANALOGIES [MORE TESTS...] [--wordnet FOLDER] [--scale]
"""

import argparse
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from measure import RUISUI, print_rows, run, scores

import ruisui
from ruisui import Vectors
from ruisui.evaluation import Analogies, read_analogies, score_analogies
from ruisui.refinement.space import Space
from ruisui.vectors.units import normalise


def pairs_of(analogies: Analogies) -> set[tuple[str, str]]:
    return {pair for questions in analogies.values() for a, b, c, d in questions for pair in ((a, b), (c, d))}


def ignoring_the_offset(vectors: Vectors, analogies: Analogies) -> dict[str, object]:
    """Answer with the word nearest to C: C : C :: C : x."""
    blind = {
        name: [(c, c, c, d) for a, b, c, d in each if a in vectors and b in vectors] for name, each in analogies.items()
    }
    result = score_analogies(vectors, blind)
    return {"mean": 100 * result.mean} | {pool.name: 100 * pool.accuracy for pool in result.pools}


def by_strings_alone(vectors: Vectors, analogies: Analogies) -> dict[str, object]:
    """Answer with the formal solver's first solution."""
    right = {
        name: [
            ruisui.formal.solve(*map(vectors.tokenizer.key, q[:3]), k=1) == [vectors.tokenizer.key(q[3])]
            for q in each
            if all(word in vectors for word in q)
        ]
        for name, each in analogies.items()
    }
    syntactic = [answer for name, answers in right.items() if name.startswith("gram") for answer in answers]
    mean = {"mean": 100 * float(np.mean([np.mean(answers) for answers in right.values() if answers]))}
    return mean | ({"syntactic": 100 * float(np.mean(syntactic))} if syntactic else {})


def enlarged(vectors: Vectors, times: int) -> Vectors:
    """Copies of the vocabulary in other alphabets, so that it keeps its density of patterns."""
    words = [
        "".join(chr(0xF0000 + 256 * copy + ord(c) % 256) for c in word) for word, copy in product(vectors, range(times))
    ]
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (times, vectors.dim))
    return Vectors(words, (vectors.matrix[:, None] * signs).reshape(-1, vectors.dim))


def time_refining(vectors: Vectors) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.ruisui")
        vectors.save(model)
        result = run([*RUISUI, "refine", model, "-o", model.with_stem("refined"), "--compact"])
    return {"words": len(vectors), "seconds": result.seconds, "peak MB": round(result.peak_megabytes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("tests", type=Path, nargs="+", help="the first holds analogies")
    parser.add_argument("--wordnet", type=Path, help="WordNet's database folder")
    parser.add_argument("--scale", action="store_true", help="also time vocabularies of 4 and 15 times the size")
    options = parser.parse_args()

    raw = ruisui.load(options.vectors).unrefined()
    analogies, units = read_analogies(options.tests[0]), normalise(raw.matrix)
    if raw.counts is None:  # another tool's keys are matched exactly, and the tests have capitals
        raw = replace(raw, tokenizer=replace(raw.tokenizer, name="words", keep_case=False))
    models = {
        "unrefined": raw,
        "centred": replace(raw, matrix=units - units.mean(axis=0)),
        "every step but the patterns": replace(raw, matrix=Space.of(raw).into_matrix()),
        "refined": ruisui.refine(raw),
        "refined, test's pairs withheld": ruisui.refine(raw, withheld=pairs_of(analogies)),
    }
    if options.wordnet:
        models["refined with WordNet"] = ruisui.refine(raw, pairs=options.wordnet)
    print_rows([{"vectors": name} | scores(model, options.tests) for name, model in models.items()])

    controls = {
        f"nearest to C, {name}": ignoring_the_offset(models[name], analogies) for name in ("unrefined", "refined")
    }
    controls["strings alone"] = by_strings_alone(raw, analogies)
    print_rows([{"control": name} | row for name, row in controls.items()])
    if options.scale:
        print_rows([time_refining(enlarged(raw, times)) for times in (4, 15)])


if __name__ == "__main__":
    main()
