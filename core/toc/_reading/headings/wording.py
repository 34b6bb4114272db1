"""Whether a line reads as a title or as prose."""

import re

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
