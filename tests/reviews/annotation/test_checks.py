"""Questions and answers: on a model, in the log, and from files."""

import io
import json
from collections import Counter
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from core import InputError, reviews, samples
from core._files import SAMPLE_DATA
from core.reviews._data.clauses import text_of

SAMPLE = SAMPLE_DATA / "restaurants.jsonl"
NARROW = reviews.OwnProperty("overcooked", side="topic")  # which misses most of what "food-" is


def says(model, corpus, finding):
    found = model.predict(corpus)
    return set(found.loc[found["cluster"] == finding, "review"])


def row_of(model, corpus, finding):
    return model.summarize(corpus, lists=False).properties().set_index("cluster").loc[finding]


@pytest.fixture(scope="module")
def narrow(planted):
    return planted.with_own_properties([NARROW])


@pytest.fixture(scope="module")
def bad_food(restaurants):
    return {review.id for review in restaurants if "food-" in review.gold}


@pytest.fixture(scope="module")
def asked(narrow, restaurants):
    return narrow.questions(restaurants, 40, findings=[NARROW.id])


@pytest.fixture(scope="module")
def checked(narrow, asked, bad_food):
    return narrow.with_answers(q.answered(q.review in bad_food, "Ann") for q in asked)


@pytest.fixture(scope="module")
def refused(planted, restaurants, ids):
    """Every question about slow service was answered with no."""
    questions = planted.questions(restaurants, 20, findings=[ids["service-"]])
    return planted.with_answers(question.answered(False) for question in questions)


def test_questions_go_to_counted_and_uncounted_reviews_with_the_chances_that_they_state(
    planted, restaurants, ids
):
    finding, frame = ids["food+"], planted._frame(restaurants, None)
    first, counted = frame.questions(20, (), (), [finding], 0), says(planted, restaurants, finding)
    assert {(q.review in counted, q.stratum < 2) for q in first} == {(True, True), (False, False)}
    assert all(question.clause for question in first)
    draws = Counter(
        q.review for seed in range(1, 31) for q in frame.questions(20, (), (), [finding], seed)
    )
    expected = sum(30 * question.chance for question in first)
    assert sum(draws[question.review] for question in first) == pytest.approx(expected, rel=0.35)


def test_the_commonest_findings_come_first_and_nothing_is_asked_twice(planted, restaurants):
    first = planted.questions(restaurants, 3)
    counts = planted.predict(restaurants).query("kind != 'general'")["cluster"].value_counts()
    assert [counts[question.id] for question in first] == counts.iloc[:3].tolist()
    by_model = planted.with_answers(q.answered(True, model_labelled=True) for q in first)
    assert by_model.questions(restaurants, 3) == first
    later = by_model.questions(restaurants, 50, for_model=True)
    assert not {q[:2] for q in later} & {q[:2] for q in first}


def test_answers_widen_a_finding_and_correct_its_share(
    narrow, checked, asked, restaurants, bad_food
):
    before, after = (says(model, restaurants, NARROW.id) for model in (narrow, checked))
    answered = {question.review for question in asked}
    assert after & answered == bad_food & answered
    assert len(after & bad_food - answered) > len(before & bad_food - answered)
    # Nine in ten are missed, and most lie far down the ranking, which 40 questions hardly reach.
    more = narrow.questions(restaurants, 100, findings=[NARROW.id])
    checked = narrow.with_answers(q.answered(q.review in bad_food, "Ann") for q in more)
    truth, row = len(bad_food) / len(restaurants), row_of(checked, restaurants, NARROW.id)
    assert row_of(narrow, restaurants, NARROW.id)["high"] < truth
    assert row["low"] < truth < row["high"]
    assert row["share"] == pytest.approx(truth, rel=0.3)
    assert row["check"].startswith("checked: ")


