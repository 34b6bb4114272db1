"""`gistbench reviews`: one module for each command."""

import typer

app = typer.Typer(help="Summarize reviews into properties.", no_args_is_help=True)
