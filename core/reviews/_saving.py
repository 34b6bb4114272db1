"""The files of a review model and of a training checkpoint."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from scipy.special import expit

from core._archive import Archive, Format, saved
from core._errors import InputError
from core._files import Source, name_of
from core.reviews._data.arrays import Sparse, dense, membership
from core.reviews._methods import DEFAULT, METHODS
from core.reviews._methods.base import Pins, method_named
from core.reviews._methods.settings import Settings

_Record = TypeVar("_Record")

_ENCODER_OF_VERSION_1 = "Xenova/all-MiniLM-L6-v2"
_REPLACED_IN_VERSION_3 = ("phrases", "clauses")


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
        settings["fields"]["method"] = "phrases"
    return str(settings["fields"]["method"])


def _name_encoder(fields: dict[str, Any]) -> None:
    fields["encoder"] = _ENCODER_OF_VERSION_1 if fields.pop("embeddings") else None


def _model_to_3(archive: Archive) -> Archive:
    """The scorers of `phrases` and of the first `clauses` are gone. Phrases and words stand in."""
    fields = archive.data["fields"]
    properties, scorer = fields["properties"]["fields"], fields["scorer"]["fields"]
    properties.pop("mixed", None)
    if fields["method"] not in _REPLACED_IN_VERSION_3:
        scorer["topics"] = scorer.pop("scorer")["fields"]["topics"]
        del scorer["topics"]["fields"]["background"]
        scorer["phrase_vectors"] = scorer.pop("space")["fields"]["vectors"]
        return archive
    languages = [fields.get("language") or "en"]
    if fields["method"] == "clauses":
        features = scorer["model"]["fields"]["features"]["fields"]
        languages = features["terms"]["fields"]["languages"]["fields"]["codes"]
    words, naming = _naming_words(archive, fields["method"], scorer)
    arrays = {f"naming/{part}": getattr(naming, part) for part in ("data", "indices", "indptr")}
    named = {name.removeprefix("naming/"): {"array": name} for name in arrays}
    parts = {
        "words": words,
        "naming": {"sparse": named, "shape": naming.shape},
        "phrases": fields["phrases"],
        "property_of": properties["homes"],
        "kinds": properties.get("kinds", []),
        "languages": languages,
        "embeds": scorer.get("embeds", False),
    }
    fields["scorer"] = {"class": "ExampleScorer", "fields": parts}
    fields["warnings"].append(
        "An earlier release fitted this model. Its properties are now found by another reader, so "
        "shares differ from those that it gave. Fit it again for findings that say what was said."
    )
    _to_default(fields)
    return replace(archive, arrays={**archive.arrays, **arrays})


def _naming_words(
    archive: Archive, method: str, scorer: dict[str, Any]
) -> tuple[list[str], Sparse]:
    """Some words, and (words, clusters): about the support that the old scorer gave each alone."""

    def array(node: dict[str, Any]) -> Any:
        return archive.arrays[node["array"]]

    if method == "clauses":
        model, fitted = scorer["model"]["fields"], array(scorer["property_of"])
        words = model["features"]["fields"]["terms"]["fields"]["spellings"]
        is_of = array(model["word_subjects"])[:, None] == array(scorer["subjects"])
        squares = is_of * array(model["word_shares"])[:, None]
    else:
        model, fitted = scorer["scorer"]["fields"], array(scorer["topic_of"])
        topics, tones = model["topics"]["fields"], array(model["tones"])
        prior, background = array(topics["prior"]), array(topics["background"])
        joint = array(topics["words"]).T * prior / prior.sum() * (1 - background.sum())
        shares = joint / (joint @ (tones[:, None] == tones) + background[:, None])
        words = scorer["vocabulary"]["fields"]["spellings"][: len(joint)]
        squares = -np.expm1(-2 * shares) * expit(9.6 * array(model["meanings"])[: len(joint)] - 3.5)
    # A cluster has the words of each fitted property that it holds most of.
    now = array(archive.data["fields"]["properties"]["fields"]["homes"])
    held = dense(membership(fitted, squares.shape[1]).T @ membership(now, now.max() + 1))
    is_heir = held > held.sum(axis=1, keepdims=True) / 2
    return words, sparse.csr_array(np.sqrt((squares * (squares >= 0.05)) @ is_heir).clip(max=1))


def _checkpoint_to_3(archive: Archive) -> Archive:
    """Those methods' chains have no sampler now, so the run starts again with the same choices."""
    fields = archive.data["fields"]
    if fields["method"] in _REPLACED_IN_VERSION_3:
        fields["state"] = {"mapping": {}}
        _to_default(fields)
        return archive
    prepared = fields["state"]["mapping"]["preparation"]["fields"]
    plan, problem = prepared.pop("plan")["fields"], prepared["problem"]["fields"]
    prepared["vectors"] = plan["space"]["fields"]["vectors"]
    prepared |= {name: plan[name] for name in ("groups", "sampled")}
    del prepared["encoder"], problem["initial"], problem["seeds"]
    return archive


def _to_default(fields: dict[str, Any]) -> None:
    fields["method"] = DEFAULT
    if fields["settings"]["fields"]["method"] == "phrases":
        fields["settings"]["fields"]["method"] = DEFAULT


MODEL = Format("review model", (_model_to_2, _model_to_3))
CHECKPOINT = Format("training checkpoint", (_checkpoint_to_2, _checkpoint_to_3))
