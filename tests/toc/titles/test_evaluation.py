import threading
from collections import Counter

import pytest

from core import InputError, toc
from core.toc import Node
from core.toc._evaluation import ballots, compare_rankings
from core.toc._rouge import rouge_1

QUICK = {"randomizations": 3, "iterations": 3}


@pytest.fixture(scope="module")
def evaluation(book):
    return toc.evaluate(book, **QUICK)


def test_each_randomization_tests_a_fifth_of_the_chapters_whole(book, evaluation):
    tested = [set(rows["path"]) for _, rows in evaluation.titles.groupby("randomization")]
    for paths in tested:
        chapters = {path[0] for path in paths}
        assert len(chapters) == round(len(book.children) / 5)
        assert paths == {path for path, _ in book.walk() if path and path[0] in chapters}
    assert len(set(map(frozenset, tested))) == 3


def test_test_titles_teach_nothing(book):
    options = {"randomizations": 1, "iterations": 3, "title_words": None}
    honest = toc.evaluate(book, **options).titles
    changed = book.with_titles(dict.fromkeys(honest["path"], "Of the and to it is a"))
    assert list(toc.evaluate(changed, **options).titles["title"]) == list(honest["title"])


def test_table_4_3_is_the_mean_over_the_randomizations(evaluation):
    scores = evaluation.scores.set_index("method")
    assert list(scores.index) == ["hd", "fd", "hg", "fg", "keyword"]
    rounds = evaluation.titles.query("method == 'hg'").groupby("randomization")
    means = [sum(map(rouge_1, rows["title"], rows["reference"])) / len(rows) for _, rows in rounds]
    assert scores.loc["hg", "rouge_1"] == pytest.approx(sum(means) / 3)
    assert scores.loc["fg", "changed"] == 0 < scores.loc["hg", "changed"]


def test_a_sign_test_counts_each_section_once(evaluation):
    tests = evaluation.sign_tests
    sections = evaluation.titles["section"].nunique()
    assert set(tests["better"] + tests["worse"] + tests["equal"]) == {sections}
    assert (len(tests), set(tests["method"])) == (12, {"hd"})


def test_threads_change_nothing(book, evaluation):
    for threads in (1, 3):
        assert toc.evaluate(book, threads=threads, **QUICK).titles.equals(evaluation.titles)


def test_table_4_2_and_duplicates(model):
    parts = Node("Steel tubes", "Steel is strong."), Node("Steel tube", "Steel is cheap.")
    wheels = Node("Why wheels stay round", "Spokes pull.")
    book = Node(children=(Node("Frames", "", parts), wheels))
    evaluation = toc.evaluate(book, model=model, method="keyword", title_words=None)
    assert dict(evaluation.statistics.values) == {
        "titles": 4,
        "trees": 2,
        "tree depth": 2,
        "words": 8,
        "mean title length": 2.25,
        "mean branching": 2,
        "duplicate titles": 2,
        "share of duplicates": 0.5,
    }
    assert list(evaluation.titles["duplicate"]) == [True, True, True, False]
    assert "Table 4.3" in repr(evaluation)
    assert "Sign tests" not in evaluation._repr_html_()


def test_keyword_is_not_told_the_lengths(book, model):
    scored = toc.evaluate(book, model=model, method="keyword").titles
    assert list(scored["title"]) == list(toc.generate(book, method="keyword").to_frame()["title"])


def test_an_unseen_book_is_titled_as_generate_would(book):
    first, second = Node(children=book.children[:6]), Node(children=book.children[6:])
    evaluation = toc.evaluate(first, test=second, method="hd", iterations=3)
    model = toc.train(first, method="hd", iterations=3)
    generated = toc.generate(second, model=model, title_words="reference").to_frame()
    assert list(evaluation.titles["title"]) == list(generated["title"])


def test_stopping_keeps_the_finished_randomizations(book, evaluation):
    stop = threading.Event()

    def progress(task, done, total):
        if (task, done) == ("Training and testing", 2):
            stop.set()

    options = {**QUICK, "randomizations": 50}
    stopped = toc.evaluate(book, threads=1, progress=progress, stop=stop, **options)
    assert stopped.titles["randomization"].max() < 50
    assert stopped.titles.query("randomization < 3").equals(
        evaluation.titles.query("randomization < 3")
    )
    assert "stopped early" in stopped.warnings[0]


def test_one_chapter_cannot_be_split_but_a_wrapped_book_can(book):
    with pytest.raises(InputError, match="only one chapter"):
        toc.evaluate(Node(children=(Node("Wheels", "Wheels turn."),)))
    wrapped = toc.evaluate(Node(children=(book,)), method="fg", randomizations=1)
    assert dict(wrapped.statistics.values)["trees"] == len(book.children)


def test_ballots_hide_the_systems(book, model):
    titles = toc.evaluate(book, model=model).titles
    found = ballots(titles, ["hd", "keyword"], "Ada")
    assert found == ballots(titles, ["keyword", "hd"], "Ada") != ballots(titles, ["hd"], "Bo")
    assert all(title == title.lower() for ballot in found for title in ballot.systems)
    first = Counter(system for ballot in found for system in next(iter(ballot.systems.values())))
    assert min(first[system] for system in ("reference", "hd", "keyword")) > len(found) / 6
    shared = next(ballot for ballot in found if len(ballot.systems) == 2)
    assert sorted(Counter(shared.ranks([1, 2]).values()).values()) == [1, 2]


def test_table_4_4_of_the_thesis_is_significant():
    counts = {(1, 2): 68, (2, 1): 32, (1, 1): 49}
    rankings = [{"fd": fd, "hd": hd} for (hd, fd), n in counts.items() for _ in range(n)]
    [row] = compare_rankings(rankings).itertuples(index=False)
    assert row[:5] == ("hd", "fd", 68, 32, 49)
    assert row.p_value == pytest.approx(2 * 0.0002, abs=2e-5)  # the thesis's test is one-sided


def test_hd_beats_the_baselines_on_a_real_book(real_data):
    book = toc.read(real_data / "books" / "train" / "openstax-philosophy.json")
    evaluation = toc.evaluate(book, method=["hd", "fg", "keyword"], randomizations=1, iterations=5)
    scores = evaluation.scores.set_index("method")["rouge_1"]
    assert scores["hd"] > max(scores["fg"], scores["keyword"]) + 0.08
