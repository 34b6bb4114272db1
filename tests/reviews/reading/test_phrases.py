import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.reviews._reading.phrases import split_phrases
from core.text.tokens import words

PHRASES = [
    *("fast focus", "no wifi", "3.5 inch screen", "costs $1,200", "work/life balance", "Wi-Fi"),
    *("crème brûlée", "быстрая доставка", "电池耐用", "سريع", "अच्छा खाना", "24/7 support"),
    *("apps (maps, mail)", "made in the U.S.A", "4G", "C++ support", "Mr. Coffee", "it's small"),
]
LISTS = {
    "commas": ", ".join,
    "commas with no space": lambda items: ",".join(f"{item} " for item in items),
    "semicolons": "; ".join,
    "bars": " | ".join,
    "lines": "\n".join,
    "written line ends": "\\n".join,
    "sentences": lambda items: " ".join(f"{item}!" for item in items),
    "dashes": lambda items: "\n".join(f"- {item}" for item in items),
    "dashes on one line": lambda items: " ".join(f"- {item}" for item in items),
    "bullets": lambda items: " ".join(f"• {item}" for item in items),
    "numbered lines": lambda items: "\n".join(f"{n}. {item}" for n, item in enumerate(items, 1)),
    "numbers on one line": lambda items: " ".join(f"{n}) {x}" for n, x in enumerate(items, 1)),
    "letters": lambda items: " ".join(f"{n}) {x}" for n, x in zip("abcde", items, strict=False)),
    "a last and": lambda items: ", and ".join(items),
    "HTML": lambda items: "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>",
    "a Python list": repr,
    "a list": list,
}


@pytest.mark.parametrize("style", LISTS)
@settings(max_examples=20)
@given(items=st.lists(st.sampled_from(PHRASES), min_size=1, max_size=5, unique=True))
def test_a_list_gives_its_phrases_however_it_is_typed(style, items):
    assert split_phrases(LISTS[style](items), "+") == items


@given(st.text(), st.sampled_from(["+", "-", None]))
def test_any_text_gives_distinct_trimmed_phrases_that_hold_a_word(text, polarity):
    phrases = split_phrases(text, polarity)
    assert len({phrase.casefold() for phrase in phrases}) == len(phrases)
    assert all(words(phrase) and phrase == phrase.strip() for phrase in phrases)


@given(st.lists(st.text(st.characters(categories=["Lo"]), min_size=5), min_size=1))
def test_words_in_every_script_survive(items):
    assert split_phrases(", ".join(items), None) == list(dict.fromkeys(items))


@pytest.mark.parametrize(
    "cell",
    [
        *("None", "N/A", "n.a.", "none so far", "Nothing really bad!", "No cons", "-", "?", "0"),
        *("I can't think of any", "no problems", "See review", "same as above", "нет", "无", "[]"),
        *("idk", "I don't know", "Not sure yet", "no idea", "No comment", "Nothing to add"),
        *("All good!", "Everything was perfect", "We loved it all", "Nothing, it was all great"),
        *("Nothing everything was fine", "There was nothing we didn't like", "Nothing to improve"),
        *("I wouldn't change a thing", "Keep up the good work", "Too early to tell", "ok"),
        *("Alles super", "Keine Ahnung", "Rien à signaler", "Todo perfecto", "Всё понравилось"),
        *("N/A - all good", "Nothing at all, thanks!", "I liked all of it", "Nothing stood out"),
        *("特にありません", "不知道"),
    ],
)
def test_a_way_to_say_nothing_is_no_con(cell):
    assert split_phrases(cell, "-") == []


@pytest.mark.parametrize(
    ("cell", "polarity"),
    [
        ("no wifi", "-"),
        ("nothing works", "-"),
        ("none of the buttons work", "-"),
        ("no problems", "+"),
        ("not big", "-"),
        ("not good", "-"),
        ("nothing was good", "-"),
        ("too nice", "-"),
        ("would not stay", "-"),
        ("not worth it", "-"),
        ("not sure the lock works", "-"),
        ("everything was dirty", "-"),
        ("everything was perfect", "+"),
        ("-5 degrees rating", "+"),
        ("No.1 in class", "+"),
        ("1,2 GHz", "+"),
        ("battery - too short", "-"),
        ("R", None),
    ],
)
def test_a_phrase_that_looks_empty_or_like_a_list_stays_whole(cell, polarity):
    assert split_phrases(cell, polarity) == [cell]


@pytest.mark.parametrize("cell", ["Everything was terrible", "Nothing was good", "I hated it"])
def test_blame_of_everything_is_no_pro(cell):
    assert split_phrases(cell, "+") == []


def test_a_phrase_is_listed_once():
    assert split_phrases("Fast, fast, FAST, cheap", "+") == ["Fast", "cheap"]
