"""From what the user calls a corpus to the text and token lists in it."""

import glob
import os
import re
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path, PurePath
from typing import Any

from ruisui.errors import InputError
from ruisui.files import (
    Member,
    NotTextError,
    Source,
    is_hidden,
    is_notice,
    is_zip,
    read_lines,
    read_text,
    split_lines,
    unzipping,
)
from ruisui.progress import bar, log
from ruisui.text import conllu, tables
from ruisui.text.blocks import Block, Packer
from ruisui.text.reading import Corpus, Reading

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_TEXT_SUFFIXES = (".txt", ".text", conllu.SUFFIX, *tables.SUFFIXES)
_UNLIKE_THEIR_SIZE = (*_COMPRESSED, ".zip", conllu.SUFFIX, *tables.SUFFIXES)
_STANDARD_INPUT = Path("-")
_VECTOR_ROW = re.compile(r"(\d+ \d+ ?\n)?\S+([ \t]-?\d\.\d+(e[-+]\d+)?){8}")


class Sources:
    """A corpus whose paths have been checked. `skipped` lists the files in its folders that are no part of it."""

    def __init__(self, corpus: Corpus, reading: Reading) -> None:
        self._reading = reading
        self._items: Iterable[Any] = _items_of(corpus, reading.column)
        self.skipped: list[str] = []
        self.can_repeat = False
        self.length: int | None = None  # in bytes, if that is known
        if isinstance(self._items, Sequence):
            _check_not_file_names(self._items)
            paths = [item for item in self._items if isinstance(item, os.PathLike)]
            files = [file for path in paths for file, _ in _expand(Path(path))]
            self.can_repeat = all(file.is_file() for file in files)
            packed = any(file.suffix.lower() in _UNLIKE_THEIR_SIZE for file in files)
            if self.can_repeat and not packed and len(paths) == len(self._items):
                self.length = sum(file.stat().st_size for file in files)

    def blocks(self) -> Iterator[Block]:
        self.skipped = []
        packer = Packer()
        for are_paths, items in groupby(self._items, lambda item: isinstance(item, PurePath | os.DirEntry)):
            if not are_paths:
                yield from packer.pack(self._documents(items, "the corpus"), "The corpus")
                continue
            for file, is_named in _files(items):
                yield from packer.pack(self._read(file, is_named), str(file))
        yield from packer.flush()

    def with_bar(self, blocks: Iterable[Block], label: str = "Reading") -> Generator[Block, None, None]:
        """Pass on this corpus's blocks, and show how far they have got."""
        with bar(label, self.length and self.length / 1e6, "MB") as advance:
            for block in blocks:
                yield block
                advance(block.length_read / 1e6)

    def warn_of_skipped(self) -> None:
        if skipped := self.skipped:
            examples = ", ".join(skipped[:3]) + ", …" * (len(skipped) > 3)
            log.warning(f"Skipped {len(skipped):,} files that are binary, vectors, or a README or licence: {examples}.")

    def trees(self) -> Iterator[list[conllu.Word]]:
        """The sentences of a corpus of CoNLL-U files."""
        for item in self._items:
            if not isinstance(item, os.PathLike):
                raise InputError(f"Dependency contexts are read from CoNLL-U files, but the corpus holds {item!r:.60}.")
            for file, is_named in _files([item]):
                if is_named or _suffix(file) == conllu.SUFFIX:
                    yield from conllu.read_sentences(read_lines(file, self._reading.encoding), str(file))
                else:
                    self.skipped.append(str(file))

    def _read(self, file: Path | Member, is_named: bool) -> Iterator[Any]:
        suffix, column = _suffix(file), self._reading.column
        if not is_named and is_notice(PurePath(str(file)).name):
            self.skipped.append(str(file))
            return
        if suffix in tables.PARQUET_SUFFIXES:
            yield from self._documents(tables.read_parquet(file, column), str(file))
            return
        text = read_text(file, self._reading.encoding)
        try:
            start = next(filter(None, text), "")
        except NotTextError:
            if is_named or suffix in _TEXT_SUFFIXES:
                raise
            self.skipped.append(str(file))
            return
        if _VECTOR_ROW.match(start):
            if is_named:
                raise InputError(f"{file} holds vectors, not text. To improve them, use ruisui refine.")
            self.skipped.append(str(file))
            return
        text = chain([start], text)
        if conllu.is_conllu(suffix, start):
            for sentence in conllu.read_sentences(split_lines(text), str(file)):
                yield conllu.text_of(sentence)
        elif read_table := tables.reader_for(suffix, start, column):
            yield from self._documents(read_table(split_lines(text), str(file), column), str(file))
        else:
            yield from _with_last_line_ended(text)

    def _documents(self, items: Iterable[Any], origin: str) -> Iterator[Any]:
        """End each text's line, and pass over missing values."""
        missing = 0
        for item in items:
            if isinstance(item, str):
                yield item.replace("\r", "\n") + "\n"
            elif _is_missing(item):
                missing += 1
            else:
                yield item
        if missing:
            log.warning(f"Skipped {missing:,} missing values in {origin}.")


