"""One meeting, as each program writes it, has the same words, times and speakers."""

import io
import json
import re

import docx
import pytest

from core import InputError, toc
from core.toc._document.tree import clock, excerpt
from tests.toc.documents import PROSE, line, outline, pdf, read, subtitles

ANN, BO = "Ann Lee", "Bo van Dijk"
MEETING = [
    (0, ANN, "The river rose by a metre in the night."),
    (21, ANN, "So the agenda is this: levees, and then silt."),
    (42, BO, "See you at 10:30"),
    (63, BO, "2.5 Metres Is What The Levee Holds"),
    (84, ANN, '"Then we need sand," she said.'),
    (105, BO, "I will order it today."),
]


def full(time):
    return f"00:{time // 60:02}:{time % 60:02}"


def spelled(time):
    return f"{'1 minute, ' * (time >= 60)}{time % 60} seconds"


def lines(write, above="", below=""):
    return above + "".join(write(*cue) for cue in MEETING) + below


def records(write):
    return [write(*cue) for cue in MEETING]


def teams(time, name, said):
    stamp = f"{time // 60} minute{'s' * (time < 60)} {time % 60} seconds"
    head = f"{name[0]}{name.split()[-1][0]}\n\n{name}\n{stamp}{clock(time)}\n"
    return f"{head * (time not in (21, 63))}{name} {stamp}\n{said}\n"


def ttml(times, namespace="ns/ttml"):
    return lines(
        lambda t, n, s: f"<div><p {times(t)}><span>{s.replace(' ', '<br/>', 1)}</span></p></div>",
        f'<?xml version="1.0" encoding="utf-16"?><tt xmlns="http://www.w3.org/{namespace}" '
        f'xmlns:p="http://www.w3.org/{namespace}#parameter" p:tickRate="1000"><body><div>',
        "</div></body></tt>",
    )


def words(time, said, write):
    """A record for each word, and for each mark after one."""
    pieces = re.findall(r"\S*[^\s.,]|[.,]", said)
    return [write(None if w in ".," else time + n / 4, w) for n, w in enumerate(pieces)]


