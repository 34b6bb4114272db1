"""Which properties occur together."""

import altair as alt
import numpy as np
import pandas as pd

from core.charts._similarity_heat_map import heat_map

_LEAST_LIMIT = 0.2  # of the colour scale, so that faint correlations look faint


def correlation_heat_map(correlations: pd.DataFrame, clusters: pd.DataFrame) -> alt.Chart:
    """Draw `Model.correlations()` for some rows of `Model.clusters()`, in their order."""
    ids = clusters["id"].tolist()
    names = (clusters["polarity"].fillna("") + " " + clusters["label"]).str.strip()
    names = names.mask(names.duplicated(), names + " (" + clusters["id"] + ")").tolist()
    table = correlations.loc[ids, ids].set_axis(names).set_axis(names, axis="columns")
    # A property's correlation with itself says nothing, and would wash out the rest.
    table = table.mask(np.eye(len(ids), dtype=bool))
    limit = float(np.nanmax(np.r_[table.abs().to_numpy().ravel(), _LEAST_LIMIT]))
    scale = alt.Scale(scheme="purplegreen", domain=[-limit, limit])
    return heat_map(table, "property", "correlation", scale)
