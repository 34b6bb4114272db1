"""What bars a title, and how titles from outside join ours."""

from hashlib import sha256

import pytest

from core import toc
from core._progress import silent
from core.toc import Contents, Node
from core.toc._document.analysis import analyse
from core.toc._methods import checks
from core.toc._methods.writer import WrittenTitles, section_keys
from core.toc._model import find_titler

TEXT = (
    "My name is Ada Byrne. A linter reads a program without running the code. We do not run the "
    "code, and the linter still finds unused variables and non blocking calls. Different types of "
    "linter exist for a moment, such as worst-case checkers. Visit linters.example.com for more."
)


def fault(title, text=TEXT):
    return checks.TitleChecks(analyse(Node(children=(Node(text=text),)))).fault(1, title)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Linters", None),
        ("Finding unused variables", None),
        ("Types of linter", None),
        ("How a linter reads", None),
        ("The worst case checker", None),
        ("Reading a program without running it all", checks.FRAGMENT),
        ("Programs without running code", None),
        ("Running the code", checks.LOST_NEGATION),
        ("Blocking calls", checks.LOST_NEGATION),
        ("Linters and linters of code", checks.FILLER),
        ("Linters and", checks.FRAGMENT),
        ("Of linters", checks.FRAGMENT),
        ("Regarding linters", checks.FILLER),
        ("Linter stuff", checks.FILLER),
        ("A bunch of linters", checks.FILLER),
        ("Linter linter", checks.FILLER),
        ("Linter and linters", checks.FILLER),
        ("Big things in linters", checks.EMPTY),
        ("The moment", checks.EMPTY),
        ("Different types", checks.EMPTY),
        ("Linters and things", checks.EMPTY),
        ("…", checks.EMPTY),
        ("linters.example.com", checks.ADDRESS),
        ("Ada Byrne", checks.SPEAKER),
        ("Benefits of linters", None),
        ("Linters for Python", checks.UNKNOWN_TERM),
        ("Microsoft linters", checks.UNKNOWN_TERM),
        ("Linters and npm", checks.UNKNOWN_TERM),
        ("Three linters", checks.UNKNOWN_TERM),
        ("Linters in 2020", checks.UNKNOWN_TERM),
        ("Baking bread", checks.UNKNOWN_TERM),
        ("Unlocking linters", checks.ADVERTISING),
        ("Linters: a guide", checks.ADVERTISING),
        ("Linters, variables, and calls", None),
        ("Linter, program, code, variables, calls", checks.LIST_OF_TERMS),
        ("Q&A", checks.UNFOUNDED),
        ("Conclusion", checks.UNFOUNDED),
        ("Introduction", None),
    ],
)
def test_each_kind_of_fault_is_named(title, expected):
    assert fault(title) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Testing With Demo Time And Rust", "Testing with Demo Time and Rust"),
        ("Benefits Of The Api", "Benefits of the API"),
        ("speed of github and rust", "Speed of GitHub and rust"),
        ("iOS tests in Paris", "iOS tests in Paris"),
    ],
)
def test_a_written_title_gets_sentence_case_and_the_documents_names(written, expected):
    text = "We use Demo Time, a demo at a time, and a demo in time. The API is in Rust, on GitHub."
    assert checks.TitleChecks(analyse(Node(text=text))).recased(written) == expected


def test_a_stock_title_and_an_action_stand_where_the_text_supports_them():
    assert fault("Q&A", "That is all from me. Are there any questions from the floor?") is None
    assert fault("Running the code", "We run the code. We do not stop it. Run the code.") is None


def test_a_transcripts_speakers_are_in_no_title():
    turns = [("Liam", "Bees swarm in May."), ("Host", "Liam has a host of bees.")] * 2
    cues = (
        f"00:0{n}.000 --> 00:0{n + 1}.000\n<v {who}>{said}" for n, (who, said) in enumerate(turns)
    )
    talk = toc.read("\n\n".join(["WEBVTT", *cues]).encode(), name="talk.vtt")
    check = checks.TitleChecks(analyse(Node(children=(talk,))))
    assert check.fault(1, "Liam and bees") == checks.SPEAKER
    assert check.fault(1, "Hosts of bees") is check.fault(1, "Host bees") is None


def test_other_languages_are_checked_by_their_own_stems():
    text = "Ein Vulkan ist ein Berg, aus dem Lava austritt. Jeder Vulkan hat einen tiefen Schlot."
    assert fault("Vulkane und ihre Schlote", text) is None
    assert fault("Vulkane in Island", text) == checks.UNKNOWN_TERM
    assert fault("Vulkane und", text) == checks.FRAGMENT


def test_outside_titles_lead_are_marked_and_obey_the_global_step():
    texts = [
        TEXT,
        "A profiler times a program. The profiler finds slow functions, unlike a linter.",
    ]
    document = Node(children=tuple(Node(text=text) for text in texts))
    analysis, lengths = analyse(document), [None] * 3
    ours = find_titler(None, "default").propose(analysis, "default", lengths, silent)
    offered = [], ["Pylint linters", '1. "Using a linter".'], ["Using a linter"]
    titles = dict(zip(section_keys(analysis), offered, strict=True))
    proposal = WrittenTitles("llama", titles, None).added_to(
        ours, checks.TitleChecks(analysis), lengths
    )
    contents = Contents(document, "default", analysis.sections, proposal, {})

    frame = contents.to_frame()
    assert sorted(frame["origin"]) == ["", "llama"]
    assert list(frame["title"]).count("Using a linter") == 1
    assert list(contents.alternatives((0,))["origin"][:2]) == ["llama", ""]
    assert contents.warnings == (
        "The checks refused 1 title from llama: 1 for a term that the section lacks.",
    )


def test_sections_keep_the_keys_that_released_workspaces_hold():
    chapter = Node(
        "Title", "Café  au\nlait. ", (Node("Part", "山の道 \ud800 isn’t (far)."), Node())
    )
    document = Node(children=(chapter,))
    texts = ("".join(node.full_text().split()) for _, node in document.walk())
    released = [sha256(text.encode(errors="replace")).hexdigest()[:16] for text in texts]
    assert section_keys(analyse(document)) == released
