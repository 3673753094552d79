import pytest

from ruisui.errors import InputError
from ruisui.tagging.datasets import Example, read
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
        CLEAN.replace("I-SUM", "E-SUM").replace("B-LOC", "S-LOC"),
        "1\t#\tO\n2\t10\tB-SUM\n3\tpounds\tI-SUM\n\n1\t#tag\tO\n2\tParis\tB-LOC\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_columns_as_people_write_them(file, text, encoding):
    [dataset] = read(file(text, encoding=encoding))
    assert (dataset.kind, dataset.examples) == ("spans", EXAMPLES)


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
    with pytest.raises(InputError, match="from 2 to 3"):
        list(read(f"{a}:4"))
