import datetime
import io
from dataclasses import replace

import lxml.html
import openpyxl
import pytest
from markdown_it import MarkdownIt

from core import InputError, reviews
from core.reviews import BriefChoices, OwnProperty


def shown(summary, format, choices=None):
    content = summary.export(format, choices=choices)
    if format == "xlsx":
        sheet = openpyxl.load_workbook(io.BytesIO(content)).active
        assert not any(cell.data_type == "f" for row in sheet for cell in row)
        return " ".join(str(cell.value) for row in sheet for cell in row)
    html = MarkdownIt().render(content.decode()) if format == "md" else content.decode()
    return lxml.html.fromstring(html).text_content()


def test_each_finding_stands_once_with_a_real_quote_its_date_and_its_stars(summary, corpus):
    brief, by_id = summary.brief(), {review.id: review for review in corpus}
    counts = summary.properties().set_index("cluster")["reviews"]
    assert brief.title == "What reviewers say about 10 products"
    assert {"Read", "Changes", "Complaints", "Praise", "Stars"} <= set(brief.sections)
    assert len({each.cluster for each in brief.findings}) == len(brief.findings) >= 8
    for each in brief.findings:
        review = by_id[each.quote.review]
        assert each.reviews == counts[each.cluster]
        assert each.quote.text in " ".join([review.text, *(p.text for p in review.keyphrases)])
        assert (each.quote.date, each.quote.rating) == (str(review.date), review.rating)
    [rising] = (each for each in brief.findings if each.cluster == summary.changes()["cluster"][0])
    assert rising.quote.date >= summary.changes()["since"][0]


def test_a_large_stream_keeps_quotes_from_the_time_of_a_change(model, corpus, monkeypatch):
    monkeypatch.setattr("core.reviews._summary.tally._MOST_SAMPLED", 500)
    monkeypatch.setattr("core.reviews._summary.tally._MOST_ROWS_WAITING", 200)
    monkeypatch.setattr("core.reviews._data.clauses._CHARACTERS_A_BATCH", 50_000)
    change = model.summarize(iter(corpus)).changes().iloc[0]
    dates = {review.id: str(review.date) for review in corpus}
    assert len(change.quotes) == 3
    assert all(change.since <= quote["date"] == dates[quote["review"]] for quote in change.quotes)


@pytest.mark.parametrize(("count", "days"), [(25, 300), (480, 1)])
def test_too_few_reviews_or_dates_are_said_to_be_too_few(model, corpus, count, days):
    dates = (datetime.date(2024, 1, 1) + datetime.timedelta(12 * n % days) for n in range(count))
    summary = model.summarize([replace(r, date=d) for r, d in zip(corpus, dates, strict=False)])
    assert summary.changes().empty
    assert "too few recent reviews to tell whether anything" in shown(summary, "html")
    assert "changed beyond chance" not in summary.brief().to_markdown()


def test_a_small_product_beside_a_large_one_is_said_to_be_too_small(model, corpus):
    start = datetime.date(2024, 1, 1)
    summary = model.summarize(
        replace(r, product="Big" if n > 11 else "Small", date=start + datetime.timedelta(n % 90))
        for n, r in enumerate(corpus)
    )
    assert summary.notes["changes"].startswith("Nothing changed beyond chance")
    assert summary.notes["changes"].endswith("too few recent reviews to tell for Small alone.")


@pytest.mark.parametrize("format", ["html", "md", "xlsx"])
def test_choices_show_as_typed(summary, format):
    gone, kept = summary.brief().findings[:2]
    quote = summary.mentions(kept.cluster)["evidence"].iloc[-1]
    title, wording = "=1+1 <b>June</b>", "*Far* [too](x) <i>slow"
    choices = BriefChoices(
        title,
        [gone.cluster],
        {gone.cluster: "Zebras", kept.cluster: wording},
        {kept.cluster: quote},
    )
    text = shown(summary, format, choices)
    assert [
        part for part in (title, wording, quote, "left out 1 finding") if part not in text
    ] == []
    assert "Zebras" not in text


def test_a_chosen_quote_that_these_reviews_lack_is_replaced_with_a_warning(summary, corpus):
    cluster = summary.brief().findings[0].cluster
    for text, is_there in ((corpus.reviews[5].text[:90], True), ("Nobody wrote this.", False)):
        brief = summary.brief(BriefChoices(quotes={cluster: text}))
        assert (text in [each.quote.text for each in brief.findings]) == is_there
        assert any("not in these reviews" in warning for warning in brief.warnings) != is_there


def test_choices_are_logged_undone_and_carried_to_a_model_with_other_ids(model, corpus, cluster_of):
    annotations, weather = reviews.Annotations(model, corpus), OwnProperty("weather")
    ann, slow, food = (
        annotations.annotator("Ann"),
        cluster_of["-slow service"],
        cluster_of["+great food"],
    )
    ann.define_property(weather)
    ann.title_brief(" June  report ")
    ann.edit_brief(food, left_out=True)
    ann.edit_brief(slow, wording="Guests wait", quote="We waited.")
    ann.edit_brief(weather.id, wording="Rain")
    ann.edit_brief(slow, wording="")
    assert annotations.brief_choices().wordings == {weather.id: "Rain"}
    ann.undo()
    with pytest.raises(InputError, match="too long"):
        ann.edit_brief(slow, wording="long " * 30)

    moves = {phrase: f"new {home}" for phrase, home in cluster_of.items() if isinstance(home, str)}
    other = reviews.Annotations(model.with_clustering(moves), corpus)
    other.add_file(annotations.to_bytes())
    assert other.brief_choices() == BriefChoices(
        "June report",
        (f"new {food}",),
        {f"new {slow}": "Guests wait", weather.id: "Rain"},
        {f"new {slow}": "We waited."},
    )
