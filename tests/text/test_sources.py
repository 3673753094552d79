import gzip
import os
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from xopen import xopen

from ruisui.errors import InputError

TEXTS = ["The cat, null", "A dog ran"]
LINES = [["the", "cat", "null"], ["a", "dog", "ran"]]
PLAIN = "\n".join(TEXTS)
VECTORS = "1 8\nword" + " 0.25" * 8


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_compressed_files(read, tmp_path, suffix):
    with xopen(tmp_path / f"a.txt{suffix}", "wb", threads=0) as file:
        file.write(PLAIN.encode())
    assert read(str(tmp_path / f"a.txt{suffix}"))[0] == LINES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n \n\n"])
def test_endings_marks_and_spaces(read_file, encoding, ending):
    assert read_file("a.txt", f"The\tcat,\u3000null{ending}A dog ran{ending}".encode(encoding)) == LINES


def test_a_named_encoding(read_file):
    assert read_file("a.txt", "Un café".encode("cp1252"), encoding="cp1252") == [["un", "café"]]


def test_only_the_corpus_is_read_from_a_folder_glob_or_zip(read, tmp_path, caplog):
    contents = {"a.txt": TEXTS[0], "b.txt": TEXTS[1], ".hidden": "no", "c.bin": "no\0\0"}
    contents |= {"README.md": "no", "LICENSE": "no", "model.vec": VECTORS}
    (tmp_path / "in").mkdir()
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in contents.items():
            (tmp_path / "in" / name).write_text(text)
            archive.writestr(f"top/{name}", text)
    for name in ("in", "in/*.txt", "a.zip"):
        assert read(tmp_path / name)[0] == LINES
    assert caplog.text.count("Skipped 4 files") == 2
    assert read(tmp_path / "in/README.md")[0] == read(tmp_path / "in/*.md")[0] == [["no"]]
    with pytest.raises(InputError, match="holds vectors"):
        read(tmp_path / "in/model.vec")


@pytest.mark.parametrize(
    "content",
    [PLAIN.encode(), gzip.compress(PLAIN.encode(), mtime=0), b'id,text\n1,"The cat, null"\n2,A dog ran\n'],
    ids=["text", "gzip", "csv"],
)
def test_standard_input(read, monkeypatch, content):
    source, sink = os.pipe()
    os.write(sink, content)
    os.close(sink)
    with os.fdopen(source) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert read("-")[0] == LINES


def test_python_corpora(read, tmp_path):
    (tmp_path / "a.txt").write_text(TEXTS[0])
    assert read(iter(TEXTS))[0] == read(TEXTS)[0] == read([tmp_path / "a.txt", TEXTS[1]])[0] == LINES
    assert read([["New York", "x."]])[0] == [["New York", "x."]]


@pytest.mark.parametrize("corpus", [[[100, 200, 300]], np.array([[100, 200, 300]]), ["100 200 300"]])
def test_item_ids_are_keys(read, corpus):
    assert read(corpus)[0] == [["100", "200", "300"]]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([], "0 documents and 0 tokens"),
        (["a b a"], "1 documents and 3 tokens.*occurs 2 times"),
        ([__file__], "name files"),
        ("the cat sat down", "goes in a list"),
        ([Path("absent.txt")], "no file or folder"),
        ([[1.5]], "strings or integers"),
    ],
)
def test_refusals(read, corpus, message):
    with pytest.raises(InputError, match=message):
        read(corpus, min_count=3)
