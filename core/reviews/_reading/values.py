"""Cleaning a cell of what its author did not type: the marks of spreadsheets and of sites."""

import html
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from core.text.formatting import unescape_formula

NO_RESULT = "#UNCOMPUTED!"  # stands for a formula that was saved without its result

_MISSING = frozenset(["", "-", "--", "–", "—", "?", "n/a", "na", "nan", "none", "null", "nat"])
_SPREADSHEET_ERROR = re.compile(
    r"#(?:N/A|NV|NAME\?|GETTING_DATA|DIV/0!|(?:VALUE|REF|NUM|NULL|ERROR|SPILL|CALC|FIELD|BLOCKED|"
    r"CONNECT|BUSY|UNKNOWN|PYTHON|EXTERNAL|TIMEOUT|WERT|BEZUG|VALEUR|¡VALOR|¡REF)!)|Err:5\d\d"
)
_ESCAPED_CONTROL = re.compile(r"_x(00[01][\dA-F])_")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b\xad]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\u2028\u2029]")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});")
_HTML_BREAK = re.compile(r"</?(?:br|li|ul|ol|p)\s*/?>", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_GUARDED = re.compile(r'="([^"]*)"')
_MARKED_CELL = re.compile("~(?:[ #=']|Err:)")
_PRINTABLE = bytes(range(ord(" "), ord("~") + 1))
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


def clean(text: str) -> str:
    """The text without what nobody typed: control characters, hard spaces, split accents."""
    if "_x00" in text:  # a workbook's escapes, which other programs pass on
        text = _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), text)
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text)).replace("\xa0", " ")
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text)).strip()


def are_plain(cells: Iterable[Any]) -> bool:
    """Whether all are text with nothing to clean or to unguard, and no error, as most are."""
    try:
        text = "~".join(["", *cells])
    except TypeError:
        return False
    is_ordinary = text.isascii() and not text.encode().translate(None, _PRINTABLE)
    return is_ordinary and "_x00" not in text and ";'" not in text and not _MARKED_CELL.search(text)


def has_html(text: str) -> bool:
    return _HTML_BREAK.search(text) is not None or _ENTITY.search(text) is not None


def without_html(text: str) -> str:
    """Line breaks and entities, as scrapers leave them. Other tags may be the author's own."""
    if "<" not in text and "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _HTML_BREAK.sub("\n", text))


def unguarded(text: str) -> str:
    """Exports write ="007" and '-5 so that a spreadsheet leaves the value alone."""
    guarded = _GUARDED.fullmatch(text) if text[:1] == "=" else None
    return guarded[1] if guarded else unescape_formula(text)


def is_rounded(text: str) -> bool:
    """Whether a spreadsheet took a long id for a number, and wrote 1.23457E+11."""
    return _ROUNDED.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    return len(text) < 5 and text.lower() in _MISSING


