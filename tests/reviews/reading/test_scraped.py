"""What scrapers save beside the reviews: a site's own words, and the day of the scrape."""

import datetime
from datetime import date

import pytest

from core import reviews
from core._errors import Remedy, remedies_in
from tests.reviews.reading.files import TEXTS, as_csv, listed, read_columns

DAYS = [f"2024-0{month}-15" for month in range(1, 7)]
SCRAPED = [f"2024-09-20 10:0{minute}" for minute in range(6)]


@pytest.mark.parametrize(
    "typed",
    [
        "Rated 4 stars out of five stars",
        "Rated four out of five",
        "Four Stars",
        "4 of 5 bubbles",
        "4,0 von 5 Sternen",
        "Mit 4 von fünf Sternen bewertet",
        "4,0 sur 5\xa0étoiles",
        "4,0 su 5 stelle",
        "5つ星のうち4.0",
        "星4つ",
        "4.0 颗星，最多 5 颗星",
        "5 yıldız üzerinden 4,0",
        "4 - Somewhat satisfied with the whole thing",
        "Satisfied (4)",
    ],
)
def test_a_rating_in_words(typed):
    assert read_columns({"rating": [typed]}).reviews[0].rating == 4


@pytest.mark.parametrize(
    "typed",
    [
        *("2024-02-13T23:00:00-08:00", "13/02/2024", "02/13/24", "13.2.2024", "02 13, 2024"),
        *("1707825600", "45335", "20240213", "Tue Feb 13 10:00:00 +0000 2024", "13-Feb-24"),
        *("2024/02/13 09:00", "2/13/2024 9:05:00 PM", "Feb 13 '24", "13FEB2024", "2024-Feb-13"),
        "Reviewed in Canada on February 13, 2024",
        "Reviewed: 13 February 2024",
        "Written 13/02/2024",
        "Rezension aus Deutschland vom 13. Februar 2024",
        "Commenté en France le 13 février 2024",
        "Revisado en España el 13 de febrero de 2024",
        "Recensito in Italia il 13 febbraio 2024",
        "13 февраля 2024 г.",
        "2024年2月13日に日本でレビュー済み",
        "2024년 2월 13일",
    ],
)
def test_a_date_in_any_form(typed):
    corpus = read_columns({"date": [typed]})
    assert (corpus.reviews[0].date, corpus.warnings) == (date(2024, 2, 13), ())


@pytest.mark.parametrize(
    "typed",
    [
        *("March 2024", "2024-03", "03/2024", "Mar-24", "202403", "2024年3月", "März 2024"),
        *("marzo de 2024", "Date of stay: March 2024"),
    ],
)
def test_a_month_alone_is_its_first_day_and_is_reported(typed):
    corpus = read_columns({"date": [typed]})
    assert corpus.reviews[0].date == date(2024, 3, 1)
    assert "only a month" in corpus.warnings[0]


@pytest.mark.parametrize(
    "typed", ["2024", "March 3", "2 months ago", "31/02/24", "1.2.3", "2020.5"]
)
def test_no_date_is_made_up(typed):
    corpus = read_columns({"date": [typed]})
    assert (corpus.reviews[0].date, corpus.reviews[0].fields) == (None, {"date": typed})
    assert "kept as text" in corpus.warnings[0]


@pytest.mark.parametrize("scraped", ["date", "timestamp", "scraped_at", "Date Collected"])
@pytest.mark.parametrize("real", ["review_date", "published", "Stayed"])
def test_the_day_of_the_scrape_is_not_the_reviews(scraped, real):
    corpus = read_columns({scraped: SCRAPED, real: DAYS})
    assert [review.date.isoformat() for review in corpus] == DAYS
    assert any(f"{scraped!r} for the day on which" in warning for warning in corpus.warnings)


def test_the_day_of_the_scrape_alone_is_no_date_unless_the_user_says_so():
    assert read_columns({"crawl_date": SCRAPED}).reviews[0].date is None
    chosen = read_columns({"crawl_date": SCRAPED}, columns={"date": "crawl_date"})
    assert chosen.reviews[0].date == date(2024, 9, 20)


def test_an_age_is_counted_back_from_the_scrape():
    ages = ["2 months ago", "Edited a week ago", "vor 3 Tagen", "il y a un mois", "a year ago"]
    corpus = read_columns({"date": ages, "retrieved": SCRAPED[:5]})
    days = [review.date and review.date.isoformat() for review in corpus]
    assert days == ["2024-07-20", "2024-09-13", "2024-09-17", "2024-08-20", None]


