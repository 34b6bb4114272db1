"""Pipelines of well-known parts that do Gistbench's job, with Gistbench's advantages.

Each has a fit of the default's clauses, centred vectors and kinds, and as many clusters a side as
that fit found. It gives its findings at several thresholds, and the best is reported.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from benchmarks.reviews.findings import Cluster, Findings, Span, phrase_key, plain_words
from benchmarks.reviews.grouping import Array, Grouping
from core import reviews
from core.reviews._data.arrays import owners
from core.reviews._data.clauses import cutter
from core.reviews._methods.clauses.candidates import FEWEST_WORDS, MOST_WORDS
from core.reviews._methods.clauses.mixture import UNEXPLAINED
from core.reviews._methods.clauses.scorer import FindingScorer

_SIDES = ("+", "-")
_TIMES_THE_LISTED_RATE = (1.0, 1.5, 2.0)
_SHARES_OF_CLAIMS_KEPT = (0.25, 0.4, 0.55, 0.7, 0.85, 1.0, 1.5)  # NMF can place a claim twice


class Peer:
    def __init__(self, grouping: Grouping, default: reviews.Model) -> None:
        scorer = default._fitted.scorer
        if not isinstance(scorer, FindingScorer):
            raise TypeError(f"A peer needs a fit of the default, and this is {default.method}.")
        self._grouping, self._encoding = grouping, scorer.encoding
        self._matcher = scorer.encoding.matcher()
        self._allowed = Counter(default.clusters().query("kind != 'general'")["polarity"])

    def from_lists(self, training: reviews.Corpus, texts: Sequence[str]) -> Iterator[Findings]:
        """Group each side's phrases. Then read by TF-IDF regression, or by the nearest clause."""
        listed = pd.DataFrame(
            [
                (number, phrase_key(*phrase), *phrase)
                for number, review in enumerate(training)
                for phrase in review.keyphrases
            ],
            columns=["review", "key", "text", "side"],
        )
        clusters, places, centres = self._grouped(listed)
        homes = places.drop_duplicates("key").set_index("key")["cluster"].to_dict()
        positives = pd.crosstab(listed["review"], listed["key"].map(homes)) > 0
        positives = positives.reindex(range(len(training)), fill_value=False)

        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        known, unseen = words.fit_transform(r.text for r in training), words.transform(texts)
        learner = LogisticRegression(class_weight="balanced", solver="liblinear")
        by_words = pd.DataFrame(
            {c: learner.fit(known, positives[c]).predict_proba(unseen)[:, 1] for c in positives}
        )
        clauses = self._clauses(texts)
        vectors = self._matcher.encode(clauses["text"].tolist()).vectors
        likeness = pd.DataFrame({c: (vectors @ centres[c]).clip(min=0) for c in positives})
        likeness *= clauses[["side"]].to_numpy() == [clusters[c].side for c in positives]
        by_vectors = likeness.groupby(clauses["review"]).max().reindex(by_words.index).fillna(0)
        for scores in (by_words, by_vectors):
            for times in _TIMES_THE_LISTED_RATE:
                said = scores.rank(ascending=False, pct=True) <= times * positives.mean()
                claims = [dict.fromkeys(said.columns[row], (0, 0)) for row in said.to_numpy()]
                yield Findings(clusters, claims, homes, scores)

    def from_text(self, training: reviews.Corpus, texts: Sequence[str]) -> Iterator[Findings]:
        """Group each side's claims. The most central ones are the quotes."""
        scored = self._clauses(texts)
        others = self._clauses([review.text for review in training])
        clusters, places, _ = self._grouped(pd.concat([scored, others]))
        candidates = scored.merge(places, on="key").sort_values("likeness", ascending=False)
        for most in _SHARES_OF_CLAIMS_KEPT:
            kept = candidates[candidates["rank"] <= most].drop_duplicates(["review", "cluster"])
            claims: list[dict[str, Span]] = [{} for _ in texts]
            for claim in kept.itertuples():
                claims[claim.review][claim.cluster] = claim.span
            quoted = kept.groupby("cluster")["review"].agg(list).to_dict()
            yield Findings(clusters, claims, quoted=quoted)

    def _clauses(self, texts: Sequence[str]) -> pd.DataFrame:
        """Only a claim has a side: narrative and bare verdicts have none."""
        cut = cutter(self._encoding.languages).cut([reviews.Review("", text) for text in texts])
        unlisted = np.zeros(len(cut.texts), dtype=np.int8)
        places = self._encoding.cues(self._matcher.encode(cut.texts), unlisted).argmax(axis=1)
        sides = [_SIDES[place - UNEXPLAINED] if place >= UNEXPLAINED else "" for place in places]
        return pd.DataFrame(
            {
                "review": owners(cut.sizes),
                "span": list(map(tuple, cut.spans.tolist())),
                "key": list(map(phrase_key, cut.texts, sides)),
                "text": cut.texts,
                "side": sides,
            }
        )

    def _grouped(
        self, units: pd.DataFrame
    ) -> tuple[dict[str, Cluster], pd.DataFrame, dict[str, Array]]:
        """The clusters, the places of the units' keys with the best fit first, and the centres.

        A wording counts once, or each stock phrase would be a cluster. A label is the most central
        member that is as short as ours, and that the matcher takes for a whole statement.
        """
        clusters, parts, centres = {}, [], {}
        for side, count in self._allowed.items():
            own = units[units["side"] == side].drop_duplicates("key")
            texts, language = own["text"].tolist(), self._encoding.languages[0]
            encoded = self._matcher.encode(texts)
            fits = self._grouping(texts, encoded.vectors, min(count, len(texts)), language)
            means = normalize(fits.T @ encoded.vectors)
            rows, groups = np.nonzero(fits > 0)
            likeness = (encoded.vectors @ means.T)[rows, groups]
            lengths = np.array([len(plain_words(text)) for text in texts])
            is_short = (lengths >= FEWEST_WORDS) & (lengths <= MOST_WORDS)
            order = np.lexsort((likeness, encoded.wording[rows] > 0, is_short[rows]))
            for group, row in dict(zip(groups[order], rows[order], strict=True)).items():
                clusters[f"{side}{group}"] = Cluster(texts[row], side)
                centres[f"{side}{group}"] = means[group]
            part = {
                "key": own["key"].to_numpy()[rows],
                "cluster": [f"{side}{group}" for group in groups],
                "likeness": likeness,
                "rank": pd.Series(fits[rows, groups]).rank(ascending=False) / len(texts),
            }
            parts.append(pd.DataFrame(part))
        return clusters, pd.concat(parts).sort_values("rank"), centres
