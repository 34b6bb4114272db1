"""What a line says of being a heading: its label, such as "Chapter IV", and its wording."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

PART, CHAPTER, SECTION = 1, 2, 3

_DIVISIONS = {
    **dict.fromkeys(("volume", "tome", "том"), PART - 2),
    **dict.fromkeys(("book", "livre", "buch", "libro", "книга"), PART - 1),
    **dict.fromkeys(("part", "act", "unit", "partie", "teil", "parte", "часть"), PART),
    **dict.fromkeys(
        ("chapter", "appendix", "annex", "lecture", "lesson", "letter", "canto", "stave"), CHAPTER
    ),
    **dict.fromkeys(
        ("chapitre", "kapitel", "capítulo", "capitolo", "hoofdstuk", "глава", "anhang"), CHAPTER
    ),
    **dict.fromkeys(("section", "scene", "article"), SECTION),
}
_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {
    word: value * step
    for words, first, step in ((_CARDINALS, 1, 1), (_ORDINALS, 1, 1), (_TENS, 2, 10))
    for value, word in enumerate(words.split(), first)
}
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SPELLED = rf"(?:{_TENS.replace(' ', '|')})[- ](?:{'|'.join(_CARDINALS.split()[:9])})"
_SPELLED += "|" + "|".join(_WORD_VALUES)
_AFTER_LABEL = r"(?:\s*[.:)]?\s*[-–—]+\s+|\s*[.:)–—]+(?!\d)\s*|\s+|$)"
_NAMED = re.compile(
    rf"(?P<word>{'|'.join(_DIVISIONS)})\s+(?:the\s+)?"
    rf"(?P<number>\d{{1,3}}(?:\.\d{{1,3}})*|{_SPELLED}|{_ROMAN}|[A-Z])\b{_AFTER_LABEL}",
    re.IGNORECASE,
)
_BARE = re.compile(
    rf"(?:§\s*)?(?P<number>(?:\d{{1,3}}|[A-Z](?=\.\d))(?:\.\d{{1,3}})*|(?:{_ROMAN}|[A-Z])(?=\.|$))"
    + _AFTER_LABEL
)
_HAN = re.compile(r"第\s*(?P<number>[\d一二三四五六七八九十百]{1,6})\s*(?P<word>[部章节節])\s*")
_HAN_DIVISIONS = {"部": PART, "章": CHAPTER, "节": SECTION, "節": SECTION}
# Any words may stand before a number: "Step 4:", "(4)", "Q4.", "Day two –", "2nd law:", "第4步".
_ANY_ORDINAL = re.compile(
    r"(?P<stem>(?:[^\W\d_]+\.? ){0,2}?[#№§(\[]? ?|[^\W\d_]{1,2})"
    r"(?P<number>\d{1,3}(?:[.-]\d{1,3})*|[①-⑳]|(?<=第)[一二三四五六七八九十]+"
    rf"|(?<!\w)(?i:{_SPELLED}|{_ROMAN}|[a-z])(?<=\w)\b)"
    r"(?:(?P<mark>(?:(?:st|nd|rd|th) \w+|[a-z]|[一-鿿]{1,2}| of \d+|/\d+)?"
    r"(?:[)\]]:?|\.(?= )| ?[:：、|–—](?!\d)| - ))| ) *(?=\S)"
)
_WORD = re.compile(r"[^\W_]+")


class HeadingLabel(NamedTuple):
    """`style` is the division's word, or for a bare number "1", "I" or "A"."""

    style: str
    numbers: tuple[int, ...]
    level: int
    title: str

    @property
    def is_named(self) -> bool:
        return self.style not in ("1", "I", "A")


class Ordinal(NamedTuple):
    """What may be a label. It is one if other headings count on with the same `stem`."""

    stem: str
    number: str
    is_set_off: bool  # by a bracket or a mark
    title: str

    @property
    def is_first(self) -> bool:
        return self.number.lower() in ("0", "1", "01", "a", "i", "one", "first", "①", "一")


def find_ordinal(line: str) -> Ordinal | None:
    if not (match := _ANY_ORDINAL.match(line)):
        return None
    is_set_off = bool(match["mark"]) or "①" <= match["number"] <= "⑳"
    return Ordinal(match["stem"].casefold(), match["number"], is_set_off, line[match.end() :])