NAMED = {
    "teams.txt": lines(teams, "AI-generated content may be incorrect\n"),
    "teams-no-heads.txt": lines(lambda t, n, s: f"{n} {spelled(t).replace(',', '')}\n{s}\n"),
    "premiere.txt": lines(lambda t, n, s: f"{full(t)}:00 - {full(t + 9)}:14\n{n}\n{s}\n\n"),
    "drop-frame.txt": lines(
        lambda t, n, s: f"{full(t)}:00 - {full(t + 9)}:14".replace(":", ";") + f"\n{n}\n{s}\n\n"
    ),
    "frames.tsv": lines(
        lambda t, n, s: f"{n}\t{full(t)}:00\t{full(t + 9)}:12\t{s}\n\n", "Speaker\tIn\tOut\tLine\n"
    ),
    "script.ass": lines(
        lambda t, n, s: f"Dialogue: 0,{full(t)}.00,{full(t + 9)}.00,Main,{n},0,0,0,,{s}\n",
        "[Script Info]\n\n[Events]\n",
    ),
    "rev.json": json.dumps(
        {
            "monologues": records(
                lambda t, n, s: {
                    "speaker": n,
                    "elements": words(t, s, lambda at, word: {"value": word, "ts": at}),
                }
            )
        }
    ),
    "zoom.vtt": subtitles(*records(lambda t, n, s: (t, t + 20, f"{n}: {s}"))),
    "teams.vtt": subtitles(*records(lambda t, n, s: (t, t + 20, f"<v.loud\t{n}>{s}</v>"))),
    "zoom.txt": lines(lambda t, n, s: f"[{n}] 14{full(t)[2:]}\n{s}\n\n"),
    "zoom-noon.txt": lines(
        lambda t, n, s: f"[{n}] {'12:59' if t < 60 else '01:00'}:{t % 60:02}\n{s}\n\n"
    ),
    "zoom-pm.txt": lines(lambda t, n, s: f"{n} 2{full(t)[2:]} PM\n{s}\n"),
    "otter.txt": lines(
        lambda t, n, s: f"{n}  {clock(t)}  \n{s}\n\n",
        above=f"SPEAKERS\n{ANN}, {BO}\n\n",
        below="Transcribed by https://otter.ai\n",
    ),
    "rev.txt": lines(lambda t, n, s: f"{n} ({full(t)}):\n{s}\n\n"),
    "inline.txt": lines(lambda t, n, s: f"{n} [{clock(t)}]: {s}\n"),
    "stamp-first.txt": lines(lambda t, n, s: f"[{full(t)}] {n}: {s}\n"),
    "word.txt": lines(lambda t, n, s: f"{full(t)} {n}\n{s}\n"),
    "name-above.txt": lines(lambda t, n, s: f"{n}\n{clock(t)}\n{s}\n\n"),
    "old-teams.txt": lines(
        lambda t, n, s: f"0:{t // 60}:{t % 60}.0 --> 0:{t // 60}:{t % 60}.900\n{n}\n{s}\n"
    ),
    "meet.md": lines(
        lambda t, n, s: f"### {full(t)}\n\n**{n}:** {s}\n\n",
        below="### Transcription ended after 00:02:00\n",
    ),
    "page.html": lines(lambda t, n, s: f"<p><b>{n}</b> {clock(t)}<br>{s}</p>"),
    "whisperx.json": json.dumps(
        {
            "word_segments": [{"word": w, "start": 0} for *_, s in MEETING for w in s.split()],
            "segments": records(lambda t, n, s: {"start": t, "text": s, "speaker": n}),
        }
    ),
    "milliseconds.json": json.dumps(
        {"utterances": records(lambda t, n, s: {"start": t * 1000, "text": s, "speaker": n})}
    ),
    "table.csv": lines(
        lambda t, n, s: f'{n},{full(t)},"{s.replace(chr(34), chr(34) * 2)}"\n',
        "Speaker Name,Start Time,Text\n",
    ),
}
SNIPPETS = records(lambda t, n, s: {"text": s, "start": t, "duration": 20})
UNNAMED = {
    "clock.ttml": ttml(lambda t: f'begin="{full(t)}.000" end="{full(t + 9)}:12"'),
    "ticks.xml": ttml(lambda t: f'begin="{t}000t" dur="9s"', "2006/10/ttaf1"),
    "sami.smi": lines(lambda t, n, s: f"<SYNC Start={t}000><P>{s}\n", "<SAMI><BODY>", "</BODY>"),
    "no-header.tsv": lines(lambda t, n, s: f"{full(t)}\t{full(t + 9)}\t{s}\n"),
    "centiseconds.json": json.dumps(
        records(lambda t, n, s: {"t0": t * 100, "t1": t * 100 + 300, "text": s})
    ),
    "google.json": json.dumps(
        {
            "results": [
                {
                    "alternatives": [
                        {
                            "words": [
                                {"startTime": {"seconds": str(t)}, "word": w}
                                for t, _, s in part
                                for w in s.split()
                            ]
                        }
                    ]
                }
                for part in (MEETING[:3], MEETING[3:], MEETING)
            ]
        }
    ),
    "amazon.json": json.dumps(
        {
            "items": [
                record
                for t, _, s in MEETING
                for record in words(
                    t, s, lambda at, word: {"start_time": at, "alternatives": [{"content": word}]}
                )
            ]
        }
    ),
    "youtube.sbv": lines(lambda t, n, s: f"{full(t)[1:]}.000,{full(t + 20)[1:]}.000\n{s}\n\n"),
    "panel.txt": lines(lambda t, n, s: f"{clock(t)}\n{s}\n"),
    "panel-spelled.txt": lines(lambda t, n, s: f"{clock(t)}\n{spelled(t)}\n{s}\n"),
    "panel-joined.txt": lines(lambda t, n, s: f"{clock(t)}{spelled(t)}{s}\n"),
    "panel-inline.txt": lines(lambda t, n, s: f"{clock(t)} {s}\n"),
    "whisper.txt": lines(lambda t, n, s: f"[{full(t)[3:]}.000 --> {full(t + 9)[3:]}.000]  {s}\n"),
    "faster-whisper.txt": lines(lambda t, n, s: f"[{t}.00s -> {t + 9}.00s] {s}\n"),
    "whisper.tsv": lines(lambda t, n, s: f"{t}000\t{t + 9}000\t{s}\n", "start\tend\ttext\n"),
    "whisper.json": json.dumps(
        {"text": "All.", "segments": records(lambda t, n, s: {"start": t, "text": f" {s}"})}
    ),
    "whisper-cpp.json": json.dumps(
        {
            "transcription": records(
                lambda t, n, s: {"timestamps": {"from": f"{full(t)},000", "to": ""}, "text": s}
            )
        }
    ),
    "pipeline.json": json.dumps(
        {"text": "All.", "chunks": records(lambda t, n, s: {"timestamp": [t, None], "text": s})}
    ),
    "json3.json": json.dumps(
        {"events": records(lambda t, n, s: {"tStartMs": t * 1000, "segs": [{"utf8": s}]})}
    ),
    "snippets.json": json.dumps(SNIPPETS),
    "snippets.jsonl": "\n".join(map(json.dumps, SNIPPETS)),
    "snippets.txt": repr(SNIPPETS),
    "triples.json": json.dumps(records(lambda t, n, s: [s, t, 20])),
}


