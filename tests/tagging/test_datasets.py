import pytest

from ruisui.errors import InputError
from ruisui.tagging.datasets import Example
from ruisui.tagging.reading import read
from ruisui.tagging.tasks import Task, group, match

CLEAN = "# SYM O\n10 NUM B-SUM\npounds NOUN I-SUM\n\n#tag X O\nParis PROPN B-LOC\n"
EXAMPLES = [Example(["#", "10", "pounds"], ["O", "B-SUM", "I-SUM"]), Example(["#tag", "Paris"], ["O", "B-LOC"])]
ROLES = """\
We PRP - (A0*) (A0*)
try VB try (V*) *
to TO - (A1* *
win VB win *) (V*)

* SYM -
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="a.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        f"-DOCSTART- -X- O\n\n{CLEAN}\n\n-DOCSTART-\n",
        f"-DOCSTART- -X- O\n{CLEAN}",
        f"# sent_id = 1\n# text = a\n{CLEAN}",
        CLEAN.replace(" ", "\t").replace("\n", "\t\r\n"),
        "# comment here\n" + CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   "),
        CLEAN.replace("B-", "I-"),
        f"word pos tag\n{CLEAN}",
        f"# id 52a9\tdomain=en\n{CLEAN}",
        "#\thttp://a.org\t[2009]\n1\t#\tO\n2\t10\tB-SUM\n3\tpounds\tI-SUM\n\n1\t#tag\tO\n2\tParis\tB-LOC\n",
        "7\t#\tO\n7\t10\tB-SUM\n7\tpounds\tI-SUM\n8\t#tag\tO\n8\tParis\tB-LOC\n",
        "O\t#\nB-SUM\t10\nI-SUM\tpounds\n\nO\t#tag\nB-LOC\tParis\n",
        '"#"\t"O"\n"10"\t"B-SUM"\n"pounds"\t"I-SUM"\n\n"#tag"\t"O"\n"Paris"\t"B-LOC"\n',
        CLEAN.replace("I-SUM", "E-SUM").replace("B-LOC", "S-LOC"),
        "1\t#\tO\n2\t10\tB-SUM\n3\tpounds\tI-SUM\n\n1\t#tag\tO\n2\tParis\tB-LOC\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_columns_as_people_write_them(file, text, encoding):
    [dataset] = read(file(text, encoding=encoding))
    assert (dataset.kind, dataset.examples) == ("spans", EXAMPLES)


@pytest.mark.parametrize(
    "text",
    ["B_X I_X O B_Y", "X-B X-I O Y-B", "B-X I-X 0 B-Y", "X X O Y", "I-X I-X O I-Y", "B-X E-X O S-Y", "X_B X_L O Y_U"],
)
def test_spans_are_read_in_any_notation_and_written_back_in_it(text):
    tags = text.split() + text.split()[2:3] * 3
    [dataset] = read([[("word", tag) for tag in tags]])
    assert dataset.examples[0].tags == ["B-X", "I-X", "O", "B-Y", "O", "O", "O"]
    assert dataset.notation.write(dataset.examples[0].tags) == tags


@pytest.mark.parametrize("text", ["N V B I O ADJ", "N-S N-M V-P V-F", "0 0 0 1"])
def test_other_tags_are_not_taken_for_spans(text):
    assert next(read([[("word", tag) for tag in text.split()]])).kind == "tags"


def test_a_word_may_be_or_hold_a_space(file):
    [dataset] = read(file("New York\tA\n\u3000\tB\nx\tC\n"))
    assert dataset.examples[0].words == ["New York", "\u3000", "x"]


def test_role_columns_give_predicates_and_their_roles(file):
    predicates, roles = read(file(ROLES))
    assert [example.tags for example in predicates.examples] == [["O", "B-V", "O", "B-V"], ["O"]]
    assert [example[1:] for example in roles.examples] == [
        (["B-A0", "B-V", "B-A1", "I-A1"], 1),
        (["B-A0", "O", "O", "B-V"], 3),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(" B-SUM", ""), r"a.txt, line 2: expected 3 columns"),
        (CLEAN * 30 + "x X 0\n", r"a.txt, line 181: '0' is not O"),
        (ROLES.replace("*) (V", "* (V"), r"a.txt, line 3: \(A1\* in column 4 is never closed"),
        (ROLES.replace("(A1*", "*"), r"a.txt, line 4: '\*\)' in column 4"),
        (ROLES.replace("(A1*", "A1"), r"a.txt, line 3: 'A1' in column 4"),
        (ROLES.replace("VB win", "VB -"), r"a.txt, line 1: the sentence has 1 predicates, but 2"),
        ("just\nwords\n", "no tagged words"),
        ("", "no tagged words"),
        ("a O\nb O\n", "the same tag"),
        ("".join(f"w{n} t{n}\n" for n in range(4001)), "4,001 different tags"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(file, text, message):
    with pytest.raises(InputError, match=message):
        [Task.of(dataset) for dataset in read(file(text))]


def test_files_with_the_same_labels_are_one_task(file):
    a, b, other = file(CLEAN), file("Rome B-LOC\n", "b:2"), file("It B-NP\n", "c")
    sets = group(read([a, other, b, f"{a}:2", f"mine={b}"]))
    assert [(each.name, len(each.examples)) for each in sets] == [("spans", 3), ("spans2", 1), ("tags", 2), ("mine", 1)]
    tasks = [Task.of(each) for each in sets]
    assert [task.name for task in match(read([other, f"mine={a}"]), tasks)] == ["spans2", "mine"]
    with pytest.raises(InputError, match="fit none of the tasks"):
        match(read(file("x B-GENE\n", "d")), tasks)
    with pytest.raises(InputError, match="up to 3"):
        list(read(f"{a}:4"))
