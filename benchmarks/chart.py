"""Draw the first training table of docs/benchmarks.md as docs/training.svg. It needs matplotlib.

python benchmarks/chart.py
"""

from itertools import takewhile
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"
OURS, PEERS = "#1f6fb2", "#8c8c8c"


def training_table() -> list[dict[str, str]]:
    page = (DOCS / "benchmarks.md").read_text(encoding="utf-8")
    lines = takewhile(bool, page[page.index("| Run | Seconds") :].splitlines())
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


def main() -> None:
    rows = training_table()
    names = [row["Run"].replace("`", "") for row in rows]
    colours = [OURS if name.startswith("ruisui") else PEERS for name in names]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ruisui", "font.size": 9})
    figure, panels = plt.subplots(1, 2, sharey=True, figsize=(9, 3.2), layout="constrained", width_ratios=(3, 2))
    titles = {"Seconds": "Seconds, whole process (less is better)", "Mean": "Google analogies, % (more is better)"}
    for panel, (column, title) in zip(panels, titles.items(), strict=True):
        bars = panel.barh(names, [float(row[column]) for row in rows], color=colours)
        panel.bar_label(bars, [row[column] for row in rows], padding=3)
        panel.set_title(title, loc="left", size=9)
        panel.set(xticks=[], xmargin=0.12)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(DOCS / "training.svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})


if __name__ == "__main__":
    main()