def cues(document):
    starts = [document.text.index(said) for *_, said in MEETING]
    parts = [excerpt(document, start, start + 1) for start in starts]
    return [(part.time, part._anchors[0].speaker) for part in parts]


@pytest.mark.parametrize("name", NAMED | UNNAMED)
@pytest.mark.parametrize("headings", [True, False])
def test_every_program(name, headings):
    document = toc.read((NAMED | UNNAMED)[name].encode(), name=name, headings=headings)
    assert document.text.split() == " ".join(said for *_, said in MEETING).split()
    assert cues(document) == [(time, who if name in NAMED else None) for time, who, _ in MEETING]
    assert any("times of day" in w for w in document.warnings) == (
        name.startswith("zoom") and name.endswith(".txt")
    )


def test_teams_in_word_and_otter_in_pdf():
    word = docx.Document()
    for text in ("Flood meeting", "June 3, 2026, 4:00PM", "2m 5s", f"{ANN} started transcription"):
        word.add_paragraph(text)
    for time, who, said in MEETING:
        word.add_paragraph(f"\n{who}   {clock(time)}\n{said}")
    word.save(packed := io.BytesIO())
    printed = pdf([[line(text) for t, n, s in MEETING for text in (f"{n} {clock(t)}", s)]])
    for document in (toc.read(packed.getvalue()), toc.read(printed)):
        assert cues(document) == [cue[:2] for cue in MEETING]
        assert ANN not in document.text
    assert toc.read(printed).page == 1
    teams = toc.read(packed.getvalue())
    assert (teams.title, teams.text[:22]) == ("Flood meeting", "June 3, 2026, 4:00PM\n\n")


@pytest.mark.parametrize("label", ["Chapter {}: ", ""])
@pytest.mark.parametrize("layout", ["{0}\n{2}\n", "{0}{1}{2}\n", "{0}\n{1}\n{2}\n"])
def test_youtubes_chapters_are_sections(label, layout):
    chapters = {0: "Rain", 42: "Levees hold", 84: "Sand"}
    above = {t: f"{label.format(t // 42 + 1)}{title}\n" for t, title in chapters.items()}
    text = lines(lambda t, n, s: above.get(t, "") + layout.format(clock(t), spelled(t), s))
    found = read(text, ".txt").children
    assert {node.time: node.title for node in found} == chapters
    assert " ".join(node.text for node in found).split() == " ".join(c[2] for c in MEETING).split()


def test_a_spelled_second_takes_no_letter_of_the_speech():
    text = "0:011 secondso it rains\n0:033 secondsand it floods"
    assert read(text, ".txt").text == "so it rains and it floods"


def test_a_transcript_keeps_the_headings_that_it_marks():
    text = lines(lambda t, n, s: f"{f'## Part {t}' * (t % 63 == 0)}\n\n[{clock(t)}] {s}\n\n")
    document = read(text, ".md")
    assert [(node.title, node.time) for node in document.children] == [
        ("Part 0", 0),
        ("Part 63", 63),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "09:00 Welcome\n10:30 Coffee break\n11:00 Rivers\n12:30 Lunch",
        "\n\n".join(f"{c}:{v} {PROSE}" for c in (1, 2, 3) for v in range(1, 30)),
        f"0:10 Rain\n0:20 Flood\n0:30 Silt\n\n{' '.join([PROSE] * 40)}",
        "1.2 -> 1.3 adds gauges\n1.3 -> 1.4 adds levees",
        f"Note: {PROSE}\n\n" * 9,
        "".join(f"Term{n}: {PROSE}\n\n" for n in range(9)),
    ],
    ids=["timetable", "verses", "chapter marks", "versions", "notes", "glossary"],
)
def test_other_text_with_times_or_labels_is_kept_as_it_is(text):
    document = read(text, ".txt")
    assert (document.text.split(), document.time) == (text.split(), None)


def speakers(*texts):
    document = read(subtitles(*((n, n + 1, text) for n, text in enumerate(texts))), ".vtt")
    return [turn["speaker"] for turn in document.to_dict().get("turns", [])], document.text


def test_labels_that_come_only_where_the_speaker_changes():
    said = ["PROFESSOR: Rivers", "flow down", "to the sea.", "AUDIENCE: Why?", "PROFESSOR: Well,"]
    assert speakers(*said, "one reason: weight", "pulls them.", ">> Oh.") == (
        ["PROFESSOR", "AUDIENCE", "PROFESSOR", None],
        "Rivers flow down to the sea.\n\nWhy?\n\nWell, one reason: weight pulls them.\n\nOh.",
    )
    assert speakers("Remember: rain", "falls", "and", "runs.", "Remember: silt", "stays.")[0] == []


