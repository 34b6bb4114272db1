import pytest

from core import reviews
from core.workspace.current import current
from core.workspace.runs import add_model, load_model, training_job
from tests.pages.widgets import figures, labelled, text_of


class Tab:
    """One annotator's tab, on one task. AppTest forgets a lazy tab, so each run names it."""

    def __init__(self, app, task):
        self.app, self.task = app, task
        self.run()

    def run(self):
        self.app.session_state["task"] = self.task
        assert not self.app.run().exception, self.app.exception[0].stack_trace

    def press(self, label):
        labelled(self.app.button, label).click()
        self.run()

    def fill(self, widgets, label, value):
        labelled(widgets, label).set_value(value)
        self.run()

    def tick_and_press(self, rows, label):
        key = self.app.dataframe[0].key
        self.app.session_state[key] = {"selection": {"rows": rows}}
        self.run()
        self.app.session_state[key] = {"selection": {"rows": rows}}
        self.press(label)


@pytest.fixture
def tab(prepared, open_page):
    def tab(task="Check phrases", name="Ann", **query):
        if task == "Whole reviews":
            task, query = "Check findings", query | {"way": task}
        return Tab(open_page("annotate", annotator=name, task=task, **query), task)

    return tab


@pytest.fixture
def annotations(prepared):
    return current(prepared.run).annotations


@pytest.fixture
def pros(prepared):
    """The ids of the clusters of pros."""
    return load_model(prepared.run).clusters().query("polarity == '+'")["id"].tolist()


def phrases_of(annotations):
    return annotations.model().phrases().set_index("id")


def test_nothing_can_be_changed_without_a_name(tab):
    app = tab(name="").app
    assert "Type your name" in text_of(app)
    assert labelled(app.button, "Approve").disabled


def test_four_edits_in_a_row_on_the_most_doubtful_phrases_and_an_undo(tab, annotations):
    before = phrases_of(annotations)
    recurring = before.dropna(subset="cluster").query("count > 1")
    ann, shown = tab(), []

    def note_phrase():
        shown.append(labelled(ann.app.button, "Discard").key.removeprefix("discard_"))

    for label in "Approve", "Discard":
        note_phrase()
        ann.press(label)
    note_phrase()
    suggestion = next(b for b in ann.app.button if b.key.startswith("move_"))
    ann.press(suggestion.label)
    note_phrase()
    ann.press("Approve")

    assert before.loc[shown, "confidence"].tolist() == sorted(recurring["confidence"])[:4]
    cluster_of = phrases_of(annotations)["cluster"]
    assert cluster_of[shown[0]] == before.at[shown[0], "cluster"]
    assert cluster_of.isna()[shown[1]]
    assert suggestion.key == f"move_{shown[2]}_{cluster_of[shown[2]]}"
    assert f"{len(recurring) - 4} left" in text_of(ann.app)

    ann.press("Undo")
    assert ann.app.button(key=f"approve_{shown[3]}")
    assert annotations.history()["undone"].tolist() == [True, False, False, False]


def test_two_annotators_are_shown_different_phrases_unless_one_works_blind(tab):
    ann, bob, blind = tab(), tab(name="Bob"), tab(name="Cy", blind="true")
    first, second, third = (each.app.subheader[0].value for each in (ann, bob, blind))
    assert first == third != second


def test_a_cluster_is_renamed_merged_and_discarded(tab, annotations, pros):
    mentions = annotations.model().clusters().set_index("id")["mentions"]
    ann = tab("Edit clusters")
    ann.fill(ann.app.selectbox, "Cluster", pros[0])
    ann.fill(ann.app.selectbox, "Merge it into", pros[1])
    ann.fill(ann.app.text_input, "Its name", "$12 soup, $30 *steak*")
    merged = annotations.model().clusters().set_index("id").loc[pros[1]]
    assert merged["label"] == "$12 soup, $30 *steak*"
    assert (
        merged["mentions"] == mentions[pros[:2]].sum() == ann.app.dataframe[0].value["count"].sum()
    )
    assert r"\$12 soup, \$30 \*steak\*" in text_of(ann.app)

    ann.press("Discard the cluster")
    assert set(annotations.model().thresholds) == set(mentions.index) - set(pros[:2])


