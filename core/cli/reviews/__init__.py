"""`gistbench reviews`: one module for each command."""

import typer

from core.cli.reviews.checking import answer, questions
from core.cli.reviews.clusters import clusters
from core.cli.reviews.drivers import drivers
from core.cli.reviews.evaluate import evaluate
from core.cli.reviews.fit import fit
from core.cli.reviews.inspect import inspect
from core.cli.reviews.label import label, revise
from core.cli.reviews.predict import predict
from core.cli.reviews.summarize import summarize
from core.cli.reviews.trends import trends
from core.cli.reviews.update import update

app = typer.Typer(help="Summarize reviews into properties.", no_args_is_help=True)
app.command()(inspect)
app.command()(fit)
app.command()(update)
app.command()(clusters)
app.command()(revise)
app.command()(label)
app.command()(questions)
app.command()(answer)
app.command()(predict)
app.command()(summarize)
app.command()(drivers)
app.command()(trends)
app.command()(evaluate)
