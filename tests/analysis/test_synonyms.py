import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ruisui
from ruisui import Vectors
from ruisui.analysis import Pair, Synonyms, solr
from ruisui.errors import InputError
from ruisui.text.tokenizer import Tokenizer

STEMS = [first + rest for first in "bdfghklmnprstvz" for rest in ("olpu", "arka")]


def near_in_groups(*groups, dim=200):
    """Vectors that are near within each group. Each group's later words are farther from its first."""
    random = np.random.default_rng(0)
    rows = [
        centre + 0.15 * place * random.normal(size=dim)
        for group in groups
        for centre in [random.normal(size=dim)]
        for place in range(len(group))
    ]
    return Vectors([word for group in groups for word in group], np.array(rows))


def among_strangers(*groups):
    return near_in_groups(*groups, *([stem] for stem in STEMS))


def kinds_of(vectors, **options):
    return {(pair.first, pair.second): pair.kind for pair in ruisui.synonyms(vectors, **options)}


def test_pairs_are_the_mutual_neighbours_of_brute_force():
    matrix = np.random.default_rng(1).normal(size=(300, 12))
    vectors = Vectors([f"sku{n}" for n in range(300)], matrix)
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    near = np.argsort(-units @ units.T)[:, 1:4]
    mutual = {(f"sku{a}", f"sku{b}") for a in range(300) for b in near[a] if a < b and a in near[b]}
    found = ruisui.synonyms(vectors, neighbours=3, min_score=-1)
    assert {pair[:3] for pair in found} == {(*pair, "synonym") for pair in mutual}
    assert [pair.cosine for pair in found] == pytest.approx([vectors.similarity(*p[:2]) for p in found], abs=1e-5)
    assert [pair.score for pair in found] == sorted((pair.score for pair in found), reverse=True)
    assert ruisui.synonyms(vectors, neighbours=3, min_score=0.25).pairs == [p for p in found if p.score >= 0.25]


KNOWN = {
    "synonym": "sofa couch, iran iraq, import export, ps4 playstation, 小学校 中学校, バス パス, c++ c#",
    "spelling": "color colour, centre center, wireless wirless, wifi Wi-Fi, cafe café, strasse straße, "
    "new_york newyork, メモリ メモリー, りんご リンゴ, 行う 行なう",
    "inflection": "chair chairs, city cities, lady ladies, pony ponies, fly flies, happy unhappy, "
    "tidy untidy, fair unfair, haus häuser, maul mäuler, kraut kräuter, 読む 読ん, 集める 集まる",
    None: "64gb 128gb, 1.5 15",
}


def test_kinds_are_told_apart():
    expected = {tuple(pair.split()): kind for kind, pairs in KNOWN.items() for pair in pairs.split(", ")}
    found = kinds_of(among_strangers(*expected))
    assert {pair: found.get(pair) for pair in expected} == expected


def test_a_words_own_forms_do_not_crowd_out_its_synonym():
    found = kinds_of(among_strangers(["walk", "walks", "walked", "walking", "stroll"]), neighbours=1)
    assert found["walk", "stroll"] == "synonym"


def test_an_irregular_form_is_known_by_its_offset():
    pairs = [*((stem, stem + "ed") for stem in STEMS), ("begin", "began"), ("tell", "told"), ("allen", "allan")]
    vectors = near_in_groups(*pairs)
    vectors.matrix[1:-2:2] += 0.4 * np.random.default_rng(1).normal(size=vectors.dim)
    found = kinds_of(vectors)
    assert [found[pair] for pair in pairs[-3:]] == ["inflection", "inflection", "spelling"]


def test_words_that_occur_together_rank_below_those_that_replace_each_other():
    plain = among_strangers(["los", "angeles"], ["sofa", "couch"])
    plain.matrix[1] = plain.matrix[0]
    outputs = np.random.default_rng(1).normal(size=plain.matrix.shape)
    outputs[:2] = plain.matrix[0]
    assert ruisui.synonyms(plain).pairs[0].first == "los"
    assert ruisui.synonyms(Vectors(plain.words, plain.matrix, originals={"output": outputs})).pairs[0].first == "sofa"


