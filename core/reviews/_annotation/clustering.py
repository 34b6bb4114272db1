"""A fitted model's clusters, and the same with edits applied."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from core.reviews._annotation.log import Choices
from core.reviews._data.phrases import phrase_of
from core.reviews._model import Model

NO_CLUSTER = "no cluster"
SIGNS = {"+": "+ ", "-": "− ", "": ""}

_COLUMNS = ["text", "polarity", "count", "confidence"]
_PHRASES_IN_A_SIGNATURE = 50


@dataclass(frozen=True, eq=False)
class Clustering:
    """Ids never change their meaning: a merged cluster's id leads to the one that took it in."""

    fitted_phrases: pd.DataFrame
    cluster_of: Mapping[str, str | None]
    """Where each phrase was put, before any merge."""
    names: Mapping[str, str]
    successors: Mapping[str, str | None] = field(default_factory=dict)
    """For a merged cluster, the one that it is now part of. For a discarded one, None."""
    origins: Mapping[str, str | None] = field(default_factory=dict)
    """For a cluster that a fit grew around a split: where its phrases go without that split."""
    general: frozenset[str] = frozenset()
    """The clusters of general praise or blame."""

    @classmethod
    def of(cls, model: Model) -> "Clustering":
        phrases = model.phrases().set_index("id").fillna({"polarity": ""})
        cluster_of = {
            phrase: cluster if isinstance(cluster, str) else None
            for phrase, cluster in phrases["cluster"].items()
        }
        clusters = model.clusters().set_index("id")
        general = frozenset(clusters.index[clusters["kind"] == "general"])
        return cls(phrases[_COLUMNS], cluster_of, clusters["label"].to_dict(), general=general)

    def with_phrases(self, added: Mapping[str, tuple[str, int]]) -> "Clustering":
        """With more phrases, in no cluster. Each has its spelling and its count."""
        rows = {
            phrase: (text, phrase_of(phrase).polarity or "", count, 0.0)
            for phrase, (text, count) in added.items()
            if phrase not in self.cluster_of
        }
        if not rows:
            return self
        more = pd.DataFrame(list(rows.values()), pd.Index(rows, name="id"), _COLUMNS)
        table = pd.concat([self.fitted_phrases, more] if self.cluster_of else [more])
        table = table.sort_values("count", ascending=False, kind="stable")
        cluster_of = {phrase: self.cluster_of.get(phrase) for phrase in table.index}
        return replace(self, fitted_phrases=table, cluster_of=cluster_of)

    def edited(self, moves: Choices, verdicts: Choices, names: Choices) -> "Clustering":
        fitted = self.cluster_of
        if unsplit := {c: origin for c, origin in self.origins.items() if (c,) not in names}:
            ends = follow_merges({(cluster,): origin for cluster, origin in unsplit.items()})
            fitted = {phrase: c and ends.get(c, c) for phrase, c in fitted.items()}
        moved = {phrase: to for (phrase,), to in moves.items() if phrase in fitted}
        return replace(
            self,
            cluster_of={**fitted, **moved},
            names={**self.names, **{cluster: name for (cluster,), name in names.items()}},
            successors=follow_merges(verdicts),
        )

    def resolve(self, cluster: str | None) -> str | None:
        return None if cluster is None else self.successors.get(cluster, cluster)

    @cached_property
    def assignments(self) -> Mapping[str, str | None]:
        return {phrase: self.resolve(cluster) for phrase, cluster in self.cluster_of.items()}

    @cached_property
    def phrases(self) -> pd.DataFrame:
        """By phrase id, most mentioned first: text, polarity, count, confidence and cluster."""
        return self.fitted_phrases.assign(cluster=list(self.assignments.values()))

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """By cluster id, most mentioned first: polarity, phrases and mentions."""
        table = self.phrases.groupby("cluster", sort=False).agg(
            polarity=("polarity", "first"), phrases=("count", "size"), mentions=("count", "sum")
        )
        return table.sort_values("mentions", ascending=False, kind="stable")

    @cached_property
    def distinct_names(self) -> Mapping[str, str]:
        """The names of the clusters there are. A second of one name and polarity adds its id."""
        named = self.clusters.assign(name=self.clusters.index.map(self.names))
        repeated = named.duplicated(["name", "polarity"])
        return {
            cluster: f"{name} ({cluster})" if repeated[cluster] else name
            for cluster, name in named["name"].items()
        }

    @cached_property
    def titles(self) -> Mapping[str, str]:
        """For people to read: "− battery life"."""
        signs = self.clusters["polarity"].map(SIGNS)
        return {cluster: signs[cluster] + name for cluster, name in self.distinct_names.items()}

    @cached_property
    def property_names(self) -> Mapping[str, str]:
        """For files, where a leading sign would start a formula: "battery life-"."""
        signs = self.clusters["polarity"]
        return {
            cluster: name.removesuffix(signs[cluster]) + signs[cluster]
            for cluster, name in self.distinct_names.items()
        }

    def title(self, cluster: str | None) -> str:
        if cluster is None:
            return NO_CLUSTER
        return self.titles.get(cluster) or self.names.get(cluster, cluster)

    def members(self, cluster: str) -> pd.DataFrame:
        return self.phrases[self.phrases["cluster"] == cluster]

    @cached_property
    def groups(self) -> Mapping[str, frozenset[str]]:
        return {c: frozenset(ids) for c, ids in self.phrases.groupby("cluster").groups.items()}

    def named(self, name: str, polarity: str) -> str | None:
        """The cluster that a person means by a name, or by a title, in any case."""
        wanted = _comparable(name, polarity)
        alike = (
            c for c in self.open_to(polarity) if _comparable(self.titles[c], polarity) == wanted
        )
        return next(alike, None)

    def open_to(self, polarity: str) -> list[str]:
        """The clusters that a phrase of this polarity may join: pros and cons never mix."""
        return list(self.clusters.index[self.clusters["polarity"] == polarity])

    def nearest(self, phrase: str, model: Model) -> list[str]:
        """The other clusters open to `phrase`, by how like their commonest phrases it is."""
        others = set(self.open_to(self.phrases.at[phrase, "polarity"])) - {self.assignments[phrase]}
        typical = self.phrases[self.phrases["cluster"].isin(others)].groupby("cluster").head(5)
        similarity = model.similarity([phrase, *typical.index]).iloc[0, 1:].to_numpy()
        by_cluster = pd.Series(similarity, typical.index).groupby(typical["cluster"], sort=False)
        return list(
            (by_cluster.max() + by_cluster.mean()).sort_values(ascending=False, kind="stable").index
        )

    @cached_property
    def signatures(self) -> Mapping[str, Mapping[str, int]]:
        """Each cluster's commonest phrases before any merge, to know it by in another model."""
        by_cluster = self.fitted_phrases["count"].groupby(list(self.cluster_of.values()))
        return {
            cluster: counts.head(_PHRASES_IN_A_SIGNATURE).to_dict()
            for cluster, counts in by_cluster
        }

    def core(self, cluster: str) -> Iterator[str]:
        """The fewest phrases that make most of its signature."""
        counts = self.signatures.get(cluster, {})
        left = sum(counts.values()) / 2
        for phrase, count in counts.items():
            if left >= 0:
                yield phrase
            left -= count

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two models in which each cluster id means the same phrases."""
        return hashlib.sha256(json.dumps(self.cluster_of, sort_keys=True).encode()).hexdigest()[:16]


def follow_merges(verdicts: Choices) -> dict[str, str | None]:
    targets: dict[str, str | None] = {}

    def end_of(cluster: str | None) -> str | None:
        while cluster in targets:
            cluster = targets[cluster]
        return cluster

    for (cluster,), target in verdicts.items():
        # Two people may merge the same pair in opposite directions. The first direction holds.
        if end_of(target) != cluster:
            targets[cluster] = target
    return {cluster: end_of(cluster) for cluster in targets}


def _comparable(name: str, polarity: str) -> str:
    return " ".join(name.lstrip(SIGNS[polarity] + polarity).casefold().split())