def is_spreadsheet_error(text: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


# What a site wrote into a review's box

_LONGEST_PLACEHOLDER = 200  # characters
_PLACEHOLDER = re.compile(
    r"""
    (there\ (are|is)\ |this\ review\ has\ )?no\ (written\ )?(comments?|review(\ text)?|text|answer)
      \ (available|provided|given|left|entered)(\ (for|with)\ this\ \w+)?
    | (this\ review\ has|there\ are)\ no\ comments? | no\ (review\ text|written\ review)
    | (the|this)\ (user|guest|reviewer|customer|buyer|respondent)\ (did(n['’]|\ no)t|has\ not)
      \ (leave|left|write|written|provide)\ (a|any)\ (written\ )?(comments?|review|feedback|text)
      (,?\ and\ has\ left\ just\ a\ rating)?
    | respondent\ skipped\ this\ question | rating\ only | (?<=\[)(deleted|removed)
    | this\ (review|comment)\ (has\ been|was|is)\ (hidden|removed|deleted)(\ (because|by|as|for).*)?
    | .*+(?<=\bthis\ is\ an\ automated\ posting)
    | (für|zu)\ diese[rn]?\ bewertung\ .*keine\ kommentare.*
    | (aucun\ commentaire|il\ n['’]y\ a\ pas\ de\ commentaire).*\ (disponible|pour\ cette).*
    | (no\ hay\ comentarios|não\ há\ comentários|non\ ci\ sono\ commenti)\ (dispon|p[ae]ra?\ ).*
    | esta\ entrada\ no\ tiene\ comentarios
    | [此该]?用户(没有|未)(及时)?(填写|做出|作出)?(评价|评论).* | .*+(?<=系统默认好评)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TRANSLATION = re.compile(
    r"[(（](?=[^()（）]{0,30}google)[^()（）]{0,30}"
    r"(?:translat|tradu|tradot|übersetz|vertaal|перев|翻[訳译譯]|번역|terjemah|tłumacz|çevr|översat)"
    r"[^()（）]{0,30}[)）]",
    re.IGNORECASE,
)
_ORIGINAL = re.compile(
    r"[(（](?:(?:texto |testo |wersja )?or[iy][gj]in\w+(?: text)?|\w+ d['’]origine|оригинал|原文|"
    r"原始評論|원[본문]|asli)[)）]",
    re.IGNORECASE,
)
_MORE = r"(?:(?:read|see|show|view) (?:the )?)?(?:more|full review)|continue reading"
_CONTROLS = re.compile(
    r"\AThe media could not be loaded\.\s*|READ MORE\Z"
    rf"|(?:(?<=…)|(?<=\.\.\.))\s*[\[(]?(?!more\Z)(?i:{_MORE})[\])]?\Z"  # "...more" may be typed
    r"|(?:(?<=[.!?])\s*|\n)(?:Read|See|Show) (?:[Mm]ore|[Ll]ess|[Ff]ull [Rr]eview)\Z"
)
_CONTROL_ENDS = ("more", "less", "review", "reading")
# A page may hold a review twice: cut short above its button, and whole but hidden.
_CUT_AND_WHOLE = re.compile(rf"(.{{20}}).*?(?:…|\.\.\.)\s*(?i:{_MORE})\s*(?=\1)", re.DOTALL)
_BB_BLOCKS = r"h[1-6]|o?list|[ou]l|li|\*|quote|code|table|t[rdh]|hr|p|center"
_BB_CODE = re.compile(
    r"\[(img|previewyoutube)\b[^\[\]]*\][^\[\]]*\[/\1\]"
    rf"|(?P<block>(?:\[/?(?:{_BB_BLOCKS})(?:[= ][^\[\]]*=[^\[\]]*|=[^\[\]]*)?\]\s*)+)"
    r"|\[/?(?:[bius]|strike|spoiler|noparse|url|colou?r|size|font)(?:=[^\[\]]*)?\]",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    """Such as "There are no comments available for this review"."""
    if len(text) > _LONGEST_PLACEHOLDER:
        return False
    inner = text.rstrip(".!。！])")
    return _PLACEHOLDER.fullmatch(inner, int(inner[:1] in "[(")) is not None


def without_controls(text: str) -> str:
    """Without the labels of the page's buttons and players, which scrapers copy too."""
    if ("..." in text or "…" in text) and (cut := _CUT_AND_WHOLE.match(text)):
        text = text[cut.end() :]
    has_any = text.startswith("The media") or text[-9:].lower().rstrip("])").endswith(_CONTROL_ENDS)
    return _CONTROLS.sub("", text).strip() if has_any else text


def without_bbcode(text: str) -> str:
    """The markup of Steam and of forums. With no closing tag, brackets are the author's own."""
    if "[/" not in text and "[*]" not in text:
        return text
    plain = _BB_CODE.sub(lambda tag: "\n" if tag["block"] else "", text)
    return "\n".join(filter(None, map(str.strip, plain.split("\n"))))


def split_translation(text: str) -> tuple[str, str] | None:
    """Google's translation and the original, whichever comes first, without their markers."""
    marker = _TRANSLATION.search(text) if "google" in text.lower() else None
    if marker is None:
        return None
    translation, *after = _ORIGINAL.split(text[marker.end() :], maxsplit=1)
    original = "".join([_ORIGINAL.sub("", text[: marker.start()]), *after]).strip()
    return (translation.strip(), original) if translation.strip() else (original, "")
