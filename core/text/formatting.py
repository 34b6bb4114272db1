"""Text for output: users' words kept from being read as markup, and numbers in words."""

import re

_MARKDOWN_ANYWHERE = re.compile(r"[\\`*_\[\]<>$~|&#{}@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_MARKDOWN_AT_LINE_START = re.compile(
    r"^([ \t]*\d*)((?<!\d)[-+=]|(?<=\d)[.)](?=\s|$))", re.MULTILINE
)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_FORMULA = r"""(?:[^\S\t\r\n]|["\ufeff\u200b])*+[-=+@－＝＋＠]"""
_OPENING_FORMULA = re.compile(rf"{_FORMULA}\s*\S")
# A spreadsheet that expects semicolons heeds no quotation mark after a comma. It starts a cell at
# each semicolon or line inside ours, and so quoting would not be enough.
_BEFORE_A_FORMULA = re.compile(rf"[;\t\r\n](?={_FORMULA})")
_GUARD = re.compile(rf"(?:\A|(?<=[;\t\r\n]))'(?={_FORMULA})")


def escape_markdown(text: str) -> str:
    """Markdown that shows `text` as typed: no emphasis, maths, links, images, lists or code."""
    escaped = _MARKDOWN_ANYWHERE.sub(r"\\\g<0>", _INDENT.sub("", text))
    return _MARKDOWN_AT_LINE_START.sub(r"\1\\\2", escaped)


def escape_formula(cell: str) -> str:
    """A CSV cell that a spreadsheet shows and does not compute, whatever separator it expects."""
    guarded = _BEFORE_A_FORMULA.sub(r"\g<0>'", cell)
    return f"'{guarded}" if _OPENING_FORMULA.match(cell) else guarded


def unescape_formula(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell


def shortened(text: str, longest: int) -> str:
    return text[:longest] + "…" * (len(text) > longest)


def percent(share: float) -> str:
    """Rounded so that a rare thing never reads as 0%, nor a common one as 100%."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    """For nouns whose plural only adds an s."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
