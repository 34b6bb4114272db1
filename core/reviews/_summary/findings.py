"""The answers in words: what a page, a report and a command all open with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE
from core.reviews._data.own_property import OWN_PREFIX
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.changes import MOST_PRODUCTS, USUAL_SHARE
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
_PLAIN_RISE = 1 / 3  # reviews that could hide a rise to this share are too few to tell


def findings(analysis: Analysis, most: int) -> pd.DataFrame:
    shares = analysis.shares
    found = shares.table(shares.quotes_of(None)).set_index("cluster", drop=False)
    sides, passed = sides_of(found), found.index[~found["failed"]]
    rows = [
        (section, row.cluster, percent(row.share))
        for side, section in _SECTIONS.items()
        for row in found[(sides == side) & ~found["failed"]].head(most).itertuples()
    ]
    if analysis.rated:
        # In a file that has few complaints, even praise can go with a lower rating.
        drags = analysis.drivers.query("clear and stars < 0 and polarity != '+'")
        drags = drags[drags["cluster"].isin(passed)].head(most)
        rows += [
            ("drags", row.cluster, f"−{-row.stars:.1f} ★ in {percent(row.share)}")
            for row in drags.itertuples()
        ]
    if analysis.dated:
        rising = analysis.changes.query("direction in ('rising', 'new')")
        rising = rising[rising["cluster"].isin(passed)].drop_duplicates("cluster").head(most)
        rows += [("growing", row.cluster, change_in_short(row)) for row in rising.itertuples()]
    own = shares.properties[shares.properties["cluster"].str.startswith(OWN_PREFIX)]
    # That no review has a property is an answer too, to whoever asked about it.
    absent = own.index[~own["cluster"].isin(found.index)]
    if len(absent):
        none = shares.described(pd.DataFrame({"product": NOWHERE, "column": absent, "reviews": 0}))
        found = pd.concat([found, none.assign(evidence="").set_index("cluster", drop=False)])
    rows += [("own", cluster, percent(found["share"][cluster])) for cluster in own["cluster"]]
    table = pd.DataFrame(rows, columns=["section", "cluster", "figure"], dtype="str")
    return table.join(found.drop(columns=["product", "cluster", "overall"]), on="cluster")


def change_in_short(row: Any) -> str:
    """For a row of `Summary.changes`."""
    where = "" if pd.isna(row.product) else f"{row.product}: "
    when = f"until {row.until}" if row.direction == "passed" else f"from {row.since}"
    return f"{where}{percent(row.before)} → {percent(row.after)} {when}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """As "A, B and C", or "A, B and 5 more"."""
    names = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _what_else_changed(analysis: Analysis) -> str:
    """Where the reviews are too few to tell, and what could have been missed elsewhere."""
    shares, scanned = analysis.shares, analysis.scanned
    sizes = np.bincount(shares.observations.products[shares.observations.days > 0])
    products = sorted(np.flatnonzero(sizes).tolist(), key=lambda product: -sizes[product])
    told = {p: least for p, least in scanned.least_seen.items() if least <= _PLAIN_RISE}
    anything = "anything else" if scanned.found else "anything"
    if not told:
        return f"There are too few recent reviews to tell whether {anything} has changed lately."
    names, alone = shares.products["product"], [p for p in products if p in told]
    least = max(told[product] for product in alone or [NOWHERE])
    lines = [
        f"Nothing{' else' * bool(scanned.found)} changed beyond chance. A rise in the latest "
        f"reviews from {USUAL_SHARE:.0%} to under about {least:.0%} could be missed."
    ]
    if few := [names[p] for p in products[:MOST_PRODUCTS] if p not in told]:
        lines.append(f"There are too few recent reviews to tell for {listed(few)} alone.")
    if len(products) > MOST_PRODUCTS:
        lines.append(f"Only the {MOST_PRODUCTS} most reviewed products were tested one by one.")
    return " ".join(lines)


def _how_checked(analysis: Analysis) -> str:
    checks = analysis.shares.checks
    if not checks["answers"].any():
        return "No finding has been checked, so the shares do not allow for the model's mistakes."
    answers, by_model = int(checks["answers"].sum()), int(checks["model_labelled"].sum())
    whose = f", of which {by_model:,} are model-labelled" * bool(by_model)
    corrected = int(checks["corrected"].sum())
    lines = [
        f"The shares of {counted(corrected, 'finding')} are estimates, corrected by "
        f"{counted(answers, 'answer')}{whose}. The others are the model's counts."
        if corrected
        else "Too few of the answers are about these reviews to correct a share."
    ]
    if failed := [f"“{label}”" for label in analysis.shares.properties["label"][checks["failed"]]]:
        lines.append(f"Off the first page after a failed check: {listed(failed)}.")
    return " ".join(lines)


def notes(analysis: Analysis) -> dict[str, str]:
    """By topic: a line on what has no table, or on how to read one."""
    shares, lines = analysis.shares, {}
    lines["checks"] = _how_checked(analysis)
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
            if unexplained
            else f"Every review rated {analysis.low_rating:g} or less has a complaint or a request."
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
        lines["changes"] = _what_else_changed(analysis)
        lines["trends"] = (
            "Each stretch of time is set against the time just around it, for each product and for "
            "all together with their mix held equal. With the dates shuffled, at most one run in "
            f"twenty reports anything. This rests on {counted(analysis.dated, 'dated review')}."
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
