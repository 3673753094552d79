"""`ruisui export`."""

from typing import Annotated, Literal

from typer import Option

from ruisui.cli.options import Encoding, ExportFile, VectorsFile


def export(
    vectors: VectorsFile,
    out: ExportFile,
    format: Annotated[
        Literal["word2vec", "word2vec-binary", "glove", "projector", "ruisui"] | None,
        Option(help="By default: word2vec-binary for .bin, projector for .tsv, ruisui for .ruisui, else word2vec."),
    ] = None,
    precision: Annotated[
        Literal["float16", "int8"] | None, Option(help="Round the values, for a compact model in fewer bytes.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Write vectors in another tool's format, or as a smaller model."""
    from ruisui import api
    from ruisui.vectors.formats import check_export

    check_export(vectors, out, format, precision)
    model = api.load(vectors, encoding=encoding)
    (model.rounded(precision) if precision else model).export(out, format)
