import io
from dataclasses import replace
from itertools import pairwise

import pytest
import webvtt
from hypothesis import assume, given
from hypothesis import strategies as st

from core import InputError, toc
from core.toc import Node
from core.toc._chapter_marks import youtube
from core.toc._document.tree import excerpt
from tests.toc.documents import read, subtitles


def recording(starts, end, titles="ABCDEFGHIJ"):
    """A section for each cue."""
    speech = read(subtitles(*((a, b, f"w{a:06}") for a, b in pairwise([*starts, end]))), ".vtt")
    parts = (excerpt(speech, 8 * n, 8 * n + 7) for n in range(len(starts)))
    return Node(children=tuple(replace(p, title=t) for p, t in zip(parts, titles, strict=False)))


def test_youtube_starts_at_zero_and_absorbs_a_short_chapter():
    talk = recording([4, 60, 65, 3700], 3800, ["Hello", "Blip", "a < b at 10:30", "End"])
    assert (
        toc.export(talk, "youtube").decode() == "00:00 Hello\n01:05 a ‹ b at 10.30\n1:01:40 End\n"
    )


def test_youtube_goes_a_level_down_for_its_three_chapters():
    a, b, c = recording([0, 30, 60], 90).children
    talk = Node(children=(Node("Part", time=0, children=(a, b)), c))
    assert toc.export(talk, "youtube") == b"00:00 A\n00:30 B\n01:00 C\n"
    with pytest.raises(InputError, match="needs 3 chapters"):
        toc.export(Node(children=(a, b)), "youtube")


@given(st.lists(st.integers(1, 40), min_size=4, max_size=10))
def test_youtubes_rules_always_hold(lengths):
    assume(sum(length >= 10 for length in lengths[1:]) >= 3)
    *starts, end = (sum(lengths[: n + 1]) for n in range(len(lengths)))
    lines = toc.export(recording(starts, end), "youtube").decode().splitlines()
    times = [int(line[:2]) * 60 + int(line[3:5]) for line in lines]
    assert times[0] == 0
    assert len(times) >= 3
    assert all(b - a >= 10 for a, b in pairwise([*times, end]))


def test_webvtt_chapters_cover_the_recording():
    content = toc.export(recording([2, 70], 3605, ["Q&A --> <b>", "End"]), "vtt")
    cues = webvtt.from_buffer(io.StringIO(content.decode()))
    assert [(cue.start, cue.end, cue.raw_text) for cue in cues] == [
        ("00:00:00.000", "00:01:10.000", "Q&amp;A --&gt; &lt;b&gt;"),
        ("00:01:10.000", "01:00:05.000", "End"),
    ]


@pytest.mark.parametrize("format", ["youtube", "vtt"])
def test_chapters_need_times_in_order(format):
    with pytest.raises(InputError, match="need sections with times"):
        toc.export(Node(children=(Node("A", "b"),)), format)
    with pytest.raises(InputError, match="go backwards"):
        toc.export(Node(children=(Node("A", time=50), Node("B", time=5))), format)


def nested_recording():
    a, b, c, d, e = recording([0, 400, 900, 960, 1000], 1100).children
    long, short = Node("Long", time=0, children=(a, b)), Node("Short", time=900, children=(c, d))
    return Node(children=(long, short, e))


def test_a_long_chapter_gives_way_to_its_subsections():
    talk = nested_recording()
    assert toc.export(talk, "youtube") == b"00:00 A\n06:40 B\n15:00 Short\n16:40 E\n"
    cues = webvtt.from_buffer(io.StringIO(toc.export(talk, "vtt").decode()))
    assert [cue.text for cue in cues] == ["A", "B", "Short", "E"]


def test_pinned_titles_reach_the_list_at_any_level():
    marks = youtube(nested_recording(), pinned=[(0,), (1, 1)])
    assert marks == ("00:00 Long: A\n06:40 B\n15:00 C\n16:00 D\n16:40 E\n", ())


def test_a_chapter_that_is_left_out_is_named(caplog):
    talk = recording([0, 60, 65, 200], 300, ["Hello", "Blip", "Middle", "End"])
    [warning] = toc.export_warnings(talk, "youtube")
    assert "under 10 seconds" in warning
    assert "“Blip”" in warning
    toc.export(talk, "youtube")
    assert caplog.messages == [warning]
    assert toc.export_warnings(talk, "vtt") == toc.export_warnings(talk, "html") == ()