def test_any_name_that_a_meeting_allows():
    names = ["ann's iPad", "Lee, Bo (he/him)", "Prof. Ng | ACME", "田中", "15550100"]
    found, text = speakers(*(f"{name}: Line {n}." for n, name in enumerate(names * 2)))
    assert (found, text.split()) == (names * 2, [w for n in range(10) for w in ("Line", f"{n}.")])


def test_two_voices_in_one_cue():
    assert speakers("<v Ann &amp; Co>Yes?</v>\n<v Bo>No.") == (["Ann & Co", "Bo"], "Yes?\n\nNo.")


@pytest.mark.parametrize("suffix", [".txt", ".md"])
def test_an_interview_has_speakers_without_times(suffix):
    text = "".join(f"{ANN}: Is it day {n}?\n\n{BO}: It is.\n\n" for n in range(4))
    document = read(text, suffix)
    assert ANN not in document.text
    assert toc.export(document, "document").decode().replace("**", "").split() == text.split()


def test_speakers_are_shown_in_every_export_and_survive_the_json():
    document = read(NAMED["zoom.vtt"].replace(BO, "<Bo> *2*".replace("<Bo>", "B&amp;o")), ".vtt")
    again = toc.read(toc.export(document, "json"), name="a.json")
    assert again.to_dict() == document.to_dict()
    assert "<b>B&amp;o *2*:</b> See you" in toc.export(again, "html").decode()
    assert f'**{ANN}:** "Then we' in toc.export(again, "document").decode().replace("\\", "")


def test_sentences_of_a_long_turn_have_times_of_their_own():
    document = read(
        f"{ANN}  0:00\n{' '.join(f'{PROSE[:-1]} {n}.' for n in range(5))}\n\n{BO}  1:40\nYes.",
        ".txt",
    )
    fourth = document.text.index("2.") + 3
    assert excerpt(document, fourth, fourth + 1).time == pytest.approx(60, abs=1)


def test_turns_under_one_stamp_share_its_span():
    turns = "".join(f"{name}: {PROSE[:-1]} {n}.\n" for n, name in enumerate([ANN, BO] * 2))
    document = read(f"00:00:00\n{turns}00:01:00\n{ANN}: Yes.", ".txt")
    times = [turn["time"] for turn in document.to_dict()["turns"]]
    assert times == pytest.approx([0, 15, 30, 45, 60], abs=1)


@pytest.mark.parametrize(
    "loop",
    [
        ["Thanks for watching!"] * 20,
        ["Thanks for", "watching!"] * 20,
        ["Thanks for watching! " * 20],
    ],
    ids=["line", "two lines", "within a line"],
)
def test_a_recognizers_loop_is_kept_once_with_a_warning(loop):
    said = ["It rains.", *loop, "It floods."]
    document = read(subtitles(*((n, n + 1, text) for n, text in enumerate(said))), ".vtt")
    assert document.text == "It rains. Thanks for watching! It floods."
    assert "From 0:01, file.vtt says “Thanks for watching!” 20 times" in document.warnings[0]


def test_everyone_may_say_goodbye():
    assert speakers(*(f"<v Guest {n}>Bye." for n in range(9)))[1].split() == ["Bye."] * 9


def test_a_record_with_a_broken_time_is_named():
    with pytest.raises(InputError, match=r"Cue 2 of file\.tsv starts at 'soon'"):
        read("start\ttext\n0\tOne\nsoon\tTwo", ".tsv")


@pytest.mark.parametrize("time", ["1736000000", "2025-03-10 14:00", "10 March 2025"])
def test_dated_reviews_are_no_transcript(time):
    with pytest.raises(InputError, match="If it holds reviews"):
        read(f"time,text\n{time},Good soup.", ".csv")


@pytest.mark.parametrize(
    "table", ["Hour,Review\n14:00:05,The soup was very good today", "time,value\n1,20\n2,21"]
)
def test_other_tables_with_times_are_no_transcript(table):
    with pytest.raises(InputError, match="is a table"):
        read(table, ".csv")


def test_a_few_short_cues_are_in_seconds():
    assert read("start\ttext\n10\tYes.\n20\tNo.\n30\tWhy?", ".tsv").time == 10


def test_nodes_with_times_are_still_a_tree():
    nodes = [{"title": "Rain", "text": "a", "time": 0}, {"title": "Silt", "text": "b", "time": 9}]
    assert outline(read(json.dumps(nodes), ".json")) == ["Rain", "Silt"]
    untitled = [{"id": n, "text": "a", "time": 9 * n} for n in range(2)]
    assert [node.time for node in read(json.dumps(untitled), ".json").children] == [0, 9]
