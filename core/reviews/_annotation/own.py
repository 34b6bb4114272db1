"""Properties of the user's own in the log. Each entry holds a whole definition, or its removal."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from core._errors import InputError
from core.reviews._annotation.ballot import latest
from core.reviews._annotation.log import Decision, Entry
from core.reviews._data.own_property import OwnProperty


def own_properties(
    fitted: Iterable[OwnProperty], entries: Iterable[Entry]
) -> tuple[OwnProperty, ...]:
    """Those of the model's file, under the log's. The last word on each counts."""
    by_id: dict[str, OwnProperty | None] = {own.id: own for own in fitted}
    for (id_,), value in latest("own", entries).items():
        by_id[id_] = value and OwnProperty(**value)
    return tuple(filter(None, by_id.values()))


def defining(
    own: OwnProperty, replacing: str | None, known: Sequence[OwnProperty]
) -> list[Decision]:
    old = [] if replacing is None else removing(replacing, known)
    if Decision("own", (own.id,), None) in old:
        old = []
    elif own.id in {other.id for other in known}:
        raise InputError(f"There is a property called {own.name!r} already. Choose another name.")
    plain = {
        key: value if isinstance(value, str) else list(value) for key, value in asdict(own).items()
    }
    return [*old, Decision("own", (own.id,), plain)]


def removing(name: str, known: Sequence[OwnProperty]) -> list[Decision]:
    ids = [own.id for own in known if own.name.casefold() == name.strip().casefold()]
    if not ids:
        raise InputError(f"There is no property of your own called {name!r}.")
    return [Decision("own", (ids[0],), None)]
