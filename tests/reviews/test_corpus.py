import datetime
import subprocess
import sys
from pathlib import Path

import pytest

from core import InputError, reviews, samples
from core._files import SAMPLE_DATA
from core.reviews._data.corpus_file import corpus_from_bytes, corpus_to_bytes

CAFES = b"""id,product,rating,date,city,text,pros,cons
a,Oak,5,2024-01-05,Bath,Good <b>soup</b> here,"fast, cheap",
b,Oak,2,2024-02-05,Ely,Cold soup,Fast,slow
c,Elm,,,Bath,,,loud
"""


@pytest.fixture
def cafes():
    return reviews.read(CAFES, name="cafes.csv")


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        ({"products": "Oak"}, "ab"),
        ({"ratings": (None, 2)}, "b"),
        ({"dates": ("2024-01-05", datetime.date(2024, 1, 31))}, "a"),
        ({"fields": {"city": "Bath"}, "products": ["Elm", "Ash"]}, "c"),
    ],
)
def test_a_filter_keeps_the_reviews_that_meet_every_condition(cafes, conditions, ids):
    assert [review.id for review in cafes.filter(**conditions)] == list(ids)


def test_a_filter_on_an_unknown_column_lists_the_kept_ones(cafes):
    with pytest.raises(InputError, match=r"no kept column 'town'\. It has: city"):
        cafes.filter(fields={"town": "Ely"})


def test_statistics_and_the_frame(cafes):
    [row] = cafes.statistics().to_dict("records")
    assert (row["distinct_keyphrases"], row["products"], row["with_text"]) == (4, 2, 2)
    assert cafes.to_frame().loc[0, ["pros", "city"]].tolist() == [["fast", "cheap"], "Bath"]
    assert "&lt;b&gt;soup" in cafes._repr_html_()


def test_a_split_shares_out_every_review_once_and_follows_its_seed():
    corpus = samples.restaurants()
    parts = corpus.split(seed=1)
    assert list(map(len, parts)) == [240, 72, 168]
    assert sorted(r.id for part in parts for r in part) == sorted(r.id for r in corpus)
    assert parts == corpus.split(seed=1) != corpus.split(seed=2)


def test_a_stored_corpus_loses_nothing(cafes):
    assert corpus_from_bytes(corpus_to_bytes(cafes)) == cafes


def test_a_version_1_corpus_opens(cafes):
    assert corpus_from_bytes(Path(__file__).with_name("version-1.corpus")) == cafes


def test_the_sample_reads_cleanly_and_every_phrase_has_its_planted_property():
    corpus, truth = samples.restaurants(), samples.restaurant_clusters()
    assert corpus.warnings == ()
    assert all(p._replace(text=p.text.lower()) in truth for r in corpus for p in r.keyphrases)
    assert len(set(truth.values())) == 12


def test_the_sample_is_what_its_generator_writes(tmp_path):
    for name in ("make_restaurants.py", "restaurants-wording.toml"):
        (tmp_path / name).write_bytes((SAMPLE_DATA / name).read_bytes())
    subprocess.run([sys.executable, tmp_path / "make_restaurants.py"], check=True)
    for name in ("restaurants.jsonl", "restaurants-next-month.jsonl", "restaurants-clusters.tsv"):
        assert (tmp_path / name).read_text("utf-8") == (SAMPLE_DATA / name).read_text("utf-8")


def test_inspect_shows_the_reading_and_obeys_its_options(gistbench, tmp_path):
    path = tmp_path / "cafes.csv"
    path.write_bytes(b"Export\n" + CAFES)
    shown = gistbench("reviews", "inspect", path)
    assert "kept for filtering" in shown.out
    assert "row 1: skipped as a title" in shown.err
    options = ("--column", "product=city", "--column", "cons=", "--json")
    second = gistbench("reviews", "inspect", path, *options).json["reviews"][1]
    assert (second["product"], second["keyphrases"]) == ("Ely", [{"text": "Fast", "polarity": "+"}])


def test_inspect_refuses_a_missing_file_with_one_message(gistbench, tmp_path):
    outcome = gistbench("reviews", "inspect", tmp_path / "absent.csv")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert "absent.csv cannot be read" in outcome.err


def test_side_and_language_survive_a_filter_and_a_save():
    corpus = reviews.read(CAFES, side="cons", language="pt-BR").filter(products="Oak")
    opened = corpus_from_bytes(corpus_to_bytes(corpus))
    assert (opened.side, opened.language) == ("cons", "pt")


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [("--side", "both", "'both' is no side"), ("--language", "German", "no language code")],
)
def test_fit_refuses_an_unknown_side_or_language(gistbench, tmp_path, flag, value, message):
    (path := tmp_path / "cafes.csv").write_bytes(CAFES)
    outcome = gistbench("reviews", "fit", path, "--out", tmp_path / "m", flag, value)
    assert (outcome.code, message in outcome.err) == (2, True)


def test_every_other_column_stays_as_typed_when_read_streamed_or_saved():
    content = b'{"text": "It crashes", "version": 4.10, "user": {"plan": "007"}, "beta": null}'
    corpus = reviews.read(content)
    for found in (corpus, reviews.stream(content), corpus_from_bytes(corpus_to_bytes(corpus))):
        assert [review.fields for review in found] == [{"version": "4.10", "user.plan": "007"}]
