import threading
from dataclasses import replace

import pandas as pd
import pytest

from core import InputError, charts, reviews, samples
from core._files import SAMPLE_DATA
from core.reviews._evaluation.result import MODELS, NAMES, choose_models

CORPUS, CLUSTERS = samples.restaurants(), samples.restaurant_clusters()
QUICK = reviews.Settings.preset("quick", chains=1)
BASELINES = ["always-yes", "random", "phrase-in-text", "cluster-in-text"]
BASELINES += ["phrase-classifier", "cluster-classifier"]


@pytest.fixture(scope="module")
def evaluation():
    return reviews.evaluate(CORPUS, QUICK, gold_clusters=CLUSTERS, threads=1)


def table(evaluation, number, reference, index="method"):
    return evaluation.scores.query("table == @number and reference == @reference").set_index(index)


def test_every_method_is_in_every_table_that_it_belongs_in(evaluation):
    assert evaluation.split == {"training": 240, "development": 72, "test": 168}
    for reference in ("gold", "authors"):
        for number in ("3.2", "3.3"):
            methods = list(table(evaluation, number, reference).index)
            assert methods == [*BASELINES, "dtm", "pca", "gtm", "ablation", "default"]
        assert table(evaluation, "3.4", reference).query("clustering == 'gold'").index.tolist() == [
            *("cluster-in-text", "cluster-classifier", "dtm")
        ]
    assert evaluation.scores.notna().all(axis=None)


def test_the_blind_baselines_get_what_the_thesis_expects(evaluation):
    authors, gold = table(evaluation, "3.2", "authors"), table(evaluation, "3.2", "gold")
    measures = ["recall", "precision", "f_score", "auc"]

    assert authors.loc["always-yes", measures].tolist() == pytest.approx([1, 0.5, 2 / 3, 0.5])
    assert authors.loc["random", measures].tolist() == pytest.approx([0.5] * 4)
    rate = sum(len(review.gold) for review in CORPUS) / len(CORPUS) / 12
    assert gold.loc["random", "precision"] == pytest.approx(rate, abs=0.02)


def test_the_planted_properties_are_found(evaluation):
    gold = table(evaluation, "3.2", "gold")
    assert gold.loc["default", "auc"] > 0.8
    assert gold.loc["default", "better"] > gold.loc["default", "worse"]
    assert gold.loc["phrase-in-text", "p_value"] < 0.01
    assert gold.loc["dtm", ["better", "worse", "p_value"]].tolist() == [0, 0, 1]

    by_clustering = table(evaluation, "3.4", "gold", ["method", "clustering"])["auc"]
    assert by_clustering["dtm", "gold"] > by_clustering["dtm", "automatic"] + 0.1


def test_the_models_are_described(evaluation):
    models = evaluation.models.set_index("method")
    assert models.loc["ablation", "coupling"] == 1 > models.loc["dtm", "coupling"]
    assert (models["rand"] > models["adjusted_rand"]).all()
    assert models["adjusted_rand"].idxmax() == "default"


def test_it_draws_itself_and_its_charts(evaluation):
    html = replace(evaluation, warnings=("<script>",))._repr_html_()
    assert html.count("<table") == 7
    assert "<script>" not in html

    chart = charts.method_scores(evaluation.scores, measure="auc", table="3.4").to_dict()
    assert sorted(map(len, chart["datasets"].values())) == [1, 7]
    with pytest.raises(InputError, match=r"3\.2 against gold"):
        charts.method_scores(evaluation.scores, table="9")


def test_table_3_2_owes_nothing_to_gold_clusters_threads_or_other_models(evaluation):
    alone = reviews.evaluate(CORPUS, QUICK, methods="dtm", threads=2)

    expected = table(evaluation, "3.2", "authors").loc[[*BASELINES, "dtm"]]
    pd.testing.assert_frame_equal(table(alone, "3.2", "authors"), expected)
    assert set(alone.scores["table"]) == {"3.2"}
    # With no gold clusters, the labels are linked to phrases by a guess, which it owns up to.
    [guesses] = [warning for warning in alone.warnings if "goes with it most" in warning]
    right = [f"“{phrase.text}” for {name}" in guesses.lower() for phrase, name in CLUSTERS.items()]
    assert sum(right) >= 11


@pytest.mark.parametrize("interrupts", [False, True])
def test_a_stop_keeps_the_methods_that_had_finished(interrupts):
    stop = threading.Event()

    def watch(task, done, total):
        if task.startswith("Phrase classifier"):
            stop.set()
            if interrupts:
                raise KeyboardInterrupt

    stopped = reviews.evaluate(CORPUS, QUICK, progress=watch, stop=stop)
    assert set(stopped.scores["method"]) == {*BASELINES, "dtm"} - {"phrase-classifier"}
    assert "stopped early" in stopped.warnings[-1]


def test_a_stop_at_the_very_start_still_gives_a_result():
    stop = threading.Event()
    stop.set()
    stopped = reviews.evaluate(CORPUS, stop=stop)
    assert stopped.models.empty
    assert "Phrase in text" in stopped._repr_html_()


def test_a_test_set_with_labels_and_no_phrases_is_scored_against_the_labels():
    training, test = CORPUS.split(shares=(0.9, 0.1))
    test = test._with(replace(review, keyphrases=()) for review in test)
    found = reviews.evaluate(training, QUICK, methods="gtm", test=test, gold_clusters=CLUSTERS)

    assert set(found.scores["reference"]) == {"gold"}
    assert found.split == {"training": 332, "development": 100, "test": 48}
    assert "only 48 test reviews" in found.warnings[0]


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (CORPUS._with(CORPUS.reviews[:3]), {}, "too small"),
        (CORPUS._with(replace(r, keyphrases=()) for r in CORPUS), {}, "no pros, cons or"),
        (CORPUS._with(replace(r, text="") for r in CORPUS), {}, "with a body"),
        (CORPUS, {"methods": ["lda"]}, "no model 'lda'"),
        (CORPUS, {"methods": []}, "No model is chosen"),
        (CORPUS, {"gold_clusters": {reviews.Keyphrase("gps"): "x"}}, "none of the recurring"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_with_its_cause(corpus, options, message):
    with pytest.raises(InputError, match=message):
        reviews.evaluate(corpus, **options)


def test_the_command_prints_the_same_figures_as_tables_and_as_json(gistbench):
    command = ["reviews", "evaluate", SAMPLE_DATA / "restaurants.jsonl", "--method", "gtm"]
    command += ["--gold-clusters", SAMPLE_DATA / "restaurants-clusters.tsv", "--sweeps", 5]
    found, printed = gistbench(*command, "--json").json, gistbench(*command).out

    [model] = found["models"]
    assert (model["method"], model["sweeps"]) == ("gtm", 55)
    assert f"{model['adjusted_rand']:.3f}" in printed
    assert all(f"{row['f_score']:.3f}" in printed for row in found["scores"])
    assert "Table 3.4" in printed


def test_every_method_that_can_be_chosen_is_offered_once_and_has_a_name_for_the_tables():
    chosen = choose_models([*reviews.METHODS, *MODELS])
    assert sorted(chosen) == sorted(MODELS)
    assert set(chosen) <= set(NAMES)
    assert choose_models("clauses") == ["default"]
