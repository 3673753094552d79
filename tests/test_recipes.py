"""Run each recipe in docs/recipes.md, as it is printed, on files whose right answers are known."""

import csv
from pathlib import Path

import numpy as np
import pytest

from ruisui.training.settings import Settings

from .docs.manual import blocks, shell_lines

PAGE = (Path(__file__).parent.parent / "docs/recipes.md").read_text(encoding="utf-8")
RECIPES = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])


@pytest.fixture
def follow(cli, tmp_path, monkeypatch, request):
    """Run the test's recipe in a new folder. Give what each command printed, and the variables that Python left."""
    monkeypatch.chdir(tmp_path)
    defaults = Settings.for_corpus  # the recipes give no seed, and a test must repeat
    monkeypatch.setattr(Settings, "for_corpus", lambda *sizes, **chosen: defaults(*sizes, **chosen, seed=0))
    (title,) = (title for title in RECIPES if name_of_test(title) == request.node.name)

    def run():
        printed, variables = [], {}
        for language, code in blocks(RECIPES[title]):
            if language == "python":
                exec(code, variables)
                continue
            for program, *arguments in shell_lines(code):
                outcome = cli(*arguments)
                assert (program, outcome.code) == ("ruisui", 0), outcome.err
                printed.append(outcome.out)
        return printed, variables

    return run


def name_of_test(title):
    return "test_" + title.lower().replace(" ", "_")


def write_rows(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def read_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def first_column(table):
    return [line.split()[0] for line in table.splitlines()[1:]]


def test_every_recipe_has_a_test():
    assert {name_of_test(title) for title in RECIPES} <= set(globals())


def test_mine_synonyms_from_a_catalogue(follow, language):
    expected = {
        ("sofa", "couch"): "synonym",
        ("trainers", "sneakers"): "synonym",
        ("torch", "flashlight"): "synonym",
        ("pendrive", "memory_stick"): "synonym",
        ("duvet", "comforter"): "synonym",
        ("armour", "armor"): "spelling",
        ("chair", "chairs"): "inflection",
    }
    random = np.random.default_rng(0)
    products = [*expected, *((name,) for name in language.stems[:60])]
    features = [random.choice(language.companions, 20, replace=False) for _ in products]
    rows = []
    for number, product in enumerate(random.integers(len(products), size=8_000)):
        name = random.choice(products[product]).replace("_", " ")
        words = random.permutation([name, *random.choice(features[product], 5, replace=False)])
        rows.append((number, ", ".join(words).capitalize(), "9.99"))
    write_rows("catalogue.csv", [("id", "description", "price"), *rows])
    follow()

    found = {frozenset([row["first"], row["second"]]): row["kind"] for row in read_rows("review.csv")}
    assert {pair: found.get(frozenset(pair)) for pair in expected} == expected
    best = list(found)[:5]
    assert set(best) == {frozenset(pair) for pair, kind in expected.items() if kind == "synonym"}
    rules = [set(line.split(", ")) for line in Path("synonyms.txt").read_text(encoding="utf-8").splitlines()]
    assert all(pair in rules for pair in ({"sofa", "couch"}, {"pendrive", "memory stick"}, {"armour", "armor"}))
    assert {"chair", "chairs"} not in rules


def test_compare_two_periods(follow, language):
    random = np.random.default_rng(0)
    topics = [language.stems[n::12] for n in range(12)]
    for folder, on_air, online in ("1950s", "wireless", "cabled"), ("2000s", "radio", "wireless"):
        words = [[*topics[0], on_air], [*topics[1], online], *topics[2:]]
        lines = (" ".join(random.choice(words[topic], 8)) for topic in random.integers(12, size=4_000))
        Path(folder).mkdir()
        Path(folder, "news.txt").write_text("\n".join(lines))
    printed, variables = follow()

    assert first_column(printed[-1])[0] == "wireless"
    shift = variables["shift"]
    assert shift.score > 5
    assert set(shift.before) <= set(topics[0])
    assert set(shift.after) <= set(topics[1])
    assert {word for word, _ in variables["successors"]} <= {*topics[0], "radio"}


def test_find_paradigms(follow, language):
    Path("stories.txt").write_text("\n".join(map(" ".join, language.lines)))
    printed, _ = follow()

    assert "… → …ta" in printed[1]
    assert "… → …mul" in printed[1]
    rows = [{row[f"form {n}"] for n in (1, 2, 3)} for row in read_rows("paradigms.csv") if row["grid"] == "1"]
    paradigms = [{stem + ending for ending in language.ENDINGS} for stem in language.stems]
    assert len(rows) > 200
    assert all(row in paradigms for row in rows)


def test_item_vectors_from_click_histories(follow):
    random = np.random.default_rng(0)
    clicks = [  # an item's shelf is its id modulo 12
        (f"s{session}", f"2024-05-01T10:{minute:02}:00", 10_320 + shelf + 12 * random.integers(15))
        for session, shelf in enumerate(random.integers(12, size=3_000))
        for minute in range(6)
    ]
    write_rows("clicks.csv", [("session", "time", "item"), *random.permutation(clicks)])
    printed, variables = follow()

    assert {int(item) % 12 for item in first_column(printed[0])} == {10432 % 12}
    assert {int(item) % 12 for item, _ in variables["recommended"]} == {10432 % 12}
    shelves = {(row["class"], int(row["word"].lstrip("'")) % 12) for row in read_rows("shelves.csv")}
    assert len(shelves) == len(dict(shelves)) == 12
