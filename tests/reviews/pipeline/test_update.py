"""Adding an export: in Python, on the command line and in a workspace."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest

from core import InputError, StoppedError, reviews, samples
from core._files import SAMPLE_DATA
from core.workspace import Workspace, updates
from core.workspace.bin import in_bin
from core.workspace.corpora import add_corpus, load_corpus
from core.workspace.current import current
from core.workspace.runs import add_model, run_status, training_job

FIRST, NEXT = SAMPLE_DATA / "restaurants.jsonl", SAMPLE_DATA / "restaurants-next-month.jsonl"
PLANTED = "ordering-"


@pytest.fixture(scope="module")
def old():
    return samples.restaurants()


@pytest.fixture(scope="module")
def month():
    return samples.restaurants_next_month()


@pytest.fixture(scope="module")
def fitted(old):
    return reviews.fit(old, embeddings=False, sweeps=40, chains=1)


@pytest.fixture(scope="module")
def done(fitted):
    return reviews.update(fitted, [FIRST, NEXT])


def found_in(model, corpus):
    return set(model.predict(corpus)[["review", "cluster"]].itertuples(index=False, name=None))


def of_one_side(model):
    return model.clusters().query("polarity == '-' and kind != 'general'")["id"].tolist()


def test_the_new_subject_is_found_in_the_reviews_that_have_it(done, month):
    assert (len(done.added), len(done.earlier)) == (90, 480)
    planted = {review.id for review in month if PLANTED in review.gold}
    said = {r for r, cluster in found_in(done.model, month) if cluster in done.model.new_findings}
    assert len(said & planted) >= 0.8 * len(said | planted)
    first = done.findings().iloc[0]
    assert first.polarity == "-"
    assert "app" in first.label.lower()
    change = done.changes().set_index("cluster").loc[first.cluster]
    assert change.before < 0.02 < 0.15 < change.after


def test_old_reviews_keep_their_findings(fitted, done, old):
    before, after = found_in(fitted, old), found_in(done.model, old)
    assert len(before ^ after) <= 0.01 * len(before)


def test_reviews_with_nothing_new_add_no_finding(fitted, month):
    usual = month._with(review for review in month if PLANTED not in review.gold)
    update = reviews.update(fitted, usual)
    assert update.model.thresholds == fitted.thresholds
    assert update.description == f"Added {len(usual)} reviews with no new finding."
    with pytest.raises(InputError, match="No earlier review"):
        update.changes()


def test_a_saved_model_knows_its_reviews_again(done):
    saved = done.model.to_bytes()
    again = reviews.update(reviews.load(saved), NEXT)
    assert again.description == "Nothing was added: the file's 90 reviews came before."
    assert again.model.to_bytes() == saved


def test_a_finding_is_new_once(done, month):
    later = month._with(replace(review, text=f"Once more. {review.text}") for review in month)
    again = reviews.update(done.model, later)
    assert (len(again.added), again.model.new_findings) == (90, ())
    assert again.model.thresholds == done.model.thresholds


def test_edits_are_kept_and_no_id_comes_back(fitted, old, month):
    annotations = reviews.Annotations(fitted, old)
    ann, (kept, renamed, *_, merged, discarded) = annotations.annotator("Ann"), of_one_side(fitted)
    ann.merge(merged, into=kept)
    ann.discard_cluster(discarded)
    ann.rename(renamed, "In my words")
    ann.set_thresholds({kept: 0.8})
    ann.define_property(reviews.OwnProperty("weather", ["rainy"]))
    edited = annotations.model()
    model = reviews.update(edited, month).model

    assert model.new_findings
    assert set(model.new_findings).isdisjoint(fitted.thresholds)
    assert model.thresholds.keys() == {*edited.thresholds, *model.new_findings}
    assert edited.thresholds.items() <= model.thresholds.items()
    assert model.own_properties == edited.own_properties
    about = ["id", "label", "polarity", "aspect", "kind", "mentions"]
    older = model.clusters().query("id not in @model.new_findings")[about]
    assert older.reset_index(drop=True).equals(edited.clusters()[about])


@pytest.mark.parametrize(
    "text", ["👍", "Das Essen war leider kalt, und wir mussten sehr lange warten."]
)
def test_reviews_that_cannot_be_read_add_nothing(fitted, text):
    update = reviews.update(fitted, reviews.Corpus(tuple(reviews.Review(n, text) for n in "12")))
    assert (len(update.added), update.model.thresholds) == (2, fitted.thresholds)


def test_new_words_are_learned_in_a_language_with_no_network():
    said = ["die Karte wurde gesperrt", "der Kontoauszug fehlt", "die Zinsen sind niedrig"]
    endings = ["", " auch", " wieder", " doch", " jetzt", " nun", " noch", " hier"]

    def corpus(texts):
        rows = (
            reviews.Review(f"{text}{n}", text + endings[n % 8]) for text in texts for n in range(24)
        )
        return reviews.Corpus(tuple(rows), language="de", side="cons")

    model = reviews.fit(corpus(said), embeddings=False, sweeps=20, chains=1)
    update = reviews.update(model, corpus(["der Fingerabdruck versagt"]))
    assert "fingerabdruck" in update.findings()["label"][0].lower()


def test_it_can_be_stopped(fitted, month):
    stop = threading.Event()
    with pytest.raises(StoppedError):
        reviews.update(fitted, month, stop=stop, progress=lambda _, done, __: done and stop.set())


@pytest.mark.parametrize(
    ("name", "cause"), [("dtm", "Thesis: document topics"), ("default", "An earlier release")]
)
def test_other_models_say_why_they_cannot_be_updated(gistbench, tmp_path, name, cause):
    model = Path(__file__).with_name(f"version-1-{name}.model")
    refused = gistbench("reviews", "update", model, NEXT, "--out", tmp_path / "new.model")
    assert refused.code == 2
    assert cause in " ".join(refused.err.split())


def test_columns_are_read_as_last_time(fitted):
    header = b"text,remark,shop,stars\n"
    chosen = {"text": "remark", "product": "shop", "rating": None}
    first = reviews.read(
        header + b"Thanks for writing to us,The soup was cold,Oak,4\n", columns=chosen
    )
    later = header + b"We are sorry to hear of it,The bread was stale,Elm,2\n"
    [*_, review] = reviews.read([first, later])
    assert (review.text, review.product, review.rating) == ("The bread was stale", "Elm", None)
    [*_, renamed] = reviews.read([first, b"review,shop\nThe tea was weak,Elm\n"])
    assert (renamed.text, renamed.product) == ("The tea was weak", "Elm")

    remembering = reviews.Model(replace(fitted._fitted, seen=fitted._fitted.seen.of(first)))
    [added] = reviews.update(reviews.load(remembering.to_bytes()), later).added
    assert (added.text, added.product, added.rating) == ("The bread was stale", "Elm", None)


def test_the_command_may_replace_its_model_and_keeps_the_earlier(gistbench, tmp_path, fitted, done):
    fitted.save(path := tmp_path / "our.model")
    answer = gistbench(
        "reviews", "update", path, FIRST, NEXT, "--out", path, "--threads", 1, "--json"
    ).json
    assert (answer["added"], answer["earlier"]) == (90, 480)
    assert answer["new"][0]["id"] in {change["id"] for change in answer["changes"]}
    assert path.read_bytes() == done.model.to_bytes()
    assert (tmp_path / "our.before.model").read_bytes() == fitted.to_bytes()
    clusters = gistbench("reviews", "clusters", path, "--json").json["clusters"]
    assert {each["id"] for each in clusters if each["new"]} == set(done.model.new_findings)


def test_a_workspace_keeps_every_entry_and_can_go_back(tmp_path, fitted, old):
    workspace = Workspace(tmp_path)
    corpus = add_corpus(workspace, old)
    run = add_model(corpus, fitted, "Run 1")
    before, (kept, merged, *_) = current(run).annotations, of_one_side(fitted)
    ann = before.annotator("Ann")
    ann.merge(merged, into=kept)
    ann.edit_brief(kept, wording="In my words")
    ann.label(old.reviews[0].id, {kept: True})

    with pytest.raises(InputError, match="here already"):
        updates.add_export(run, updates.read_export(corpus, FIRST.read_bytes(), "again.jsonl"))
    overlapping = b"".join(FIRST.read_bytes().splitlines(True)[-50:]) + NEXT.read_bytes()
    updated = updates.add_export(run, updates.read_export(corpus, overlapping, "next.jsonl"))
    training_job(updated).wait(300)
    assert run_status(updated) == "finished", training_job(updated).error
    joined, after = workspace.get(updated.parent), current(updated).annotations
    assert len(load_corpus(joined)) == 570
    assert after.history().equals(before.history())
    assert after.brief_choices() == before.brief_choices()
    assert set(after.model().thresholds) == {
        *before.model().thresholds,
        *after.model().new_findings,
    }
    after.annotator("Ann").undo(before.history()["id"].iloc[-1])
    assert merged in after.model().thresholds

    assert updates.undo_update(updated) == run
    assert (workspace.items("corpus"), in_bin(workspace)) == ([corpus], [joined])
    assert merged not in current(run).model.thresholds
