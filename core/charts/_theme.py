"""The colours of every chart.

Each has a contrast of at least 3 to 1 on both the light and the dark background, so one chart
serves both themes. Pros and cons are blue and orange, which the common kinds of colour blindness
keep apart. Backgrounds and axes are left to whatever shows the chart.
"""

import altair as alt

PRO = "#2f7fd1"
CON = "#d9660b"
NEUTRAL = "#8b6fc4"
ACCENT = "#12917f"
MUTED = "#7c8591"

CATEGORY_COLOURS = (PRO, CON, ACCENT, "#c2609b", "#a38a00", NEUTRAL, MUTED, "#a8574b")
POLARITY_COLOURS = {"+": PRO, "-": CON, None: NEUTRAL}
POLARITY_NAMES = {"+": "Pro", "-": "Con", None: "Keyphrase"}


def polarity_scale() -> alt.Scale:
    return alt.Scale(domain=list(POLARITY_NAMES.values()), range=[PRO, CON, NEUTRAL])


def category_scale() -> alt.Scale:
    return alt.Scale(range=list(CATEGORY_COLOURS))


def sequential_scale(domain: tuple[float, float] | None = None) -> alt.Scale:
    return alt.Scale(scheme="viridis", domain=list(domain) if domain else alt.Undefined)
