"""`gistbench toc`: one module for each command."""

import typer

from core.cli.toc.evaluate import evaluate
from core.cli.toc.generate import generate
from core.cli.toc.outline import outline
from core.cli.toc.segment import segment
from core.cli.toc.train import train

app = typer.Typer(help="Turn a long text into a table of contents.", no_args_is_help=True)
app.command()(outline)
app.command()(segment)
app.command()(generate)
app.command()(train)
app.command()(evaluate)
