"""Finding a product or a property by the name that a person typed."""

from collections.abc import Iterable
from difflib import get_close_matches

import pandas as pd

from core._errors import InputError

SIDES = ("pros", "cons", "requests", "keyphrases")

_MOST_SUGGESTED = 5
_TAKEN = ("product", "reviews", "rating")  # the columns that a search sets properties beside


def side_of(polarity: object, kind: object) -> str:
    """The one of SIDES that a property is listed under."""
    if kind == "request":
        return "requests"
    return "pros" if polarity == "+" else "cons" if polarity == "-" else "keyphrases"


def sides_of(properties: pd.DataFrame) -> pd.Series:
    sides = map(side_of, properties["polarity"], properties["kind"])
    return pd.Series(list(sides), properties.index, dtype="str")


def signed_names(properties: pd.DataFrame) -> list[str]:
    """A distinct name for each property, such as "+ battery life"."""
    names = (properties["polarity"].fillna("") + " " + properties["label"]).str.strip()
    clashes = names.duplicated(keep=False) | names.isin(_TAKEN)
    return list(names.where(~clashes, names + " (" + properties["cluster"] + ")"))


def find_name(name: str, names: pd.Series, what: str) -> int:
    for matches in (names == name, names.str.lower() == str(name).strip().lower()):
        if matches.any():
            return int(matches.argmax())
    raise InputError(f"There is no {what} {name!r}. {_suggestion(name, list(names))}")


def find_properties(wanted: str | Iterable[str], properties: pd.DataFrame) -> list[int]:
    """Each is a cluster id, or a label with or without its sign."""
    names = [wanted] if isinstance(wanted, str) else wanted
    return list(dict.fromkeys(_find_property(str(name), properties) for name in names))


def _find_property(name: str, properties: pd.DataFrame) -> int:
    signed = signed_names(properties)
    for spellings in (properties["cluster"], signed, properties["label"]):
        matches = [n for n, other in enumerate(spellings) if _spelling(other) == _spelling(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            either = " or ".join(repr(signed[column]) for column in matches)
            raise InputError(f"Several properties are called {name!r}. Write {either}.")
    raise InputError(f"There is no property {name!r}. {_suggestion(name, signed)}")


def _spelling(name: str) -> str:
    return "".join(name.lower().replace("−", "-").split())


def _suggestion(name: str, names: list[str]) -> str:
    alike = [other for other in names if str(name).lower() in other.lower()]
    alike = alike or get_close_matches(str(name), names, _MOST_SUGGESTED) or names
    return f"Try {', '.join(map(repr, alike[:_MOST_SUGGESTED]))}."
