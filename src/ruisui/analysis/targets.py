"""The files that an analysis may write."""

import codecs
from pathlib import Path

from ruisui.errors import OutputError
from ruisui.files import PathLike, check_replaceable, reading
from ruisui.store import check_not_model

SOLR_HEADING = "# Mined by ruisui, best first. Read before use: opposites and fellows are neighbours too.\n"

_OWN_STARTS = (b'"class","word","score"', b'"first","second","kind"', SOLR_HEADING.encode())
_OTHER_FORMATS = {".json", ".jsonl", ".parquet", ".ruisui", ".tsv", ".xls", ".xlsx", ".zip"}


def suffixes_of(path: PathLike) -> set[str]:
    return set(Path(Path(path).name.lower()).suffixes)


def check_name(path: PathLike, advice: str) -> None:
    if promised := suffixes_of(path) & _OTHER_FORMATS:
        raise OutputError(f"{path} cannot be written as {min(promised)}. {advice}, or use --json.")


def check_target(path: PathLike) -> None:
    """A corpus or a search engine's own rules are CSV and text files too, so only an earlier result is replaced."""
    check_not_model(path)
    check_replaceable(path, "an earlier result", _is_result)


def _is_result(path: Path) -> bool:
    with reading(path) as old:
        return old.read(256).removeprefix(codecs.BOM_UTF8).startswith(_OWN_STARTS)