def test_a_taken_name_makes_no_twin(tab, annotations, pros):
    ann = tab("Edit clusters")
    ann.fill(ann.app.selectbox, "Cluster", pros[0])
    ann.fill(ann.app.text_input, "Its name", ann.app.dataframe[0].value["text"].iloc[0])
    labels = annotations.model().clusters().set_index("id")["label"]
    ann.tick_and_press([0], "Split off")  # the phrase that the cluster is named after
    assert not annotations.model().clusters().duplicated(["label", "polarity"]).any()
    ann.fill(ann.app.text_input, "Its name", labels[pros[1]].upper())
    ann.press("Merge them")
    assert annotations.model().clusters().set_index("id")["label"].to_dict() == labels.to_dict()
    assert annotations.history()["summary"][0].startswith("Merged")


def test_ticked_phrases_are_split_off(tab, annotations):
    ann = tab("Edit clusters")
    ticked = ann.app.dataframe[0].value.iloc[1:3]
    ann.tick_and_press([1, 2], "Split off")
    assert ann.app.dataframe[0].value.index.tolist() == ticked.index.tolist()
    assert labelled(ann.app.text_input, "Its name").value == ticked["text"].iloc[0]
    assert phrases_of(annotations).loc[ticked.index, "cluster"].str.startswith("n").all()


def test_an_edit_from_a_stale_tab_is_refused_in_words(tab, annotations, pros):
    ann = tab("Edit clusters")
    ann.fill(ann.app.selectbox, "Cluster", pros[0])
    annotations.annotator("Bob").discard_cluster(pros[1])
    ann.fill(ann.app.selectbox, "Merge it into", pros[1])
    assert "has been merged, discarded or emptied" in ann.app.error[0].value
    assert annotations.history()["annotator"].tolist() == ["Bob"]


def test_labels_agreement_and_settling(tab, annotations, finish_jobs):
    for name, ticks in ("Ann", [0, 1]), ("Bob", [0]):
        each = tab("Whole reviews", name, blind="true")
        review = each.app.text[0].value
        for place in ticks:
            each.app.checkbox[place].check()
        each.press("Save and go on")
        assert each.app.text[0].value != review
        assert "You have labelled 1. 479 are left." in text_of(each.app)

    cy = tab("Agreement", "Cy")
    finish_jobs(cy.app)
    cy.run()
    row = cy.app.dataframe[0].value.iloc[0]
    # Seven of eight answers agree, where chance would give 2/8 × 1/8 + 6/8 × 7/8.
    assert row.tolist() == ["Ann", "Bob", 1, 7 / 8, pytest.approx(0.6)]
    assert "Disagreements to settle: 1" in text_of(cy.app)
    cy.press("Yes :gray[(Ann)]")
    assert "Disagreements to settle: 0" in text_of(cy.app)
    [labelled_review] = [r for r in annotations.gold_corpus() if r.gold is not None]
    assert (labelled_review.text, len(labelled_review.gold)) == (review, 2)


def test_instructions_written_at_once_are_not_overwritten_unseen(tab, annotations):
    ann, bob = tab("Whole reviews"), tab("Whole reviews", "Bob")
    for each, text in (ann, "Ann's rule"), (bob, "Bob's rule"):
        each.app.text_area[0].set_value(text)
        each.press("Save for everybody")
    assert annotations.instructions == "Ann's rule"
    assert "They wrote: Ann's rule" in bob.app.error[0].value
    assert bob.app.text_area[0].value == "Bob's rule"
    bob.press("Save for everybody")
    assert annotations.instructions == "Bob's rule"


def test_the_intruder_test_counts_what_was_found(tab, annotations):
    ann = tab("Find the intruder")
    for question, miss in zip(
        annotations.annotator("Ann").intruder_questions(), (0, 1, 0), strict=False
    ):
        ann.press(question.choices[question._place - miss])
    assert not ann.app.metric
    ann.fill(ann.app.toggle, "Pause, and see the results so far", True)
    assert figures(ann.app)["You found"] == "2 of 3"


