import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import rebuild_segmentation_model as training
from benchmarks import segmentation as benchmark
from core import InputError, samples, toc
from core._files import WORKBENCH
from core.text.tokens import words
from core.toc import Node
from core.toc._document.node_json import dump_node, load_node
from core.toc._document.tree import Anchor
from core.toc._segmentation import model as gap_model
from core.toc._segmentation.evidence import UnitContent
from core.toc._segmentation.fixed_cuts import WORD_FEATURES, find_joins
from core.toc._segmentation.search import Spans, count_support, likeliest_count
from core.toc._segmentation.units import layout_log_odds, split_units
from tests.toc.documents import read, subtitles

TOPICS = [
    "oven flour dough yeast crust loaf knead bake starter crumb",
    "orbit planet comet telescope gravity moon crater eclipse asteroid nebula",
    "violin chord melody rhythm tempo orchestra sonata octave harmony cello",
]


def planted(sentences_each=(14, 22, 18), seed=0):
    random = np.random.default_rng(seed)
    return [
        " ".join(
            "The {} and the {} need a {} for each {}.".format(*random.choice(topic.split(), 4))
            for _ in range(count)
        )
        for topic, count in zip(TOPICS, sentences_each, strict=True)
    ]


def texts(tree):
    return [section.text for section in tree.children]


def test_planted_topics_are_found_from_words_alone():
    tree = toc.segment(" ".join(planted()), segments=3, depth=1)
    assert texts(tree) == planted()
    assert "words alone" in tree.warnings[0]


def test_planted_topics_are_found_with_embeddings(encoder):
    tree = toc.segment(" ".join(planted()), segments=3, depth=1)
    assert texts(tree) == planted()
    assert not tree.warnings


def test_speech_without_punctuation_is_cut_near_its_topics():
    parts = [words(part) for part in planted()]
    tree = toc.segment(" ".join(word for part in parts for word in part), segments=3, depth=1)
    assert [len(words(text)) for text in texts(tree)] == pytest.approx(
        list(map(len, parts)), abs=20
    )


@given(
    st.lists(st.sampled_from([*TOPICS[0].split(), "the", ".", "?", "\n", "\n\n", "語", "$1", "—"])),
    st.none() | st.integers(1, 5),
    st.none() | st.integers(1, 3),
)
def test_no_word_is_lost_and_positions_point_at_the_source(pieces, count, depth):
    text = " ".join([*pieces, "one two three four five"])
    tree = toc.segment(text, segments=count, depth=depth)
    assert "".join(tree.full_text().split()) == "".join(text.split())
    assert count in (None, len(tree.children))
    for path, node in tree.walk():
        assert not path or text[node.position :].startswith(node.text)


@pytest.mark.parametrize("count", [1, 61, 200])
def test_any_number_of_sections_is_met(count):
    tree = toc.segment(" ".join(planted((70, 70, 70))), segments=count, depth=1)
    assert len(tree.children) == count
    assert all(texts(tree))


def test_the_count_and_the_depth_follow_the_text():
    def shape(text, **options):
        tree = toc.segment(text, **options)
        return len(tree.children), max(len(path) for path, _ in tree.walk())

    assert shape("One sentence.") == (1, 1)
    assert shape(samples.lecture(), depth=2)[1] == 2
    count, depth = shape(samples.python_reference())
    assert 8 <= count <= 40
    assert depth > 1


def test_sections_of_subtitles_keep_their_times():
    times = [section.time for section in toc.segment(samples.lecture()).children]
    assert len(times) > 2
    assert times == sorted(set(times))


def test_the_lecture_is_cut_where_the_speaker_announces_a_topic():
    openings = " ".join(text[:60] for text in texts(toc.segment(samples.lecture(), segments=7)))
    for topic in ("browning", "bread dough", "emulsions", "freezing", "microwave", "food safety"):
        assert topic in openings


def test_prose_is_cut_between_paragraphs():
    text = samples.book().full_text()
    starts = [section.position for section in toc.segment(text).children[1:]]
    assert {text[start - 2 : start] for start in starts} == {"\n\n"}


def test_one_sentence_is_one_section():
    assert texts(toc.segment("Wheels turn.", segments=1)) == ["Wheels turn."]


