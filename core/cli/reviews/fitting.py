"""The options that say how to fit a model, shared by the commands that fit one."""

from typing import Annotated

import typer

ClustersOption = Annotated[
    int | None,
    typer.Option(
        metavar="K",
        help="The most properties. Otherwise the method chooses, or the thesis's take 20.",
    ),
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")]
SweepsOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="The joint phase's length. Turns off stopping at convergence."),
]
ChainsOption = Annotated[int, typer.Option(metavar="N", help="Two or more can show convergence.")]
ThreadsOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="All the cores, unless given.")
]
MinCountOption = Annotated[
    int, typer.Option(metavar="N", help="The fewest reviews that list a phrase that is sampled.")
]