def test_the_end_of_a_sorted_file_shows_whether_the_day_or_the_month_is_first():
    start = datetime.datetime(2024, 3, 1)
    times = [f"{start + datetime.timedelta(minutes=20 * n):%m/%d/%Y %H:%M}" for n in range(1200)]
    corpus = read_columns({"date": times, "text": ["Fine"] * 1200})
    assert corpus.reviews[0].date == date(2024, 3, 1)


@pytest.mark.parametrize(
    "placeholder",
    [
        "There are no comments available for this review.",
        "The user didn't write a review, and has left just a rating.",
        "The host canceled this reservation 3 days before arrival. This is an automated posting.",
        "(No comment provided)",
        "[deleted]",
        "此用户没有填写评价。",
    ],
)
def test_a_sites_words_for_no_comment_are_neither_text_nor_a_con(placeholder):
    corpus = read_columns({"text": [placeholder], "pros": ["light"], "cons": [placeholder]})
    assert (corpus.reviews[0].text, listed(corpus)) == ("", [["+light"]])


@pytest.mark.parametrize(
    "cell",
    [
        "(Translated by Google) A dry tent.\n\n(Original)\nUna tienda seca.",
        "Una tienda seca.\n\n(Translated by Google)\nA dry tent.",
        "(Traduit par Google) A dry tent. (Avis d'origine) Una tienda seca.",
        "（Google による翻訳）A dry tent.（原文）Una tienda seca.",
    ],
)
def test_a_translation_is_the_text_and_its_original_is_kept(cell):
    [review] = read_columns({"text": [cell]})
    assert (review.text, review.fields) == ("A dry tent.", {"text (original)": "Una tienda seca."})


def test_a_pages_buttons_are_no_text():
    cells = ["Dry tentREAD MORE", "Dry, and… More", "Needs more (like Google has)"]
    assert [r.text for r in read_columns({"text": cells})] == ["Dry tent", "Dry, and…", cells[2]]


@pytest.mark.parametrize("header", ["Note", "Description"])
def test_a_forms_sentence_is_not_the_text(header):
    filled = [f"I have been camping with this firm for more than {n} years" for n in range(6)]
    lists = {"pros": ["light"] * 6, "cons": ["small"] * 6}
    assert "text" not in read_columns({header: filled, **lists, "text": []}).columns
    assert read_columns({header: filled, "Said": TEXTS, "text": []}).columns["text"] == "Said"


@pytest.mark.parametrize(
    ("scraped", "text"),
    [
        ("[h1]Verdict[/h1][b]Leaks[/b] [sic]", "Verdict\nLeaks [sic]"),
        ("[list]\n[*]Light\n[*][url=http://a.example]Dry[/url]\n[/list]", "Light\nDry"),
        ("[quote author=Jo]Dry[/quote][img]http://a.example/b.png[/img]No", "Dry\nNo"),
        ("Plan [b] was a hotel", "Plan [b] was a hotel"),
        ("It leaks and th...Full Review", "It leaks and th..."),
        ("It leaks and… See more", "It leaks and…"),
        ("It leaks.Read more", "It leaks."),
        (f"{TEXTS[0][:25]}...Full Review {TEXTS[0]}", TEXTS[0]),
        ("I wish I could see more", "I wish I could see more"),
    ],
)
def test_a_pages_markup_and_buttons_are_not_read(scraped, text):
    assert read_columns({"text": [scraped, TEXTS[1]]}).reviews[0].text == text


def test_spellings_of_a_product_can_be_joined_under_the_commonest():
    names = {"product": ["ridge  2", "Ridge 2", "RIDGE-2.", "Ridge 2", "Ridge 2 1", "Ridge 21"]}
    apart, joined = read_columns(names), read_columns(names, join_products=True)
    assert [review.product for review in apart] == names["product"]
    assert remedies_in(apart.warnings[0]) == (Remedy("join_products"),)
    assert [review.product for review in joined] == [*["Ridge 2"] * 4, "Ridge 2 1", "Ridge 21"]


@pytest.mark.parametrize(
    "text",
    [
        "It froze at\n00:01:02,500 --> 00:01:04,000\nevery time",
        "Run this:\n```python\nimport tent\n```\nand it crashes",
        "```\nTraceback\n```",
    ],
)
@pytest.mark.parametrize("around", [(b"", b""), (b"Here is the file:\n```csv\n", b"```\n")])
def test_a_quoted_cell_is_read_as_typed(text, around):
    content = as_csv([["product", "text"], ["Ridge", text]]).join(around)
    assert [review.text for review in reviews.read(content)] == [text]
