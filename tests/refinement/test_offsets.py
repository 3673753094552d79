from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruisui
from ruisui import Vectors
from ruisui.errors import InputError
from ruisui.evaluation import score_analogies
from ruisui.formal.patterns import find_patterns
from ruisui.refinement import solve as solving
from ruisui.refinement.evidence import _grade, formal_links
from ruisui.refinement.links import Links, measure
from ruisui.refinement.space import Space
from ruisui.vectors.units import normalise

DIM = 64


@pytest.fixture(scope="module")
def planted(language):
    """Noisy vectors of stem + ending. Ten `ta` pairs are accidents, and five stems have an irregular `ta` form."""
    random = np.random.default_rng(0)
    stems, endings = random.normal(size=(240, DIM)), 0.6 * random.normal(size=(3, DIM))
    words = [stem + ending for stem, ending in product(language.stems, language.ENDINGS)]
    matrix = (stems[:, None] + endings).reshape(-1, DIM) + 0.7 * random.normal(size=(720, DIM))
    matrix[1:30:3] = random.normal(size=(10, DIM))
    for n in range(10, 15):
        words[3 * n + 1] = language.stems[n][:2] + "òò" + language.stems[n][5] + "ñ"
        matrix[3 * n + 1] = matrix[3 * n] + endings[1] - endings[0]
    return Vectors(words, matrix, counts=np.full(720, 30))


def questions(language, ending, stems=slice(20, 120)):
    stems = language.stems[stems]
    return {ending: [(a, a + ending, c, c + ending) for a, c in pairwise(stems)]}


def pairs_of(vectors, name):
    (pattern,) = (pattern for pattern in vectors.patterns if pattern.name == name)
    return {(vectors.words[first], vectors.words[second]) for first, second in pattern.pairs}


def test_real_pairs_are_kept_and_accidents_dropped(language, planted):
    refined = ruisui.refine(planted)
    assert {pattern.name for pattern in refined.patterns} == {"… → …ta", "… → …mul", "…ta → …mul"}
    kept = pairs_of(refined, "… → …ta")
    assert len(kept & {(stem, stem + "ta") for stem in language.stems[15:]}) > 215
    assert len(kept & {(stem, stem + "ta") for stem in language.stems[:10]}) <= 1


def test_irregular_forms_join_their_pattern(language, planted):
    irregular = {(language.stems[n], planted.words[3 * n + 1]) for n in range(10, 15)}
    refined = ruisui.refine(planted)
    assert irregular <= pairs_of(refined, "… → …ta")
    assert all(not irregular & set(pattern.examples(refined.words, 99)) for pattern in refined.patterns)


def test_analogies_improve_and_meaning_stays(language, planted, model):
    for before in planted, model.unrefined():
        old, new = (
            score_analogies(each, questions(language, "mul")).overall for each in (before, ruisui.refine(before))
        )
        assert 1 - new < (1 - old) / 2
    assert language.purity(model) >= language.purity(model.unrefined()) - 0.02


def test_withheld_pairs_are_never_linked(language, planted):
    withheld = {(stem + "mul", stem) for stem in language.stems[:100]}
    linked = pairs_of(ruisui.refine(planted, withheld=withheld), "… → …mul")
    assert len(linked) > 120
    assert not withheld & {pair[::-1] for pair in linked}


def test_refining_again_does_not_compound(model, tmp_path):
    model.save(tmp_path / "full")
    np.testing.assert_array_equal(ruisui.refine(ruisui.load(tmp_path / "full")).matrix, model.matrix)
    model.save(tmp_path / "compact", compact=True)
    with pytest.raises(InputError, match="compact"):
        ruisui.refine(ruisui.load(tmp_path / "compact"))


def test_the_input_is_left_alone(planted):
    before = planted.matrix.copy()
    np.testing.assert_array_equal(ruisui.refine(planted).unrefined().matrix, before)
    np.testing.assert_array_equal(planted.matrix, before)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("adjacent_ids_are_alike", [False, True])
@pytest.mark.parametrize(
    "spell",
    [
        lambda n: f"sku{1000 + n}",
        lambda n: f"id{n:03x}",
        lambda n: "it" + "".join("abcdefghijklmnop"[int(d, 16)] for d in f"{n:03x}"),
    ],
    ids=["sku", "hex", "letters"],
)
def test_item_ids_come_to_no_harm(spell, adjacent_ids_are_alike, seed):
    random = np.random.default_rng(seed)
    shelves = np.arange(3000) // 100 if adjacent_ids_are_alike else random.integers(30, size=3000)
    items = Vectors(
        [spell(n) for n in range(3000)], random.normal(size=(30, DIM))[shelves] + random.normal(size=(3000, DIM))
    )
    refined = ruisui.refine(items)
    assert not refined.patterns
    np.testing.assert_array_equal(refined.matrix, items.matrix)


def test_rows_with_no_direction_spread_to_no_other(planted):
    matrix = planted.matrix.copy()
    matrix[100], matrix[200], matrix[300, 5] = 0, np.nan, np.inf
    refined = ruisui.refine(Vectors(planted.words, matrix))
    assert np.flatnonzero(~refined.matrix.any(axis=1)).tolist() == [100, 200, 300]
    assert np.isfinite(refined.matrix).all()


@pytest.mark.parametrize("words", [["a"], ["walk", "walked", "talk", "talked"]])
def test_a_tiny_vocabulary_is_left_as_it_is(words):
    vectors = Vectors(words, np.eye(len(words), 5))
    np.testing.assert_array_equal(ruisui.refine(vectors).matrix, vectors.matrix)


