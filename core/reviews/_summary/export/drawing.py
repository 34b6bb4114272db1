"""The report's charts, as coordinates for plain SVG."""

from typing import Any

import numpy as np
import pandas as pd

from core.reviews._summary.changes import Change

WIDTH, HEIGHT = 240, 64


def trend_lines(points: pd.DataFrame, change: Change | None) -> dict[str, Any]:
    """One property's share and its band, on a scale from zero. Periods keep their distances.

    Each point stands in the middle of its period. `marked` is the time of the change.
    """
    starts = np.array([start.toordinal() for start in points["start"]])
    length = np.diff(starts).min() if len(starts) > 1 else 1

    def x(days: Any) -> Any:
        return np.clip(WIDTH * (days - starts[0]) / (starts[-1] + length - starts[0]), 0, WIDTH)

    def line(column: str, top: float) -> list[str]:
        ys = HEIGHT * (1 - points[column] / (top or 1))
        return [f"{a:.1f},{b:.1f}" for a, b in zip(x(starts + length / 2), ys, strict=True)]

    top = float(points["high"].max())
    return {
        "share": " ".join(line("share", top)),
        "spark": " ".join(line("share", points["share"].max())),
        "band": " ".join([*line("low", top), *reversed(line("high", top))]),
        "marked": change and x(np.array([change.since, change.until + 1])).round(1).tolist(),
        "top": top,
        "first": points["period"].iloc[0],
        "last": points["period"].iloc[-1],
    }
