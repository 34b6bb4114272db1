"""The three kinds of labelled reviews, and the figures that each gives some findings."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, f1_score, roc_auc_score

from benchmarks.reviews.findings import Cluster, Findings, Span, phrase_key, plain_words
from core import reviews

Figures = dict[str, float]

_FEWEST_POSITIVES = 10  # scored reviews; a rarer property's figures are mostly noise
_NO_PROPERTY = ("other", "overall+", "overall-")
_THEME_REACHED = 0.4  # F1
_VERDICT_WORDS = frozenset(
    [
        "annoying",
        "awful",
        "bad",
        "disappointed",
        "disappointing",
        "frustrating",
        "good",
        "great",
        "horrible",
        "pathetic",
        "poor",
        "terrible",
        "useless",
        "worse",
        "worst",
        "issue",
        "issues",
        "problem",
        "problems",
        "app",
        "application",
        "apps",
        "company",
        "experience",
        "product",
        "service",
        "thing",
        "things",
        "uber",
        "a",
        "an",
        "ever",
        "is",
        "it",
        "no",
        "not",
        "so",
        "the",
        "this",
        "too",
        "very",
    ]
)


class Lists:
    """A folder with train.jsonl, test.jsonl and phrases.tsv, the phrases' reference properties.

    A cluster stands for the property that most of its mentions have. Test reviews are read from
    their text, and scored on their gold labels, or else on the properties that they list.
    """

    language, sides, chief_figure = "en", ("+", "-"), "micro-F1"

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

    sides, chief_figure = ("+", "-"), "micro-F1"

    def __init__(self, file: Path) -> None:
        records = _records(file)
        self.language = (re.findall(r"-(\w\w)$", file.stem) or ["en"])[0]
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


class Complaints:
    """An export, and themes.json: patterns for each theme's reviews and for a true label.

    Among the reviews of three stars or fewer, each theme meets the con that matches it best.
    An export with no ratings is all complaints.
    """

    language, sides, chief_figure = "en", ("-",), "theme F1"

    def __init__(self, folder: Path) -> None:
        corpus = reviews.read(folder / "reviews.jsonl")
        if "rating" not in corpus.columns:
            corpus = reviews.read(folder / "reviews.jsonl", side="cons")
        self.corpus = corpus
        self.texts = [review.text for review in corpus]
        self._themes = json.loads((folder / "themes.json").read_text(encoding="utf-8")).values()

    def score(self, found: Findings) -> Figures:
        cons = {c: label for c, (label, side) in found.clusters.items() if side == "-"}
        said = pd.DataFrame([[c in claims for c in cons] for claims in found.claims], None, cons)
        texts, stars = pd.Series(self.texts), pd.Series([r.rating or 1 for r in self.corpus])
        low = said[stars <= 3]
        f1s, named = [], []
        for theme in self._themes:
            real = texts[low.index].map(re.compile(theme["review"], re.IGNORECASE).search).notna()
            fits = 2 * low[real].sum() / (real.sum() + low.sum())
            f1, label = max(zip(fits, cons.values(), strict=True), default=(0.0, ""))
            f1s.append(f1)
            named.append(f1 >= _THEME_REACHED and bool(re.search(theme["label"], label, re.I)))
        angry = said[(stars <= 2) & (texts.str.split().str.len() >= 8)]
        commonest = said.sum().astype(int).loc[lambda counts: counts > 0].nlargest(10).index
        vague = [_VERDICT_WORDS.issuperset(plain_words(cons[c])) for c in commonest]
        return {
            "theme F1": _share(f1s),
            "found": _share(named),
            "unexplained": _share(~angry.any(axis=1)),
            "vague": _share(vague or [True]),
        }

    def constant(self) -> Figures:
        return self.score(Findings({"1": Cluster("bad", "-")}, [{"1": (0, 0)}] * len(self.texts)))


Task = Lists | Opinions | Complaints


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
