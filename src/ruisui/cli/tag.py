"""`ruisui tag`: the commands for taggers."""

from typer import Typer

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Taggers: parts of speech, chunks, entities and roles.")
