import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruisui import RuisuiError, sentences
from ruisui.sentences import Tree, read_trees
from ruisui.sentences.autoencoder import Autoencoder
from ruisui.sentences.forest import Forest, pruned
from ruisui.sentences.lexicon import Lexicon
from ruisui.sentences.network import compose
from ruisui.sentences.records import Lines
from ruisui.sentences.treebank import holds_trees, read_sentences

DEPTHS = st.lists(st.integers(1, 4), max_size=12).map(lambda depths: [0, *depths])


def nested(depths, start, stop):
    """The definition: split at the first of the shallowest gaps."""
    if stop - start == 1:
        return start
    fork = min(range(start + 1, stop), key=depths.__getitem__)
    return nested(depths, start, fork), nested(depths, fork, stop)


def brackets(depths):
    return Tree(["w"] * len(depths), list(depths), {}).brackets()


@given(st.lists(DEPTHS, min_size=1, max_size=4))
def test_a_forest_composes_as_recursion_would(trees):
    depths, ends = np.concatenate(trees), np.cumsum([len(tree) for tree in trees])
    forest, leaves = Forest.of(depths), np.sqrt(np.arange(2.0, len(depths) + 2))[:, None]

    def value(tree):
        return leaves[tree, 0] if isinstance(tree, int) else np.sin(value(tree[0]) + 2 * value(tree[1]))

    nodes, _ = compose(forest, leaves, lambda pairs: (np.sin(pairs @ [[1], [2]]), None))
    expected = [value(nested(depths, int(end) - len(tree), int(end))) for tree, end in zip(trees, ends, strict=True)]
    np.testing.assert_allclose(nodes[forest.roots, 0], expected)


@given(DEPTHS, st.randoms())
def test_pruning_keeps_the_brackets_of_the_words_that_stay(depths, random):
    kept = np.array([random.random() < 0.7 for _ in depths])
    places = np.append(0, np.cumsum(kept))
    expected = {(places[a], places[b]) for a, b in brackets(depths) if places[b] - places[a] > 1}
    assert brackets(pruned(np.array(depths), kept)) == expected


def test_greedy_merging_takes_the_least_reconstruction_error(world):
    lexicon, random = Lexicon(world.vectors), np.random.default_rng(0)
    texts = [" ".join(random.permutation(world.vectors.words)[:n]) for n in (9, 0, 1, 2, 14)]
    text, network = lexicon.read(texts), Autoencoder.untrained(lexicon)
    words = lexicon.look_up(text.forms)
    network.fit(text, words, None, "plain", random)
    encoder, decoder, found = network.weights["encoder"], network.weights["decoder"], network.depths(text, words)

    def merged(left, right):
        children = np.append(left[0], right[0])
        parent = np.tanh(np.append(children, 1) @ encoder)
        parent /= np.linalg.norm(parent)
        errors = ((np.tanh(np.append(parent, 1) @ decoder) - children) ** 2).reshape(2, -1).sum(axis=1)
        return parent, left[1], right[2], np.average(errors, weights=[left[2] - left[1], right[2] - right[1]])

    for start, stop in zip(text.starts, text.starts[1:], strict=False):
        nodes, spans = [(leaf, n, n + 1) for n, leaf in enumerate(network.leaves(words)[text.ids[start:stop]])], set()
        while len(nodes) > 1:
            n = min(range(len(nodes) - 1), key=lambda n: merged(*nodes[n : n + 2])[3])
            nodes[n : n + 2] = [merged(*nodes[n : n + 2])]
            spans.add(nodes[n][1:3])
        assert brackets(found[start:stop]) == spans


@pytest.mark.parametrize("objective", ["plain", "unfolding"])
def test_lbfgs_lowers_the_error_on_unseen_text(world, objective):
    lexicon = Lexicon(world.vectors)
    seen, unseen = (lexicon.read(a for a, *_ in world.pairs(100, seed)) for seed in (0, 1))
    network, words = Autoencoder.untrained(lexicon), lexicon.look_up(unseen.forms)
    test = Forest.of(network.depths(unseen, words)), network.leaves(words)[unseen.ids], objective
    before = network.loss(*test)
    network.fit(seen, lexicon.look_up(seen.forms), None, objective, np.random.default_rng(0))
    assert network.loss(*test) < 0.9 * before


def test_penn_trees_over_several_lines_with_traces_and_escapes(write):
    lines = [
        "# a comment",
        "( (S (NP-SBJ (-NONE- *))",
        "  (VP (VB Go) (NP (-LRB- -LRB-) (CD 1\\/2) (# #)))",
        "(. !)) )",
    ]
    first, second = read_trees(write("t.mrg", [*lines, "", "(X one)"]))
    assert first.words == ["Go", "(", "1/2", "#", "!"]
    assert first.brackets() == {(0, 5), (0, 4), (1, 4)}
    assert first.labels[1, 4] == "NP"
    assert (second.words, second.brackets()) == (["one"], set())
    (again,) = read_trees(write("again", [str(first)]))
    assert (again.words, again.brackets(), again.labels) == (first.words, first.brackets(), first.labels)


