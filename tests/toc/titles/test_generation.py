from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, samples, toc
from core.text.tokens import words
from core.toc import Node
from core.toc._document.analysis import title_length
from core.toc._methods import THESIS_METHODS

every_method = pytest.mark.parametrize("method", THESIS_METHODS)


def titles(root):
    return {path: node.title for path, node in root.walk() if path}


def sections(*texts):
    return Node(children=tuple(Node(text=text) for text in texts))


@pytest.fixture(scope="module")
def contents(book):
    return toc.generate(book, method="hd")


@every_method
def test_headings_reach_no_feature(book, method):
    misleading = replace(book.with_titles(dict.fromkeys(titles(book), "Steel tyres")), title="Rim")
    generated = toc.generate(book, method=method).tree
    assert titles(generated) == titles(toc.generate(misleading, method=method).tree)
    assert generated.with_titles(titles(book)) == book


@pytest.mark.parametrize("method", ["hd", "fd", "hg", "fg"])
def test_titles_have_the_length_asked_for(book, method):
    def lengths(root):
        return [title_length(title) for title in titles(root).values()]

    assert set(lengths(toc.generate(book, method=method, title_words=4).tree)) == {4}
    assert lengths(toc.generate(book, method=method, title_words="reference").tree) == lengths(book)


def test_lengths_are_learned_by_the_kind_of_section(book):
    given = {
        path: "The wheel" if len(path) > 1 else "On the steel of frames" for path in titles(book)
    }
    model = toc.train(book.with_titles(given), method="fg")
    generated = titles(toc.generate(book, model=model).tree)
    assert [title_length(generated[path]) for path in [(0,), (0, 0)]] == [5, 2]


def test_keyword_takes_the_noun_phrase_that_sets_a_section_apart():
    document = sections(
        "This chapter is about a hash table. In this chapter a hash table is fast.",
        "This chapter is about Dijkstra. In this chapter, Dijkstra is fast.",
        "This chapter is the last. It ends this chapter.",
    )
    generated = titles(toc.generate(document, method="keyword").tree)
    assert [generated[0,], generated[1,]] == ["Hash table", "Dijkstra"]


def test_the_flat_method_is_the_hierarchical_one_before_its_global_step(book, contents):
    frame = contents.to_frame()
    assert list(frame["local_title"]) == list(titles(toc.generate(book, method="fd").tree).values())
    assert list(frame["changed"]) == list(frame["title"] != frame["local_title"])
    assert frame["changed"].any()


def test_alternatives_are_ranked_and_explained(contents):
    alternatives = contents.alternatives((0, 1))
    assert alternatives["score"].is_monotonic_decreasing
    assert list(alternatives.query("chosen")["title"]) == [contents.tree.at((0, 1)).title]
    second = alternatives.iloc[1]
    reasons = contents.explain((0, 1), second["title"])
    assert reasons.query("part == 'local'")["contribution"].sum() == pytest.approx(second["score"])
    assert "local rank 2" in set(reasons.query("part == 'global'")["feature"])
    with pytest.raises(InputError, match="no candidate"):
        contents.explain((0, 1), "Zebras")


def test_the_beam_grows_a_word_a_step_and_ends_in_the_alternatives(book, contents):
    kept = contents.beam((0, 1)).drop_duplicates(["step", "rank"])
    assert list(kept["title"].map(title_length)) == list(kept["step"])
    last = kept[kept["step"] == kept["step"].max()]
    assert list(last["title"][:10]) == list(contents.alternatives((0, 1))["title"])
    with pytest.raises(InputError, match="no beam"):
        toc.generate(book, method="keyword").beam((0, 1))


@pytest.mark.parametrize("relative", [(1,), (1, 0), (1, 2)])
def test_a_title_gives_way_to_a_relative_pinned_to_it(book, contents, relative):
    title = contents.tree.at((1, 1)).title
    pinned = contents.pin(relative, title)
    assert pinned.tree.at(relative).title == title != pinned.tree.at((1, 1)).title
    assert pinned.tree == toc.generate(book, method="hd", pinned={relative: title}).tree
    assert pinned.pin(relative, None).tree == contents.tree


def test_a_written_title_stays_text(contents):
    pinned = contents.pin((0,), " <b>$5\nwheels</b> ")
    assert str(pinned).startswith("1 <b>$5 wheels</b>\n  1.1 ")
    assert "&lt;b&gt;$5 wheels" in pinned._repr_html_()
    assert pinned.explain((0,)).empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "no title method"),
        ({"title_words": 0}, "cannot have 0 words"),
        ({"pinned": {(99,): "Wheels"}}, "no section at"),
        ({"pinned": {(0,): " "}}, "blank"),
    ],
)
def test_bad_options_are_named(book, options, message):
    with pytest.raises(InputError, match=message):
        toc.generate(book, **{"method": "hd", **options})


def test_reference_lengths_need_headings():
    with pytest.raises(InputError, match="no headings"):
        toc.generate(sections("Wheels turn."), method="hd", title_words="reference")


@pytest.mark.parametrize("document", ["", " \n", "?!", Node(children=(Node("Only a heading"),))])
def test_a_document_with_no_text_is_refused(document):
    with pytest.raises(InputError, match="no text"):
        toc.generate(document, method="hd")


@every_method
@pytest.mark.parametrize("text", ["Wheels turn on bearings.", "the of and the", "Zxqv", "42"])
def test_a_tiny_document_gets_one_title(text, method):
    [section] = toc.generate(text, method=method).tree.children
    assert section.text == text
    assert section.title == "Section 1" or set(words(section.title)) <= set(words(text))
    assert words(section.title)


@every_method
def test_an_empty_section_gets_its_number(method):
    generated = toc.generate(sections("Steel frames flex.", ""), method=method)
    assert titles(generated.tree)[1,] == "Section 2"


@settings(max_examples=40)
@given(st.lists(st.text("ab Z'’s.[]\n-я字1", max_size=25), max_size=3))
def test_any_text_gets_titles_with_finite_scores(texts):
    for method in ("hd", "hg", "keyword"):
        contents = toc.generate(sections(*texts, "a"), method=method)
        assert all(titles(contents.tree).values())
        assert contents.alternatives((0,))["score"].abs().max() < 1e6


def test_a_text_with_no_sections_is_segmented():
    generated = toc.generate(samples.lecture(), method="hd", segments=4, depth=1).tree
    assert len(generated.children) == 4
    assert all(node.title and node.time is not None for node in generated.children)


@pytest.mark.parametrize(
    "text",
    [
        "Хеш-таблица хранит ключи и значения.",
        "Das Fahrrad hat zwei Räder, die in einem Rahmen aus Stahl laufen. " * 4,
        "自行车有两个轮子。",
    ],
)
def test_another_language_gets_titles_and_a_warning(text):
    contents = toc.generate(sections(text), method="hd")
    said = words(contents.tree.children[0].title)
    assert said
    assert set(said) <= set(words(text))
    assert "does not look like English" in contents.warnings[0]


def test_english_gets_no_warning(contents):
    assert contents.warnings == ()
