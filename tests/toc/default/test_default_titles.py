"""The shipped default model, as a reader meets it."""

import re
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import samples, toc
from core.text.english import STOP_WORDS
from core.text.tokens import words
from core.toc import Node
from core.toc._document.analysis import title_words_of
from core.toc._model import _SHIPPED
from core.toc._rouge import rouge_1
from core.toc._search import title_key


@pytest.fixture(scope="module")
def contents():
    return toc.generate(samples.book())


def titles_of(*texts, **options):
    document = Node(children=tuple(Node(text=text) for text in texts))
    return [section.title for section in toc.generate(document, **options).tree.children]


def mean_rouge(contents, book):
    return fmean(rouge_1(contents.tree.at(p).title, node.title) for p, node in book.walk() if p)


def assert_no_repeats(tree):
    for path, node in tree.walk():
        family = [title_key(each.title) for each in [node] * bool(path) + list(node.children)]
        assert len(set(family)) == len(family), family


def test_it_beats_the_keyword_baseline_with_no_warning(contents):
    book = samples.book()
    assert (
        mean_rouge(contents, book) > mean_rouge(toc.generate(book, method="keyword"), book) + 0.05
    )
    assert contents.warnings == ()


def test_the_headings_are_never_read(contents):
    book = samples.book()
    misleading = book.with_titles({path: "Zebra stripes" for path, _ in book.walk() if path})
    assert toc.generate(misleading).tree == contents.tree


def test_titles_vary_in_length_repeat_no_relative_and_never_dangle(contents):
    assert_no_repeats(contents.tree)
    frame = contents.to_frame()
    assert {1, 2, 3} <= {len(title.split()) for title in frame["title"]}
    offered = [title for path in frame["path"] for title in contents.alternatives(path)["title"]]
    assert [title for title in offered if words(title)[-1] in STOP_WORDS] == []


def test_a_chapter_is_named_for_what_its_sections_share():
    kinds = {"Rim": "rubber pads", "Disc": "steel rotors", "Drum": "curved shoes"}
    sections = tuple(
        Node(text=f"{kind} brakes use {part}. Many riders like {kind.lower()} brakes. " * 2)
        for kind, part in kinds.items()
    )
    other = Node(text="Saddles carry the rider. Wide saddles suit upright riders.")
    chapter = toc.generate(Node(children=(Node(children=sections), other))).tree.children[0]
    assert chapter.title == "Brakes"
    for section, (kind, part) in zip(chapter.children, kinds.items(), strict=True):
        assert kind in section.title or part in section.title


def test_a_chapter_of_unlike_sections_is_not_named_for_one_of_them():
    subjects = ["documentation", "marketing", "maintenance"]
    texts = [
        f"We are at {each} now. It is all about {each}, and {each} is here." for each in subjects
    ]
    chapter = Node(children=tuple(Node(text=text) for text in texts))
    other = Node(text="Saddles carry the rider. Wide saddles suit upright riders.")
    title = toc.generate(Node(children=(chapter, other))).tree.children[0].title.lower()
    assert sum(subject in title for subject in subjects) > 1


def test_an_opening_that_ends_the_topic_before_does_not_name_the_section():
    before = "Printf debugging is simple. We like printf debugging. Printf debugging adds output."
    rest = " ".join(
        f"A debugger can {action} while it waits, and that is why debuggers are so useful to us."
        for action in "pause step resume watch inspect print jump rewind trace search halt".split()  # noqa: SIM905
    )
    _, title = titles_of(before, f"So that is printf debugging, and printf is often enough. {rest}")
    assert "debugger" in title.lower()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("We do not run the code. A linter never runs the code, so nobody can.", "unning the code"),
        ("Semantic-release automates everything. Semantic-release automates well.", "automates"),
        ("Regarding profilers, the moment has come. Regarding profilers, wait.", "Regarding"),
        ("At the moment we have different topics. Different topics are in the soup.", "opics"),
        ("Visit shoes.com for shoes. At shoes.com, shoes.com sells boots.", ".com"),
        ("My name is Ada Byrne, and Ada Byrne keeps bees. Ada Byrne likes hives.", "Byrne"),
    ],
)
def test_no_candidate_has_a_known_kind_of_fault(text, fault):
    offered = toc.generate(Node(children=(Node(text=text),))).alternatives((0,))["title"]
    assert [title for title in offered if fault in title] == []
    assert not offered[0].startswith("Section")


