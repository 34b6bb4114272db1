"""`gistbench toc`: one module for each command."""

import typer

from core.cli.toc.outline import outline

app = typer.Typer(help="Turn a long text into a table of contents.", no_args_is_help=True)
app.command()(outline)
