"""Holding a fitted model to its pins, however far its method did."""

from collections import Counter
from dataclasses import replace
from itertools import count

import numpy as np

from core.reviews._data.arrays import NOWHERE
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._data.phrases import POLARITIES, Phrases, phrase_of
from core.reviews._methods.pins import PinnedRows, Pins
from core.reviews._model import Model
from core.text.plurals import counted


def hold_to_pins(model: Model, pins: Pins, corpus: Corpus) -> Model:
    """Each pinned group gets one cluster, under its name. No other cluster has that name."""
    if not pins.names:
        return model
    if len(lacking := _lacking_clauses(model, pins, corpus)):
        model = model._with_phrases(lacking)
    phrases, properties = model._fitted.phrases, model._fitted.properties
    pinned = pins.rows_in(phrases)
    if pinned.unknown and not pins.only:
        left_out = (
            f"The fit left out {counted(pinned.unknown, 'pinned phrase')} that no review has."
        )
        model = Model(replace(model._fitted, warnings=[*model.warnings, left_out]))
    owners = _clusters_of_groups(model, pinned)
    now = [None if n == NOWHERE else properties.ids[n] for n in properties.cluster_of]
    by_name = {
        (pinned.names[group].casefold(), phrases.signs[pinned.groups == group][0]): cluster
        for group, cluster in owners.items()
    }
    twins = {
        cluster: by_name.get((label.casefold(), phrases.signs[properties.members(n)[0]]), cluster)
        for n, (cluster, label) in enumerate(zip(properties.ids, properties.labels, strict=True))
        if cluster not in owners.values()
    }
    moves = {}
    for row, (group, cluster) in enumerate(zip(pinned.groups.tolist(), now, strict=True)):
        wanted = (
            None if pinned.excluded[row] else owners.get(group) or twins.get(cluster or "", cluster)
        )
        if wanted != cluster:
            moves[phrases.ids[row]] = wanted
    model = model.with_clustering(moves, {owners[n]: name for n, name in enumerate(pinned.names)})
    if not pins.only:
        return model
    # Numbered by mentions, a given clustering has the same ids under any method and seed.
    ids = [str(number) for number in range(1, len(owners) + 1)]
    return Model(replace(model._fitted, properties=replace(model._fitted.properties, ids=ids)))


def _lacking_clauses(model: Model, pins: Pins, corpus: Corpus) -> Phrases:
    """The pinned phrases that this fit did not choose, though some review has them as a clause."""
    wanted = {p for p, name in pins.names.items() if name and p not in model._fitted.phrases.rows}
    sides = {phrase_of(phrase).polarity for phrase in wanted}
    listings = []
    cut = zip(corpus, model._fitted.scorer.clauses(corpus), strict=True) if wanted else ()
    for review, clauses in cut:
        said = (Keyphrase(clause, side) for clause in clauses for side in sides)
        listings.append(replace(review, keyphrases=tuple(p for p in said if p.id in wanted)))
    return Phrases.of(listings)


def _clusters_of_groups(model: Model, pinned: PinnedRows) -> dict[int, str]:
    """The cluster of the group's name, or else the one with most of it, or else a new one."""
    phrases, properties = model._fitted.phrases, model._fitted.properties
    rows = np.flatnonzero(pinned.groups != NOWHERE).tolist()
    unplaced = [row for row in rows if properties.cluster_of[row] == NOWHERE]
    texts = [Keyphrase(phrases.texts[row], POLARITIES[phrases.signs[row]]) for row in unplaced]
    found = dict(zip(unplaced, model._clusters_for(texts), strict=True))
    mentions: Counter[tuple[int, str]] = Counter()
    for row in rows:
        if cluster := found.get(row, properties.ids[properties.cluster_of[row]]):
            mentions[int(pinned.groups[row]), cluster] += int(phrases.counts[row])
    labels = dict(zip(properties.ids, properties.labels, strict=True))
    owners: dict[int, str] = {}
    for group, cluster in sorted(
        mentions, key=lambda pair: (labels[pair[1]] != pinned.names[pair[0]], -mentions[pair])
    ):
        if group not in owners and cluster not in owners.values():
            owners[group] = cluster
    unused = (str(number) for number in count(1) if str(number) not in labels)
    return {group: owners.get(group) or next(unused) for group in range(len(pinned.names))}
