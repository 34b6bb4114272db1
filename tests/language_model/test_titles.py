import re

import pytest

from core import toc
from tests.endpoint import KEY, refusal

BOOK = """
# Guide

## Hidden heading

Brake pads wear down with use. Check the brake pads each month, and replace a worn pad before it
scores the rim. Wet weather makes the wear faster.

## Second heading

The chain needs oil. Clean the chain with a rag, then put a drop of oil on each link. Wet weather
washes the oil away.
"""


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.md").write_text(BOOK)
    return tmp_path / "book.md"


def answer(text):
    return (
        "Shimano brakes\nMonthly wear of the\nWear of brake pads"
        if "Opening: Brake" in text
        else "Disc rotors"
    )


def test_only_titles_that_pass_the_checks_are_used_and_they_are_marked(book, endpoint):
    endpoint.answer, document = answer, toc.read(book)
    contents = toc.generate(document, language_model=endpoint.model())
    ours = toc.generate(document).tree.at((1,)).title
    rows = contents.to_frame()[["title", "origin"]].to_numpy().tolist()
    assert rows == [["Wear of brake pads", "mock"], [ours, ""]]
    assert "refused 3 titles from mock" in contents.warnings[-1]
    assert "Hidden heading" not in str([request["messages"] for request in endpoint.requests])


def test_the_global_step_gives_no_title_to_two_siblings(book, endpoint):
    endpoint.answer = lambda text: "Wet weather"
    contents = toc.generate(toc.read(book), language_model=endpoint.model())
    assert list(contents.to_frame()["title"]).count("Wet weather") == 1


def test_a_long_section_is_sent_as_excerpts_from_start_to_end(endpoint):
    text = " ".join(f"Sentence {number} is here." for number in range(1000))
    toc.generate(toc.Node(children=(toc.Node(text=text),)), language_model=endpoint.model())
    sent = endpoint.requests[0]["messages"][-1]["content"]
    assert "Sentence 0 " in sent
    assert re.search(r"Sentence 9[5-9]\d ", sent)
    assert len(sent) < len(text) / 4


def test_on_failure_our_titles_stay_and_a_warning_says_so(book, endpoint):
    endpoint.answer, document = lambda text: refusal(401), toc.read(book)
    contents = toc.generate(document, language_model=endpoint.model())
    assert str(contents) == str(toc.generate(document))
    assert "Gistbench's own stays" in contents.warnings[-1]


def test_the_command_sends_nothing_until_it_is_asked_to(book, configured_endpoint, gistbench):
    configured_endpoint.answer = answer
    assert gistbench("toc", "generate", book).code == 0
    assert configured_endpoint.requests == []
    done = gistbench("toc", "generate", book, "--language-model", "other", "--json")
    assert done.json["children"][0]["title"] == "Wear of brake pads"
    assert "will be sent to other at 127.0.0.1" in done.err
    assert "Sections titled by other: 1." in done.err
    assert KEY not in done.out + done.err
