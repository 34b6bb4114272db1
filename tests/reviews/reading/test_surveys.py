"""The headers that survey tools write, and questions as the names of columns."""

import json

import pytest

from core import InputError, reviews
from tests.reviews.reading.files import TEXTS, as_csv, listed, read_columns, workbook

CODES = ["StartDate", "ResponseId", "RecipientLastName", "Q1", "Q2_TEXT"]
ASKED = ["Start Date", "Response ID", "Recipient Last Name", "How was it? Why?", "What went wrong?"]
IMPORTS = [json.dumps({"ImportId": code}) for code in CODES]
ANSWERS = [[f"2024-03-1{n}", f"R_{n}", "", text, "cold"] for n, text in enumerate(TEXTS)]
QUALTRICS = {
    "three rows": as_csv([CODES, ASKED, IMPORTS, *ANSWERS]),
    "two rows": workbook({"S": [CODES, ASKED, *ANSWERS]}),
    "legacy": as_csv([["V1", "V2", "V3", "Q1", "Q2_TEXT"], ASKED, *ANSWERS]),
    "codes deleted": as_csv([ASKED, IMPORTS, *ANSWERS]),
    "under a title": as_csv([["Tent survey"], CODES, ASKED, IMPORTS, *ANSWERS]),
}


@pytest.mark.parametrize("layout", QUALTRICS)
def test_a_qualtrics_export_is_named_by_its_questions(layout):
    corpus = reviews.read(QUALTRICS[layout])
    assert [(r.text, r.date.day) for r in corpus] == list(zip(TEXTS, range(10, 16), strict=True))
    assert listed(corpus) == [["-cold"]] * 6


@pytest.mark.parametrize("header_row", [None, 1])
def test_a_question_can_be_named_by_its_code(header_row):
    chosen = {"text": "q2_text", "cons": None}
    corpus = reviews.read(QUALTRICS["three rows"], columns=chosen, header_row=header_row)
    assert [review.text for review in corpus] == ["cold"] * 6


def test_surveymonkeys_two_rows_are_one_header():
    rows = [
        ["Respondent ID", "Which do you own?", "", "Comments"],
        ["", "Tent", "Stove", "Open-Ended Response"],
        *([n, "Tent", "", text] for n, text in enumerate(TEXTS)),
    ]
    corpus = reviews.read(as_csv(rows))
    assert [review.text for review in corpus] == TEXTS
    assert corpus.reviews[0].fields == {"Which do you own? - Tent": "Tent"}


LONG = "Thinking about the last time that you went camping with us, " * 4


@pytest.mark.parametrize(
    "header",
    [
        ["Time", f"{LONG}how was the weather?", f"{LONG}what happened? Give details."],
        ["When", "Please rate the weather.", "Please describe your trip in your own words."],
        ["Time", f"{LONG}the weather.", f"{LONG}your trip"],
        ["Zeit", "Wetter an dem Tag.", "Erlebnis"],
    ],
)
def test_an_answer_never_becomes_the_header(header):
    rows = [[f"2024-03-1{n} 10:00", "Wet", text] for n, text in enumerate(TEXTS)]
    rows[4][1:] = ["Good", "Comments"]
    corpus = reviews.read(as_csv([header, *rows]), name="f.csv")
    assert [review.text for review in corpus] == [row[2] for row in rows]


@pytest.mark.parametrize("header", [f"{LONG}what went on?", f"{LONG}tell us what you saw."])
def test_one_long_question_heads_its_answers(header):
    answers = [*TEXTS[:3], "Comments", *TEXTS[3:]]
    corpus = reviews.read(as_csv([cell] for cell in [header, *answers]), name="f.csv")
    assert [review.text for review in corpus] == answers


def test_two_like_answers_are_no_header():
    rows = [["Q1", "Leeds", "Ridge", text] for text in TEXTS]
    assert len(reviews.read(as_csv([["quarter", "city", "product", "text"], *rows]))) == 6


def test_a_first_review_that_asks_something_is_no_header():
    rows = [["Why do you charge twice?", "1"], *([text, "3"] for text in TEXTS)]
    assert len(reviews.read(as_csv(rows), name="f.csv")) == 7


QUESTIONS = {
    "Did you like the tent?": ["Very much", "Not really"] * 3,
    "What I liked": ["light"] * 6,
    "What I disliked": ["small"] * 6,
    "What happened on the first night?": TEXTS,
    "Why did you choose us?": [f"I saw {w} first" for w in "abcdef"],
    "What would you tell a friend?": [text[:20] for text in reversed(TEXTS)],
    "text": [],
}


