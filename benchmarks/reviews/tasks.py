"""The three kinds of labelled reviews, and the figures that each gives some findings."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, f1_score, roc_auc_score

from benchmarks.reviews.findings import Cluster, Findings, Span, phrase_key, plain_words
from core import reviews

Figures = dict[str, float]

_FEWEST_POSITIVES = 10  # scored reviews; a rarer property's figures are mostly noise
_NO_PROPERTY = ("other", "overall+", "overall-")
_FIRST_PAGE, _LEAD_QUOTES = 15, 3
_LEAST_PRECISION, _LEAST_F1 = 0.6, 0.5  # to be true, and to cover


class Lists:
    """A folder with train.jsonl, test.jsonl and phrases.tsv, the phrases' reference properties.

    A cluster stands for the property that most of its mentions have. Test reviews are read from
    their text, and scored on their gold labels, or else on the properties that they list.
    """

    chief_figures = ("AUC", "micro-F1")

    def __init__(self, folder: Path) -> None:
        self.corpus, test = (reviews.read(folder / f"{part}.jsonl") for part in ("train", "test"))
        self.texts = [review.text for review in test]
        reference = reviews.read_clusters(folder / "phrases.tsv")
        self._reference = {phrase_key(*phrase): name for phrase, name in reference.items()}
        self._mentions = Counter(key for review in self.corpus for key in _listed(review))
        self._complete = all(review.gold is not None for review in test)
        self._wanted = _frequent(
            [
                set(review.gold or ())
                if self._complete
                else {self._reference[key] for key in _listed(review) & self._reference.keys()}
                for review in test
            ]
        )

    def score(self, found: Findings) -> Figures:
        known = {key: name for key, name in self._reference.items() if self._mentions[key]}
        meaning = _majorities(
            (found.homes[key], name, self._mentions[key])
            for key, name in known.items()
            if key in found.homes
        )
        stands_for = [[meaning.get(c) == name for name in self._wanted] for c in found.scores]
        rare = [k for k, name in known.items() if self._mentions[k] == 1 and name != "other"]
        figures = {
            "AUC": roc_auc_score(self._wanted, found.scores.to_numpy(float) @ stands_for),
            "rare placed": np.mean([meaning.get(found.homes.get(k, "")) == known[k] for k in rare]),
        }
        if self._complete:
            return figures | _f1_figures(self._wanted, _said(found.claims, meaning, self._wanted))
        recurring = [key for key in known if self._mentions[key] > 1]
        groups = [found.homes.get(key, f"alone {key}") for key in recurring]
        return figures | {"ARI": adjusted_rand_score([known[key] for key in recurring], groups)}

    def constant(self) -> Figures:
        return {"AUC": 0.5} | (_best_constant(self._wanted) if self._complete else {"ARI": 0.0})


class Opinions:
    """Text alone, in which people labelled each sentence's opinions, such as `food+`.

    Every other review votes on the property that each cluster stands for, and the rest are scored.
    A quote has the labels of the sentence that it overlaps most.
    """

    chief_figures = ("micro-F1",)

    def __init__(self, file: Path) -> None:
        records = _records(file)
        self.corpus = reviews.read(pd.DataFrame(records)[["id", "text"]], name=file.name)
        self.texts = [record["text"] for record in records]
        self._sentences = [record["spans"] for record in records]
        self._wanted = _frequent(
            [{name for s in spans for name in s["gold"]} for spans in self._sentences[1::2]]
        )

    def score(self, found: Findings) -> Figures:
        quotes = [
            [(cluster, _labels_at(span, sentences)) for cluster, span in claims.items()]
            for claims, sentences in zip(found.claims, self._sentences, strict=True)
        ]
        meaning = _majorities(
            (cluster, name, 1)
            for review in quotes[::2]
            for cluster, labels in review
            for name in labels
            if name[-1] == found.clusters[cluster].side
        )
        scored = [quote for review in quotes[1::2] for quote in review]
        supported = [meaning.get(c) in ls for c, ls in scored if meaning.get(c) not in _NO_PROPERTY]
        wrong = [bool(ls) and all(n[-1] != found.clusters[c].side for n in ls) for c, ls in scored]
        figures = _f1_figures(self._wanted, _said(found.claims[1::2], meaning, self._wanted))
        return figures | {"supported": _share(supported), "wrong side": _share(wrong)}

    def constant(self) -> Figures:
        return _best_constant(self._wanted)


class _Finding(NamedTuple):
    label: str  # of a coded finding, a pattern that any true label has
    is_praise: bool
    reviews: frozenset[str]
    quoted: Sequence[str] = ()

    def f1(self, coded: "_Finding") -> float:
        return 2 * len(self.shared(coded)) / (len(self.reviews) + len(coded.reviews))

    def shared(self, coded: "_Finding") -> frozenset[str]:
        return self.reviews & coded.reviews if self.is_praise == coded.is_praise else frozenset()

    def states(self, coded: "_Finding") -> bool:
        is_a_subject = plain_words(self.label)[-1:] in (["problems"], ["issues"])
        return not is_a_subject and re.search(coded.label, self.label, re.IGNORECASE) is not None


class Exports:
    """An export, and findings.json: what a sample of its reviews was coded as saying.

    The whole is fitted, as all complaints if it has no ratings, and the sample is read from its
    text. Each finding of the first page is held against the coded one that it matches best by F1.

    precision, quotes: the share of its reviews, and of its lead quotes, that say the coded one.
    true: it is precise, its label states the coded one, and none above it stands for the same.
    share off: the median factor between the two counts.
    F1, covered: for the coded first page, the best match, and whether a good one is well labelled.
    """

    chief_figures = ("true", "covered")

    def __init__(self, folder: Path) -> None:
        file, coded = folder / "reviews.jsonl", json.loads((folder / "findings.json").read_bytes())
        records, read = pd.DataFrame(_records(file)), coded["read"]
        self.corpus = reviews.read(file, side=None if "rating" in records else "cons")
        sample = reviews.read(records[records["id"].isin(read)][["id", "text"]], skip_repeats=False)
        self._ids, self.texts = [r.id for r in sample], [r.text for r in sample]
        self._coded = [
            _Finding(each["label"], each["kind"] == "praise", frozenset(each["reviews"]))
            for each in coded["findings"]
        ]

    def score(self, found: Findings) -> Figures:
        ours = []
        for cluster, (label, side) in found.clusters.items():
            if said := frozenset(compress(self._ids, (cluster in c for c in found.claims))):
                quoted = [self._ids[n] for n in found.quoted.get(cluster, ())[:_LEAD_QUOTES]]
                ours.append(_Finding(label, side == "+", said, quoted))
        totals, factors, met = dict.fromkeys(("true", "precision", "quotes"), 0.0), [], set()
        for finding in _first_page(ours):
            coded = max(self._coded, key=finding.f1)
            right = finding.shared(coded)
            precision = len(right) / len(finding.reviews)
            is_new = coded not in met
            met.add(coded)
            totals["true"] += is_new and precision >= _LEAST_PRECISION and finding.states(coded)
            totals["precision"] += precision
            totals["quotes"] += _share([review in right for review in finding.quoted])
            factors.append(abs(np.log(len(finding.reviews) / len(coded.reviews))))
        wanted = _first_page(self._coded)
        return {name: total / _FIRST_PAGE for name, total in totals.items()} | {
            "F1": _share([max((each.f1(coded) for each in ours), default=0) for coded in wanted]),
            "covered": _share(
                [
                    any(o.f1(coded) >= _LEAST_F1 and o.states(coded) for o in ours)
                    for coded in wanted
                ]
            ),
            "share off": float(np.exp(np.median(factors))) if factors else np.nan,
        }

    def reference(self, found: Findings) -> pd.DataFrame:
        """Texts by clusters: whether it says the coded finding that the cluster matches best."""
        columns = {}
        for cluster, (label, side) in found.clusters.items():
            said = frozenset(compress(self._ids, (cluster in c for c in found.claims)))
            finding = _Finding(label, side == "+", said)
            coded = max(self._coded, key=finding.f1)
            is_met = bool(finding.shared(coded))
            columns[cluster] = [is_met and review in coded.reviews for review in self._ids]
        return pd.DataFrame(columns)

    def constant(self) -> Figures:
        """Every review both praises and complains."""
        clusters = {"+": Cluster("good", "+"), "-": Cluster("bad", "-")}
        claims = [dict.fromkeys(clusters, (0, 0))] * len(self.texts)
        quoted = dict.fromkeys(clusters, range(len(self.texts)))
        return self.score(Findings(clusters, claims, quoted=quoted))


Task = Lists | Opinions | Exports


def _first_page(findings: Iterable[_Finding]) -> list[_Finding]:
    return sorted(findings, key=lambda finding: len(finding.reviews), reverse=True)[:_FIRST_PAGE]


def _records(file: Path) -> list[Any]:
    with file.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _listed(review: reviews.Review) -> set[str]:
    return {phrase_key(*phrase) for phrase in review.keyphrases}


def _labels_at(span: Span, sentences: Sequence[Any]) -> list[str]:
    overlaps = [min(span[1], s["end"]) - max(span[0], s["start"]) for s in sentences]
    return list(sentences[int(np.argmax(overlaps))]["gold"])


def _majorities(votes: Iterable[tuple[str, str, int]]) -> dict[str, str]:
    """The property with the most weight in each cluster."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for cluster, name, weight in votes:
        tallies[cluster][name] += weight
    return {cluster: tally.most_common(1)[0][0] for cluster, tally in tallies.items()}


