"""Explanations as a page of heat maps, which needs no script and no network."""

from collections.abc import Iterable, Sequence
from html import escape

from ruisui.arrays import Floats
from ruisui.errors import InputError
from ruisui.files import PathLike, check_replaceable, replacing
from ruisui.limits import MAX_HEAT_MAPS
from ruisui.sentences.explanation import Explanation, Side

_MOST_WORDS = 60  # of a sentence whose whole matrix is drawn
_SHADES = 10
_UNRELATED = 1.3
_LONGEST_LABEL = 44

_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Which phrases matched</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem; color: #1c2530; background: #fff }
section { border-top: 1px solid #d5dbe1; margin-top: 2rem; overflow-x: auto }
table { border-spacing: 1px; margin: 1rem 0; font-size: 12px; line-height: 1.2 }
caption { text-align: left; white-space: nowrap; font-weight: 600; padding-bottom: .5rem }
td { min-width: 15px; height: 15px; padding: 0 }
th { font-weight: 400; white-space: nowrap; text-align: right; padding: 0 .3rem }
thead th { writing-mode: vertical-rl; padding: .3rem 0 }
SHADES
</style>
<h1>Which phrases matched</h1>
<p>Darker is nearer. Each side has its words, and then its phrases. Point at a cell for its distance.</p>
"""


def check_page(path: PathLike, pairs: int = 0) -> None:
    check_replaceable(path, "a web page", lambda old: old.suffix in (".html", ".htm"))
    if pairs > MAX_HEAT_MAPS:
        raise InputError(f"A page holds up to {MAX_HEAT_MAPS} heat maps, and there are {pairs:,} pairs. Choose some.")


def write_heat_maps(explanations: Iterable[Explanation], path: PathLike) -> None:
    check_page(path)
    shades = "\n".join(
        f".s{n} {{ background: hsl(212 70% {22 + 75 * (n / _SHADES) ** 0.7:.0f}%) }}" for n in range(_SHADES + 1)
    )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as page:
        page.write(_HEAD.replace("SHADES", shades))
        page.writelines(map(_section, explanations))


def _section(explanation: Explanation) -> str:
    sides = explanation.first, explanation.second
    parts = [f"<h2>Score {explanation.score:.2f}</h2>", *(f"<p>{escape(' '.join(side.words))}</p>" for side in sides)]
    if max(len(side.words) for side in sides) <= _MOST_WORDS:
        parts.append(_table("All distances", explanation.distances, *map(_labels, sides)))
    blank = [""] * len(explanation.pooled)
    parts.append(_table("Pooled: the least of each region", explanation.pooled, blank, blank))
    return f"<section>{''.join(parts)}</section>\n"


def _labels(side: Side) -> list[str]:
    texts, half = map(side.text, range(len(side.spans))), _LONGEST_LABEL // 2
    return [escape(text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[-half:]}") for text in texts]


def _table(caption: str, matrix: Floats, down: Sequence[str], across: Sequence[str]) -> str:
    def cell(distance: float) -> str:
        return f'<td class="s{min(round(_SHADES * distance / _UNRELATED), _SHADES)}" title="{distance:.2f}">'

    head = "".join(f"<th>{label}" for label in ("", *across))
    rows = (f"<tr><th>{label}{''.join(map(cell, row))}\n" for label, row in zip(down, matrix.tolist(), strict=True))
    return f"<table><caption>{caption}</caption><thead><tr>{head}<tbody>{''.join(rows)}</table>"