def test_open_questions_that_were_not_read_are_named():
    corpus = read_columns(QUESTIONS)
    assert corpus.columns == {
        "text": "What happened on the first night?",
        "pros": "What I liked",
        "cons": "What I disliked",
    }
    assert "answers to 'What would you tell a friend?' were not read" in corpus.warnings[-1]


def test_several_questions_can_share_a_role(gistbench, tmp_path):
    chosen = {"text": ["What happened", "What would"], "cons": ["What I disliked", "Why did"]}
    corpus = read_columns(QUESTIONS, columns=chosen)
    assert corpus.reviews[0].text == f"{TEXTS[0]}\nToo heavy to carry u"
    assert listed(corpus)[0] == ["+light", "-small", "-I saw a first"]
    assert read_columns(QUESTIONS, columns=corpus.columns).reviews == corpus.reviews

    (path := tmp_path / "f.csv").write_bytes(b"a,b\nWet tent,Dry tent\n")
    options = ("--header-row", 1, "--column", "text=b", "--column", "text=a", "--json")
    shown = gistbench("reviews", "inspect", path, *options).json
    assert shown["reviews"][0]["text"] == "Dry tent\nWet tent"


def test_a_rating_takes_one_column():
    with pytest.raises(InputError, match="several columns, not rating"):
        read_columns(QUESTIONS, columns={"rating": ["What I liked", "What I disliked"]})


def test_where_every_text_is_a_complaint_a_non_answer_is_none():
    answers = {"text": ["Nothing, all good!", "idk", "Nothing works"]}
    assert len(read_columns(answers)) == 3
    corpus = read_columns(answers, side="cons")
    assert [review.text for review in corpus] == ["Nothing works"]
    assert "rows 2, 3: an answer such as" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("header", "cells", "ratings"),
    [
        ("NPS_Score", [0, 10, 7], [0, 10, 7]),
        ("csat", [1, 5, 3], [1, 5, 3]),
        ("On a scale of 1 to 7, how much did you enjoy it?", [1, 7, 3], [1, 7, 3]),
        (
            "How likely are you to come back?",
            ["Not at all likely", "Extremely likely", 8],
            [0, 10, 8],
        ),
        (
            "Q4",
            ["Very dissatisfied", "Somewhat satisfied", "Neither satisfied nor dissatisfied"],
            [1, 4, 3],
        ),
        ("How was your stay at our site?", ["Poor", "Excellent", "Not very good"], [2, 5, 2]),
        ("voted_up", [False, True, True], [0, 1, 1]),
        ("recommendation", ["Not Recommended", "Recommended", ""], [0, 1, None]),
        ("NPS date", ["2024-04-05", "2024-05-05", "2024-03-05"], [None] * 3),
        ("thumbsUpCount", [0, 4, 1], [None] * 3),
        ("recommendationid", [700, 701, 702], [None] * 3),
    ],
)
def test_a_surveys_score_or_verdict_is_the_rating(header, cells, ratings):
    assert [review.rating for review in read_columns({header: cells})] == ratings


def test_stars_come_before_a_yes_or_no():
    corpus = read_columns({"Would you recommend us?": ["Yes", "No"], "How many stars?": [4, 2]})
    assert [review.rating for review in corpus] == [4, 2]


@pytest.mark.parametrize(("by_question", "who"), [(0, "Respondent ID"), (1, "user"), (0, "x")])
def test_a_row_for_each_answer_becomes_a_review_for_each_respondent(by_question, who):
    rows = [
        [person, question, answer]
        for person, text in enumerate(TEXTS)
        for question, answer in [("How many stars?", person), ("Again?", "No"), ("Why?", text)]
    ]
    rows.sort(key=lambda row: row[by_question])
    content = as_csv([[who, "question_text", "answer"], *rows])
    corpus = reviews.read(content)
    assert [(r.rating, r.text, r.fields["Again?"]) for r in corpus] == [
        (person, text, "No") for person, text in enumerate(TEXTS)
    ]
    assert len(reviews.read(content, columns={"text": "answer"}, skip_repeats=False)) == len(rows)


def test_every_open_question_of_a_row_for_each_answer_is_read():
    rows = [[n // 2, ["Why?", "Anything else?"][n % 2], text] for n, text in enumerate(TEXTS)]
    corpus = reviews.read(as_csv([["respondent", "question", "response"], *rows]))
    assert [set(r.text.split("\n")) for r in corpus] == [set(TEXTS[n : n + 2]) for n in (0, 2, 4)]