def test_names_keep_their_capitals():
    assert titles_of(
        "Hash tables store keys in buckets. We like hash tables.",
        "NP-complete problems are hard. We know many NP-complete problems.",
        "Next comes Dijkstra's algorithm. We run Dijkstra's algorithm with a heap.",
        "Next are mRNA molecules. Most mRNA molecules are short.",
    ) == ["Hash tables", "NP-complete problems", "Dijkstra's algorithm", "mRNA molecules"]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_speech_gets_titles_with_capitals_and_no_fillers(case):
    heard = [
        "um so you know dna replication is uh basically how a cell um copies stuff and uh okay so "
        "dna replication kind of starts when um you guys the strands come apart yeah",
        "okay so um the next thing is uh solar panels right um solar panels basically turn light "
        "into um stuff like power and uh you know solar panels are sort of cheap okay",
    ]
    document = Node(children=tuple(Node(text=case(text)) for text in heard))
    contents = toc.generate(document)
    assert [each.title for each in contents.tree.children] == ["DNA replication", "Solar panels"]
    offered = " ".join(
        [*contents.alternatives((0,))["title"], *contents.alternatives((1,))["title"]]
    )
    assert not re.search(r"(?i)\b(um|uh|okay|yeah|basically|stuff|guys|thing|kind|sort)\b", offered)


def test_an_introduction_needs_more_than_coming_first():
    later = "Solar panels turn light into power. Solar panels are cheap."
    greeting = (
        "Hi everyone, thanks for coming. My name is Ada and today I am going to talk about my "
        "work. I'll give you a quick overview of this talk, so welcome."
    )
    assert titles_of(greeting, later, later)[0] in ("Introduction", "Intro")
    assert "turbines" in titles_of("Wind turbines are tall. We build wind turbines.", later)[0]


def test_a_brief_first_section_may_be_an_introduction_with_no_greeting():
    teaser = Node(text="It changed how we think about the present state of the craft.")
    later = samples.book().children[1].children
    assert "Introduction" in set(
        toc.generate(Node(children=(teaser, *later))).alternatives((0,))["title"]
    )


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        (
            "Ein Vulkan ist ein Berg, aus dem Lava austritt. Jeder Vulkan hat einen Schlot.",
            "Vulkan",
        ),
        ("Вулкан — это гора, из которой вытекает лава. Вулкан растёт над очагом.", "Вулкан"),
        ("火山是喷出岩浆的山。火山在地壳的裂缝上形成。", "火山"),
        ("The soup is hot.", "soup"),
        ("It rains.", "rains"),
    ],
)
def test_other_languages_and_single_sentences_get_an_answer(text, subject):
    assert subject.lower() in titles_of(text)[0].lower()


def test_a_notice_that_opens_every_section_is_in_no_title():
    notice = "Please read the rewritten tutorial document, as this tutorial document is old. "
    texts = [notice + section.full_text() for section in samples.book().children[:5]]
    assert "tutorial" not in " ".join(titles_of(*texts)).lower()


def test_siblings_with_the_same_text_still_differ():
    assert len(set(titles_of(*["Cats purr."] * 20))) == 20


@pytest.mark.parametrize("length", [1, 3, 8])
def test_a_length_can_be_asked_for(length):
    titles = toc.generate(samples.book().children[1], title_words=length).to_frame()["title"]
    assert {len(title_words_of(title)) for title in titles} == {length}


def test_the_reasons_add_up_to_each_score(contents):
    for title, score, *_ in contents.alternatives((1, 0)).itertuples(index=False):
        reasons = contents.explain((1, 0), title).query("part == 'local'")
        assert len(reasons) > 20
        assert reasons["contribution"].sum() == pytest.approx(score, abs=1e-3)


PIECES = ["the", "of", "and", "Oak", "trees", "tree", "'s", "is", "sorting", "1850", "B", "é", "山"]
PIECES += [".", ",", "\n\n", "\n\n    x = 1\n\n", "[math]", "I/O", "um"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join), max_size=3))
def test_any_scraps_of_text_get_titles(texts):
    assert all(title.strip() for title in titles_of("It is", *texts))


def test_the_shipped_model_is_small_and_holds_no_passage():
    assert (_SHIPPED / "default.model").stat().st_size <= 2_400_000
    priors = toc.load()._titlers["default"].priors
    assert max(len(key.split()) for table in priors.trials for key in priors.keys(table)) <= 3


def test_titles_of_a_real_book_that_the_model_has_not_seen(real_data):
    book = toc.read(real_data / "books" / "test" / "openstax-psychology.json")
    book = Node(children=book.children[:3])
    contents = toc.generate(book)
    assert mean_rouge(contents, book) > 0.35
    assert_no_repeats(contents.tree)
