"""Fitting the three judges to model-labelled judgements of what fits gave.

The files name texts by their digests, so they hold no reviewer's words. The corpora are
fitted again, and a group takes the judgements of the one that had mostly the same clauses.
"""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from benchmarks.matcher.examples import Domain, clusters, graded_wordings
from core._progress import silent
from core.reviews import Corpus, Review, Settings, read
from core.reviews._data.arrays import Floats, owners
from core.reviews._data.clauses import cutter
from core.reviews._methods.base import Pins, Task
from core.reviews._methods.clauses.candidates import fits, trimmed
from core.reviews._methods.clauses.judging import Features
from core.reviews._methods.clauses.labels import Candidates, described
from core.reviews._methods.clauses.method import METHOD, ClauseRun
from core.reviews._methods.clauses.selection import THRESHOLD, Selection
from core.text.languages import ENGLISH

Weights = dict[str, float]

JUDGEMENTS = Path(__file__).with_name("judgements.jsonl")
FORMS = Path(__file__).with_name("forms.json")

_GRADES = {"good": 1.0, "fair": 0.3, "bad": 0.0}
_POOLS = ("android|app-", "whiteboard"), ("-app$", "hotel|restaurant|flat", "survey|software")
_SWEEPS, _MOST_LISTERS = 40, 3000
_RIDGE, _LEAST_GRADE = 2, 0.03  # so that one odd judgement costs little
_SAME_GROUP = 0.6  # of the clauses that the judge read


class Judged(NamedTuple):
    """A group, and the grade of each of its candidates that was judged."""

    is_finding: bool
    features: Features
    offered: Candidates
    grades: dict[int, float]


class Pair(NamedTuple):
    are_twins: bool
    features: Features


def corpora(data: Path, coded: Sequence[Domain], written: Sequence[Domain]) -> Iterator[Corpus]:
    """Small ones and large, with lists and without, and of one side and of both."""
    written = [each for each in written if each.is_complete and each.language == "en"]
    pools = [(domain.name, [domain]) for domain in coded]
    for patterns, domains in zip(_POOLS, (coded, written), strict=True):
        pools += [(each, [d for d in domains if re.search(each, d.name)]) for each in patterns]
    for name, pool in pools:
        texts = [text for domain in pool for text, _ in domain.reviews]
        yield _corpus(texts, f"texts of {name}", "cons" if name.endswith("cons") else None)
    for name in ("employers", "gps", "phones"):
        listers = read(data / "reviews" / name / "train.jsonl").reviews[:_MOST_LISTERS]
        lists = [Review(each.id, "", each.keyphrases) for each in listers if each.keyphrases]
        yield Corpus(tuple(lists), f"lists of {name}", language="en")
        cons = [". ".join(p.text for p in each.keyphrases if p.polarity == "-") for each in lists]
        yield _corpus(list(filter(None, cons)), f"cons of {name}", "cons")


def _corpus(texts: Sequence[str], name: str, side: Any) -> Corpus:
    reviews = tuple(Review(str(number), text) for number, text in enumerate(texts))
    return Corpus(reviews, name, side=side, language="en")


def selection_of(corpus: Corpus, seed: int) -> Selection:
    task = Task("clauses", Settings(seed=seed, chains=1), corpus, Corpus(()), Pins(), threads=1)
    run = METHOD.start(task, silent)
    assert isinstance(run, ClauseRun)
    run.advance(_SWEEPS, silent, threading.Event())
    return run.selection()


def digest(text: str) -> str:
    return blake2b(text.lower().encode(errors="replace"), digest_size=3).hexdigest()


def graded_clauses(every: Iterable[Corpus]) -> list[tuple[str, float]]:
    """Clauses, each with how fit its form is for a label. Written wordings join them."""
    listed = json.loads(FORMS.read_bytes())
    grades = {each: float(grade) for grade, digests in listed.items() for each in digests.split()}
    texts = [text for each in clusters() for text in each.clauses]
    for corpus in every:
        texts += cutter(("en",)).cut(corpus.reviews).texts
    own = filter(fits, dict.fromkeys(trimmed(text, ENGLISH) for text in texts if text))
    graded = [(text, grades[digest(text)]) for text in own if digest(text) in grades]
    return graded + [(t, grade) for grade, ts in graded_wordings().items() for t in ts[::4]]