def test_a_heading_line_opens_its_section():
    first, second, third = planted()
    tree = toc.segment(f"{first}\n\nThe sky\n\n{second}\n\nMusic\n\n{third}", segments=3)
    assert [text.split("\n")[0] for text in texts(tree)[1:]] == ["The sky", "Music"]


LISTED = [f"Point the {word} at the comet. Wait for the eclipse" for word in TOPICS[1].split()[:4]]
SET_OFF = {
    "list.md": "\n".join(f"- {item}" for item in LISTED),
    "loose.md": "\n\n".join(f"1. {item}\n\n   Then rest." for item in LISTED),
    "quote.md": "\n>\n".join(f"> {item}." for item in LISTED),
    "code.md": "```\n{}\n```".format(".\n\n".join(LISTED)),
    "list.html": "<ul>{}</ul>".format("".join(f"<li><p>{item}</p></li>" for item in LISTED)),
    "quote.html": "<blockquote>{}</blockquote>".format("<p>".join(LISTED)),
    "list.rst": "\n\n".join(f"* {item}" for item in LISTED),
    "list.tex": "\\begin{{itemize}}\n\\item {}\n\\end{{itemize}}".format("\n\\item ".join(LISTED)),
    "list.txt": "\n\n".join(f"• {item}" for item in LISTED),
    "steps.txt": "\n\n".join(f"{n}) {item}." for n, item in enumerate(LISTED, 1)),
    "code.txt": "\n\n".join(f"    {item}" for item in LISTED),
    "fenced.txt": "```\n{}\n```".format(".\n\n".join(LISTED)),
    "quote.txt": "She wrote:\n\n" + "\n\n".join(f"“{item}." for item in LISTED) + "”",
}


@pytest.mark.parametrize("name", SET_OFF)
def test_no_section_starts_in_a_list_a_quotation_or_code(name):
    before, _, after = planted((10, 0, 10))
    parts = [before, SET_OFF[name], after]
    source = "".join(f"<div>{part}</div>" for part in parts) if ".html" in name else None
    document = toc.read((source or "\n\n".join(parts)).encode(), name=name)
    document = load_node(dump_node(document), name)
    for count in (None, 3, 12):
        sections = texts(toc.segment(document, segments=count, depth=1, embeddings=False))
        [holder] = [text for text in sections if "eclipse" in text or "comet" in text]
        assert holder.startswith(("The ", "She wrote"))


def test_a_text_that_is_all_one_list_is_still_divided():
    items = (f"- {line}" for part in planted() for line in part.split(". "))
    assert len(toc.segment(read("\n".join(items), ".md"), embeddings=False).children) > 1


ADVERT = (
    "This episode is brought to you by Brindle. Brindle makes it easy to find a mattress, and "
    "ships it to your door in a box. You get a hundred nights to try it out for free. Head over to "
    "brindle.com and use the code KITCHEN for twenty percent off your first order."
)


def lecture_with(message):
    sentences = split_units(samples.lecture().text).texts
    return " ".join([*sentences[:25], message, *sentences[25:]])


def test_an_advert_is_a_section_of_its_own_and_is_called_one():
    sections = toc.generate(lecture_with(ADVERT), embeddings=False).tree.children
    [advert] = [section.text for section in sections if section.title == "Ad"]
    assert advert.startswith(ADVERT)
    assert len(split_units(advert.removeprefix(ADVERT))) <= 2  # its end is only estimated


def test_no_written_title_replaces_an_adverts(writer):
    writer.answer = lambda digest: ["Finding a mattress"]
    show = toc.Node(children=(toc.Node(text=ADVERT), toc.Node(text=planted()[0])))
    assert toc.generate(show, quality="best").tree.children[0].title == "Ad"


def test_talk_of_sponsors_is_no_advert():
    aside = "The study was sponsored by a dairy, and I never trust a sponsor. We thank them anyway."
    contents = toc.generate(lecture_with(aside), embeddings=False)
    assert "Ad" not in set(contents.to_frame()["title"])


def test_a_count_too_small_for_an_advert_is_still_met():
    assert len(toc.segment(lecture_with(ADVERT), segments=2, embeddings=False).children) == 2