def test_every_figure_has_the_corrected_share(planted, restaurants, ids):
    finding = ids["price-"]
    questions = planted.questions(restaurants, 20, findings=[finding])
    summary = planted.with_answers(q.answered(True) for q in questions).summarize(restaurants)
    row = summary.properties().set_index("cluster").loc[finding]
    assert row["corrected"]
    assert row["share"] > 1.2 * row["reviews"] / len(restaurants)
    for table, size in (summary.groups("meal"), "size"), (summary.over_time(), "reviews"):
        own = table[table["cluster"] == finding]
        mean = (own["share"] * own[size]).sum() / own[size].sum()
        assert mean == pytest.approx(row["share"], rel=0.05)
    [brief] = [each for each in summary.brief().findings if each.cluster == finding]
    assert brief.reviews == round(row["share"] * len(restaurants))
    book = openpyxl.load_workbook(io.BytesIO(summary.export("xlsx")))
    assert row["check"] in [cell.value for cell in book["Checks"][2]]
    for format in "html", "md", "json", "csv":
        assert all(w in summary.export(format).decode() for w in (row["check"], "not checked"))


def test_only_drawn_answers_about_the_file_correct_its_shares(narrow, checked, restaurants):
    chosen = narrow.with_answers(replace(answer, stratum=None) for answer in checked.answers)
    row = row_of(chosen, restaurants, NARROW.id)
    assert (row["check"], row["share"]) == ("not checked", row["reviews"] / len(restaurants))
    row = row_of(checked, samples.restaurants_next_month(), NARROW.id)
    assert (row["check"].startswith("checked"), row["corrected"]) == (True, False)
    assert row_of(checked, restaurants.filter(ratings=(1, 2)), NARROW.id)["corrected"]


def test_a_finding_that_fails_leaves_the_first_page(planted, refused, restaurants, ids):
    finding, summary = ids["service-"], refused.summarize(restaurants)
    assert finding in set(planted.summarize(restaurants).findings()["cluster"])
    assert finding not in set(summary.findings()["cluster"])
    assert finding not in [each.cluster for each in summary.brief().findings]
    asked = {question.review for question in planted.questions(restaurants, 20, findings=[finding])}
    counted = says(planted, restaurants, finding) & asked
    (check,) = refused.checks().query("failed")["check"]
    assert check == f"failed its check: 0 of {len(counted)} right"
    assert "failing a check: “service”" in summary.notes["checks"]


@pytest.mark.parametrize("stratum", [0, None], ids=["drawn", "chosen by hand"])
def test_a_finding_whose_every_review_was_refused_stays_in_the_tables(
    planted, restaurants, ids, stratum
):
    finding = ids["service-"]
    counted = says(planted, restaurants, finding)
    few = replace(restaurants, reviews=tuple(r for r in restaurants if r.id in counted)[:3])
    answers = [reviews.Answer(finding, text_of(r), False, stratum=stratum) for r in few]
    summary = planted.with_answers(answers).summarize(few, lists=False)
    row = summary.properties().set_index("cluster").loc[finding]
    assert (row["reviews"], row["share"], row["evidence"], row["failed"]) == (0, 0, "", False)
    assert row["check"] == ("not checked" if stratum is None else "checked: 0 of 3 right")
    by_product = summary.to_frame().query("cluster == @finding")
    assert sorted(by_product["product"]) == sorted({review.product for review in few})
    assert finding not in {*summary.findings()["cluster"], *summary.evidence()["cluster"]}
    assert "no review is left for “service”" in summary.notes["checks"]
    for format in ("html", "md"):
        assert "no review is left" in summary.export(format).decode()
    assert f'"id": "{finding}"' in summary.export("json").decode()


def test_a_refused_quote_is_never_shown_again(planted, restaurants, ids):
    finding = ids["food+"]
    best = planted.summarize(restaurants).mentions(finding).iloc[0]
    text = next(review.text for review in restaurants if review.id == best["review"])
    summary = planted.with_answers([reviews.Answer(finding, text, False)]).summarize(restaurants)
    assert best["evidence"] not in set(summary.mentions(finding)["evidence"])
    brief = summary.brief(reviews.BriefChoices(quotes={finding: best["evidence"]}))
    [shown] = [each for each in brief.findings if each.cluster == finding]
    assert shown.quote.text != best["evidence"]


