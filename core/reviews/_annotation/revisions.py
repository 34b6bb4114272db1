"""A language model's revision in the log: several entries, which are undone and redone as one.

The edits are those of the person who accepts them, and the answers are the model's. The first
entry's id begins with the revision's, and each other's with the first's.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core._errors import InputError
from core.reviews._annotation.log import (
    MODEL_CHECK,
    REVISE,
    Decision,
    Entry,
    defining,
    new_id,
    time_after,
)
from core.reviews._annotation.state import AnnotationState
from core.reviews._data.properties import OwnProperty
from core.reviews._revision.revision import Revision


def is_accepted(revision: Revision, state: AnnotationState) -> bool:
    return any(e.action == REVISE and e.id.startswith(revision._id) for e in state.entries)


def accepting(
    revision: Revision, annotator: str, state: AnnotationState, own: Sequence[OwnProperty]
) -> list[Entry]:
    edits, answers, time = revision._edits, revision._answers, time_after(state.log)
    edited = {*edits.names, *edits.successors, *filter(None, edits.successors.values())}
    known = {*state.clustering.titles, *(each.id for each in (*own, *edits.added))}
    if (
        edited & state.touched
        or not known.issuperset({*edited, *(question.id for question in answers)})
        or any(question.review not in state.reviews for question in answers)
    ):
        raise InputError(
            "The findings have changed since this revision was planned. Run it again: no answered "
            "request is sent twice."
        )
    changes = [Decision("name", (cluster,), name) for cluster, name in edits.names.items()]
    changes += [Decision("cluster", (cluster,), to) for cluster, to in edits.successors.items()]
    entries = [
        Entry(revision._id, annotator, time, REVISE, revision.description, (*changes,), False)
    ]
    for new in edits.added:
        summary = f"Defined “{new.name}”, as the language model {revision.origin} proposed"
        entries.append(Entry("", annotator, time, "define", summary, (*defining(new, None, own),)))
    if answers:
        said = [Decision("label", (q.review, q.id), yes) for q, yes in answers.items()]
        said += [Decision("drawn", (q.review, q.id), q.stratum) for q in answers]
        summary = f"Answered {len(answers):,} questions (model-labelled)"
        entries.append(Entry("", revision.origin, time, MODEL_CHECK, summary, (*said,)))
    return renewed(entries, state)


def with_parts(entry: Entry, among: Iterable[Entry]) -> list[Entry]:
    """Any entry that is no revision has none."""
    return [entry, *(other for other in among if other.id.startswith(f"{entry.id}-"))]


def renewed(entries: Sequence[Entry], state: AnnotationState) -> list[Entry]:
    """With new ids and times. The edits are the person's latest, and the answers follow them."""
    first, *parts = entries
    first = replace(first, id=f"{first.id.partition('.')[0]}.{new_id()}")
    parts = [replace(part, id=f"{first.id}-{number}") for number, part in enumerate(parts)]
    timed: list[Entry] = []
    for entry in sorted([*parts, first], key=lambda entry: entry.action == MODEL_CHECK):
        timed.append(replace(entry, time=time_after(timed or state.log)))
    return timed
