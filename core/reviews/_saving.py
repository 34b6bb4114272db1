"""The files of a review model and of a training checkpoint."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from core._archive import Archive, Format, saved
from core._errors import InputError
from core._files import Source, name_of
from core.reviews._methods.base import method_named
from core.reviews._methods.pins import Pins
from core.reviews._methods.settings import Settings
from core.reviews._methods.table import DEFAULT_OF_VERSION_1, METHODS

_Record = TypeVar("_Record")

_ENCODER_OF_VERSION_1 = "Xenova/all-MiniLM-L6-v2"


@saved("Checkpoint")
@dataclass(frozen=True, eq=False)
class Checkpoint:
    fingerprint: str  # of the reviews
    method: str
    settings: Settings
    pins: Pins
    state: Mapping[str, Any]


@contextmanager
def opening(
    form: Format, record: type[_Record], source: Source, name: str | None
) -> Iterator[_Record]:
    with form.open(source, name) as archive:
        if (method := archive.data["fields"]["method"]) not in METHODS:
            raise InputError(
                f"{name_of(source, name)} was made by the method {method!r}, which this "
                "Gistbench lacks. Upgrade Gistbench."
            )
        method_named(method)
        yield archive.record(record)


def _model_to_2(archive: Archive) -> Archive:
    """Version 1 knew only word topics, and held their parts beside the scorer."""
    fields = archive.data["fields"]
    parts = {n: fields.pop(n) for n in ("vocabulary", "subjects", "space", "scorer", "topic_of")}
    fields["scorer"] = {"class": "WordTopicScorer", "fields": parts}
    fields["method"] = _name_method(fields["settings"])
    _name_encoder(fields)
    return archive


def _checkpoint_to_2(archive: Archive) -> Archive:
    fields = archive.data["fields"]
    fields["settings"] = fields["preparation"]["fields"].pop("settings")
    fields["method"] = _name_method(fields["settings"])
    fields["pins"] = {"class": "Pins", "fields": {}}
    _name_encoder(fields["preparation"]["fields"])
    fields["state"] = {"mapping": {part: fields.pop(part) for part in ("preparation", "chains")}}
    return archive


def _name_method(settings: dict[str, Any]) -> str:
    if settings["fields"]["method"] == "default":
        settings["fields"]["method"] = DEFAULT_OF_VERSION_1
    return str(settings["fields"]["method"])


def _name_encoder(fields: dict[str, Any]) -> None:
    fields["encoder"] = _ENCODER_OF_VERSION_1 if fields.pop("embeddings") else None


MODEL = Format("review model", (_model_to_2,))
CHECKPOINT = Format("training checkpoint", (_checkpoint_to_2,))