def find_label(line: str) -> HeadingLabel | None:
    if match := _NAMED.match(line):
        word, number = match["word"].lower(), match["number"]
        lettered = word in ("appendix", "annex", "anhang") and len(number) == 1
        numbers = _numbers(number.upper(), roman=not lettered)
        level = _DIVISIONS.get(word, CHAPTER) + len(numbers) - 1
        return HeadingLabel(word, numbers, level, line[match.end() :])
    if match := _BARE.match(line):
        number = match["number"]
        roman = re.fullmatch(_ROMAN, number) is not None and number not in ("C", "L")
        style = "1" if number[0].isdigit() else "I" if roman else "A"
        numbers = _numbers(number, roman=roman)
        if len(numbers) > 1 and numbers[-1] == 0:  # 2.0 is chapter 2
            numbers = numbers[:-1]
        return HeadingLabel(style, numbers, CHAPTER + len(numbers) - 1, line[match.end() :])
    if match := _HAN.match(line):
        return HeadingLabel(match["word"], (), _HAN_DIVISIONS[match["word"]], line[match.end() :])
    return None


def is_split_label(line: str, after: str) -> bool:
    """Whether the lines are "CHAPTER" and "TWO"."""
    label = find_label(f"{line} {after}") if line.lower() in _DIVISIONS else None
    return label is not None and not label.title


def heading_key(title: str) -> str:
    """What a heading has in common with its entry in a list of contents."""
    title = title.strip()
    label = find_label(title)
    return " ".join(_WORD.findall((label.title if label and label.title else title).casefold()))


def spelled_out_in(title: str, lines: Sequence[str]) -> int:
    """How many of the first lines make up `title`, its label aside. 0 if they say otherwise."""
    wanted = _spellings(title)
    for count in range(1, len(lines) + 1):
        if wanted & _spellings(" ".join(lines[:count])):
            return count
    return 0


def _spellings(title: str) -> set[str]:
    whole = "".join(_WORD.findall(normalize("NFKC", title).casefold()))
    return {whole, heading_key(title).replace(" ", "")} - {""}


def _numbers(number: str, roman: bool) -> tuple[int, ...]:
    return tuple(_value(part, roman) for part in number.split("."))


def _value(part: str, roman: bool) -> int:
    if part.isdigit():
        return int(part)
    if roman and set(part) <= _ROMAN_VALUES.keys():
        values = [_ROMAN_VALUES[letter] for letter in part]
        return sum(
            -v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)
        )
    if len(part) == 1:
        return ord(part) - ord("A") + 1
    return sum(_WORD_VALUES.get(word, 0) for word in _WORD.findall(part.lower()))


# Whether a line reads as a title or as prose

_USUAL_TITLES = re.compile(
    r"abstract|preface|foreword|prologue|introduction|(executive)?summary|conclusions?|epilogue"
    r"|afterword|acknowledge?ments?|(normative|informative)?references|bibliography|glossary"
    r"|appendix|index|bibliographic(al)?notes?"
)


def ends_sentence(text: str, marks: str = ".!?:…。！？") -> bool:
    return text.rstrip("\"'”’»)]_* \t").endswith(tuple(marks))


def is_titular(title: str) -> bool:
    """Whether the words read as a title rather than as a sentence, or the start of one."""
    words = title.split()
    if not any(map(str.isalpha, title)) or title[0].islower() or title.endswith(":"):
        return False
    if title[0] in "$#|>-−+" or (title[0] in "\"'“‘«—" and ends_sentence(title)):
        return False
    if all(not word[0].islower() for word in words if len(word) > 4) and len(words) > 1:
        return title.isupper() or not ends_sentence(title, ".!") or not words[-1][0].islower()
    return len(words) <= 12 and (len(words) == 1 or not ends_sentence(title, ".!。"))


def is_usual_title(text: str) -> bool:
    """A name that only a heading has, even as P R E F A C E."""
    letters = text.lower().replace(" ", "").rstrip(".")
    return not text.islower() and _USUAL_TITLES.fullmatch(letters) is not None
