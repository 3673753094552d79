"""Reading and writing files. Every reader and writer in the project goes through here."""

import codecs
import io
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, BinaryIO, TypeAlias
from zipfile import ZipFile, ZipInfo

import webencodings
from xopen import xopen
from xxhash import xxh32_hexdigest

from ruisui.errors import InputError, OutputError, RuisuiError

PathLike: TypeAlias = str | os.PathLike[str]

CHUNK_BYTES = 1 << 18

# Each decompressor has an error type of its own, and which ones xopen uses depends on the platform.
_DECOMPRESSORS = ("zlib", "isal", "igzip", "lzma", "zstd", "zipfile")


class NotTextError(InputError):
    """A file that was to be read as text, but is binary."""


@dataclass(frozen=True)
class Member:
    """A file in an open zip archive."""

    archive: ZipFile
    entry: ZipInfo

    def __str__(self) -> str:
        return f"{self.archive.filename}/{self.entry.filename}"

    def open(self) -> IO[bytes]:
        try:
            return self.archive.open(self.entry)
        except RuntimeError as error:
            raise InputError(f"Cannot read {self}: it is encrypted or packed in a rare way. Unzip it first.") from error


Source: TypeAlias = PathLike | Member


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name belongs to the system or a tool, not to the user's data."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


def is_notice(name: str) -> bool:
    """Whether a file of this name describes the data beside it."""
    return bool(re.fullmatch(r"(readme|licen[cs]e|copying)(\.\w+)*", name, re.IGNORECASE))


def is_zip(path: Source) -> bool:
    return not isinstance(path, Member) and Path(path).suffix.lower() == ".zip"


@contextmanager
def unzipping(path: PathLike) -> Iterator[list[Member]]:
    """Open a zip archive for its visible files, in the order that they would have in a folder."""
    with _explaining(path), ZipFile(path) as archive:
        entries = [(PurePosixPath(entry.filename).parts, entry) for entry in archive.infolist() if not entry.is_dir()]
        entries.sort(key=lambda named: named[0])
        yield [Member(archive, entry) for parts, entry in entries if not any(map(is_hidden, parts))]


@contextmanager
def reading(path: Source) -> Iterator[BinaryIO]:
    """Open a file for its decompressed bytes. `-` is standard input, and a zip archive stands for its one file."""
    with _explaining(path), ExitStack() as stack:
        if not isinstance(path, Member) and is_zip(path):
            members = stack.enter_context(unzipping(path))
            if len(members) != 1:
                raise InputError(f"{path} holds {len(members)} files, and one is needed. Unzip it and name that one.")
            path = members[0]
        packed = stack.enter_context(path.open()) if isinstance(path, Member) else os.fspath(path)
        yield stack.enter_context(xopen(packed, "rb", threads=0))


@contextmanager
def _explaining(path: Source) -> Iterator[None]:
    try:
        yield
    except RuisuiError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if isinstance(error, OSError | EOFError) or any(name in type(error).__module__ for name in _DECOMPRESSORS):
            raise InputError(f"Cannot read {path}: {error}. It may be damaged, cut short or wrongly named.") from error
        raise


def find_codec(encoding: str | None) -> codecs.CodecInfo:
    """The codec that `--encoding` names."""
    try:
        "".encode(encoding or "utf-8")  # unlike the look-up, this refuses codecs that are not for text, such as hex
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {encoding} is not a known text encoding. Give a Python codec name, such as cp932 or latin-1."
        ) from error
    return codecs.lookup(encoding or "utf-8")


def encoding_advice(encoding: str | None) -> str:
    if encoding is None:
        return "Give the file's encoding with --encoding, such as cp1252 or cp932."
    return f"--encoding {encoding} applies to every file; if they differ, save them all as UTF-8 and leave it out."


