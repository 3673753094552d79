import random
import signal
import subprocess
import sys
import time
from collections import defaultdict
from itertools import combinations, combinations_with_replacement, product
from unicodedata import normalize

import pytest

from ruisui.errors import InputError
from ruisui.formal import TooManyAnalogiesError, check, clustering, clusters

VERBS = [stem + ending for stem in ("walk", "jump", "shout") for ending in ("", "ed")]


def square(a, b, c, d):
    """What the eight ways to write an analogy have in common: its diagonals."""
    return frozenset((frozenset((a, d)), frozenset((b, c))))


def implied(found):
    quadruples = ((*p, *q) for cluster in found for p, q in combinations(cluster, 2))
    return {square(*words) for words in quadruples if len(set(words)) == 4}


def brute_force(words, holds):
    """Each analogy among four different words, in one of its forms."""
    diagonals = defaultdict(list)
    for a, d in combinations(words, 2):
        diagonals["".join(sorted(a + d))].append((a, d))
    quadruples = ((a, b, c, d) for same in diagonals.values() for (a, d), (b, c) in combinations(same, 2))
    return [words for words in quadruples if len(set(words)) == 4 and holds(*words)]


def generated(seed):
    """Lists that are dense in anagrams, coincidences, paradigms, or words longer than a machine word."""
    rng = random.Random(seed)

    def strings(alphabet, shortest, longest, count):
        return ["".join(rng.choices(alphabet, k=rng.randint(shortest, longest))) for _ in range(count)]

    words = [
        strings("ab", 1, 6, 40),
        strings("abcd", 1, 4, 70),
        strings("abcdefg語😀", 2, 4, 150),
        [p + stem + s for stem in strings("abcde", 2, 5, 25) for p, s in product(("", "e"), ("", "e", "ab"))],
        [
            p + stem + s
            for stem in strings("abc", 26, 70, 8) + strings("abc", 126, 130, 1)
            for p, s in ("  ", "a ", " a")
        ],
        [stem + s for stem in strings("abcdefghijklmnop", 3, 5, 80) for s in ("", "s")],
    ][seed % 6]
    return list(dict.fromkeys(word.strip() for word in words))


@pytest.mark.parametrize("seed", range(18))
def test_clusters_imply_exactly_the_analogies_that_brute_force_finds(holds, seed):
    words = generated(seed)
    found = list(clusters(words))
    expected = {square(*analogy) for analogy in brute_force(words, holds)}
    assert expected
    assert implied(found) == expected
    assert all(holds(*p, *q) for cluster in found for p, q in combinations(cluster, 2))


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_written_twice(seed):
    found = list(clusters(generated(seed)))
    either_way = {frozenset((frozenset(c), frozenset((b, a) for a, b in c))) for c in found}
    assert len(either_way) == len(found)
    twos = [cluster for cluster in found if len(cluster) == 2]
    assert len(implied(twos)) == len(twos)
    assert implied(twos).isdisjoint(implied(cluster for cluster in found if len(cluster) > 2))


@pytest.mark.parametrize(("seed", "stem"), [(0, 3), (1, 1), (2, 1), (3, 2), (3, 3), (4, 20), (5, 3)])
def test_a_least_stem_keeps_exactly_the_analogies_whose_pairs_share_one(holds, seed, stem):
    def share(a, b):
        return any(a[i : i + stem] in b for i in range(len(a) - stem + 1))

    words = generated(seed)
    found = list(clusters(words, min_stem=stem))
    assert all(share(*pair) for cluster in found for pair in cluster)
    assert implied(found) == {
        square(a, b, c, d)
        for a, b, c, d in brute_force(words, holds)
        if (share(a, b) and share(c, d)) or (share(a, c) and share(b, d))
    }


@pytest.mark.parametrize("seed", range(6))
def test_a_focus_keeps_each_analogy_of_that_word(holds, seed):
    words = generated(seed)
    analogies = brute_force(words, holds)
    for focus in analogies[0]:
        found = list(clusters(words, focus=focus))
        assert all(any(focus in pair for pair in cluster) for cluster in found)
        assert implied(found) >= {square(*analogy) for analogy in analogies if focus in analogy}


