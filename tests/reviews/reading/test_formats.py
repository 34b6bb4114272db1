"""The same reviews, saved in every ordinary way, read the same."""

import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, reviews
from core.reviews import Keyphrase, Review

WORDS = 'soup café "fine" $12 1,200 a;b it\'s None =sum | naïve 3.5 (ok) <b> *wow* 5"'
HEADER = ["id", "product", "rating", "text", "pros", "cons"]

sentences = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(
    lambda words: f"We had the {' '.join(words)} today."
)
lists = st.lists(st.sampled_from(["fast", "no wifi", "crème brûlée"]), unique=True)
records = st.lists(
    st.tuples(
        st.sampled_from(["007", "1.10", "Oak Room", "NA"]),
        st.sampled_from([1.0, 4.5, 5.0]),
        st.lists(sentences, min_size=1, max_size=2).map("\n".join),
        lists,
        lists,
    ),
    min_size=1,
    max_size=5,
    unique_by=lambda row: row[2].casefold(),
)


def expected(rows):
    return [
        Review(
            f"r{number}",
            text,
            (*(Keyphrase(p, "+") for p in pros), *(Keyphrase(c, "-") for c in cons)),
            product,
            rating,
        )
        for number, (product, rating, text, pros, cons) in enumerate(rows)
    ]


def cells(rows, rating_style="{:g}".format):
    return [
        [f"r{n}", product, rating_style(rating), text, ", ".join(pros), "; ".join(cons) or "N/A"]
        for n, (product, rating, text, pros, cons) in enumerate(rows)
    ]


@given(
    rows=records,
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.lower, str.upper, str.title, " {} ".format]),
    above=st.sampled_from([[], [[]], [["Reviews of March"], []], [["Export", "2024"]]]),
    rating_style=st.sampled_from(
        [
            "{:g}".format,
            "{:g}/5".format,
            "{} out of 5 stars".format,
            lambda r: str(r).replace(".", ","),
        ]
    ),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_delimited_text(rows, separator, encoding, line_end, case, above, rating_style, quoting):
    written = io.StringIO()
    writer = csv.writer(written, delimiter=separator, lineterminator="\n", quoting=quoting)
    writer.writerows([*above, map(case, HEADER), *cells(rows, rating_style), [""] * 6])
    content = written.getvalue().replace("\n", line_end).encode(encoding)
    named = encoding if encoding == "cp1252" else None  # one accent is too few to guess from
    assert list(reviews.read(content, encoding=named)) == expected(rows)


JSON_LAYOUTS = {
    "a list": lambda found: json.dumps(found),
    "wrapped": lambda found: json.dumps({"count": 3, "data": {"items": found}}, indent=2),
    "lines": lambda found: "\n".join(json.dumps(r, ensure_ascii=False) for r in found),
    "columns": lambda found: pd.DataFrame(found).to_json(),
    "split": lambda found: pd.DataFrame(found).to_json(orient="split"),
}


@pytest.mark.parametrize("layout", JSON_LAYOUTS)
@settings(max_examples=15)
@given(rows=records)
def test_json(layout, rows):
    found = [dict(zip(HEADER, row, strict=True)) for row in cells(rows)]
    assert list(reviews.read(JSON_LAYOUTS[layout](found).encode())) == expected(rows)


@settings(max_examples=15)
@given(rows=records)
def test_a_workbook(rows):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in [["Reviews"], [], HEADER, *cells(rows, float)]:
        book.active.append(row)
    book.save(packed)
    assert list(reviews.read(packed.getvalue())) == expected(rows)


@settings(max_examples=15)
@given(rows=records)
def test_a_data_frame(rows):
    assert list(reviews.read(pd.DataFrame(cells(rows, float), columns=HEADER))) == expected(rows)


@given(rows=records, gap=st.sampled_from([" ", "\n", "\n\n"]))
def test_labelled_blocks(rows, gap):
    labels = ["Id", "Product", "Rating", "Pros", "Cons", "Review Text"]
    blocks = [
        "\n".join(
            f"{name}:{gap}{cell}"
            for name, cell in zip(labels, [*row[:3], *row[4:], row[3]], strict=True)
        )
        for row in cells(rows)
    ]
    assert list(reviews.read("\n\n".join(blocks).encode())) == expected(rows)


SCRAPS = [
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "text",
    "pros",
    "Pros:",
    "{",
    "}",
    "[",
    "]",
    ":",
    "é",
    "5",
]


@given(
    st.binary(max_size=60) | st.lists(st.sampled_from(SCRAPS)).map(lambda s: "".join(s).encode()),
    st.sampled_from(["f.csv", "f.json", "f.jsonl", "f.xlsx", "f.txt"]),
)
def test_any_bytes_give_reviews_or_a_message_that_names_the_file(content, name):
    try:
        outcome = reviews.read(content, name=name)
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert name in outcome
    else:
        assert all(review.text or review.keyphrases for review in outcome)
        assert len({review.id for review in outcome}) == len(outcome) > 0


def test_streaming_gives_the_same_reviews_and_logs_the_same_warnings(tmp_path, caplog):
    path = tmp_path / "reviews.csv"
    path.write_text("Title\nid,text,rating\n1,Good soup here,4\n2,,\n3,Bad soup here,great\n")
    corpus = reviews.read(path)
    assert list(reviews.stream(path)) == list(corpus)
    assert tuple(caplog.messages) == corpus.warnings
    assert len(corpus.warnings) == 3


def test_the_real_files_are_read_as_expected(real_data):
    cases = json.loads((real_data / "files" / "expected.json").read_text(encoding="utf-8"))
    counts = {name: case["reviews"] for name, case in cases.items() if "reviews" in case}
    assert counts
    for name, count in counts.items():
        corpus = reviews.read(real_data / "files" / name)
        assert len(corpus) in (count if isinstance(count, list) else [count]), name
        text = " ".join(f"{review.product} {review.text}" for review in corpus)
        assert all(piece in text for piece in cases[name].get("contains", [])), name
        assert not any(piece in text for piece in cases[name].get("absent", [])), name
