import json
import shutil
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from core import InputError, reviews
from core._progress import silent
from core.workspace import evaluations
from core.workspace.corpora import add_corpus
from core.workspace.current import current
from core.workspace.samples import sample_corpus
from tests.pages.widgets import labelled, text_of

VERSION_1 = Path(__file__).parent / "version-1.evaluation"


@pytest.fixture(autouse=True)
def few_sweeps(monkeypatch):
    evaluate = reviews.evaluate

    def briefly(corpus, settings, **options):
        brief = replace(settings, phrase_sweeps=5, text_sweeps=5, sweeps=10, chains=1)
        return evaluate(corpus, brief, **options)

    monkeypatch.setattr(reviews, "evaluate", briefly)


def run_experiments(app, finish_jobs, methods=("dtm",)):
    labelled(app.multiselect, "Models").set_value(list(methods))
    labelled(app.button, "Run the experiments").click().run()
    return finish_jobs(app)


def shown_table(app):
    return app.dataframe[0].value.set_index("Method")


def test_the_tables_are_made_in_the_background_and_kept(workspace, open_page, finish_jobs):
    corpus = sample_corpus(workspace)
    run_experiments(open_page("evaluate"), finish_jobs)
    workspace.jobs.abandon(corpus.id)  # as a restart would
    app = open_page("evaluate")

    scores = evaluations.load_evaluation(corpus).evaluation.scores
    gold = scores.query("table == '3.2' and reference == 'gold'")
    assert shown_table(app)["F-score"].tolist() == gold["f_score"].tolist()
    assert "240 training, 72 development, 168 test" in text_of(app)

    app.session_state["reference"] = "authors"
    assert shown_table(app.run()).loc["Always yes", "F-score"] == pytest.approx(2 / 3)


def test_annotators_labels_become_the_gold(prepared, open_page, finish_jobs):
    shutil.copy(VERSION_1, prepared.corpus.folder / "evaluation")
    now = current(prepared.run)
    ann, (first, second) = now.annotations.annotator("Ann"), now.model.clusters()["id"][:2]
    for number, review in enumerate(ann.reviews_to_label()[:12]):
        ann.label(review, {first: number < 3, second: number < 6})
    app = open_page("evaluate")
    assert "Run again to use it" in app.info[0].value

    run_experiments(app, finish_jobs)
    assert shown_table(app).loc["Always yes", "Precision"] == pytest.approx(9 / 24)
    assert "12 reviews, 2 phrases" in text_of(app)
    assert "Annotators' work on Run 1" in text_of(app)
    assert not app.info


def test_a_saved_evaluation_of_version_1_opens(workspace, open_page):
    shutil.copy(VERSION_1, sample_corpus(workspace).folder / "evaluation")
    app = open_page("evaluate")
    assert shown_table(app).loc["Phrase in text", "Recall"] == pytest.approx(0.025, abs=1e-3)
    assert "**Default** has the best F-score" in text_of(app)

    app.session_state["view"] = "Clusters and chains"
    models = app.run().dataframe[0].value.set_index("Model")
    assert models.loc["DTM with λ = 1", "λ"] == 1


def test_an_evaluation_of_methods_that_are_gone_still_opens(workspace, open_page):
    with zipfile.ZipFile(VERSION_1) as archive:
        saved = archive.read("manifest.json").decode()
    data = json.loads(saved.replace('"dtm"', '"phrases"').replace('"pca"', '"clauses"'))["data"]
    sample_corpus(workspace).write("evaluation", evaluations._FORMAT.pack(data))
    app = open_page("evaluate")
    assert {"Phrases (earlier release)", "Clauses (earlier release)"} < set(shown_table(app).index)
    assert labelled(app.multiselect, "Models").value == ["default", "gtm", "ablation"]


def test_a_stop_before_any_model_is_done_keeps_the_last_result(workspace):
    corpus, stop = sample_corpus(workspace), threading.Event()
    corpus.write("evaluation", VERSION_1.read_bytes())
    stop.set()
    evaluations._evaluate(corpus, silent, stop, methods=["dtm"], gold="none")
    assert corpus.read("evaluation") == VERSION_1.read_bytes()


def test_a_damaged_evaluation_and_a_refusal_are_explained(workspace, open_page, finish_jobs):
    sample_corpus(workspace).write("evaluation", b"PK")
    app = run_experiments(open_page("evaluate"), finish_jobs, methods=())
    assert ["damaged" in app.error[0].value, "No model" in app.error[1].value] == [True, True]


def test_a_bad_file_of_gold_clusters_leaves_the_good_one(workspace):
    corpus = sample_corpus(workspace)
    good = b"polarity\tphrase\tproperty\n+\tgreat food\tfood+\n"
    evaluations.add_gold_clusters(corpus, good, "good.tsv")
    with pytest.raises(InputError, match=r"bad\.tsv"):
        evaluations.add_gold_clusters(corpus, b"one,two\n1,2\n", "bad.tsv")

    assert next(iter(evaluations.gold_standards(corpus).values())).name == "good.tsv"
    assert corpus.read("gold-clusters") == good


def test_nothing_is_offered_that_would_be_refused(workspace, open_page):
    gold = b"polarity\tphrase\tproperty\n+\tlong battery life\tbattery+\n"
    evaluations.add_gold_clusters(sample_corpus(workspace), gold, "phones.tsv")
    app = open_page("evaluate")
    assert "phones.tsv" not in labelled(app.selectbox, "Gold standard").options
    assert "none of the recurring phrases" in text_of(app)

    add_corpus(workspace, reviews.read(b"text\nRude staff.\nGreat soup.\n"))
    app = open_page("evaluate")
    assert ("has no pros, cons" in app.info[0].value, len(app.button)) == (True, 0)