def judged(selections: Iterable[tuple[str, Selection]]) -> tuple[list[Judged], list[Pair]]:
    judgements = list(map(json.loads, JUDGEMENTS.read_text(encoding="utf-8").splitlines()))
    groups, pairs = list[Judged](), list[Pair]()
    for name, selection in selections:
        own = [each for each in judgements if each["corpus"] == name]
        groups += _groups(selection, [each for each in own if "finding" in each])
        pairs += _pairs(selection, [each for each in own if "twins" in each])
    return groups, pairs


def _groups(selection: Selection, judgements: Sequence[Any]) -> Iterator[Judged]:
    texts = selection.sample.texts
    heads = {digest(texts[row]): k for k in selection.largest() for row in selection.members(k)}
    met = [(j, k) for j in judgements if (k := _home(j["clauses"], heads)) is not None]
    offers = described([selection.group(k) for _, k in met], selection.matcher)
    for (judgement, finding), offered in zip(met, offers, strict=True):
        given = {each: _GRADES[name] for name in _GRADES for each in judgement[name].split()}
        digests = enumerate(map(digest, offered.texts))
        grades = {row: given[each] for row, each in digests if each in given}
        about = judgement["finding"], selection.features(finding)
        if offered.texts:
            yield Judged(*about, offered, grades)


def _pairs(selection: Selection, judgements: Sequence[Any]) -> Iterator[Pair]:
    said = np.argwhere(selection.posterior.findings > THRESHOLD).tolist()
    homes = {digest(selection.sample.texts[row]): finding for row, finding in said}
    for judgement in judgements:
        one, other = (_home(clauses, homes) for clauses in judgement["clauses"])
        if one is not None and other is not None and one != other:
            features = {name: np.asarray(x)[one, other] for name, x in selection.pairs.items()}
            yield Pair(judgement["twins"], features)


def _home(clauses: str, homes: dict[str, int]) -> int | None:
    home, count = Counter(map(homes.get, clauses.split())).most_common(1)[0]
    return home if count >= _SAME_GROUP * len(clauses.split()) else None


def fitted(groups: Sequence[Judged], pairs: Sequence[Pair]) -> dict[str, Weights]:
    label = _conditional_logit([each for each in groups if any(each.grades.values())])
    rows, answers = [], []
    for each in groups:
        best = chosen(each, label)
        if best in each.grades or not each.is_finding:
            rows.append(each.features | each.offered.as_evidence(best))
            answers.append(each.is_finding and each.grades[best] > 0)
    twins = _logistic([each.features for each in pairs], [each.are_twins for each in pairs])
    return {"label": label, "finding": _logistic(rows, answers), "twins": twins}


def chosen(group: Judged, weights: Weights) -> int:
    table = pd.DataFrame(group.offered.features).astype(float)
    return int(np.argmax(table @ pd.Series(weights)[table.columns]))


def _logistic(rows: Sequence[Features], answers: Sequence[bool]) -> Weights:
    table = pd.DataFrame(rows).astype(float)
    model = LogisticRegression(C=0.3, max_iter=1000).fit(table / table.std(), answers)
    return _weights(model.coef_[0] / table.std(), model.intercept_[0])


def _conditional_logit(groups: Sequence[Judged]) -> Weights:
    """It makes the most of the log expected grade, of a candidate drawn by its score."""
    tables = [pd.DataFrame(each.offered.features).loc[list(each.grades)] for each in groups]
    table, group_of = pd.concat(tables).astype(float), owners(list(map(len, tables)))
    scaled = ((table - table.mean()) / table.std()).to_numpy()
    grades = _LEAST_GRADE + np.array([grade for each in groups for grade in each.grades.values()])

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = np.exp(scaled @ weights)
        chances /= np.bincount(group_of, chances)[group_of]
        expected = np.bincount(group_of, chances * grades)
        slopes = scaled.T @ (chances - chances * grades / expected[group_of])
        return _RIDGE * weights @ weights - np.log(expected).sum(), 2 * _RIDGE * weights + slopes

    best = minimize(loss, np.zeros(scaled.shape[1]), jac=True, method="L-BFGS-B").x
    return _weights(best / table.std(), 0)


def _weights(slopes: "pd.Series[float]", intercept: float) -> Weights:
    return {**slopes.round(3).to_dict(), "intercept": round(float(intercept), 3)}
