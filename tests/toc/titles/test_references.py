import pandas as pd
import pytest

from core import samples, toc
from core.toc import Node
from core.toc._evaluation import ballots
from core.toc._references import reference_titles


def numbered(book):
    return book.with_titles(
        {path: f"{toc.section_number(path)} {node.title}" for path, node in book.walk() if path}
    )


def test_heading_numbers_change_no_score_and_no_ballot():
    plain, with_numbers = (
        toc.evaluate(book, model=toc.load(), method="keyword")
        for book in (samples.book(), numbered(samples.book()))
    )
    assert plain.titles.equals(with_numbers.titles)
    assert plain.ballots(["keyword"], "Ada") == with_numbers.ballots(["keyword"], "Ada")


@pytest.mark.parametrize(
    ("headings", "titles"),
    [
        (["Chapter IV: Salt", "Pepper"], ["Salt", "Pepper"]),
        (["I. Salt", "II. Pepper"], ["Salt", "Pepper"]),
        (["Step 4: Salt", "Step 5: Pepper"], ["Salt", "Pepper"]),
        (["Woche 1 Salz", "Woche 2 Pfeffer"], ["Salz", "Pfeffer"]),
        (["(a) Salt", "(b) Pepper"], ["Salt", "Pepper"]),
        (["Day one – Salt", "Day two – Pepper"], ["Salt", "Pepper"]),
        (["Windows 10 setup", "Windows 11 setup"], ["Windows 10 setup", "Windows 11 setup"]),
        (["Vitamin C: uses", "Vitamin D: uses"], ["Vitamin C: uses", "Vitamin D: uses"]),
        (["The First Crusade", "The Second Front"], ["The First Crusade", "The Second Front"]),
        (["12 angry men", "Vertigo"], ["12 angry men", "Vertigo"]),
        (["1984", "A study in scarlet"], ["1984", "A study in scarlet"]),
    ],
)
def test_a_number_is_dropped_only_where_it_counts_sections(headings, titles):
    assert reference_titles(Node(children=tuple(map(Node, headings))))[1:] == titles


def test_punctuation_does_not_give_the_author_away():
    book = Node(children=(Node("“Worst-case” I/O: why C++ & `C#`?", "The disk is slow."),))
    [ballot] = toc.evaluate(book, model=toc.load(), method="keyword").ballots(["keyword"], "Ada")
    assert "worst-case i/o why c++ and c#" in ballot.systems


@pytest.mark.parametrize(
    "heading",
    ["Step 4: {}", "(4) {}", "Week 2 - {}", "Q4. {}", "iv) {}", "2nd rule: {}", "🚲 {} (part 2)"],
)
def test_a_lone_label_does_not_give_the_author_away(heading):
    row = {"section": "1", "path": (0,), "method": "hd", "title": "Gears"}
    titles = pd.DataFrame([row | {"reference": heading.format("Chain care")}])
    assert set(ballots(titles, ["hd"], "Ada")[0].systems) == {"chain care", "gears"}


def test_a_model_knows_the_book_that_it_was_trained_on():
    model = toc.load(toc.train(samples.book(), method="fg").to_bytes())
    assert "was trained on" in toc.evaluate(numbered(samples.book()), model=model).warnings[0]
    assert not toc.load().was_trained_on(samples.book())


def test_the_shipped_model_knows_its_books_and_no_others(real_data):
    for path in (real_data / "books").glob("*/*.json"):
        assert toc.load().was_trained_on(toc.read(path)) == (path.parent.name == "train")


def test_the_reasons_for_a_title_are_features_that_it_has():
    contents = toc.generate(samples.book())
    for row in contents.to_frame().itertuples():
        features = set(contents.explain(row.path, brief=True)["feature"])
        assert row.title.startswith("The ") or "form: opens with “the”" not in features
        joins = {"and", "of"} & set(row.title.split())
        assert joins or not any(name.startswith(("second ", "form: composed")) for name in features)
