"""Each review counts once, in one file or in several."""

import datetime
import random
from collections import Counter

import pytest

from core import InputError, Remedy, reviews
from core._errors import remedies_in
from tests.reviews.reading.files import TEXTS, as_csv, read_columns

PASTED = "This tent is a scam, and nobody should ever buy from these people."


def written(count, *, dated=True):
    """Mostly the few words that many people write."""
    draw, rows = random.Random(0), []
    for number in range(count):
        text = draw.choice(["good", "good", "nice", "Bad", f"{TEXTS[4]} Night {number}."])
        day = datetime.date(2024, 1, 1) + datetime.timedelta(number // 10)
        rows.append([text, draw.choice([4, 5, 5]), day if dated else ""])
    return rows


def export(*parts, numbered=False):
    rows = [[*row, n][: 3 + numbered] for part in parts for n, row in enumerate(part, 1)]
    return as_csv([["text", "rating", "date", "id"][: 3 + numbered], *rows])


def said(corpus):
    return [[review.text, review.rating, review.date or ""] for review in corpus]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("numbered", [True, False])
def test_joined_exports_count_their_overlap_once(dated, numbered):
    rows = written(600, dated=dated)
    content = export(rows[:400], rows[150:], numbered=numbered)
    corpus = reviews.read(content)
    assert said(corpus) == said(reviews.stream(content)) == rows
    [warning] = [warning for warning in corpus.warnings if "250 reviews came before" in warning]
    assert remedies_in(warning) == (Remedy("skip_repeats", False),)
    assert len(reviews.read(content, skip_repeats=False)) == 850


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("order", [lambda row: 0, lambda row: row[0], lambda row: row[1]])
def test_many_people_may_write_the_same_few_words(dated, order):
    rows = sorted(written(2000, dated=dated), key=order)
    assert said(reviews.read(export(rows))) == rows


def test_exports_that_were_joined_need_not_be_in_one_order():
    rows = written(900)
    first, second = (random.Random(1).sample(part, 600) for part in (rows[:600], rows[300:]))
    corpus = reviews.read(export(first, second))
    assert 900 <= len(corpus) <= 915
    assert not Counter(map(tuple, rows)) - Counter(map(tuple, said(corpus)))


def test_an_overlap_of_rows_is_no_overlap_of_their_days():
    rows = random.Random(1).sample(written(900), 900)
    assert said(reviews.read(export(rows[:600], rows[300:]))) == rows


def test_a_pasted_review_counts_once_whatever_its_id_and_date():
    rows = written(450)
    pasted = [[PASTED, *row[1:]] if n % 3 == 0 else row for n, row in enumerate(rows)]
    corpus = reviews.read(export(pasted, numbered=True))
    assert (len(corpus), sum(review.text == PASTED for review in corpus)) == (301, 1)


def test_another_title_makes_another_review_and_a_missing_one_does_not():
    corpus = read_columns({"headline": ["Avoid", "Sad", "", "Sad"], "text": [PASTED] * 4})
    assert [review.title for review in corpus] == ["Avoid", "Sad"]


def test_sentences_that_people_chose_from_a_list_are_no_repeats():
    assert len(read_columns({"text": random.Random(0).choices(TEXTS, k=300)})) == 300


@pytest.mark.parametrize(
    ("column", "cells", "count"),
    [
        ("id", ["gp:x", "gp:y", "gp:x"], 2),
        ("id", [1, 2, 1], 3),
        ("date", ["2024-01-02 10:15:31", "2024-01-02 11:00:07", "2024-01-02 10:15:31"], 2),
        ("date", ["2024-01-02 00:00:00"] * 3, 3),
    ],
)
def test_a_short_review_is_known_by_its_own_id_or_moment(column, cells, count):
    assert len(read_columns({"text": ["good"] * 3, column: cells})) == count


def test_files_overlap_in_any_order_and_format(tmp_path, gistbench):
    rows = written(600)
    first, second = tmp_path / "march.csv", tmp_path / "april.csv"
    first.write_bytes(export(rows[:400]))
    shuffled = random.Random(1).sample(rows[150:], 450)
    second.write_bytes(as_csv([["Review", "Stars", "Posted"], *shuffled]))
    corpus = reviews.read([str(first), str(second)])
    assert sorted(said(corpus)) == sorted(rows)
    assert corpus.name == "march.csv + april.csv"
    assert reviews.read([reviews.read(first), second]).reviews == corpus.reviews
    shown = gistbench("reviews", "inspect", first, second, "--json")
    assert len(shown.json["reviews"]) == 600
    assert "250 reviews came before" in shown.err
    assert "--no-skip-repeats" in shown.err
    every = gistbench("reviews", "inspect", first, second, "--json", "--no-skip-repeats")
    assert len(every.json["reviews"]) == 850


def test_a_corpus_that_is_added_to_stays_whole():
    old = read_columns({"text": [PASTED] * 2}, skip_repeats=False, side="cons")
    new = as_csv([["text"], [PASTED], [TEXTS[0]]])
    both = reviews.read([old, new])
    assert ([review.text for review in both], both.side) == ([PASTED, PASTED, TEXTS[0]], "cons")


def test_a_list_holds_texts_or_the_names_of_files():
    assert len(reviews.read(["It cannot open my notes.txt", "Slow to start"])) == 2
    with pytest.raises(InputError, match=r"absent\.csv cannot be read"):
        reviews.read(["absent.csv", "mistyped.cvs"])


def test_files_that_differ_in_scale_or_columns_are_reported():
    stars = as_csv([["text", "rating", "date"], [TEXTS[0], 4, "2024-01-02"]])
    warnings = reviews.read([stars, as_csv([["text", "rating"], [TEXTS[1], 9]])]).warnings
    assert "No date was found in the input (2)" in warnings[0]
    assert "different scales" in warnings[1]
