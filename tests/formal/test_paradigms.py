import csv
import random
from itertools import combinations

import pytest

from ruisui.errors import InputError, OutputError
from ruisui.formal import Cell, grids, write_grids

FULL = [[stem + ending for ending in ("", "s", "ed", "ing")] for stem in ("walk", "jump", "play", "shout", "count")]
WORDS = [word for row in FULL for word in row if word not in ("jumping", "plays", "count")]


def test_a_paradigm_is_one_grid_and_its_gaps_are_solved():
    (grid,) = grids(WORDS)
    assert sorted(grid.rows) == sorted([Cell(word, word in WORDS) for word in row] for row in FULL)
    assert grid.saturation == pytest.approx(17 / 20)


def test_two_stems_make_two_rows():
    (grid,) = grids(FULL[0] + FULL[1])
    assert grid.attested == FULL[:2]


def test_a_template_is_filled_inside_the_stem():
    (grid,) = grids(["kataba", "kātib", "maktūb", "daxala", "dāxil", "madxūl", "šaraḥa", "šāriḥ"])
    assert {Cell("šaraḥa", True), Cell("šāriḥ", True), Cell("mašrūḥ", False)} in map(set, grid.rows)


@pytest.mark.parametrize("saturation", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("seed", range(3))
def test_each_rectangle_is_an_analogy_and_each_line_is_full_enough(holds, seed, saturation):
    rng = random.Random(seed)
    stems = ["".join(rng.choices("abcdef", k=rng.randint(2, 4))) for _ in range(25)]
    forms = ("{}", "{}a", "a{}", "b{}cd", "{}ef")
    words = [form.format(stem) for stem in stems for form in forms if rng.random() < 0.7]
    found = grids(words, min_saturation=saturation)
    assert any(len(grid.attested) > 2 and len(grid.attested[0]) > 2 for grid in found) or saturation == 0.9
    assert found
    for grid in found:
        for line in (*grid.attested, *zip(*grid.attested, strict=True)):
            assert sum(map(bool, line)) >= max(2, saturation * len(line))
        for upper, lower in combinations(grid.attested, 2):
            pairs = [(a, c) for a, c in zip(upper, lower, strict=True) if a and c]
            assert all(holds(*p, *q) for p, q in combinations(pairs, 2))
        assert all(cell.attested == (cell.word in words) for row in grid.rows for cell in row if cell)


def test_a_list_without_analogies_has_no_grids():
    assert grids(["one", "two", "three", "four"]) == []


def test_saturation_is_a_share():
    with pytest.raises(InputError, match=r"0\.5"):
        grids(WORDS, min_saturation=50)


def test_the_command_tells_solved_cells_from_attested_ones(cli, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("\n".join(WORDS))
    shown = cli("formal", "grids", path).out
    assert "saturation 85%" in shown
    assert ["jump", "jumps", "jumped", "[jumping]"] in [line.split() for line in shown.splitlines()]
    (grid,) = cli("formal", "grids", path, "--json").json
    assert {cell["word"] for row in grid["rows"] for cell in row if not cell["attested"]} == {
        "jumping",
        "plays",
        "count",
    }


def test_the_csv_names_solved_cells_and_keeps_formulas_as_text(cli, tmp_path):
    path, output = tmp_path / "words.txt", tmp_path / "grids.csv"
    path.write_text("\n".join([*WORDS, "=1+1", "=1+1s", "=1+1ed"]))
    assert cli("formal", "grids", path, "-o", output).code == 0
    rows = list(csv.reader(output.read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["grid", "saturation", "solved", "form 1", "form 2", "form 3", "form 4"]
    assert ["1", "0.833", "", *FULL[0]] in rows
    assert ["1", "0.833", "form 4", "'=1+1", "'=1+1s", "'=1+1ed", "'=1+1ing"] in rows


def test_a_file_of_grids_replaces_only_an_earlier_one(tmp_path):
    for _ in range(2):
        write_grids([], tmp_path / "grids.csv")
    (tmp_path / "own.csv").write_text("sku,name\n")
    with pytest.raises(OutputError, match="may be your data"):
        write_grids([], tmp_path / "own.csv")