def read_text(path: Source, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's text in pieces of bounded size, with LF for every line ending."""
    with reading(path) as stream:
        yield from decode(iter(partial(stream.read, CHUNK_BYTES), b""), path, encoding)


def decode(chunks: Iterator[bytes], path: Source, encoding: str | None) -> Iterator[str]:
    """The one place where a file becomes text. A byte-order mark decides the encoding; UTF-8 is the default."""
    codec = find_codec(encoding)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        for decoded in webencodings.iter_decode(chunks, webencodings.Encoding(codec.name, codec), "strict")[0]:
            # A stray NUL in a web crawl passes. Even random bytes have four in a thousand.
            if "\0" in decoded and decoded.count("\0") > 1 + len(decoded) / 1000:
                raise _not_text(path)
            text = newlines.decode(decoded)
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and (error.object.count(0) > 1 or error.object.startswith(b"%PDF-")):
            raise _not_text(path) from error
        line += newlines.decode(error.object[: error.start].decode(error.encoding, "ignore"), final=True).count("\n")
        raise InputError(
            f"{path}, line {line}: the byte 0x{error.object[error.start]:02x} is not valid in "
            f"{codec.name if error.encoding == 'charmap' else error.encoding}. "
            f"{encoding_advice(encoding)}"
        ) from error
    except UnicodeError as error:
        raise InputError(f"{path}, line {line}: {error}. Give another --encoding, such as utf-16-le.") from error
    yield newlines.decode("", final=True)


def _not_text(path: Source) -> NotTextError:
    if str(path).endswith(".ruisui"):
        return NotTextError(f"{path} is a model, but text is needed in that place. Check the order of the arguments.")
    return NotTextError(
        f"{path} is not text: it is a binary file, or UTF-16 without a byte-order mark. "
        "Save it as plain text, or give --encoding utf-16-le or utf-16-be."
    )


def read_lines(path: Source, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's lines without their endings, which are LF, CRLF or CR."""
    return split_lines(read_text(path, encoding))


def split_lines(pieces: Iterator[str]) -> Iterator[str]:
    """Yield the lines of the text that `read_text` gave."""
    unfinished: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from lines
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last


def check_writable(path: PathLike) -> None:
    """Fail now, before long work, if `path` could not be written at its end."""
    with _draft_of(path) as draft:
        own = draft.parent
    for abandoned in own.parent.glob(f"{_draft_prefix(draft)}*"):  # by a process that was killed while it wrote
        shutil.rmtree(abandoned, ignore_errors=True)


def check_replaceable(path: PathLike, what: str, is_one: Callable[[Path], bool]) -> None:
    """As `check_writable`. A file with content may be replaced only if it `is_one` of `what` is to be written."""
    check_writable(path)
    if Path(path).exists() and Path(path).stat().st_size and not is_one(Path(path)):
        raise OutputError(f"{path} exists and is not {what}, so it may be your data. Choose another name.")


def check_result(path: PathLike, *starts: str) -> None:
    """A table or a list looks like the user's own data, so it may replace only a file that has one of its `starts`."""
    wanted = tuple(start.encode(errors="backslashreplace") for start in starts)

    def is_result(old: Path) -> bool:
        with reading(old) as file:
            head = file.read(len(codecs.BOM_UTF8) + max(map(len, wanted)))
        return head.startswith(wanted) or head.removeprefix(codecs.BOM_UTF8).startswith(wanted)

    check_replaceable(path, "an earlier result", is_result)


def check_not_input(path: PathLike, source: PathLike) -> None:
    if os.path.exists(path) and os.path.exists(source) and Path(path).samefile(source):  # noqa: PTH110 (never raises)
        raise OutputError(f"Writing {path} would overwrite the input, {source}. Choose another name.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, and rename it onto `path` on success. A failure leaves the old file whole."""
    with _draft_of(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(Path(path).resolve())


@contextmanager
def _draft_of(path: PathLike) -> Iterator[Path]:
    """A file of the same name in a hidden folder, which also takes in the temporary files of libraries."""
    target = Path(path).resolve()
    try:
        if os.fspath(path) == "-":
            raise OutputError("This cannot be written to standard output. Give the name of a file.")
        if Path(path).exists() and not Path(path).is_file():
            raise OutputError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
        if target.exists() and not os.access(target, os.W_OK):  # which would not stop a rename
            raise OutputError(f"Cannot write {path}: it is read-only. Choose another name.")
        with TemporaryDirectory(prefix=_draft_prefix(target), dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.touch()
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
    except RuisuiError:
        raise
    except OSError as error:
        cause = f"the folder {target.parent} does not exist" if not target.parent.is_dir() else error.strerror or error
        raise OutputError(f"Cannot write {path}: {cause}.") from error


def _draft_prefix(target: Path) -> str:
    return f".ruisui-{xxh32_hexdigest(os.fsencode(target.name))}-"