@pytest.mark.parametrize("text", ["{}\t{}\n", "{},{},synonym\r\n", "\ufeff{} {}\n"])
def test_supplied_synonyms_draw_together(language, planted, tmp_path, text):
    pairs = list(zip(language.stems[:30], language.stems[30:60], strict=True))
    (tmp_path / "synonym.txt").write_text(
        "".join(text.format(*pair) for pair in [*pairs, ("no", "such")]).replace("\n\ufeff", "\n")
    )
    without, with_pairs = ruisui.refine(planted), ruisui.refine(planted, pairs=tmp_path / "synonym.txt")
    assert pairs_of(with_pairs, "synonym") == set(pairs)
    assert np.mean([with_pairs.similarity(*pair) - without.similarity(*pair) for pair in pairs]) > 0.15


def test_a_supplied_relation_gets_one_offset(language, planted):
    secret = Vectors([f"w{n}" for n in range(720)], planted.matrix, planted.counts)
    pairs = [(f"w{n}", f"w{n + 2}", "plural") for n in range(0, 720, 3)]
    asked = {"plural": [(*a[:2], *b[:2]) for a, b in pairwise(pairs)]}
    old, new = (score_analogies(each, asked).overall for each in (secret, ruisui.refine(secret, pairs=pairs)))
    assert 1 - new < (1 - old) / 2


def test_pairs_that_match_nothing_are_refused(planted):
    with pytest.raises(InputError, match="None of the 1 pairs"):
        ruisui.refine(planted, pairs=[("no", "such")])


@given(st.integers(0, 1000))
@settings(max_examples=20)
def test_solver_equals_least_squares(seed):
    random = np.random.default_rng(seed)
    start, offsets = random.normal(size=(30, 20)).astype(np.float32), random.normal(size=(3, 20)).astype(np.float32)
    pairs = np.array([random.choice(25, 2, replace=False) for _ in range(40)], np.int32)
    anchors, weights, relation = random.uniform(0.2, 5, 30), random.random(40, np.float32), random.integers(3, size=40)
    roots = np.sqrt(np.append(anchors, weights))[:, None]
    design = np.vstack([np.eye(30), np.eye(30)[pairs[:, 1]] - np.eye(30)[pairs[:, 0]]])
    expected = np.linalg.lstsq(roots * design, roots * np.vstack([start, offsets[relation]]))[0]
    found = start.copy()
    solving.solve(found, anchors, pairs, weights, relation, offsets, threads=2)
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(start - expected)


def test_consistency_equals_its_definition():
    units = normalise(
        np.random.default_rng(0).normal(size=(12, 8)).astype(np.float32) + np.arange(12, dtype=np.float32)[:, None] % 2
    )
    pairs = np.arange(12, dtype=np.int32).reshape(6, 2)
    links = Links(pairs, np.zeros(6, np.int32), np.ones(6, np.float32), ["r"], np.array([6]))
    offsets = units[1::2] - units[::2]
    expected = np.mean([normalise(offset) @ normalise(offsets.sum(axis=0) - offset) for offset in offsets])
    assert measure(links, units, np.full(12, 100.0)).consistency[0] == pytest.approx(expected, abs=1e-5)


def test_vectors_made_of_spelling_are_trusted_less():
    """Every word here is the sum of its letter pairs, so look-alikes are near whatever they mean."""
    random = np.random.default_rng(0)
    words = sorted({"".join(random.choice(list("abcdefghijklmnop"), random.integers(4, 7))) for _ in range(6000)})
    pieces = random.normal(size=(128, 128, DIM)).astype(np.float32)
    units = normalise(np.array([sum(pieces[ord(a), ord(b)] for a, b in pairwise(word)) for word in words]))
    links = formal_links(words, units, np.full(len(words), 100.0), np.zeros(0, np.int64))
    assert len(links.pairs) < 0.2 * len(find_patterns(words, 6).pairs)
    assert links.belief.max(initial=0) < 0.5


def test_a_distant_rare_word_stays_further_than_the_real_forms(language, planted):
    units, counts = normalise(planted.matrix), np.tile([10_000, 20, 20], 240)
    units[1:30:3] += 0.35 * units[0:30:3]
    after = ruisui.refine(Vectors(planted.words, units, counts))
    linked = pairs_of(after, "… → …ta")
    distant = [after.similarity(*pair) for pair in linked if pair[0] in language.stems[:10]]
    real = [after.similarity(*pair) for pair in linked if pair[0] in language.stems[15:]]
    assert len(distant) >= 3
    assert np.mean(real) - np.mean(distant) > 0.055


def test_alphabetical_order_is_not_taken_for_frequency(planted, caplog):
    order = np.argsort(planted.words)
    assert np.ptp(Space.of(Vectors([planted.words[row] for row in order], planted.matrix[order])).counts) == 0
    assert "alphabetical" in caplog.text
    assert np.ptp(Space.of(Vectors(planted.words, planted.matrix)).counts) > 0


def test_jargon_is_not_taken_for_spelling():
    """Most pairs of the rare patterns are related here, but the accidents among them are not near."""
    random = np.random.default_rng(0)
    units = random.normal(size=(1200, DIM)).astype(np.float32)
    units[1:720:2] += units[0:720:2]
    pairs = np.arange(1200, dtype=np.int32).reshape(-1, 2)
    assert _grade(pairs, np.ones(600, bool), normalise(units))[1] < 0.3