class Rows(Sources):
    """Sources in which each row of a table or item of a list is exactly one line, so that results line up with them."""

    def _documents(self, items: Iterable[Any], origin: str) -> Iterator[Any]:
        for item in items:
            if isinstance(item, str):
                yield item.replace("\n", " ").replace("\r", " ") + "\n"
            else:
                yield "\n" if _is_missing(item) else item


def _items_of(corpus: Any, column: str | None) -> Iterable[Any]:
    if isinstance(corpus, str | os.PathLike):
        if corpus == "":
            raise InputError("The corpus is an empty string. Give a path, or a list of texts.")
        return [Path(corpus)]
    if isinstance(corpus, Mapping) or hasattr(corpus, "columns"):  # iterating over either would give column names
        names = [str(name) for name in getattr(corpus, "column_names", getattr(corpus, "columns", corpus))]
        if column is None or column not in names:
            raise InputError(f"The corpus is a table. Choose one of its columns with `column`: {tables.listed(names)}.")
        corpus = corpus[column]
    if hasattr(corpus, "to_pylist"):
        return list(corpus.to_pylist())
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes):
        raise InputError(f"The corpus is {corpus!r:.60}. Give a path, or an iterable of texts or of token lists.")
    return sorted(corpus, key=str) if isinstance(corpus, set | frozenset) else corpus


def _check_not_file_names(items: Sequence[Any]) -> None:
    if items and all(isinstance(item, str) and os.path.isfile(item) for item in items):  # noqa: PTH113 (never raises)
        raise InputError(
            f"The corpus is a list of strings that name files, such as '{items[0]}', but in a list a string is text. "
            "To read the files, give [Path(name) for name in names]."
        )


def _is_missing(item: Any) -> bool:
    return item is None or (isinstance(item, float) and item != item)


def _with_last_line_ended(text: Iterable[str]) -> Iterator[str]:
    piece = ""
    for piece in filter(None, text):
        yield piece
    if piece and not piece.endswith("\n"):
        yield "\n"


def _files(paths: Iterable[Any]) -> Iterator[tuple[Path | Member, bool]]:
    """As `_expand`, with archives opened."""
    for file, is_named in (found for path in paths for found in _expand(Path(path))):
        if is_zip(file):
            with unzipping(file) as members:
                yield from ((member, False) for member in members)
        else:
            yield file, is_named


def _expand(path: Path) -> Iterator[tuple[Path, bool]]:
    """Yield the files that a path stands for, and whether each was named rather than found in a folder."""
    if path == _STANDARD_INPUT:
        yield path, True
        return
    if not os.path.lexists(path):
        path = Path(os.path.expanduser(path))  # noqa: PTH111 (never raises)
    if os.path.isdir(path):  # noqa: PTH112
        matches = [path]
    elif os.path.exists(path):  # noqa: PTH110
        yield path, True
        return
    else:
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (it takes absolute patterns)
    if not matches:
        hint = " In Python, a text itself goes in a list." if len(str(path).split()) > 2 else ""
        raise InputError(f"Cannot read {path!s:.200}: no file or folder has or matches that name.{hint}")
    files = dict.fromkeys(file for match in matches for file in _walk(match, set()))  # `**` matches both
    if not files:
        raise InputError(f"The corpus is empty: {path} has 0 files, hidden ones aside.")
    named = set() if any(map(Path.is_dir, matches)) else files
    yield from ((file, file in named) for file in files)


def _walk(path: Path, entered: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if path.is_file() or not path.exists():  # a broken link is to be reported; a pipe would block for ever
            yield path
    elif path.resolve() not in entered:  # links can make loops
        entered.add(path.resolve())
        try:
            children = sorted(child for child in path.iterdir() if not is_hidden(child.name))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        for child in children:
            yield from _walk(child, entered)


def _suffix(file: Source) -> str:
    """The suffix that gives a file's format: `.csv` for `a.CSV.gz`."""
    name = PurePath(str(file).lower())
    return PurePath(name.stem).suffix if name.suffix in _COMPRESSED else name.suffix