@pytest.mark.parametrize("embeddings", [False, True])
def test_three_joined_texts_become_three_parts(request, embeddings):
    if embeddings:
        request.getfixturevalue("encoder")
    bicycle, python = samples.book().children[1], samples.python_reference().children[0]
    parts = [bicycle.full_text(), planted((0, 0, 40))[2], python.children[0].full_text()]
    text = "\n\n".join(parts)
    tree = toc.segment(text, embeddings=embeddings)
    lengths = [len(words(part.full_text())) for part in tree.children]
    assert lengths == pytest.approx(
        [len(words(part)) for part in parts], abs=0 if embeddings else 40
    )
    finer = toc.segment(text, segments=7, embeddings=embeddings)
    assert {part.position for part in tree.children} < {part.position for part in finer.children}


@pytest.mark.parametrize(("first", "joins"), [(0.0, [30, 60]), (-2.0, [])])
def test_joins_fall_on_likely_gaps_and_a_second_needs_less_evidence(first, joins):
    units = split_units("The cook stirs the hot soup with a spoon. " * 90)
    log_odds = np.full(len(units), -5.0)
    log_odds[[30, 60]] = first, -2.0
    indifferent = np.append(np.zeros(WORD_FEATURES), 1.0)
    assert find_joins(UnitContent.of(units, None), log_odds, indifferent) == joins


def layout_odds(text, anchors):
    return layout_log_odds(split_units(text, anchors), Node(text=text, _anchors=anchors))


def test_a_pause_raises_the_odds_of_a_boundary():
    cues = (Anchor(0, None, 0, 1), Anchor(5, None, 1, 2), Anchor(10, None, 6, 7))
    odds = layout_odds("One. Two. Six.", cues)
    assert odds[2] > odds[1]


def test_a_change_of_speaker_raises_them_more_the_rarer_it_is():
    def gain(speakers):
        cues = tuple(Anchor(5 * n, None, n, n + 1, name) for n, name in enumerate(speakers))
        odds = layout_odds("One. " * len(speakers), cues)
        return odds[2] - odds[1]

    assert gain("AABBBBBB") > gain("AABBAABB") > gain("AAAAAAAA") == 0


@pytest.mark.parametrize("sentences_each", [(3, 150, 40), (40, 3, 3), (14, 22, 18)])
@pytest.mark.parametrize("count", [None, 3])
def test_the_chapters_of_a_recording_are_of_usable_lengths(sentences_each, count):
    lines = [
        f"{line.rstrip('.')}." for part in planted(sentences_each) for line in part.split(". ")
    ]
    talk = read(subtitles(*((5 * n, 5 * n + 5, line) for n, line in enumerate(lines))), ".vtt")
    times = [chapter.time for chapter in toc.segment(talk, segments=count, depth=1).children]
    seconds = np.diff([*times, 5 * len(lines)])
    assert len(seconds) >= 3
    assert seconds.min() >= max(30, seconds.max() / 6.5)


def test_the_finenesses_are_apart_and_the_medium_one_is_the_default():
    coarse, medium, fine = toc.finenesses(samples.book())
    assert (coarse.name, fine.name) == ("coarse", "fine")
    assert 1.5 * coarse.segments <= medium.segments <= fine.segments / 1.5
    assert len(toc.segment(samples.book()).children) == medium.segments
    assert toc.finenesses("One sentence.") == (("medium", 1, 2),)


