"""What a model reads of a review: its title too, and no address or phone number."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from core import reviews, samples
from core.reviews import Keyphrase, Review
from core.reviews._data.clauses import cutter, text_of
from core.reviews._data.corpus_file import corpus_from_bytes, corpus_to_bytes
from core.text.masking import masked
from tests.reviews.reading.files import TEXTS, read_columns

CONTACT = "write to zebedee@quagga.example or call (415) 555-0134"


def clauses(review):
    return [text_of(review)[start:end] for start, end in cutter(("en",)).cut([review]).spans]


@pytest.mark.parametrize("header", ["Title", "review_headline", "Summary", "Subject", "Titel"])
def test_a_title_is_read_with_the_body_or_alone(header):
    titles = ["Soaked through", "Five Stars", "Nobody answered…", "Poles snapped"]
    corpus = read_columns({header: titles, "text": [*TEXTS[:3], ""]})
    assert [text_of(r) for r in corpus] == [f"{titles[0]}\n{TEXTS[0]}", *TEXTS[1:3], titles[3]]
    assert corpus_from_bytes(corpus_to_bytes(corpus)) == corpus


def test_a_title_that_repeats_is_the_products_unless_it_judges():
    assert read_columns({"title": ["Ridge 2", "Dome"] * 3}).columns["product"] == "title"
    assert read_columns({"title": ["Great tent", "Awful"] * 3}).columns["title"] == "title"


def test_a_title_above_lists_alone_is_read_with_them():
    review = Review("1", "", (Keyphrase("low pay", "-"),), title="Long hours")
    assert clauses(review) == ["Long hours", "low pay"]


def test_a_corpus_of_version_2_opens_whole():
    [review] = corpus_from_bytes(Path(__file__).with_name("version-2.corpus"))
    listed, kept = (Keyphrase("cheap", "+"),), {"title": "Leaks"}
    assert review == Review("1", "The lid drips all day.", listed, rating=2, fields=kept)


def test_a_listed_number_is_not_split_out_of_its_mask():
    [review] = read_columns({"cons": [f"{CONTACT} or 020 7946 0958"], "text": []})
    assert not any(map(str.isdigit, text_of(review)))


@pytest.fixture(scope="module", params=["default", "dtm"])
def fitted(request, matcher):
    def changed(review):
        body, _, title = review.text.rpartition(". ")
        listed = (*review.keyphrases, Keyphrase(f"slow service {CONTACT}", "-"))
        text = body.replace(".", f" {CONTACT}.", 1)
        return replace(review, title=title, text=text, keyphrases=listed)

    sample = samples.restaurants()
    corpus = replace(sample, reviews=tuple(map(changed, sample.reviews[:150])))
    return corpus, reviews.fit(corpus, method=request.param, sweeps=10, chains=1, clusters=6)


def test_evidence_is_found_in_titles_and_keeps_its_place(fitted):
    corpus, model = fitted
    quotes = [(p.review, e) for p in model.stream(corpus) for e in p.evidence.values() if e.text]
    assert all(masked(r.full_text)[e.start : e.end] == e.text for r, e in quotes)
    assert any(e.end <= len(r.title) for r, e in quotes)


def test_no_address_reaches_a_model_file_or_a_report(fitted, tmp_path):
    corpus, model = fitted
    summary = model.summarize(corpus)
    model.save(tmp_path / "model")
    for suffix in ("html", "xlsx", "csv", "json"):
        summary.export(out=tmp_path / f"report.{suffix}")
    (tmp_path / "mentions").write_text(summary.mentions().to_csv(), "utf-8")
    for path in tmp_path.iterdir():
        content = path.read_bytes()
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"service" in content.lower()
        assert not any(part in content for part in (b"zebedee", b"quagga", b"555-0134")), path.name
