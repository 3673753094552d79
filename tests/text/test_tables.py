import csv
import io
import json
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ruisui.errors import InputError
from ruisui.text import tables

TEXTS = ["The cat, null", "A dog ran"]
LINES = [["the", "cat", "null"], ["a", "dog", "ran"]]
RECORDS = [{"id": 1, "text": text} for text in TEXTS]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"The cat, null"\n2,A dog ran\n',
        'id, text\n1, "The cat, null"\n2, A dog ran\n',
        'id,text\n1,"The cat, null\r\nA dog ran"\n',
        "sep=;\nid;text\n1;The cat, null\n2;A dog ran\n",
        "Our export\n\nid;text\n1;The cat, null\n2;A dog ran\n",
        "# Exported: 2025\ntext\nThe cat, null\nA dog ran\n",
        "Details;;Values\nid;text;price\n1;The cat, null;2\n2;A dog ran;3\n",
        "date;text;price\n11 Mar 2024;The cat, null;1\xa0200,5\n12 Mar 2024;A dog ran;1 201,5\n",
        "id;What did you think of the film?;2023\n1;The cat, null;5\n2;A dog ran;6\n",
        ',0\n0,"The cat, null"\n1,A dog ran\n',
        "1;The cat, null\n2;A dog ran\n",
        "good;The cat, null\ngood;A dog ran\n",
        "review text\nThe cat, null\nA dog ran\n",
        'review text,\n"The cat, null",\nA dog ran,\n',
        "The cat, null.\nA dog, ran.\n",
        "id,tokens\n1,\"['the', 'cat', 'null']\"\n2,['a' 'dog' 'ran']\n",
        'id\ttext\n1\t"The cat, null\n2\tA dog ran"\n',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_delimited(read_file, name, content):
    assert read_file(name, content) == LINES


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", "\n".join(json.dumps({"id": 1, "tokens": line}) for line in LINES)),
        ("a.jsonl", "\n".join(map(json.dumps, LINES))),
        ("a.jsonl", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"version": 2, "data": RECORDS})),
        ("a.txt", "\n".join(map(json.dumps, RECORDS))),
        ("a.txt", "id\ttext\n1\tThe cat, null\n2\tA dog ran\n"),
        ("a.txt", "The,cat,null\nA,dog,ran\n"),
    ],
)
def test_other_names(read_file, name, content):
    assert read_file(name, content) == LINES


@pytest.mark.parametrize("cells", [TEXTS, LINES])
def test_parquet(read, tmp_path, cells):
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pytest.importorskip("pyarrow").table({"id": [1, 2], "x": cells}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")[0] == LINES


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "SKU-1 SKU-2 SKU-3\nSKU-2 7\n7 SKU-1 8 9\n"),
        ("a.txt", "SKU-1,SKU-2,SKU-3\nSKU-2,7\n7,SKU-1,8,9\n"),
        ("a.txt", "SKU-1, SKU-2, SKU-3\nSKU-2, 7\n7, SKU-1, 8, 9\n"),
        ("a.csv", "SKU-1 SKU-2 SKU-3\nSKU-2 7\n7 SKU-1 8 9\n"),
        ("a.csv", "SKU-1,SKU-2,SKU-3\nSKU-2,7\n7,SKU-1,8,9\n"),
        ("a.csv", "SKU-1,SKU-2,SKU-3,\nSKU-2,7,,\n7,SKU-1,8,9\n"),
        ("a.csv", "user,items\nu1,SKU-1 SKU-2 SKU-3\nu2,SKU-2 7\nu3,7 SKU-1 8 9\n"),
    ],
)
def test_click_histories(read_file, name, content):
    assert read_file(name, content) == [["SKU-1", "SKU-2", "SKU-3"], ["SKU-2", "7"], ["7", "SKU-1", "8", "9"]]


def test_baskets(read_file):
    baskets = [["whole milk", "bread", "eggs"], ["bread", "tea"], ["tea", "eggs", "ham", "whole milk"]]
    assert read_file("a.csv", "\n".join(map(",".join, baskets))) == baskets


@pytest.mark.parametrize("column", ["description", "Description", "3"])
def test_a_catalogue_needs_its_column(read_file, column):
    catalogue = "id,title,description\nsku-1,Red mug,For hot tea\nsku-2,Blue cup,null\n"
    with pytest.raises(InputError, match="--column: 'id', 'title', 'description'"):
        read_file("a.csv", catalogue)
    assert read_file("a.csv", catalogue, column=column) == [["for", "hot", "tea"], ["null"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a b\n2,c, d\n", "line 3: the row has 3 cells"),
        ("a.csv", 'id,text\n1,a b\n2,"c d\n3,e f\n', "line 3: a quoted cell"),
        ("a.csv", 'user,items\nu1,"100,200"\nu2,"200,300"\n', "'user', 'items'"),
        ("a.jsonl", '{"text": "a b"}\n{"text": "c', "line 2: this is not valid JSON"),
    ],
)
def test_faults_are_named(read_file, name, content, message):
    with pytest.raises(InputError, match=message):
        read_file(name, content)


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_huge_cell(read_file, name, delimiter):
    content = f'id{delimiter}text\n1{delimiter}"{"big, cell " * 100_000}"\n2{delimiter}a b\n'
    assert read_file(name, content) == [["big", "cell"] * 100_000, ["a", "b"]]


def test_a_json_value_past_the_limit(read_file, monkeypatch):
    monkeypatch.setattr(tables, "MAX_JSON_LENGTH", 20)
    with pytest.raises(InputError, match="Use JSON Lines"):
        read_file("a.json", json.dumps(RECORDS))


@given(st.lists(st.text('ab ,;|"\t\n', max_size=12).map("x{}y".format), min_size=1), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_comes_back(cells, delimiter):
    # After a line break, `a<tab>b` could as well be the next row of a file that does not quote.
    assume(delimiter != "\t" or not any(re.search(r"\n[^\t\n]+\t[^\t\n]*(\n|$)", cell) for cell in cells))
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, lineterminator="\n").writerows([("id", "text"), *enumerate(cells)])
    read_table = tables.reader_for(".csv", "", "text")
    assert list(read_table(iter(written.getvalue().split("\n")), "a.csv", "text")) == cells


@pytest.mark.parametrize("more", [{"tags": ["a", "b"]}, {"references": [{"title": "Other"}]}])
def test_one_document_is_not_taken_for_its_list_of_authors(read_file, more):
    document = json.dumps({"text": TEXTS[0], "authors": [{"name": "Ann Lee"}], **more})
    assert read_file("a.json", document, column="text") == LINES[:1]
    with pytest.raises(InputError, match=r"--column|several lists"):
        read_file("a.json", document)
