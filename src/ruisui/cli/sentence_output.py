"""How `ruisui sentence` shows its results."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ruisui.cli.output import print_json, print_table, printable
from ruisui.progress import log

if TYPE_CHECKING:
    from ruisui.sentences import Explanation, Hit, Prediction


def check_csv(path: Path | None, header: Sequence[str], *inputs: Path | str | None) -> None:
    """Only an earlier result, which has this header, may be replaced."""
    from ruisui.files import check_not_input, check_replaceable, reading

    def is_result(old: Path) -> bool:
        start = ",".join(f'"{name}"' for name in header).encode("utf-8-sig") + b"\r\n"
        with reading(old) as file:
            return file.read(len(start)) == start

    if path:
        for source in filter(None, inputs):
            check_not_input(path, source)
        check_replaceable(path, "an earlier result", is_result)


def report(result: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], csv: Path | None, json: bool) -> None:
    """`result` is for a program, and `rows` the same for a person or a spreadsheet."""
    rows = ([("no", "yes")[cell] if isinstance(cell, bool) else cell for cell in row] for row in rows)
    if csv:
        from ruisui.spreadsheet import write_csv

        write_csv(csv, chain([header], rows))
        log.info(f"Wrote {csv}.")
    if json:
        print_json(result)
    elif not csv:
        print_table(header, ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows))


def print_lines(lines: Iterable[str]) -> None:
    """A file or a pipe gets them unchanged."""
    sys.stdout.writelines(f"{line}\n" for line in (map(printable, lines) if sys.stdout.isatty() else lines))


def hit_json(hit: "Hit") -> dict[str, Any]:
    return {"line": hit.row + 1, "text": hit.text, "score": hit.score}


def explanation_json(explanation: "Explanation") -> dict[str, Any]:
    return {"matches": [match._asdict() for match in explanation.matches], "unmatched": explanation.unmatched}


def print_explanation(pair: Sequence[str], explanation: "Explanation", threshold: float) -> None:
    verdict = "a paraphrase" if explanation.score >= threshold else "not a paraphrase"
    print(*map(printable, pair), f"{explanation.score:.3f}: {verdict}", sep="\n")
    rows = [(f"{match.distance:.2f}", match.first, match.second) for match in explanation.matches]
    if any(explanation.unmatched):
        rows.append(("no match", ", ".join(explanation.unmatched[0]), ", ".join(explanation.unmatched[1])))
    print_table(("distance", "first", "second"), rows)
    print()


def label_rows(text: str, prediction: "Prediction") -> Iterator[tuple[str, float, str]]:
    """The text, and below it any phrases, each indented under its parent."""
    yield prediction.label, prediction.probabilities[prediction.label], text
    stops: list[int] = []
    for phrase in prediction.phrases[1:]:
        stops = [*(stop for stop in stops if stop > phrase.start), phrase.stop]
        yield phrase.label, phrase.probability, "  " * len(stops) + phrase.text
