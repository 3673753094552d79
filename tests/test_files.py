import os
import sys

import pytest

from ruisui import files
from ruisui.errors import InputError, OutputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_survive_chunk_edges(tmp_path, monkeypatch, encoding, ending):
    monkeypatch.setattr(files, "CHUNK_BYTES", 1)
    (tmp_path / "a").write_bytes(ending.join(["猫 é", "", "b"]).encode(encoding))
    assert list(files.read_lines(tmp_path / "a")) == ["猫 é", "", "b"]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "message"),
    [
        ("a.txt", b"a\nb\ncaf\xe9 x", None, "a.txt, line 3.*--encoding"),
        ("a.txt", "a b".encode("utf-16-le"), None, "UTF-16 without"),
        ("a.txt", "園".encode(), "cp932", "applies to every file"),
        ("a.pdf", b"%PDF-1.4\n%\xe2\xe3 x", None, "not text"),
        ("a.ruisui", bytes(9), None, "is a model"),
        ("a.txt", b"a", "klingon", "not a known text encoding"),
        *((f"a.{kind}", b"this is not packed at all", None, "Cannot read") for kind in ("gz", "xz", "zst", "zip")),
    ],
)
def test_errors_name_the_cause(tmp_path, name, content, encoding, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(files.read_lines(tmp_path / name, encoding))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_replacing_keeps_a_file_private(tmp_path):
    (tmp_path / "a").touch(mode=0o600)
    with files.replacing(tmp_path / "a") as draft:
        draft.write_text("new")
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("new", 0o600)


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "a").touch(mode=0o444)
    monkeypatch.setattr(os, "access", lambda path, mode: bool(path.stat().st_mode >> 6 & mode))  # as if not root
    files.check_writable(tmp_path / "b")
    with pytest.raises(OutputError, match="read-only"):
        files.check_writable(tmp_path / "a")
