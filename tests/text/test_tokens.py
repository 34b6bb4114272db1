import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.english import tag
from core.text.tokens import (
    sentence_spans,
    stem,
    tokenize,
    whole_words,
    word_count,
    word_tokens,
    words,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It’s well-made!", ["it's", "well", "made"]),
        ("Хороший телефон", ["хороший", "телефон"]),
        ("बहुत अच्छा", ["बहुत", "अच्छा"]),
        ("电池 ok", ["电", "池", "ok"]),
    ],
)
def test_words_survive_in_every_script(text, expected):
    assert words(text) == expected


@given(st.text("aZ9' _-."))
def test_the_shortcut_for_ascii_finds_the_same_words(text):
    assert [*words(text), "é"] == words(f"{text} é")


def test_tokens_part_clitics_and_keep_names_and_numbers():
    tokens = [token.text for token in tokenize("C++ doesn't cost $1,200.50 worst-case.")]
    assert tokens == ["C++", "does", "n't", "cost", "$", "1,200.50", "worst-case", "."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("iPhone的电池续航很好", "iPhone 的 电池 续航 很好"),
        ("バッテリーがすぐ切れる", "バッテリー が すぐ 切れる"),
        ("อาหารอร่อยมาก", "อาหาร อร่อย มาก"),
    ],
)
def test_scripts_without_spaces_have_whole_words(text, expected):
    for split in (tokenize, whole_words):
        assert [token.text for token in split(text)] == expected.split()


@given(st.text() | st.text("电池𠮷がーバก้ a'。"))
def test_tokens_point_at_their_text(text):
    for token in tokenize(text) + word_tokens(text) + whole_words(text):
        assert text[token.start : token.end] == token.text


def test_stems_and_tags_need_no_download():
    assert stem("Batteries") == stem("battery")
    assert tag(["The", "screen", "is", "bright"]) == ["DT", "NN", "VBZ", "JJ"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Dr. Lee, e.g. today. Then\nrest.", ["Ask Dr. Lee, e.g. today.", "Then\nrest."]),
        ("no full stop\n \nnor here", ["no full stop", "nor here"]),
        ("电池很好。屏幕太小！", ["电池很好。", "屏幕太小！"]),
        ("电池很好!屏幕呢?不行", ["电池很好!", "屏幕呢?", "不行"]),
        ("「すごい！」と言った。次です。", ["「すごい！」と言った。", "次です。"]),
        ("खाना अच्छा था। सेवा धीमी थी।", ["खाना अच्छा था।", "सेवा धीमी थी।"]),
    ],
)
def test_sentences(text, expected):
    assert [text[start:end] for start, end in sentence_spans(text)] == expected


@given(st.text("ab .?\n。」)电と"))
def test_sentences_hold_all_the_text(text):
    joined = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(joined.split()) == "".join(text.split())


@pytest.mark.parametrize(("text", "count"), [("", 0), (" x  y\n\tz ", 3), ("电池 ok", 3)])
def test_words_are_counted(text, count):
    assert word_count(text) == count
