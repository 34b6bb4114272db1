"""Running every method, and measuring its answers."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

from core._progress import Progress, StoppedError, resolve_progress, stop_on_interrupt, stoppable
from core._statistics import sign_test
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._evaluation.baselines import Baselines
from core.reviews._evaluation.measures import (
    ClusterScores,
    Measures,
    PhraseScores,
    measure_answers,
    rand_indices,
)
from core.reviews._evaluation.parts import Parts, split
from core.reviews._evaluation.questions import QuestionSets
from core.reviews._evaluation.result import (
    BASELINES,
    NAMES,
    REFERENCES,
    Evaluation,
    choose_models,
    settings_for,
)
from core.reviews._methods.settings import Settings
from core.reviews._training import Training

_USING_CLUSTERS = ("cluster-in-text", "cluster-classifier")
_AUTOMATIC, _GOLD = "automatic", "gold"


def evaluate(
    corpus: Corpus,
    settings: Settings | None = None,
    *,
    methods: str | Iterable[str] | None = None,
    gold_clusters: Mapping[Keyphrase, str] | None = None,
    test: Corpus | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
) -> Evaluation:
    """Run the thesis's experiments: train on 50% of the reviews, tune on 15%, and test on 35%.

    settings: for every model, whatever their `method` says. Their seed draws the split too.
    methods: any that `Settings` takes, or "ablation" (dtm with λ held at 1). If None, the thesis's
        and the default. The first gives the baselines their clusters, and the sign test compares
        the others with it.
    gold_clusters: each phrase's property, as `read_clusters` gives. Tables 3.3 and 3.4 and the
        Rand indices need it. Reviews that have `gold` labels are scored against those too.
    test: a test set of your own. All of `corpus` then goes to training and development.

    After `stop` is set, or an interrupt, the result has the methods that had finished.
    """
    settings, models = settings or Settings(), choose_models(methods)
    parts = split(corpus, test, settings.seed)
    sets = QuestionSets(corpus, parts, gold_clusters or {}, settings.min_count)
    run = _Run(parts, sets, settings, models, threads)
    if corpus.mined:
        run.warnings.append("The phrases were mined from the text, which flatters every method.")
    try:
        with stop_on_interrupt(stop) as stop:
            run.all_methods(resolve_progress(progress), stop)
    except (StoppedError, KeyboardInterrupt):
        run.warnings.append(
            "This was stopped early. The methods that had not finished are missing."
        )
    return run.result()


class _Run:
    def __init__(
        self,
        parts: Parts,
        sets: QuestionSets,
        settings: Settings,
        models: list[str],
        threads: int | None,
    ) -> None:
        self._parts, self._sets, self._settings, self._models = parts, sets, settings, models
        self._threads = threads
        self._baselines = Baselines(parts, sets.phrases, len(sets.asked), threads)
        self._measures: dict[tuple[str, str], dict[tuple[str, str], Measures]] = {}
        self._model_rows: list[dict[str, Any]] = []
        self._with_gold = any(table == "3.4" for table, _ in sets.tables)
        self._steps, self._step = len(models) + 2 + 2 * self._with_gold, 0
        self.warnings = list(sets.warnings)

    def all_methods(self, report: Progress, stop: threading.Event) -> None:
        """The quickest and the most needed come first, in case of a stop."""
        self._progress = stoppable(report, stop)
        baselines, (lead, *others) = self._baselines, self._models
        self._record("always-yes", baselines.blind(1.0))
        self._record("random", baselines.blind(0.5))
        self._record("phrase-in-text", baselines.in_text({}))
        self._cluster_baselines(self._model(lead), _AUTOMATIC)
        progress = self._next_step(NAMES["phrase-classifier"])
        self._record("phrase-classifier", baselines.classifier({}, progress))
        for method in others:
            self._model(method)
        if self._with_gold:
            self._cluster_baselines(self._sets.gold_cluster_of, _GOLD)
            self._model(lead, _GOLD)
        report("Finished", self._steps, self._steps)

    def _cluster_baselines(self, cluster_of: Mapping[str, str], clustering: str) -> None:
        progress = self._next_step(NAMES["cluster-classifier"], clustering)
        self._record("cluster-in-text", self._baselines.in_text(cluster_of), clustering)
        self._record(
            "cluster-classifier", self._baselines.classifier(cluster_of, progress), clustering
        )

    def _model(self, method: str, clustering: str = _AUTOMATIC) -> dict[str, str]:
        """Fit and measure a model. Gives the cluster of each of its phrases."""
        parts, sets, progress = self._parts, self._sets, self._next_step(NAMES[method], clustering)
        training = Training(
            parts.training,
            settings_for(method, self._settings),
            clustering=sets.gold_cluster_of if clustering == _GOLD else None,
            development=parts.development,
            threads=self._threads,
            progress=progress,
        )
        training.run(progress=progress)
        model = training.model(progress=progress)
        development, test = (
            model.scores([review.full_text for review in part], progress=progress).to_numpy()
            for part in (parts.development, parts.test)
        )
        scores = ClusterScores(model, sets.asked)
        # Half the questions on authors' phrases are positive, far more than the model's own
        # thresholds expect. Gold labels are at their true rates.
        thresholds = {"gold": scores.own_thresholds, "authors": scores.own_thresholds}
        if sets.development:
            thresholds["authors"] = scores.thresholds_for(development, sets.development)
        answers = {name: scores.answers(test, cuts) for name, cuts in thresholds.items()}
        self._record(method, answers, clustering)

        self.warnings += training.warnings  # the model's own advice is for those who will use it
        if clustering == _AUTOMATIC:
            sampling, gold = model.sampling, sets.gold_cluster_of
            self._model_rows.append(
                {"method": method, "clusters": len(scores.own_thresholds)}
                | (rand_indices(list(gold), gold, scores.cluster_of) if gold else {})
                | {name: getattr(sampling, name) for name in ("coupling", "sweeps", "verdict")}
            )
        return scores.cluster_of

    def _next_step(self, name: str, clustering: str = _AUTOMATIC) -> Progress:
        self._step += 1
        task = f"{name}{' on gold clusters' * (clustering == _GOLD)} ({self._step}/{self._steps})"

        def report(_: str, done: int, total: int | None) -> None:
            self._progress(task, done, total)

        report(task, 0, None)
        return report

    def _record(
        self,
        method: str,
        answers: PhraseScores | Mapping[str, PhraseScores],
        clustering: str = _AUTOMATIC,
    ) -> None:
        """Measure the answers, which may differ by reference, for each table with the method."""
        by_reference = (
            dict.fromkeys(REFERENCES, answers) if isinstance(answers, PhraseScores) else answers
        )
        is_compared = method in ("always-yes", *_USING_CLUSTERS, self._models[0])
        self._measures[method, clustering] = {
            (table, reference): measure_answers(by_reference[reference], questions)
            for (table, reference), questions in self._sets.tables.items()
            if (is_compared if table == "3.4" else clustering == _AUTOMATIC)
        }

    def result(self) -> Evaluation:
        lead = self._measures.get((self._models[0], _AUTOMATIC), {})
        order = [*BASELINES, *self._models]
        entrants = sorted(self._measures, key=lambda entrant: order.index(entrant[0]))
        rows = []
        for key, questions in self._sets.tables.items():
            for entrant in entrants:
                if measures := self._measures[entrant].get(key):
                    test = sign_test(measures.by_group, lead.get(key, measures).by_group)
                    sizes = len(questions.reviews), len(questions.phrases)
                    figures = measures.recall, measures.precision, measures.f_score, measures.auc
                    rows.append(
                        (*key, *entrant, *sizes, *figures, test.better, test.worse, test.p_value)
                    )
        return Evaluation._from_json(
            {
                "scores": rows,
                "models": self._model_rows,
                "split": {name: len(part) for name, part in self._parts._asdict().items()},
                "warnings": dict.fromkeys(self.warnings),
            }
        )
