"""The report's charts, as coordinates for plain SVG."""

import pandas as pd

WIDTH, HEIGHT = 240, 64


def trend_lines(points: pd.DataFrame) -> dict[str, object]:
    """One property's share and its band, on a scale from zero. Periods keep their distances."""
    points = points[~points["few"]]
    days = (points["start"] - points["start"].min()).dt.days
    top = float(points["high"].max())
    xs = WIDTH * days / max(days.max(), 1)

    def line(column: str) -> list[str]:
        ys = HEIGHT * (1 - points[column] / top)
        return [f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True)]

    return {
        "share": " ".join(line("share")),
        "band": " ".join([*line("low"), *reversed(line("high"))]),
        "top": top,
        "first": points["period"].iloc[0],
        "last": points["period"].iloc[-1],
    }
