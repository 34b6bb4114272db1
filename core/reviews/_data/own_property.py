"""What a user says of a property of their own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal
from zlib import crc32

import pandas as pd

from core._archive import saved
from core._errors import InputError
from core.text.tokens import words

Side = Literal["con", "request", "pro", "topic"]

OWN_PREFIX = "own-"

_POLARITIES = {"con": "-", "request": "-", "pro": "+", "topic": None}


@saved("OwnProperty")
@dataclass(frozen=True)
class OwnProperty:
    """A review has it if one of its clauses holds the words of an example, or means much the same.

    examples: words, phrases or sentences. With none, the name is the example.
    side: the list that it is shown in, and the tone that a clause must have. A "topic" takes any.
    right, wrong: clauses that do and do not have it. They sway the clauses most like them too.
    """

    name: str
    examples: Sequence[str] = ()
    side: Side = "con"
    right: Sequence[str] = ()
    wrong: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", " ".join(self.name.split()))
        for field in ("examples", "right", "wrong"):
            object.__setattr__(self, field, _tidy(getattr(self, field)))
        if not self.name:
            raise InputError("A property needs a name. Type one.")
        if self.side not in _POLARITIES:
            raise InputError(f"{self.side!r} is no side. Choose one of: {', '.join(_POLARITIES)}.")
        if empty := [text for text in self.examples or [self.name] if not words(text)]:
            raise InputError(f"{empty[0]!r} holds no word to look for. Give words or sentences.")
        if both := set(self.right) & set(self.wrong):
            raise InputError(f"{both.pop()!r} is marked both right and wrong. Choose one.")

    @property
    def id(self) -> str:
        """In place of a cluster's id. It follows the name, and so is the same in every model."""
        return f"{OWN_PREFIX}{crc32(self.name.casefold().encode(errors='replace')):08x}"


def own_table(properties: Sequence[OwnProperty]) -> pd.DataFrame:
    """With the columns of `Model.clusters` that describe a property."""
    rows = [
        (
            own.id,
            own.name,
            _POLARITIES[own.side],
            own.name,
            own.side if own.side == "request" else None,
        )
        for own in properties
    ]
    return pd.DataFrame(rows, columns=["id", "label", "polarity", "aspect", "kind"], dtype="str")


def _tidy(texts: str | Iterable[str]) -> tuple[str, ...]:
    given = [texts] if isinstance(texts, str) else texts
    return tuple(dict.fromkeys(" ".join(text.split()) for text in given if text.strip()))