def test_trained_forms_are_inflections_whether_refined_or_imported(model):
    for vectors in model, model.unrefined(), Vectors(model.words, model.matrix):
        found = kinds_of(vectors)
        forms = {pair for pair in found if pair[0][:7] == pair[1][:7]}
        assert len(forms) > 100
        inflections = {pair for pair in found if found[pair] == "inflection"}
        assert forms <= inflections
        assert len(inflections - forms) < 0.03 * len(forms)


def test_two_words_and_copies_of_one_vector_are_handled(caplog):
    assert not ruisui.synonyms(Vectors(["up", "down"], np.eye(2)))
    assert "Lower --min-score" in caplog.text
    copies = ruisui.synonyms(Vectors(STEMS, np.ones((len(STEMS), 3))), min_score=-1)
    assert copies
    assert all(pair.first != pair.second for pair in copies)


@pytest.mark.parametrize(
    "options", [{"kind": "antonym"}, {"neighbours": 0}, {"neighbours": 101}, {"min_score": np.nan}, {"limit": 0}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        ruisui.synonyms(among_strangers(), **options)


def read_as_lucene(text):
    """The terms of each rule. A backslash protects any character; a bare => would make a one-way rule."""
    rules = []
    for line in re.split(r"\r\n?|\n", text):
        if line and not line.startswith("#"):
            assert "=>" not in re.sub(r"\\.", " ", line)
            terms = re.findall(r"(?:\\.|[^,\\])+", line)
            rules.append(tuple(re.sub(r"\\(.)", r"\1", term).strip() for term in terms))
    return rules


@given(*[st.text("\\,=>#\n\r _é", max_size=5)] * 4)
def test_any_key_stays_one_term(a, b, c, d):
    pair = f"{a}x{b}", f"{c}y{d}"
    written = "".join(solr.rules([pair], Tokenizer(), split_underscores=False))
    assert read_as_lucene(written) == [tuple(" ".join(term.split()) for term in pair)]


def test_phrases_are_written_as_typed_and_punctuation_is_left_out(tmp_path, caplog):
    pairs = [("new_york", "nyc"), ("max_len", "limit"), ("--", "dash")]
    found = Synonyms([Pair(*pair, "synonym", 1, 1) for pair in pairs], Tokenizer(phrases=(("new", "york"),)))
    found.write(path := tmp_path / "synonyms.txt")
    assert read_as_lucene(path.read_text()) == [("new york", "nyc"), ("max_len", "limit")]
    assert "Left out 1 pairs, such as -- : dash" in caplog.text
    found.write(path, split_underscores=True)
    assert read_as_lucene(path.read_text())[1] == ("max len", "limit")


def test_a_japanese_phrase_has_no_space():
    pytest.importorskip("fugashi")
    tokenizer = Tokenizer("ja", phrases=(("漫画", "家"), ("new", "york")))
    assert list(solr.rules([("漫画_家", "new_york")], tokenizer, False)) == ["漫画家, new york\n"]


def test_the_command_gives_every_format(cli, tmp_path):
    among_strangers(["=1+1", "two"], ["color", "colour"], ["chair", "chairs"]).export(path := tmp_path / "v.txt")
    rows = [["=1+1", "two", "synonym"], ["color", "colour", "spelling"], ["chair", "chairs", "inflection"]]

    def run(*options):
        return cli("synonyms", path, "--min-score", 0.5, *options)

    assert [line.split()[:3] for line in run().out.splitlines()[1:]] == rows
    assert run("--json").json == [pair._asdict() for pair in ruisui.synonyms(ruisui.load(path), min_score=0.5)]
    table = tmp_path / "s.CSV"
    assert run("-o", table).out == ""
    written = [row[:3] for row in csv.reader(table.read_text(encoding="utf-8-sig").splitlines())]
    assert written == [["first", "second", "kind"], ["'=1+1", "two", "synonym"], *rows[1:]]
    run("-o", rules := tmp_path / "s.txt")
    assert read_as_lucene(rules.read_text()) == [("=1+1", "two"), ("color", "colour")]
    run("-o", rules, "--kind", "inflection")
    assert read_as_lucene(rules.read_text()) == [("chair", "chairs")]
    assert "add -o" in run("--format", "solr").err
    assert "use --json" in run("-o", tmp_path / "s.json").err
