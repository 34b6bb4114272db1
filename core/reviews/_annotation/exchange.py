"""The annotations file: the whole log as JSON, with enough beside it to fit another model."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from core._errors import InputError
from core.reviews._annotation.carrying import Carrying
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.labels import digest
from core.reviews._annotation.log import CARRY, REVISE, Decision, Entry
from core.reviews._annotation.state import State
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import phrase_of
from core.reviews._model import Model
from core.reviews._summary.brief import LONGEST_QUOTE, LONGEST_WORDING

KIND = "Gistbench annotations"
FORMAT_VERSION = 3  # which only has more kinds of decision than 2


class Imported(NamedTuple):
    added: int
    known: int
    warnings: tuple[str, ...]


def write(state: State, method: str) -> bytes:
    labelled = (d.subject[0] for d in _decisions(state.log) if d.kind == "label")
    signatures, fitted = state.clustering.signatures, state.fitted
    wanted = state.judged().union(*signatures.values(), _phrases_in(state.log))
    table = fitted.fitted_phrases[fitted.fitted_phrases.index.isin(wanted)]
    head = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "model": state.model.fingerprint,
        "model_names": _names_digest(state.model),
        "method": method,
        "clusters": signatures,
        "names": fitted.names,
        "origins": fitted.origins,
        "phrases": {
            phrase: [text, count, fitted.cluster_of[phrase]]
            for phrase, text, count in table[["text", "count"]].itertuples()
        },
        "reviews": {review: _digest_of(state.reviews[review]) for review in labelled},
    }
    # One entry a line, so that the file reads and compares well.
    entries = ",\n".join(json.dumps(entry.to_json()) for entry in state.log)
    return f'{json.dumps(head)[:-1]}, "entries": [\n{entries}\n]}}\n'.encode()


def read(content: bytes, name: str, state: State, model: Model) -> tuple[list[Entry], Imported]:
    """The entries that are new to `state`, in its terms. A damaged file gives none."""
    try:
        data = json.loads(content)
        if data["kind"] != KIND:
            raise ValueError("another kind of file")
        if (version := data["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{name} has format version {version}, and this Gistbench reads up to "
                f"version {FORMAT_VERSION}. Upgrade Gistbench."
            )
        entries = list({e.id: e for e in map(Entry.from_json, data["entries"])}.values())
        data = _to_version_2(data, entries) if version == 1 else data
        known = {entry.id for entry in state.log}
        new = [entry for entry in entries if entry.id not in known]
        repeated = _count(entries) - _count(new)
        new, warnings = _on_our_reviews(new, data["reviews"], name, state)
        is_same_model = data["model"] == state.model.fingerprint
        if not (is_same_model and data["model_names"] in (None, _names_digest(state.model))):
            theirs = State(_their_clustering(data), {}, [e for e in entries if e.action != CARRY])
            new = _on_our_model(new, theirs, data, name, state, model, warnings)
        _check(replace(state, log=[*state.log, *new]))
    except InputError:
        raise
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} is damaged, or is not a file of Gistbench annotations. Export it again."
        ) from error
    return new, Imported(_count(new), repeated, tuple(warnings))


def _to_version_2(data: Any, entries: Sequence[Entry]) -> Any:
    """Version 1 had only each cluster's commonest phrases, by id, as they stood after the edits."""
    names = {c: "an earlier cluster" for d in _decisions(entries) for c in d.clusters}
    phrases: dict[str, Any] = {p: [phrase_of(p).text, 1, None] for p in _phrases_in(entries)}
    for cluster, counts in data["clusters"].items():
        phrases |= {p: [phrase_of(p).text, count, cluster] for p, count in counts.items()}
        names[cluster] = phrase_of(max(counts, key=counts.get)).text
    return data | {
        "model_names": None,
        "method": None,
        "names": names,
        "origins": {},
        "phrases": phrases,
    }


def _their_clustering(data: Any) -> Clustering:
    phrases = data["phrases"]
    known = {phrase: (text, count) for phrase, (text, count, _) in phrases.items()}
    bare = Clustering(pd.DataFrame(), {}, data["names"], origins=data["origins"]).with_phrases(
        known
    )
    return replace(bare, cluster_of={phrase: phrases[phrase][2] for phrase in bare.cluster_of})


