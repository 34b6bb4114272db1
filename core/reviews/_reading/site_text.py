"""What a site wrote into a review's box, and its author did not."""

import re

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
    marker = _TRANSLATION.search(text) if "(" in text or "（" in text else None
    if marker is None:
        return None
    translation, *after = _ORIGINAL.split(text[marker.end() :], maxsplit=1)
    original = "".join([_ORIGINAL.sub("", text[: marker.start()]), *after]).strip()
    return (translation.strip(), original) if translation.strip() else (original, "")
