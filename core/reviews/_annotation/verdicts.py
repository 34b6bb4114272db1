"""What becomes of each cluster, where one person builds on a cluster that another removes."""

from collections import defaultdict
from collections.abc import Sequence

from core.reviews._annotation.ballot import Ballot, answers_in, ballot_on
from core.reviews._annotation.clustering import follow_merges
from core.reviews._annotation.log import CHECK, MODEL_CHECK, Decision, Entry, Subject


def ballot_on_clusters(entries: Sequence[Entry]) -> Ballot:
    """To place a phrase in a cluster, or to name it, is a vote to keep it.

    It counts against a colleague's merge if the later of the two worked blind, and against a
    colleague's discarding unless it was given in the knowledge of that.
    """
    stated = ballot_on("cluster", entries)
    removals = defaultdict(list)
    for entry in entries:
        for (cluster,), target in answers_in(entry, "cluster").items():
            if target != cluster and entry.action != "settle":
                removals[cluster].append((entry, target))
    if not removals:
        return stated
    own_merges = {name: follow_merges(stated.own(name)) for name in stated.annotators}

    def objects(entry: Entry, decision: Decision, cluster: str) -> bool:
        own = own_merges.get(entry.annotator, {})
        if (cluster,) in stated.own(entry.annotator):
            return False
        for removal, target in removals.get(cluster, ()):
            later = max(entry, removal, key=lambda either: either.time)
            if target is None:
                if later.blind or (later is removal and later.blind is not None):
                    return True
            elif later.blind and decision.kind in ("phrase", "name") and own.get(target) != cluster:
                return True
        return False

    last_words = {
        (entry.annotator, decision.kind, decision.subject): (entry, decision)
        for entry in entries
        for decision in entry.decisions
        if decision.kind in ("phrase", "name", "label", "cluster")
        and entry.action not in ("settle", CHECK, MODEL_CHECK)  # a check may be why it goes
    }
    implied: dict[str, dict[Subject, str]] = defaultdict(dict)
    for entry, decision in last_words.values():
        for cluster in decision.clusters:
            if objects(entry, decision, cluster):
                implied[entry.id][cluster,] = cluster
    return Ballot((e, {**implied.get(e.id, {}), **answers_in(e, "cluster")}) for e in entries)