def test_a_count_with_clear_cuts_wins_over_the_expected_one():
    content = UnitContent.of(split_units("Word. " * 60), None)
    for real in (5, 6):
        odds = np.where(np.arange(60) % (60 // real) == 0, 6.0, -6.0)
        for expected in (4, 7):
            support = count_support(Spans.of(content, odds, expected), expected, 20)
            assert likeliest_count(support, expected, 2, 15) == real


@pytest.mark.parametrize(
    ("frame", "topics"),
    [
        (
            "Wir haben die {} und auch die {} mit der {} gesehen. ",
            [
                "Hefe Kruste Backform Mehlsorte",
                "Rakete Umlaufbahn Sonne Galaxie",
                "Geige Oper Note Harfe",
            ],
        ),
        (
            "Мы уже видели, что {} и {} нужны для этого, как и {}. ",
            ["мука тесто хлеб печь", "ракета орбита звезда комета", "скрипка опера нота арфа"],
        ),
        (
            "我们已经看到{}和{}都需要{}。",
            ["面粉 酵母 面包 烤箱", "火箭 轨道 行星 彗星", "钢琴 歌剧 旋律 乐队"],
        ),
        (
            "ここでは{}と{}について{}を説明します。",
            ["小麦 酵母 パン オーブン", "ロケット 軌道 惑星 彗星", "ピアノ 歌劇 旋律 楽団"],
        ),
    ],
)
def test_other_languages_are_cut_at_their_topics(frame, topics):
    random = np.random.default_rng(0)
    parts = [
        "".join(frame.format(*random.choice(topic.split(), 3)) for _ in range(count)).strip()
        for topic, count in zip(topics, (14, 22, 18), strict=True)
    ]
    found = texts(toc.segment(" ".join(parts), segments=3, depth=1))
    sentences = [text.count(frame.strip()[-1]) for text in found]
    assert np.cumsum(sentences) == pytest.approx([14, 36, 54], abs=1)


def test_the_command_offers_the_finenesses(gistbench):
    lecture = WORKBENCH / "sample_data" / "lecture.vtt"
    tree = gistbench("toc", "segment", lecture, "--fineness", "fine", "--json").json
    assert tree["finenesses"] == [each._asdict() for each in toc.finenesses(samples.lecture())]
    assert len(tree["children"]) == tree["finenesses"][-1]["segments"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" ... ", {}, "no words"),
        ("Only three words", {"segments": 4}, "at most 3"),
        ("Some text", {"segments": 0}, "segments is 0"),
        ("Some text", {"depth": 1.5}, "depth is 1.5"),
    ],
)
def test_impossible_requests_name_their_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        toc.segment(text, **options)


def test_the_command_takes_headings_as_text(gistbench, tmp_path):
    source = tmp_path / "notes.md"
    source.write_text("# Bread\n\n" + "\n\n".join(planted()))
    tree = gistbench("toc", "segment", source, "--segments", 3, "--depth", 1, "--json").json
    assert [words(child["text"]) for child in tree["children"]] == [
        words(text) for text in ["Bread " + planted()[0], *planted()[1:]]
    ]


def test_training_learns_the_cues_of_openings_and_of_adverts(encoder, monkeypatch):
    def talk(seed):
        return [f"Moving on now. {part}" for part in planted((4, 6, 5), seed)]

    monkeypatch.setattr(training, "_FEWEST_TEXTS_WITH_CUE", 10)
    monkeypatch.setattr(training, "_EXCERPTS_JOINED", 20)
    monkeypatch.setattr(training, "SHORTEST_TEXT", 10)
    shows = [training.Text("podcast", talk(n), True, "ab"[n % 2], [1]) for n in range(24)]
    model = training.train(shows, encoder)
    assert model.cue_weights[model.cue_columns["opens:moving on"]] > 0
    orbit, oven = (model.advert_weights[model.cue_columns[f"has:{w}"]] for w in ("orbit", "oven"))
    assert orbit > 0 > oven
    units = split_units(" ".join(talk(99)))
    odds = model.gaps(units, UnitContent.of(units, None), is_english=True).log_odds
    assert set(np.argsort(odds[1:])[-2:] + 1) == {5, 12}


def test_the_shipped_cues_are_too_short_to_hold_a_passage():
    assert max(len(cue.split()) for cue in gap_model.shipped_model().cue_columns) == 3


def test_real_lectures_are_cut_better_than_into_equal_parts(real_data):
    lectures = training.read_transcripts(real_data / "transcripts" / "physics-dev.jsonl")
    ours = benchmark.quality(lectures, benchmark.gistbench)
    equal = benchmark.quality(lectures, benchmark.equal_parts)
    assert ours["Pk, count given"] < equal["Pk, count given"] - 0.05
    assert ours["Pk, count chosen"] < equal["Pk, count chosen"] - 0.05