def _on_our_reviews(
    entries: Sequence[Entry], digests: Mapping[str, str], name: str, state: State
) -> tuple[list[Entry], list[str]]:
    """By their text: ids are often row numbers, which another file gives to other reviews."""
    by_text = {_digest_of(review): review.id for review in state.reviews.values() if digests}
    ours = {
        review: review
        if review in state.reviews and _digest_of(state.reviews[review]) == wanted
        else by_text.get(wanted)
        for review, wanted in digests.items()
    }

    def translated(entry: Entry) -> Iterator[Decision]:
        for decision in entry.decisions:
            if decision.kind not in ("label", "drawn"):
                yield decision
            elif review := ours.get(decision.subject[0]):
                yield decision._replace(subject=(review, decision.subject[1]))

    warnings = []
    if missing := sum(review is None for review in ours.values()):
        warnings.append(
            f"{name} labels {missing:,} reviews that this corpus lacks. They are left out."
        )
    kept = (replace(entry, decisions=tuple(translated(entry))) for entry in entries)
    return [entry for entry in kept if entry.decisions or entry.action == REVISE], warnings


def _on_our_model(
    new: list[Entry],
    theirs: State,
    data: Any,
    name: str,
    state: State,
    model: Model,
    warnings: list[str],
) -> list[Entry]:
    warnings.append(
        f"{name} was made on another model, so its clusters were matched to this one's."
    )
    new = [entry for entry in new if entry.action != CARRY]
    if any(entry.action == "threshold" for entry in new):
        if data["method"] == model.method:
            warnings.append("The saved thresholds were chosen on the other model. Check them.")
        else:
            new = [entry for entry in new if entry.action != "threshold"]
            warnings.append(
                f"The thresholds stay in {name}, as its model may score on another scale."
            )
    if not new:
        return []
    carrying = Carrying(theirs, state, new, model)
    splits = {c for e in theirs.log if e.action == "split" for d in e.decisions for c in d.clusters}
    titles = {c: title for c, title in theirs.clustering.titles.items() if c not in splits}
    if restored := [title for cluster, title in titles.items() if cluster in carrying.restored]:
        warnings.append(
            "Annotated clusters that this model lacks were made again from their phrases: "
            f"{', '.join(restored)}."
        )
    return [e for e in carrying.entries(undoable=data["format_version"] > 1) if e.decisions]


def _check(state: State) -> None:
    """A file that was edited by hand must not leave a log that cannot be replayed."""
    for kind, subject, value in _decisions(state.log):
        if kind == "brief" and subject[1] != "left_out":
            _require(len(value) <= (LONGEST_QUOTE if subject[1] == "quote" else LONGEST_WORDING))
    polarities = state.fitted.phrases["polarity"].to_dict()
    kinds = {**state.model.clusters["polarity"], **state.fitted.clusters["polarity"]}
    for decision in _decisions(state.log):
        if decision.kind in ("phrase", "cluster", "origin"):
            _require(all(cluster in state.fitted.names for cluster in decision.clusters))
        if decision.kind == "phrase":
            polarity = polarities[decision.subject[0]]
            _require(all(kinds.setdefault(c, polarity) == polarity for c in decision.clusters))
    for decision in _decisions(state.log):
        if decision.kind in ("cluster", "origin"):
            _require(len({kinds[c] for c in decision.clusters if c in kinds}) <= 1)


def _names_digest(model: Clustering) -> str:
    return digest(json.dumps(model.names, sort_keys=True))


def _count(entries: Iterable[Entry]) -> int:
    return sum(entry.action != CARRY for entry in entries)


def _phrases_in(entries: Iterable[Entry]) -> list[str]:
    return [d.subject[0] for d in _decisions(entries) if d.kind == "phrase"]


def _decisions(entries: Iterable[Entry]) -> Iterator[Decision]:
    return (decision for entry in entries for decision in entry.decisions)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("an edit names an unknown cluster, or mixes pros and cons")


def _digest_of(review: Review) -> str:
    """The same whether or not a colleague's file has the titles, unless that is all there is."""
    return digest(review.text or review.title)