@pytest.mark.parametrize(
    "line", ["((the cat) (sat down))", "( ( the cat ) ( sat down ) )", "(S (NP the cat) (VP sat down))"]
)
def test_brackets_need_no_labels(write, line):
    assert holds_trees(Lines(write("t", [line]), None))
    assert not holds_trees(Lines(write("prose", ["(Reuters) Prices rose (again)"]), None))
    (tree,) = read_trees(write("t", [line]))
    assert (tree.words, tree.brackets()) == (["the", "cat", "sat", "down"], {(0, 2), (2, 4), (0, 4)})


def conllu(words, heads):
    return [
        f"{n}\t{word}\t_\t_\t_\t_\t{head}\t_\t_\t_" for n, (word, head) in enumerate(zip(words, heads, strict=True), 1)
    ]


def test_a_head_and_its_dependents_make_a_phrase(write):
    (tree,) = read_trees(write("t", conllu(["the", "old", "cat", "saw", "a", "dog"], [3, 3, 4, 0, 6, 4])))
    assert str(tree) == "(X (X (X the) (X old) (X cat)) (X saw) (X (X a) (X dog)))"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["(S (A a) (B b))", "(S (A a)", "(B b)"], "line 2: the tree that starts here is never closed"),
        (["(S (A a) (B b)))"], "line 1: .* outside any tree"),
        ([""], "no trees"),
        (conllu("ab", [2, 1]), "circle"),
        (conllu("ab", "__"), "no heads"),
    ],
)
def test_bad_trees(write, lines, message):
    with pytest.raises(RuisuiError, match=message):
        read_trees(write("t", lines))


def test_a_deep_tree_needs_no_recursion(write):
    (tree,) = read_trees(write("t", ["(X (X w) " * 2000 + "(X w)" + ")" * 2000]))
    assert len(Forest.of(np.array(tree.depths)).levels) == len(tree.brackets()) == 2000


def test_the_parser_learns_flat_phrases_and_lends_its_trees(world, write, tmp_path, cli):
    test = write("test.trees", world.trees(40, 1))
    parser = sentences.train(write("train.trees", world.trees(100, 0)), world.vectors, epochs=15, output=tmp_path / "p")
    scores = cli("sentence", "evaluate", tmp_path / "p", test, "--json").json
    assert scores["f1"] > 0.95
    # Of the four brackets, a right-branching tree lacks only the subject. It has one for each word but the last.
    branching = sum(len(tree.words) - 2 for tree in read_trees(test))
    assert scores["right_branching_f1"] == pytest.approx(2 * 3 * 40 / (branching + 4 * 40))

    (a, b), (c, _), verb = *world.nouns[:2], world.verbs[0, 0]
    text = f"the {a} {b} {verb} the {c}."
    flat, empty, long = cli("sentence", "parse", tmp_path / "p", write("raw", [text, "", text * 100]), "--json").json
    assert (flat["spans"], empty["tree"]) == ([[0, 3], [0, 7], [3, 6], [4, 6]], "")
    assert [0, len(long["words"])] in long["spans"]
    assert len(parser.parse([text], binary=True)[0].brackets()) == 6

    matcher = sentences.train([text], world.vectors, parser=tmp_path / "p")
    assert {(0, 3), (3, 6), (4, 6)} < set(map(tuple, matcher.explain(text, text).first.spans.tolist()))


def test_the_users_trees_replace_the_models(matcher, write, caplog):
    texts = [("One, two's three four.", "other words")]
    for tree, phrases in [
        ("(S (A (A One) (, ,) (A two) (A 's)) (B (B three) (B four)) (. .))", {"two 's", "One two 's", "three four"}),
        ("(S (A one) (B (A (A two's) (B three)) (B four)))", {"two 's", "two 's three", "two 's three four"}),
    ]:
        side = matcher.explain(*texts[0], matcher.known_trees(write("t", [tree]), texts, None)).first
        assert {side.text(node) for node in range(5, 8)} == phrases
    assert "trees for 1 of the 2 sentences" in caplog.text
    with pytest.raises(RuisuiError, match="No tree"):
        matcher.compare(texts, trees=write("t", ["(S (A un) (B related))"]))


def test_a_treebank_given_as_texts_is_read_for_its_words(cli, matcher, write, tmp_path):
    matcher.save(tmp_path / "m")
    trees = write("a.trees", ["(S (NP the cat)", "   (VP sat))", "", "(3 (2 not) (1 bad))"])
    found = cli("sentence", "parse", tmp_path / "m", trees, "--json").json
    assert [tree["words"] for tree in found] == [["the", "cat", "sat"], ["not", "bad"]]
    for prose in ["(great film)"], ["(see (a) above)", "It rained."]:
        assert read_sentences(write("a.txt", prose)) == prose
