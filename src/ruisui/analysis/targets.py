"""The files that an analysis may write."""

from pathlib import Path

from ruisui.errors import OutputError
from ruisui.files import PathLike, check_result
from ruisui.store import check_not_model

SOLR_HEADING = "# Mined by ruisui, best first. Read before use: opposites and fellows are neighbours too.\n"

_OWN_STARTS = ('"class","word","score"', '"first","second","kind"', SOLR_HEADING)
_OTHER_FORMATS = {".json", ".jsonl", ".parquet", ".ruisui", ".tsv", ".xls", ".xlsx", ".zip"}


def suffixes_of(path: PathLike) -> set[str]:
    return set(Path(Path(path).name.lower()).suffixes)


def check_name(path: PathLike, advice: str) -> None:
    if promised := suffixes_of(path) & _OTHER_FORMATS:
        raise OutputError(f"{path} cannot be written as {min(promised)}. {advice}, or use --json.")


def check_target(path: PathLike) -> None:
    check_not_model(path)
    check_result(path, *_OWN_STARTS)