def _frequent(truth: Sequence[set[str]]) -> pd.DataFrame:
    """A row for each review, and a column for each property that is common enough to score."""
    sizes = Counter(name for names in truth for name in names if not name.startswith("overall"))
    scored = sorted(name for name, size in sizes.items() if size >= _FEWEST_POSITIVES)
    return pd.DataFrame([[name in names for name in scored] for names in truth], columns=scored)


def _said(
    claims: Iterable[Collection[str]], meaning: Mapping[str, str], names: Iterable[str]
) -> pd.DataFrame:
    meant = [set(map(meaning.get, clusters)) for clusters in claims]
    return pd.DataFrame({name: [name in found for found in meant] for name in names})


def _f1_figures(wanted: pd.DataFrame, said: pd.DataFrame) -> Figures:
    cons = [name for name in wanted if name.endswith("-")]
    pairs = (table[cons].to_numpy().ravel() for table in (wanted, said))
    return {
        "micro-F1": f1_score(wanted, said, average="micro", zero_division=0),
        "macro-F1": f1_score(wanted, said, average="macro", zero_division=0),
        "cons F1": f1_score(*pairs, zero_division=0),
    }


def _best_constant(wanted: pd.DataFrame) -> Figures:
    """The commonest properties for every review, and as many as suits the scored labels best."""
    ranks = wanted.sum().rank(method="first", ascending=False)
    answers = (pd.DataFrame([ranks <= count] * len(wanted)) for count in ranks)
    return max((_f1_figures(wanted, said) for said in answers), key=lambda f: f["micro-F1"])


def _share(values: Collection[Any]) -> float:
    return float(np.mean(list(values))) if len(values) else 0.0
