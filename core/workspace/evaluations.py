"""A corpus's latest evaluation, and the gold standards that it can be made against."""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from core import reviews, samples
from core._archive import Format
from core._errors import InputError
from core._progress import Progress
from core.reviews._evaluation.parts import split
from core.reviews._evaluation.result import MODELS as MODELS
from core.reviews._evaluation.result import USUAL_MODELS as USUAL_MODELS
from core.workspace.access import Access
from core.workspace.corpora import GOLD_CLUSTERS, load_corpus
from core.workspace.current import current
from core.workspace.items import Item
from core.workspace.jobs import Job, task

UPLOADED = "uploaded"

_PLANTED, _NONE = "planted", "none"
_EVALUATION = "evaluation"  # the job, the file, and the kind of archive
_FORMAT = Format(_EVALUATION)


class Gold(NamedTuple):
    name: str
    version: str = ""


@dataclass(frozen=True)
class EvaluationRequest:
    """`gold` is a key of `gold_standards`."""

    methods: Sequence[str]
    gold: str
    seed: int = 0
    clusters: int | None = None


class Saved(NamedTuple):
    request: EvaluationRequest
    gold: Gold
    evaluation: "reviews.Evaluation"


def gold_standards(corpus: Item) -> dict[str, Gold]:
    """The best first: annotators' work, by the id of its run, and then the others."""
    found = {}
    for run in corpus.workspace.items("run", corpus):
        if run.details["state"] == "finished" and run.revision():
            now = current(run)
            if now.has_labels or now.has_edits:
                found[run.id] = Gold(f"Annotators' work on {run.name}", now.gold_version)
    details = corpus.workspace.get(corpus.id).details
    if filename := details.get("gold_clusters"):
        found[UPLOADED] = Gold(filename)
    if details.get("sample"):
        found[_PLANTED] = Gold("The sample's planted clusters")
    return found | {_NONE: Gold("No gold clusters")}


def refusals(corpus: Item) -> dict[str, str]:
    """Why the experiments cannot be run, for each gold standard with which they cannot."""
    found = {
        key: _refusal(corpus, key, gold.version, corpus.read(GOLD_CLUSTERS))
        for key, gold in gold_standards(corpus).items()
    }
    return {key: reason for key, reason in found.items() if reason}


@lru_cache(maxsize=32)
def _refusal(item: Item, gold: str, *version: object) -> str | None:
    from core.reviews._evaluation.questions import QuestionSets  # slow to import

    usual, (corpus, clusters) = reviews.Settings(), _gold_data(item, gold)
    try:
        QuestionSets(corpus, split(corpus, None, usual.seed), clusters, usual.min_count)
    except InputError as error:
        return str(error)
    return None


def add_gold_clusters(corpus: Item, content: bytes, filename: str) -> None:
    reviews.read_clusters(content, name=filename)  # a bad file must not replace a good one
    corpus.check(Access.MANAGE).write(GOLD_CLUSTERS, content)
    corpus.update(gold_clusters=filename)


def start_evaluation(corpus: Item, request: EvaluationRequest) -> Job:
    return corpus.submit(corpus.personal(_EVALUATION), _evaluate, **asdict(request))


def evaluation_job(corpus: Item) -> Job | None:
    return corpus.job(corpus.personal(_EVALUATION))


def load_evaluation(corpus: Item) -> Saved | None:
    if (content := corpus.read(corpus.personal(_EVALUATION)) or corpus.read(_EVALUATION)) is None:
        return None
    with _FORMAT.open(content, "The saved evaluation") as archive:
        data = archive.data
        evaluation = reviews.Evaluation._from_json(data["evaluation"])
        request = EvaluationRequest(**data["request"])
        # The default has taken the place of the methods that only earlier releases had.
        methods = dict.fromkeys(name if name in MODELS else "default" for name in request.methods)
        return Saved(replace(request, methods=list(methods)), Gold(*data["gold"]), evaluation)


def _gold_data(item: Item, gold: str) -> tuple["reviews.Corpus", dict["reviews.Keyphrase", str]]:
    if gold == _PLANTED:
        return load_corpus(item), samples.restaurant_clusters()
    if gold == UPLOADED:
        clusters = reviews.read_clusters(item.require(GOLD_CLUSTERS), name="The gold clustering")
        return load_corpus(item), clusters
    if gold == _NONE:
        return load_corpus(item), {}
    annotations = current(item.workspace.get(gold)).annotations
    return annotations.gold_corpus(), annotations.gold_clusters()


@task("review evaluation")
def _evaluate(item: Item, progress: Progress, stop: threading.Event, **asked: Any) -> None:
    request, filename = EvaluationRequest(**asked), item.personal(_EVALUATION)
    corpus, clusters = _gold_data(item, request.gold)
    gold, warnings = gold_standards(item).get(request.gold), []
    if request.gold not in (_PLANTED, UPLOADED, _NONE):
        warnings.append(
            "In this gold standard, phrases that no annotator checked stay in the clusters of "
            "their run, which favours that run's method."
        )
    evaluation = reviews.evaluate(
        corpus,
        reviews.Settings(seed=request.seed, clusters=request.clusters),
        methods=request.methods,
        gold_clusters=clusters,
        progress=progress,
        stop=stop,
    )
    if evaluation.models.empty and item.read(filename):
        return  # stopped too soon to be worth more than the last one
    evaluation = replace(evaluation, warnings=(*evaluation.warnings, *warnings))
    gold = gold or Gold("Annotators' work, since undone")
    data = {"request": asdict(request), "gold": gold, "evaluation": evaluation.to_json()}
    item.write(filename, _FORMAT.pack(data))
