"""How the charts colour and name properties and groups.

Each colour has a contrast of at least 3 to 1 on both the light and the dark background, so one
chart serves both themes. Pros and cons are blue and orange, which the common kinds of colour
blindness keep apart. Backgrounds and axes are left to whatever shows the chart.
"""

from collections.abc import Iterable
from os.path import commonprefix

import altair as alt
import pandas as pd

PRO = "#2f7fd1"
CON = "#d9660b"
NEUTRAL = "#8b6fc4"
ACCENT = "#12917f"
MUTED = "#7c8591"

CATEGORY_COLOURS = (PRO, CON, ACCENT, "#c2609b", "#a38a00", NEUTRAL, MUTED, "#a8574b")
POLARITY_COLOURS = {"+": PRO, "-": CON, None: NEUTRAL}
POLARITY_NAMES = {"+": "Pro", "-": "Con", None: "Keyphrase"}

_COLOURS = {"Con": CON, "Request": ACCENT, "Pro": PRO, "Keyphrase": NEUTRAL}
_SIGNS = {"Con": "− ", "Request": "? ", "Pro": "+ ", "Keyphrase": ""}


def kinds_of(properties: pd.DataFrame) -> pd.Series:
    kinds = properties["polarity"].map(POLARITY_NAMES).fillna(POLARITY_NAMES[None]).astype(object)
    return kinds.mask(properties["kind"] == "request", "Request") if "kind" in properties else kinds


def kind_colour(kinds: pd.Series, *, legend: bool = True) -> alt.Color:
    """For a column `kind` of `kinds_of`."""
    shown = [kind for kind in _COLOURS if kind in set(kinds)]
    key = (
        alt.Legend(orient="top", title=None, values=shown, offset=4, symbolOpacity=1)
        if legend
        else None
    )
    scale = alt.Scale(domain=list(_COLOURS), range=list(_COLOURS.values()))
    return alt.Color("kind:N", scale=scale, legend=key)


def property_names(properties: pd.DataFrame, longest: int) -> list[str]:
    """For each row, its label with a sign. No two properties get the same."""
    rows = properties.drop_duplicates("cluster")
    cut = shortened(rows["label"], longest)
    parts = zip(kinds_of(rows), rows["label"], strict=True)
    names = _distinct(f"{_SIGNS[kind]}{cut[label]}" for kind, label in parts)
    return list(properties["cluster"].map(dict(zip(rows["cluster"], names, strict=True))))


def shortened(names: Iterable[str], longest: int) -> dict[str, str]:
    """Each name within about `longest` characters, and still unlike the others."""
    given = list(dict.fromkeys(names))

    def cut(name: str) -> str:
        if len(name) <= longest:
            return name
        # Keep the place where it parts from the name that is most like it.
        others = (other for other in given if other != name)
        shared = max((len(commonprefix([name, other])) for other in others), default=0)  # noqa: RUF071
        if shared < longest - 4:
            return f"{name[: longest - 1]}…"
        head, start = longest // 3, max(name.rfind(" ", 0, shared) + 1, shared - longest // 3)
        end = start + longest - head
        return f"{name[:head]}…{name[start:end]}{'…' * (end < len(name))}"

    return dict(zip(given, _distinct(map(cut, given)), strict=True))


def _distinct(names: Iterable[str]) -> list[str]:
    given = pd.Series(list(names), dtype=object)
    repeats = given.groupby(given).cumcount()
    return [f"{name} ({n + 1})" if n else name for name, n in zip(given, repeats, strict=True)]
