import gzip
import json

import pandas as pd
import pytest

from ruisui import RuisuiError
from ruisui.sentences.examples import read_examples
from ruisui.sentences.labels import numbers_of
from ruisui.sentences.records import read_records
from ruisui.text.texts import read_texts

PAIRS = [
    ('"We shall see, he said.', 'He said "we shall see".', "1"),
    ("Prices rose, fell, and rose.", '"No," she said, "never."', "0"),
    ("null", "It cost 5; no more.", "1"),
]
TEXTS, LABELS = [row[:2] for row in PAIRS], [row[2] for row in PAIRS]
FRAME = pd.DataFrame(PAIRS, columns=["question1", "question2", "is_duplicate"])
MSRP = [f"{label}\t70287{n}\t{2108705 - n}\t{a}\t{b}" for n, (a, b, label) in enumerate(PAIRS)]
FILES = {
    "msrp.txt": "\r\n".join(["\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String", *MSRP]),
    "msrp-with-no-header.txt": "\n".join(MSRP),
    "plain.tsv": "\n".join(map("\t".join, PAIRS)) + "\n\n",
    "label-first.txt": "\n".join(f"{label}\t{a}\t{b}" for a, b, label in PAIRS),
    "own-names.tsv": "\n".join(map("\t".join, [("old", "new", "verdict"), *PAIRS])),
    "numbered.tsv": "\n".join("\t".join((str(n), *row)) for n, row in enumerate(PAIRS, 1)),
    "sts.csv": "\n".join(
        f"main-news\tMSRpar\t2012test\t000{n}\t{label}\t{a}\t{b}" + "\tsource\tsource" * (n == 1)
        for n, (a, b, label) in enumerate(PAIRS)
    ),
    "pandas.csv": FRAME.to_csv(),
    "no-header.csv": FRAME.to_csv(index=False, header=False),
    "titled.csv": "Our pairs,,\n,,\n" + FRAME.to_csv(index=False).replace("\n", "\n  \n"),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";"),
    "lines.json": "\n".join(
        json.dumps({"pair_id": "7", "sentence1": a, "sentence2": b, "label": int(y)}) for a, b, y in PAIRS
    ),
    "array.json": FRAME.to_json(orient="records", indent=1),
    "lists.json": json.dumps(PAIRS, indent=1),
}


@pytest.mark.parametrize("name", FILES)
def test_every_row_is_read(write, name):
    assert read_examples(write(name, FILES[name].encode()), None, True)[1:] == (TEXTS, LABELS)


def test_other_containers(write, tmp_path):
    FRAME.to_parquet(tmp_path / "pairs.parquet")
    packed = write("pairs.tsv.gz", gzip.compress(FILES["plain.tsv"].encode("utf-16")))
    for source in tmp_path / "pairs.parquet", packed, FRAME, iter(PAIRS):
        assert read_examples(source, 2, True)[1:] == (TEXTS, LABELS)


@pytest.mark.parametrize("first", [("cat", "dog"), ("a cat", "the dog"), ("", "text"), ("", ""), ("12", "13")])
def test_a_short_first_pair_is_no_header(write, first):
    rows = [first, *TEXTS]
    assert read_examples(write("p.tsv", map("\t".join, rows)), 2, False).texts == rows


def test_labelled_texts_and_plain_lines_are_not_pairs(write):
    rows = [(f"Item {n} was as they said.", ("very good", "very bad")[n % 2]) for n in range(12)]
    for lines in map("\t".join, rows), ["mood\tcomment", *(f"{label}\t{text}" for text, label in rows)]:
        assert read_examples(write("t", lines), None, True)[1:] == ([row[:1] for row in rows], [row[1] for row in rows])
    lines = ["One, two and three.", "Yes, he said.", "No comma here."]
    assert read_examples(write("t.txt", lines), None, True)[1:] == ([(line,) for line in lines], None)