def test_a_refused_clause_is_not_quoted_from_another_review_either(planted):
    own = reviews.OwnProperty("The fish was overcooked", side="topic")
    alike = [f"The fish was {how} overcooked." for how in ("very", "so", "really", "quite")]
    answers = [reviews.Answer(own.id, text, True) for text in alike]
    refusal = reviews.Answer(own.id, "The fish was overcooked. That is how I like it.", False)
    model, other = planted.with_own_properties([own]), "We came late. The fish was overcooked."
    assert says(model.with_answers(answers), other, own.id)
    assert not says(model.with_answers([*answers, refusal]), other, own.id)


def test_a_person_outranks_a_model_and_two_people_who_differ_cancel(narrow, asked):
    question = next(question for question in asked if question.stratum > 2)

    def is_found(*answers):
        return bool(says(narrow.with_answers(answers), question.text, NARROW.id))

    by_model = question.answered(True, "a model", model_labelled=True)
    ann, bob = question.answered(False, "Ann"), question.answered(True, "Bob")
    assert is_found(by_model)
    assert not is_found(ann, by_model)
    assert is_found(ann, replace(ann, yes=True))
    assert not is_found(bob, ann, by_model)
    many = (q.answered(True, model_labelled=True) for q in asked)
    assert narrow.with_answers(many).checks()["check"].iloc[-1].endswith("right, model-labelled")


def test_answers_outlive_saving_and_an_update(checked, restaurants):
    loaded = reviews.load(checked.to_bytes())
    assert row_of(loaded, restaurants, NARROW.id).equals(row_of(checked, restaurants, NARROW.id))
    month = samples.restaurants_next_month()
    assert reviews.update(loaded, month._with(month.reviews[:10])).model.answers == checked.answers


def test_a_no_to_a_part_is_no_answer_about_a_merged_finding(
    planted, annotations, ann, restaurants, ids
):
    part, whole = ids["service-"], ids["food-"]
    questions = ann.questions(4, findings=[part])
    ann.answer_all({question: n == 0 for n, question in enumerate(questions)})
    moves = dict.fromkeys(planted.phrases().query("cluster == @part")["id"], whole)
    by_hand = annotations.model().with_clustering(moves)
    ann.merge(part, into=whole)
    expected = (reviews.Answer(whole, questions[0].text, True, "Ann"),)
    assert annotations.model().answers == by_hand.answers == expected
    ann.undo()
    assert len(annotations.model().answers) == 4


def test_the_log_has_blind_work_agreement_and_settling(annotations, ann, bob, ids):
    first, second = ann.questions(2, findings=[ids["food+"]])
    ann.answer_all({first: True, second: False})
    assert bob.questions(2, findings=[first.id]) == [first, second]
    assert bob.checks()["answers"].sum() == 0
    bob.answer_all({first: True, second: True})
    annotations.annotator("A model", model_labelled=True).answer(first, False)
    table = annotations.label_agreement().query("property == 'all properties'")
    same = table.set_index(["first", "second"])["same"]
    assert (same["Ann", "Bob"], same["Ann", "A model (model-labelled)"]) == (0.5, 0)
    sides = annotations.disagreements()
    assert set(sides["review"]) == {second.review}
    assert annotations.model().checks()["answers"].sum() == 1
    ann.settle(sides["id"][0])
    assert annotations.model().checks()["answers"].sum() == 2
    assert annotations.labels().empty  # a stratified sample is no gold


def test_a_label_of_a_whole_review_is_an_answer_too(annotations, ann, restaurants, ids):
    review, finding = ann.reviews_to_label()[0], ids["food+"]
    was_found = review in says(annotations.model(), restaurants, finding)
    ann.label(review, {finding: not was_found})
    assert (review in says(annotations.model(), restaurants, finding)) != was_found


