"""`ruisui sentence`: the commands for sentence meaning."""

from typer import Typer

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Sentences: compare, search, classify and parse.")
