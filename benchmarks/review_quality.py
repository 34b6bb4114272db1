"""How well the phrases are grouped and the properties found, beside an off-the-shelf pipeline.

Each corpus is a folder of reviews/ with train.jsonl, test.jsonl and phrases.tsv, which gives some
phrases their reference property. A cluster stands for the property that most of its mentions
have. Test reviews are scored on their text alone, against their gold labels if they have any, and
otherwise against the properties of the phrases that they list.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks.measure import data_folder, report
from core import reviews
from core.reviews._data.arrays import dense, membership
from core.reviews._data.phrases import Phrases, phrase_id
from core.reviews._evaluation.gold import listed_properties, properties_by_id, rand_indices
from core.reviews._evaluation.measures import areas_under_roc
from core.reviews._evaluation.models import phrase_clusters
from core.text.embeddings import find_encoder

FEWEST_POSITIVES = 10  # test reviews; a rarer property's figures are mostly noise
PEERS_CLUSTERS = 30


class Outcome(NamedTuple):
    """The tables have a row for each test review, and a column for each cluster."""

    homes: Mapping[str, str]
    scores: pd.DataFrame
    said: pd.DataFrame


Method = Callable[[reviews.Corpus, list[str]], Outcome]


def gistbench(settings: reviews.Settings, training: reviews.Corpus, texts: list[str]) -> Outcome:
    model = reviews.fit(training, settings)
    scores = model.scores(texts)
    return Outcome(
        phrase_clusters(model), scores, scores >= pd.Series(model.thresholds)[scores.columns]
    )


def off_the_shelf(training: reviews.Corpus, texts: list[str]) -> Outcome:
    """MiniLM, k-means on each polarity's recurring phrases, and TF-IDF logistic regressions."""
    encoder, warnings = find_encoder(True)
    if encoder is None:
        raise SystemExit(warnings[0])
    phrases = Phrases.of(training)
    vectors = encoder.encode(phrases.texts)
    groups, recurring = np.full(len(phrases), -1), phrases.counts > 1
    for sign in np.unique(phrases.signs):
        rows = phrases.signs == sign
        clusters = max(1, round(PEERS_CLUSTERS * rows[recurring].mean()))
        means = KMeans(clusters, n_init=10, random_state=0).fit(vectors[rows & recurring])
        groups[rows] = groups.max() + 1 + means.predict(vectors[rows])

    listed = dense(phrases.listings(training) @ membership(groups, groups.max() + 1)) > 0
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    known, unseen = vectorizer.fit_transform(r.text for r in training), vectorizer.transform(texts)
    classifier = LogisticRegression(class_weight="balanced", solver="liblinear")
    scores = pd.DataFrame(
        {
            str(cluster): classifier.fit(known, positive).predict_proba(unseen)[:, 1]
            for cluster, positive in enumerate(listed.T)
        }
    )
    return Outcome(dict(zip(phrases.ids, map(str, groups), strict=True)), scores, scores > 0.5)


METHODS: dict[str, Method] = {
    "default": partial(gistbench, reviews.Settings()),
    "default, no embeddings": partial(gistbench, reviews.Settings(embeddings=False)),
    "dtm": partial(gistbench, reviews.Settings(method="dtm")),
    "off the shelf": off_the_shelf,
}


def meanings(
    homes: Mapping[str, str], reference: Mapping[str, str], mentions: Mapping[str, int]
) -> dict[str, str]:
    """The property that each cluster stands for."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for phrase, name in reference.items():
        if phrase in homes and phrase in mentions:
            votes[homes[phrase]][name] += mentions[phrase]
    return {cluster: tally.most_common(1)[0][0] for cluster, tally in votes.items()}


def quality(folder: Path, method: Method) -> dict[str, object]:
    training, test = (reviews.read(folder / f"{part}.jsonl") for part in ("train", "test"))
    clusters = reviews.read_clusters(folder / "phrases.tsv")
    homes, scores, said = method(training, [review.text for review in test])

    phrases, properties = Phrases.of(training), properties_by_id(clusters)
    mentions = dict(zip(phrases.ids, phrases.counts.tolist(), strict=True))
    # Leftovers vote too: a cluster that is mostly made of them stands for no property.
    meaning = meanings(homes, {phrase_id(p): name for p, name in clusters.items()}, mentions)
    rare = [phrase for phrase in properties if mentions.get(phrase) == 1]
    placed = [meaning.get(homes.get(phrase, "")) == properties[phrase] for phrase in rare]

    has_gold = all(review.gold is not None for review in test)
    truth = [
        set(r.gold or ()) if has_gold else listed_properties(r.keyphrases, properties) for r in test
    ]
    sizes = Counter(name for names in truth for name in names)
    names = sorted(name for name, size in sizes.items() if size >= FEWEST_POSITIVES)
    wanted = np.array([[name in supported for name in names] for supported in truth])
    stands_for = np.array([[meaning.get(cluster) == name for name in names] for cluster in scores])
    figures: dict[str, object] = {
        "clusters": len(scores.columns),
        "AUC": float(areas_under_roc(scores.to_numpy(dtype=float) @ stands_for, wanted).mean()),
        "rare phrases placed": float(np.mean(placed)),
    }
    if has_gold:
        for kind in ("micro", "macro"):
            found = said.to_numpy() @ stands_for
            figures[f"{kind}-F1"] = float(f1_score(wanted, found, average=kind, zero_division=0))
    else:
        recurring = [phrase for phrase in properties if mentions.get(phrase, 0) > 1]
        figures["ARI"] = rand_indices(recurring, properties, homes)["adjusted_rand"]
    return figures


def main() -> None:
    tables = sorted(data_folder(__doc__).glob("reviews/*/phrases.tsv"))
    rows = [
        {"corpus": table.parent.name, "method": name, **quality(table.parent, method)}
        for table in tables
        for name, method in METHODS.items()
    ]
    report("Review quality", rows)


if __name__ == "__main__":
    main()