def test_the_papers_cluster_is_found_without_its_false_member():
    words = [stem + ending for stem in ("stage", "dispute") for ending in ("", "s", "d")]
    words += ["shop", "studio", "shops", "studios", "hopes", "outside"]
    lines = [str(cluster) for cluster in clusters(words, min_size=3)]
    assert "stage : dispute :: stages : disputes :: staged : disputed" in lines
    assert "stage : stages :: dispute : disputes :: shop : shops :: studio : studios" in lines
    assert len(lines) == 2


def test_every_true_analogy_of_nlg_is_found(data):
    lines = (data / "tasks/wordlists/de-5k.nlg-clusters.txt").read_text("utf-8").splitlines()
    theirs = [[tuple(pair.split(" : ")) for pair in line.split(" :: ")] for line in lines]
    true = implied([p, q] for cluster in theirs for p, q in combinations(cluster, 2) if check(*p, *q))
    ours = list(clusters(data / "tasks/wordlists/de-5k.txt"))
    assert len(true) > 500
    assert implied(ours) >= true
    assert all(check(*p, *q) for cluster in ours for p, q in combinations(cluster, 2))


def test_threads_and_batches_do_not_change_the_result(monkeypatch):
    words = generated(2)
    whole = list(clusters(words, threads=1))
    assert list(clusters(words, threads=3)) == whole
    monkeypatch.setattr(clustering, "_PAIRS_PER_BATCH", 10)
    assert sorted(clusters(words)) == sorted(whole)


def test_a_sample_is_seeded_and_keeps_the_focus():
    words = generated(2)
    drawn = clusters(words, draw=20, seed=1, focus=words[5]).words
    assert len(drawn) == 20
    assert words[5] in drawn
    assert drawn == clusters(words, draw=20, seed=1, focus=words[5]).words
    assert drawn != clusters(words, draw=20, seed=2, focus=words[5]).words


def test_decomposed_and_repeated_words_count_once():
    words = ["Mann", "Männer", "Land", normalize("NFD", "Länder"), "Länder", "Mann", ""]
    assert clusters(words).words == ["Mann", "Männer", "Land", "Länder"]
    assert implied(clusters(words)) == {square("Mann", "Männer", "Land", "Länder")}


@pytest.mark.parametrize("words", [[], ["a"], ["one", "two", "three", "four"]])
def test_a_list_may_have_no_clusters(words):
    assert list(clusters(words)) == []
    assert "".join(clusters(words).json()).split() == ["[", "]"]


@pytest.mark.parametrize(
    "words",
    [
        [f"sku{number}" for number in range(10_000, 30_000)],
        [f"{number:012b}" for number in range(4096)],
        ["".join(letters) for letters in combinations_with_replacement("abcdefghijklmnopqrstuvwxyz", 4)],
    ],
    ids=["item ids", "bits", "short words"],
)
def test_an_unmanageable_list_is_refused_before_any_output(words):
    with pytest.raises(TooManyAnalogiesError, match="--draw"):
        clusters(words)


@pytest.mark.parametrize("options", [{"min_size": 1}, {"min_stem": -1}, {"draw": 3}, {"focus": "absent"}])
def test_an_impossible_option_is_an_error(options):
    with pytest.raises(InputError):
        clusters(VERBS, **options)


def test_the_command_prints_lines_or_json(cli, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("\n".join(VERBS))
    assert cli("formal", "clusters", path).out == "walk : walked :: jump : jumped :: shout : shouted\n"
    pairs = [["walk", "walked"], ["jump", "jumped"], ["shout", "shouted"]]
    assert cli("formal", "clusters", path, "--json").json == [pairs]
    assert cli("formal", "clusters", path, "--min-size", 4).out == ""


def test_ctrl_c_is_answered_in_the_middle_of_a_large_group(tmp_path):
    rng = random.Random(0)
    stems = ("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=60)) for _ in range(12_000))
    words = [stem + ending for stem in stems for ending in ("", "s")]
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "import sys, ruisui.formal as formal; list(formal.clusters(['a', 'ab', 'c', 'cb'], min_stem=1))\n"
        "found = formal.clusters(sys.stdin.read().split(), min_stem=50); print(flush=True); list(found)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        try:
            process.stdin.write(" ".join(words))
            process.stdin.close()
            process.stdout.readline()
            time.sleep(1.5)
            process.send_signal(signal.SIGINT)
            process.wait(5)  # the group alone takes over a minute
            assert "KeyboardInterrupt" in process.stderr.read()
        finally:
            process.kill()
