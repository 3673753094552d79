"""`ruisui sentence compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ruisui.cli.options import CsvOutput, Encoding, Json, Threads
from ruisui.cli.output import print_table, printable
from ruisui.cli.sentence_inputs import Columns, ModelFile, Trees, check_not_files, load, names_of
from ruisui.cli.tables import check_csv, report

if TYPE_CHECKING:
    from ruisui.sentences import Explanation


def compare(
    model: ModelFile,
    pairs: Annotated[str, Argument(help="A file of pairs, - for standard input, or a sentence.")],
    second: Annotated[str | None, Argument(metavar="[SENTENCE]", help="The other sentence.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show which phrases matched.")] = False,
    heat_map: Annotated[Path | None, Option(metavar="PAGE.html", help="Draw each pair's distances.")] = None,
    trees: Trees = None,
    output: CsvOutput = None,
    columns: Columns = "",
    threads: Threads = 0,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Say whether each pair is a paraphrase. Scores run from 0 to 1. MODEL may be plain word vectors."""
    from ruisui.sentences import Matcher
    from ruisui.sentences.examples import read_examples
    from ruisui.sentences.heat_map import check_page, write_heat_maps

    header = "score", "paraphrase", "first", "second"
    check_csv(output, header, pairs)
    check_not_files([] if second is None else [pairs, second])
    matcher = load(model, Matcher, threads)
    texts = read_examples(pairs if second is None else [(pairs, second)], 2, False, names_of(columns), encoding).texts
    if heat_map:
        check_page(heat_map, len(texts))
    known = matcher.known_trees(trees, texts, encoding)
    results = [
        {"score": score, "paraphrase": score >= matcher.threshold} for score in matcher.scores(texts, known).tolist()
    ]
    if heat_map:
        write_heat_maps((matcher.explain(a, b, known) for a, b in texts), heat_map)
    for result, (a, b) in zip(results, texts, strict=True) if explain else ():
        if json:
            result |= _explanation_json(matcher.explain(a, b, known))
        else:
            _print_explanation((a, b), matcher.explain(a, b, known), matcher.threshold)
    if output or json or not explain:
        rows = ((result["score"], result["paraphrase"], *pair) for result, pair in zip(results, texts, strict=True))
        report(results, header, rows, output, json)


def _explanation_json(explanation: "Explanation") -> dict[str, Any]:
    return {"matches": [match._asdict() for match in explanation.matches], "unmatched": explanation.unmatched}


def _print_explanation(pair: Sequence[str], explanation: "Explanation", threshold: float) -> None:
    verdict = "a paraphrase" if explanation.score >= threshold else "not a paraphrase"
    print(*map(printable, pair), f"{explanation.score:.3f}: {verdict}", sep="\n")
    rows = [(f"{match.distance:.2f}", match.first, match.second) for match in explanation.matches]
    if any(explanation.unmatched):
        rows.append(("no match", ", ".join(explanation.unmatched[0]), ", ".join(explanation.unmatched[1])))
    print_table(("distance", "first", "second"), rows)
    print()