def test_a_file_is_imported_and_its_edit_disputed(tab, annotations, prepared, pros):
    elsewhere = reviews.Annotations(load_model(prepared.run), annotations._corpus)
    elsewhere.annotator("Bob").merge(pros[0], into=pros[1])
    ann = tab("Export and refit")
    ann.app.file_uploader[0].upload("notes.json", b"{}")
    ann.run()
    assert ann.app.error[0].value.startswith("notes.json is damaged")
    ann.run()
    ann.app.file_uploader[0].upload("bob.json", elsewhere.to_bytes())
    ann.run()
    assert ann.app.success[0].value == "Edits and answers added: 1. Already here: 0."
    assert pros[0] not in annotations.model().thresholds

    ann = tab("History")
    ann.tick_and_press([0], "Dispute this")
    assert annotations.disagreements()["annotators"].tolist() == ["Bob", "Ann"]


def test_an_earlier_label_can_be_changed(tab, annotations):
    ann, (first, second, *_) = tab("Whole reviews"), annotations.properties
    ann.app.checkbox[0].check()
    ann.press("Save and go on")
    [review] = labelled(ann.app.selectbox, "Change an earlier review").options
    ann.fill(ann.app.selectbox, "Change an earlier review", review)
    assert [box.value for box in ann.app.checkbox[:2]] == [True, False]
    ann.app.checkbox[0].uncheck()
    ann.app.checkbox[1].check()
    ann.press("Save and go on")
    assert annotations._state().gold.loc[review, [first, second]].tolist() == [False, True]


def test_another_runs_work_is_one_click_away(tab, annotations, prepared, pros):
    annotations.annotator("Ann").rename(pros[0], "kept")
    second = add_model(prepared.corpus, load_model(prepared.run), "Second")
    ann = tab("Export and refit", run=second.id)
    ann.app.menu_button[0].click(prepared.run.name)
    ann.run()
    assert "kept" in set(current(second).model.clusters()["label"])
    third = add_model(prepared.corpus, load_model(prepared.run), "Third")
    tab(run=third.id).press("Import them")
    assert "kept" in set(current(third).model.clusters()["label"])


def test_a_refit_starts_a_run_with_the_pins(tab, annotations, prepared):
    annotations.annotator("Ann").split(["+great food", "+good value"], name="odd pair")
    tab("Export and refit").press("Refit with pins")
    refit, _ = prepared.workspace.items("run")
    assert training_job(refit).wait(300)
    assert "odd pair" in set(load_model(refit).clusters()["label"])


def test_working_blind_shows_no_colleagues_answer(tab, annotations):
    ann = annotations.annotator("Ann")
    phrase = ann.phrases_to_check()["id"][0]
    ann.approve(phrase)
    annotations.annotator("Bob").discard(phrase)
    assert "to settle: 1" in text_of(tab("Agreement").app)
    app = tab("Agreement", blind="true").app
    assert "Bob" not in text_of(app) + "".join(button.label for button in app.button)
    assert not app.dataframe


def test_a_name_or_a_tick_that_comes_with_the_click_counts(tab, annotations):
    page = tab("Edit clusters")
    key = page.app.dataframe[0].key
    page.app.session_state[key] = {"selection": {"rows": [0]}}
    page.run()
    page.app.session_state[key] = {"selection": {"rows": [0, 1]}}
    page.app.text_input(key="annotator").set_value("Bob")
    page.press("Approve")
    [entry] = annotations.history().itertuples()
    assert (entry.annotator, entry.summary[:18]) == ("Bob", "Approved 2 phrases")


def test_a_finding_is_checked_fails_and_is_reworded(tab, annotations, finish_jobs):
    ann = tab("Check findings")
    finish_jobs(ann.app)
    ann.press("No")
    [answer] = annotations.model().answers
    assert (answer.yes, answer.annotator, answer.stratum is None) == (False, "Ann", False)
    assert "Question 2 of 20" in text_of(ann.app)
    ann.press("Skip")
    assert "Question 2 of 20" in text_of(ann.app)

    bob = annotations.annotator("Bob")
    bob.answer_all(dict.fromkeys(bob.questions(19, findings=[answer.finding]), False))
    ann.run()
    assert "Question 1 of 20" in text_of(ann.app)
    assert ann.app.dataframe[0].value["check"].iloc[0].startswith("failed its check: 0 of")
    ann.app.text_input(key=f"reword_{answer.finding}").set_value("Something wider")
    ann.press("Check it again")
    finish_jobs(ann.app)
    assert annotations.model().answers == ()
    assert "Something wider" in ann.app.subheader[0].value
