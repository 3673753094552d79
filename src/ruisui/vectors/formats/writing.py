"""Writing vectors for other tools."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path

from xopen import xopen

from ruisui import store
from ruisui.errors import InputError
from ruisui.files import PathLike, check_not_input, check_replaceable, check_writable, reading, replacing
from ruisui.limits import MAX_TOKEN_LENGTH, MAX_VECTOR_LINE_BYTES
from ruisui.progress import log
from ruisui.threads import map_in_order
from ruisui.vectors.formats import binary, lines, text
from ruisui.vectors.formats.source import THREADS
from ruisui.vectors.vectors import Vectors

FORMATS = ("word2vec", "word2vec-binary", "glove", "projector", "ruisui")

_BY_SUFFIX = {".bin": "word2vec-binary", ".glove": "glove", ".tsv": "projector", ".ruisui": "ruisui"}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_FIRST_LINE = re.compile(rb"(\xef\xbb\xbf)?\d+ \d+\s*|(.*\s)?-?\d+\.\d+[-+.\deE\s]*")  # a header, or a row
_BLOCK_VALUES = 200_000
_SMALL_VALUES = 500_000  # fewer are formatted sooner than Numba loads
_PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")
_PROJECTOR_CONFIG = (
    b'embeddings {\n  tensor_name: "vectors"\n  tensor_path: "vectors.tsv"\n  metadata_path: "metadata.tsv"\n}\n'
)


def write_vectors(vectors: Vectors, path: PathLike, format: str | None = None) -> None:
    """Write vectors in one of `FORMATS`: by default the one that the suffix suggests, or word2vec text."""
    format, targets = _plan(Path(path), format)
    if format == "ruisui":
        store.check_target(path)
        vectors.save(path)
    else:
        _check_targets(targets)
        contents = _contents(vectors, format)
        if Path(path) not in targets:
            with suppress(OSError):  # writing into it will say what is wrong
                Path(path).mkdir()
        with ExitStack() as stack:  # no file is replaced until all are written
            for target, blocks in zip(targets, contents, strict=False):
                with xopen(stack.enter_context(replacing(target)), "wb", threads=0) as stream:
                    for block in blocks:
                        stream.write(block)
    log.info(f"Wrote {len(vectors):,} words to {', '.join(map(str, targets))} ({format}).")


def check_export(source: PathLike, path: PathLike, format: str | None = None, precision: str | None = None) -> None:
    """Fail before `source` is read, if its export to `path` would overwrite it or could not be written."""
    format, targets = _plan(Path(path), format)
    if precision and format != "ruisui":
        raise InputError(f"The {format} format cannot hold {precision}. End {path} in .ruisui, or add --format ruisui.")
    for target in targets:
        check_not_input(target, source)
    check_writable(targets[0] if Path(path).is_dir() else path)


def _check_targets(targets: list[Path]) -> None:
    for target in targets:
        store.check_not_model(target)
    if targets[0].is_file():
        check_replaceable(targets[0], "a file of vectors", _holds_vectors)


def _holds_vectors(path: Path) -> bool:
    with reading(path) as old:
        return bool(_FIRST_LINE.fullmatch(old.readline(MAX_VECTOR_LINE_BYTES)))


def _plan(path: Path, format: str | None) -> tuple[str, list[Path]]:
    """The format, and the files that it takes."""
    suffix = (Path(path.stem) if path.suffix in _COMPRESSED else path).suffix.lower()
    format = format or _BY_SUFFIX.get(suffix, "word2vec")
    if format not in FORMATS:
        raise InputError(f"'{format}' is not a format that can be written. Choose from: {', '.join(FORMATS)}.")
    if path.suffix == ".zip" or (path.suffix in _COMPRESSED and format in ("projector", "ruisui")):
        raise InputError(f"The {format} format cannot be written as {path.suffix}. Leave that suffix out of {path}.")
    if format != "projector":
        return format, [path]
    if suffix == ".tsv":
        return format, [path, path.with_suffix(".metadata.tsv")]
    return format, [path / name for name in _PROJECTOR_FILES]


def _contents(vectors: Vectors, format: str) -> list[Iterable[bytes]]:
    keys = _encode_keys(vectors.words, format)
    header = [] if format == "glove" else [b"%d %d\n" % vectors.matrix.shape]
    if format == "word2vec-binary":
        return [chain(header, _blocks(vectors, lambda rows: binary.format_rows(keys[rows], vectors.matrix[rows])))]

    def lines_of(labels: list[bytes], separator: bytes) -> Iterator[bytes]:
        compiled = vectors.matrix.size > _SMALL_VALUES
        return _blocks(vectors, lambda rows: text.format_rows(labels[rows], vectors.matrix[rows], separator, compiled))

    if format == "projector":
        return [lines_of([b""] * len(keys), b"\t"), [b"\n".join(keys) + b"\n"], [_PROJECTOR_CONFIG]]
    if spaced := [key for key in keys if b" " in key]:
        log.warning(f"{len(spaced):,} keys, such as '{spaced[0].decode()}', have a space, which gensim cannot read.")
    labels = [key + (b"\t" if lines.ends_in_number(key) else b" ") for key in keys]
    return [chain(header, lines_of(labels, b" "))]


def _blocks(vectors: Vectors, format_rows: Callable[[slice], bytes]) -> Iterator[bytes]:
    step = _BLOCK_VALUES // vectors.dim + 1
    return map_in_order(format_rows, (slice(start, start + step) for start in range(0, len(vectors), step)), THREADS)


def _encode_keys(words: list[str], format: str) -> list[bytes]:
    """Refuse a key that would not be read back as it is."""
    if not words:
        raise InputError("There are no vectors to write.")
    keys = [word.encode(errors="replace") for word in words]
    for word, key in zip(words, keys, strict=True):
        if len(word) > MAX_TOKEN_LENGTH:
            fault = f"is longer than {MAX_TOKEN_LENGTH:,} characters"
        elif word.isalnum():
            continue
        elif key.decode() != word:
            fault = "is not valid Unicode"
        elif not key or key.strip() != key or any(mark in key for mark in b"\t\n\r"):
            fault = "is blank, starts or ends in a space, or has a tab or line break"
        elif format == "word2vec-binary" and b" " in key:
            fault = "has a space"
        elif format == "glove" and word is words[0] and (word[0] == "\ufeff" or lines.are_values(keys[:20])):
            fault = "would be misread at the start of a file with no header"
        else:
            continue
        raise InputError(
            f"The key {word[:60]!r} {fault}, so the {format} format cannot hold it. Rename the key, or save a ruisui "
            "model, which holds any key."
        )
    return keys
