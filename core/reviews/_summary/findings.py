"""The answers in words: what a page, a report and a command all open with."""

from typing import Any

import pandas as pd

from core.reviews._data.arrays import NOWHERE
from core.reviews._data.own_property import OWN_PREFIX
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.drivers import FEWEST_REVIEWS as FEWEST_FOR_A_DRIVER
from core.reviews._summary.groups import FEWEST_REVIEWS as FEWEST_IN_A_GROUP
from core.reviews._summary.names import sides_of
from core.text.percentages import percent
from core.text.plurals import counted

TITLES = {
    "complaints": "Top complaints",
    "requests": "Requests",
    "praise": "Praise",
    "topics": "Topics",
    "drags": "Biggest drags on the rating",
    "growing": "Growing",
    "own": "Your properties",
}

_SECTIONS = {"cons": "complaints", "requests": "requests", "pros": "praise", "keyphrases": "topics"}


def findings(analysis: Analysis, most: int) -> pd.DataFrame:
    shares = analysis.shares
    found = shares.table(shares.quotes_of(None)).set_index("cluster", drop=False)
    sides = sides_of(found)
    rows = [
        (section, row.cluster, percent(row.share))
        for side, section in _SECTIONS.items()
        for row in found[sides == side].head(most).itertuples()
    ]
    if analysis.rated:
        # In a file that has few complaints, even praise can go with a lower rating.
        drags = analysis.drivers.query("clear and stars < 0 and polarity != '+'")
        drags = drags[drags["cluster"].isin(found.index)].head(most)
        rows += [
            ("drags", row.cluster, f"−{-row.stars:.1f} ★ in {percent(row.share)}")
            for row in drags.itertuples()
        ]
    if analysis.dated:
        rising = analysis.trends().changes.query("direction == 'rising'").head(most)
        rows += [("growing", row.cluster, change_in_words(row)) for row in rising.itertuples()]
    own = shares.properties[shares.properties["cluster"].str.startswith(OWN_PREFIX)]
    # That no review has a property is an answer too, to whoever asked about it.
    absent = own.index[~own["cluster"].isin(found.index)]
    if len(absent):
        none = shares.described(pd.DataFrame({"product": NOWHERE, "column": absent, "reviews": 0}))
        found = pd.concat([found, none.assign(evidence="").set_index("cluster", drop=False)])
    rows += [("own", cluster, percent(found["share"][cluster])) for cluster in own["cluster"]]
    table = pd.DataFrame(rows, columns=["section", "cluster", "figure"], dtype="str")
    return table.join(found.drop(columns=["product", "cluster", "overall"]), on="cluster")


def change_in_words(row: Any) -> str:
    shares = f"{percent(row.before)} → {percent(row.after)}"
    return f"{'new: ' * row.new}{shares} from {row.since}"


def notes(analysis: Analysis) -> dict[str, str]:
    """By topic: a line on what has no table, or on how to read one."""
    shares, lines = analysis.shares, {}
    praise, blame = shares.observations.general.mean(axis=0)
    if praise or blame:
        lines["general"] = (
            f"Apart from these, {percent(praise)} of the reviews praise in general terms, "
            f"and {percent(blame)} blame."
        )
    if analysis.rated:
        unexplained, low = analysis.unexplained_counts
        lines["unexplained"] = (
            f"No complaint or request was found in {unexplained:,} of the "
            f"{counted(low, 'review')} rated {analysis.low_rating:g} or less."
            if low
            else f"No review is rated {analysis.low_rating:g} or less."
        )
        lines["drivers"] = (
            "These are associations, and not causes: the difference in rating that goes with a "
            "property in the text, the other properties and the product held equal. The stars and "
            f"the gain rest on the text of {counted(analysis.rated, 'rated review')}. "
            "A property is left out if fewer than "
            f"{FEWEST_FOR_A_DRIVER} have it, or if it cannot be told apart from another."
        )
    if analysis.dated:
        lines["trends"] = (
            "A property is rising or falling only if the change has lasted, and neither chance nor "
            "the mix of products explains it. The shares before and after hold that mix equal. "
            f"They rest on {counted(analysis.dated, 'dated review')}."
        )
    if analysis.groupings:
        lines["groups"] = (
            "Each group is set against the rest, by a test that is corrected for the number of "
            f"groups and properties. Groups of under {FEWEST_IN_A_GROUP} reviews, and the smallest "
            "of very many, are pooled as (other)."
        )
    return lines


def differences(analysis: Analysis) -> pd.DataFrame:
    """For every `column`, the differences that chance does not explain. There must be a column."""
    tables = {
        column: analysis.groups(column).query("differs != ''") for column in analysis.groupings
    }
    return pd.concat(tables, names=["column"]).reset_index("column").reset_index(drop=True)