def test_a_colleague_s_check_does_not_keep_a_finding_from_being_discarded(annotations, ann, bob):
    [question] = bob.questions(1)
    bob.answer(question, False)
    ann.discard_cluster(question.id)
    assert question.id not in annotations.model().thresholds


def test_answers_follow_a_renamed_property_and_go_to_a_refit(
    annotations, ann, restaurants, restaurant_model, ids
):
    ann.define_property(NARROW)
    ann.answer_all(dict.fromkeys(ann.questions(12, findings=[NARROW.id, ids["food+"]]), True))
    ann.define_property(renamed := reviews.OwnProperty("Cooked too long"), replacing=NARROW.name)
    renumbered = restaurants._with([replace(r, id=f"new-{r.id}") for r in restaurants])
    later = reviews.Annotations(restaurant_model, renumbered)
    later.add_file(annotations.to_bytes())
    table = later.model().checks().query("answers > 0")
    assert (table["answers"].tolist(), table["id"].iloc[-1]) == ([6, 6], renamed.id)
    assert table["polarity"].iloc[0] == "+"


@pytest.fixture
def command(gistbench, narrow, tmp_path):
    narrow.save(model := tmp_path / "first.model")
    return lambda name, *more: gistbench("reviews", name, model, SAMPLE, *more)


def test_the_commands_give_what_python_does(
    command, gistbench, checked, restaurants, bad_food, tmp_path
):
    questions = command("questions", "--count", 40, "--finding", NARROW.id, "--json").json
    bare = (
        {key: q[key] for key in ("review", "id", "label", "text")}
        | {"yes": q["review"] in bad_food}
        for q in questions["questions"]
    )
    (answers := tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, bare)))
    out = tmp_path / "checked.model"
    done = command("answer", answers, "--out", out, "--annotator", "Ann", "--json").json
    assert (done["answers"], done["warnings"]) == (40, [])
    assert reviews.load(out).answers == checked.answers


def test_new_questions_keep_the_file_that_they_replace(command, tmp_path):
    (out := tmp_path / "questions.csv").write_text("an hour's answers")
    done = command("questions", "--count", 3, "--out", out)
    assert len(pd.read_csv(out)) == 3
    assert (tmp_path / "questions.before.csv").read_text() == "an hour's answers"
    assert "questions.before.csv" in done.err


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_questions_are_filled_in_in_a_spreadsheet(suffix, narrow, asked, restaurants, tmp_path):
    reviews.save_questions(asked[:4], path := tmp_path / f"questions.{suffix}")
    table = pd.read_csv(path) if suffix == "csv" else pd.read_excel(path, engine="openpyxl")
    table = table.assign(yes=["Yes", " n", None, "TRUE"])
    if suffix == "csv":
        table.to_csv(path, index=False, sep=";", encoding="cp1252")
    else:
        table.to_excel(path, index=False)
    answers, warnings = reviews.read_answers(path, narrow, restaurants)
    assert answers == (asked[0].answered(True), asked[1].answered(False), asked[3].answered(True))
    assert "4: not answered" in warnings[-1]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"yes": "maybe"}, "'maybe' is no answer"),
        ({"yes": None}, "holds no answer"),
        ({"label": "What another model called it"}, "has no finding “What another"),
        ({"text": "Another review under this id."}, "has no review .* with this text"),
    ],
)
def test_an_answer_that_fits_no_question_is_refused(change, complaint, narrow, asked, restaurants):
    line = json.dumps(asked[0]._asdict() | {"yes": True} | change).encode()
    with pytest.raises(InputError, match=complaint):
        reviews.read_answers(line, narrow, restaurants, name="answers.jsonl")


def test_a_review_that_was_chosen_by_hand_does_not_vouch(narrow, asked, restaurants):
    review = next(r for r in restaurants if r.id not in {question.review for question in asked})
    line = json.dumps({"review": review.id, "id": NARROW.id, "yes": True}).encode()
    [answer], [warning] = reviews.read_answers(line, narrow, restaurants, name="answers.jsonl")
    assert (answer.stratum, "cannot vouch" in warning) == (None, True)