def test_a_table_of_reviews_is_not_pairs(write):
    texts = [(f"Item {n} was every bit as good as they had said it would be.",) for n in range(4)]
    for header, cell in ("date", "2024-01-0{} 10:00"), ("user", "ann{}a"):
        lines = [f"{header},review,rating", *(f"{cell.format(n)},{text},{n % 2}.0" for n, (text,) in enumerate(texts))]
        assert read_examples(write("t.csv", lines), None, True)[1:] == (texts, list("0101"))
    assert read_examples(write("t", [f"__label__ok {text}" for (text,) in texts]), None, True)[1:] == (
        texts,
        ["ok"] * 4,
    )
    with pytest.raises(RuisuiError, match="--task"):
        read_examples(write("t.csv", ["title,text,label", *(f"Good buy,{text},1" for (text,) in texts)]), None, True)


def test_columns_settle_what_is_unclear(write):
    path = write(
        "p.tsv", ["left one\tright one\tnote\tann\tbob", *(f"{a}\t{b}\tseen by us\t{y}\t3" for a, b, y in PAIRS)]
    )
    with pytest.raises(RuisuiError, match=r"unclear.*--columns"):
        read_examples(path, 2, True)
    for columns in ["left one", "right one", "ann"], ["1", "2", "4"]:
        assert read_examples(path, 2, True, columns)[1:] == (TEXTS, LABELS)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Only one sentence.", "And another."], "a pair needs two"),
        (["a b\tc d", "e f\tg h", "i j\tk\tl"], "line 3: the row has 3 cells"),
        (['{"a": "x", "b": "y"}', '{"a": "x", '], "not valid JSON"),
    ],
)
def test_bad_files(write, lines, message):
    with pytest.raises(RuisuiError, match=message):
        read_examples(write("p", lines), 2, False)


def test_what_is_left_out_or_empty_is_reported(write, caplog):
    lines = ["Our pairs", "no label\tyet", "a b\tc d\t1", "no tab", "e f\tg h\t0"]
    _, texts, labels = read_examples(write("p", lines), 2, True)
    assert (texts[::2], labels) == ([("no label", "yet"), ("no tab", "")], ["", "1", "", "0"])
    assert "line 1: taken as a title" in caplog.text
    assert "first in pair 3" in caplog.text


def test_labels():
    assert read_examples([(*pair, 100 * n) for n, pair in enumerate(TEXTS)], 2, True).labels == ["0", "100", "200"]
    assert read_examples([*PAIRS, ("Total", "", 2)], 2, True).rated()[1].tolist() == [1, 0, 1]
    assert numbers_of(["４．５", "2.5E+00"], "f").tolist() == [4.5, 2.5]
    assert numbers_of(["Yes", "FALSE", "not_duplicate", "3,5", "-1"], "f").tolist() == [1, 0, 0, 3.5, -1]
    with pytest.raises(RuisuiError, match="Pair 2 of f has the label 'neutral'"):
        numbers_of(["1", "neutral"], "f")


@pytest.mark.parametrize(
    ("name", "count"),
    [("msrp/msr_paraphrase_train.txt", 4076), ("stsb/sts-train.csv", 5749), ("jsts/valid-v1.3.json", 1457)],
)
def test_reference_files(data, name, count):
    _, texts, labels = read_examples(data / "tasks/pairs" / name, None, True)
    assert len(texts) == len(labels) == count
    assert min(len(text) for pair in texts for text in pair) > 5
    assert 0 == min(map(float, labels)) < max(map(float, labels)) <= 5


def test_a_column_of_numbers_is_never_taken_for_sentences():
    with pytest.raises(RuisuiError, match="holds numbers"):
        read_examples([(1, 702876, "It rained all day."), (0, 2108705, "Prices fell again.")], 2, False)


def test_one_list_of_records_is_unwrapped_and_several_are_refused(write):
    train, test = [{"text": "a cat sat"}, {"text": "a dog ran"}], [{"text": "a bird flew"}]
    one = write("one.json", [json.dumps({"labels": ["x"], "train": train})])
    assert read_records(one, None).rows == [["a cat sat"], ["a dog ran"]]
    assert read_texts(one, column="text") == ["a cat sat", "a dog ran"]
    with pytest.raises(RuisuiError, match="--column"):
        read_texts(one)
    for read in read_records, read_texts:
        with pytest.raises(RuisuiError, match="several lists of records: 'train', 'test'"):
            read(write("two.json", [json.dumps({"train": train, "test": test})]), None)
