"""`gistbench reviews`: one module for each command."""

import typer

from core.cli.reviews.inspect import inspect

app = typer.Typer(help="Summarize reviews into properties.", no_args_is_help=True)
app.command()(inspect)
