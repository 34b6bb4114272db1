import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.toc._document.tree import excerpt
from tests.toc.documents import read, subtitles


def test_tags_numbers_and_notes_are_not_speech():
    srt = (
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>Fish &amp; chips</i> cost\r\n\r\n"
        "2\r\n00:00:02,000 --> 00:00:03,000\r\n42\r\n\r\n3\r\n0:00:03.5 --> 0:00:04\r\nif a < b\r\n"
    )
    assert read(srt, ".srt").text == "Fish & chips cost 42 if a < b"
    vtt = (
        "WEBVTT\nKind: captions\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Ann>We need\n42\n\n"
        "00:02.000 --> 00:03.000\nof them.\n\nNOTE not said\n\n"
        "b-2\n00:03.000 --> 00:04.000\n<v Bo>No."
    )
    assert read(vtt, ".vtt").text == "We need 42 of them.\n\nNo."


@pytest.mark.parametrize(
    "cue",
    [
        "{b}Heavy{/b} {I}rain{/I}",
        "{y:i}{c:$0000ff}Heavy {font color=red}rain{/font}",
        "<v.first.loud Ann Lee>Heavy</v> <c.yellow.bg_blue>rain</c>",
        "<v\tAnn>Heavy <lang en-GB>rain</lang>",
        "<ruby.a>Heavy<rt.small>hev-ee</rt></ruby> <ruby>rain<rt><i>rayn</i></ruby>",
        "<ruby><rb>Heavy</rb><rp>(</rp><rt>hev-ee</rt><rp>)</rp></ruby> rain",
    ],
)
def test_no_tag_leaks(cue):
    assert read(subtitles((0, 1, cue)), ".vtt").text == "Heavy rain"


def test_every_word_keeps_its_time():
    document = read(subtitles((1, 2, "one two"), (2, 4, "three"), (3700.5, 3702, "four")), ".vtt")
    times = [excerpt(document, document.text.index(w), 99).time for w in ("two", "three", "four")]
    assert times == [1, 2, 3700.5]


@given(st.lists(st.integers(1, 6), min_size=3, max_size=12), st.booleans())
def test_rolling_captions_are_read_once(lengths, has_pauses):
    lines = [" ".join(f"w{n}x{i}" for i in range(length)) for n, length in enumerate(lengths)]
    cues = []
    for n, (old, new) in enumerate(zip([" ", *lines], lines, strict=False)):
        cues.append((n, n + 0.99, f"{old}\n{new.replace(' ', '<00:00:01.000><c> ', 1)}</c>"))
        cues += [(n + 0.99, n + 1, f"{new}\n ")] * has_pauses
    document = read(subtitles(*cues), ".vtt")
    assert document.text == " ".join(lines)
    assert excerpt(document, document.text.index("w2x0"), len(document.text)).time == 2


def test_a_speaker_may_repeat_a_line():
    lines = ["Go on.", "No.", "No.", "Why not?", "It is late."]
    assert read(subtitles(*((n, n + 1, t) for n, t in enumerate(lines))), ".vtt").text == " ".join(
        lines
    )


def test_broken_times_are_refused_by_line():
    with pytest.raises(InputError, match=r"Line 6 of file\.srt"):
        read("1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:0x:03 --> 00:00:04,000\nb", ".srt")


def test_two_times_in_a_line_of_speech_open_no_cue():
    timed_words = "It<00:00:01.200><c> rains</c><00:00:01.600><c> now</c>"
    document = read(subtitles((1, 2, timed_words), (2, 3, ""), (3, 4, "at gauge\n7")), ".vtt")
    assert (document.text, document.time) == ("It rains now at gauge 7", 1)


def test_a_script_gives_what_is_said_once_and_in_order():
    lines = [
        r"Dialogue: 0,0:00:05.00,0:00:06.00,Top,,0,0,0,,and\hthen\Nit floods.",
        r"Dialogue: 0,0:00:04.00,0:00:05.00,Main,,0,0,0,,{\i1}It rains,{a note}",
        r"Dialogue: 1,0:00:04.00,0:00:05.00,Glow,,0,0,0,,{\blur3}It rains,",
        r"Dialogue: 0,0:00:04.00,0:00:05.00,Sign,,0,0,0,,{\p1}m 0 0 l 9 9",
        "Comment: 0,0:00:04.00,0:00:05.00,Main,,0,0,0,,Check this",
    ]
    document = read("\n".join(["[Script Info]", "[Events]", *lines]), ".ass")
    assert (document.text, document.time) == ("It rains, and then it floods.", 4)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".ttml", '<tt xmlns="http://www.w3.org/ns/ttml"><body>'),
        (".ttml", '<tt xmlns="http://www.w3.org/ns/ttml"><body begin="soon"/></tt>'),
        (".ass", "[Script Info]\n[Events]\nDialogue: 0,soon,later,Main,,0,0,0,,A"),
        (".smi", "<SAMI><SYNC>A"),
    ],
)
def test_damaged_subtitles_are_refused(suffix, text):
    with pytest.raises(InputError, match=r"damaged|cannot be read"):
        read(text, suffix)


@pytest.mark.parametrize(("start", "read_as"), [(3602, 2), (36_000, 0), (5000, 5000)])
def test_an_editors_timeline_starts_on_the_hour(start, read_as):
    document = read(subtitles((start, start + 2, "It rains.")), ".vtt")
    assert (document.time, bool(document.warnings)) == (read_as, start != read_as)
