from collections import defaultdict
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruisui.formal.changes import Affixes, Change
from ruisui.formal.patterns import MOST_PARTNERS, find_patterns


def patterns_of(words, least):
    found, pairs = find_patterns(words, least), defaultdict(set)
    for pattern, (first, second) in zip(found.pattern, found.pairs, strict=True):
        pairs[found.change(pattern, words)].add((words[first], words[second]))
    return pairs


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("… → …ed", "walk:walked talk:talked"),
        ("…y → …ies", "city:cities body:bodies"),
        ("… → un…", "kind:unkind fair:unfair"),
        ("…en → ge…t", "machen:gemacht sagen:gesagt"),
        ("…a… → …ä…er", "mann:männer land:länder"),
        ("…… → …zu…", "anfangen:anzufangen aufhören:aufzuhören"),
        ("… → …園", "動物:動物園 保育:保育園"),
        ("…く → …いた", "書く:書いた 聞く:聞いた"),
    ],
)
def test_kinds_of_change(name, pairs):
    pairs = {tuple(pair.split(":")) for pair in pairs.split()}
    found = patterns_of(sorted(word for pair in pairs for word in pair), 2)
    assert {str(change): each for change, each in found.items()}[name] == pairs


@pytest.mark.parametrize("words", [[], ["a"], ["go", "got", "no", "not"], [f"sku{n}" for n in range(1000, 3000)]])
def test_short_stems_and_digits_make_no_pattern(words):
    assert not patterns_of(words, 2)


@given(st.lists(st.text("abc", min_size=3, max_size=6), max_size=25, unique=True), st.integers(1, 3))
def test_equals_brute_force(words, least):
    found = patterns_of(words, least)
    for change, pairs in found.items():
        assert all(second in change.apply(first) and first in change.inverse().apply(second) for first, second in pairs)

    expected = defaultdict(set)
    for (a, b), stem in product(combinations(words, 2), range(3, 7)):
        if a[:stem] == b[:stem] and a[stem : stem + 1] != b[stem : stem + 1]:
            expected[frozenset([Affixes(suffix=a[stem:]), Affixes(suffix=b[stem:])])].add(frozenset([a, b]))
    by_suffix = {
        frozenset(change): set(map(frozenset, pairs))
        for change, pairs in found.items()
        if not any(side.prefix or side.infix for side in change)
    }
    assert by_suffix == {change: pairs for change, pairs in expected.items() if len(pairs) >= least}


def test_an_infix_is_tried_at_every_place():
    change = Change(Affixes(infix="a"), Affixes(infix="ä", suffix="e"))
    assert list(change.apply("kanal")) == ["känale", "kanäle"]
    assert list(change.apply("apfel")) == []


def test_a_word_meets_only_the_most_frequent_of_its_stem():
    words = ["stem" + chr(0x430 + n) for n in range(MOST_PARTNERS + 8)]
    found = {frozenset(pair) for pair in find_patterns(words, 1, threads=2).pairs.tolist()}
    assert found == {frozenset(pair) for pair in combinations(range(len(words)), 2) if pair[0] < MOST_PARTNERS}


def test_a_change_between_equal_lengths_runs_one_way_whatever_the_order():
    words = ["postman", "postmen", "fireman", "firemen", "seaman", "seamen"]

    def changes(words):
        found = find_patterns(words, 3)
        return {found.change(pattern, words) for pattern in found.pattern}

    assert changes(words) == changes(words[::-1]) != set()
