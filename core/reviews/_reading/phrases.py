"""Phrase lists as people type them, without the answers that say nothing."""

import ast
import json
import re
import warnings
from functools import lru_cache

import regex

from core.reviews._data.corpus import Polarity
from core.reviews._reading.table import Cell
from core.reviews._reading.values import without_html
from core.text.masking import masked
from core.text.tokens import words

_BULLETS = "•◦▪▫■□●○‣⁃∙►▶➢➤→✓✔✗✘✅❌➕➖👍👎\uf0b7"
_LINE_MARKER = re.compile(
    r"^[ \t]*(?:\(?\d{1,2}(?:\.?\)|[.:](?!\d)| ?-(?= ))|\(?[a-h]\)|\([-+]\))", re.MULTILINE
)
_INLINE_NUMBER = re.compile(r"(?<![^\s,;])[(#]?(\d{1,2})(?:\.?\)|[.:](?!\d)| ?-(?= ))")
_NUMBER_TWO = re.compile(r"[^\D013-9](?:[.:)]| ?- )")  # in any script; no numbering lacks it
_LETTERED = re.compile(r"\(?a[.)]\s.*\s\(?b[.)]\s", re.IGNORECASE | re.DOTALL)
_OPENING_BULLET = re.compile(r"\s*([-+*–—>])(?![\d.])")
_SEPARATORS = f",;.!?|\n\t…，；。、！？،؛؟।·{_BULLETS}"
_ABBREVIATIONS = ("vs", "approx", "incl", "esp", "mr", "mrs", "dr", "st", "mt")
_AFTER_ABBREVIATION = "|".join(rf"(?<=\b{word}\.)" for word in _ABBREVIATIONS)
# Each exception starts at its mark and looks back, so that the words between are passed at speed.
_PIECE = re.compile(
    rf"""
    (?: [^{re.escape(_SEPARATORS)}(:/]+
      | \([^()\n.!;]{{1,60}}\)                                         # (maps, mail)
      | ,(?<=\d,)(?=\d{{3}}(?!\d)|\d{{1,2}}(?![\d,]))                  # $1,200
      | (?i: (?: (?:(?<=\bhttp)|(?<=\bhttps)):// | \.(?<=\bwww\.) ) [^\s,;]*\w
           | \.(?: (?<=\b[^\W\d_]\.)(?:[^\W\d_]\.)+                    # e.g.
                 | {_AFTER_ABBREVIATION}
                 | (?<=\bno\.)(?=\ ?\d) | (?:com|net|org|io|js|co\.uk)\b
                 | (?=\d) ) )                                          # 3.5 inch
      | [(:] | /(?<!\ /) | /(?!\ )
    )++
    """,
    re.VERBOSE,
)
_OPENING = re.compile(r"(?:[\s*>–—:~_\ufe0f]|[-+](?!\d)|(?:and|&)\s)+", re.IGNORECASE)
# It is matched backwards, from the end.
_ENDING = regex.compile(r"(?r)(?:[\s,;.!*–—:\-]|\s(?:etc|and))+", regex.IGNORECASE)
_LONGEST_REMEMBERED = 40  # characters. Authors keep listing the same short phrases.
_PAIRS = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "(": ")", "[": "]"}


def split_phrases(cell: Cell, polarity: Polarity) -> list[str]:
    """The distinct phrases of a cell, in their author's words. "None so far" is no phrase."""
    items = as_list(cell)
    pieces = _cut(str(cell)) if items is None else items
    phrases: dict[str, str] = {}
    for piece in pieces:
        read = _remembered_phrase_in if len(piece) <= _LONGEST_REMEMBERED else _phrase_in
        if phrase := read(piece, polarity):
            phrases.setdefault(phrase.casefold(), phrase)
    return list(phrases.values())


def _phrase_in(piece: str, polarity: Polarity) -> str:
    phrase = _trim(piece)
    return "" if _says_nothing(phrase, polarity) else phrase


_remembered_phrase_in = lru_cache(maxsize=2**14)(_phrase_in)


def as_list(cell: Cell) -> list[str] | None:
    """The items of a list, or of a list written into a cell by JSON or Python."""
    if isinstance(cell, list):
        return cell
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    with warnings.catch_warnings(action="ignore"):  # Python remarks on odd backslashes
        for parse in (json.loads, ast.literal_eval):
            try:
                # numpy writes its arrays without commas, and Python would join the items.
                items = parse(re.sub(r"(?<=['\"])\s+(?=['\"])", ", ", cell))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            return [str(item) for item in items if item is not None]
    return None


def _cut(text: str) -> list[str]:
    text = without_html(text).replace("\\r\\n", "\n").replace("\\n", "\n")
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    if bullet := _OPENING_BULLET.match(text):
        text = re.sub(rf"\s{re.escape(bullet[1])}(?!\d)", "\n", text)
    if _LETTERED.match(text):
        text = re.sub(r"(?<!\S)\(?[a-h][.)]\s", "\n", text, flags=re.IGNORECASE)
    if _NUMBER_TWO.search(text):
        text = _break_at_numbers(text)
    text = _LINE_MARKER.sub("", text) if "\n" in text or _LINE_MARKER.match(text) else text
    # An e-mail address that was cut at its dots would escape the mask.
    return [text[piece.start() : piece.end()] for piece in _PIECE.finditer(masked(text))]


def _break_at_numbers(text: str) -> str:
    """Only 1, 2, 3 in order are markers, so that "Android 2. Great" keeps its number."""
    markers: list[re.Match[str]] = []
    for match in _INLINE_NUMBER.finditer(text):
        if int(match[1]) == len(markers) + 1:
            markers.append(match)
    if len(markers) < 2:
        return text
    starts, ends = [0, *(m.end() for m in markers)], [*(m.start() for m in markers), len(text)]
    return "\n".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _trim(piece: str) -> str:
    phrase = " ".join(piece.split())
    if opening := _OPENING.match(phrase):
        phrase = phrase[opening.end() :]
    if ending := _ENDING.match(phrase):
        phrase = phrase[: ending.start()]
    closing = _PAIRS.get(phrase[:1])
    if closing and phrase[1:].endswith(closing) and closing not in phrase[1:-1]:
        return phrase[1:-1].strip()
    if phrase.count("(") != phrase.count(")"):
        return phrase.strip("() ")
    return phrase


# Answers that say nothing: "none", "idk", or "all good" for a con

_DENIALS = """
none nothing nothin no not nope nil na n null nan zero 0 can't cant cannot couldn't don't dont
haven't havent didn't didnt aren't isn't wasn't weren't never wouldn't nah
"""
_HEDGES = """
so far yet really etc however but and or also well honestly actually overall anyway though too
"""
_FILLERS = """
a i i've we that which there there's theres this it me my is are was were can could do did have has
had be been to of at as for in on about with the any anything all much many one thing things now
right moment time point present currently thus still think find found say see seen mention report
note noted list speak complain come comes came mind know known noticed encountered discovered
applicable comment comments absolutely whatsoever real major big significant particular specific
serious cons con pros pro negative negatives downside downsides drawbacks dislike dislikes
else further other remark remarks suggestion suggestions recall remember springs
"""
_FAULTS = """
bad wrong complaint complaints issue issues problem problems fault faults disliked criticise
criticize concerns
"""
_DENIALS_ABROAD = """
нет нету никаких ничего не keine nichts aucun aucune rien ras nada ninguno ninguna nenhum nessuno
niente nulla geen niets niks brak yok 없음 없어요 없습니다
"""
_FILLERS_ABROAD = """
пока их недостатков минусов нашел нашёл нашла обнаружил обнаружено выявлено
eigentlich gar zu meckern bemängeln beanstanden à a signaler dire redire du tout de particulier que
destacar en especial objetar da segnalare declarar bijzonders
"""
_EVERYTHING = """
everything everthing all it it's its i i'm we was were is are went has been the this whole overall
very really just so absolutely pretty quite with about as stay experience far a time had of
alles war sehr tout était est très todo estuvo estaba muy fue me nos tutto era molto tudo estava
muito de heel все всё было очень мне нам
"""
_PRAISE = """
good great fine perfect excellent ok okay alright amazing wonderful lovely nice awesome fantastic
brilliant superb well liked loved love enjoyed like happy satisfied expected right
gut bestens super perfekt prima top bien parfait perfecto excelente genial gustó bene perfetto
bom bem ótimo perfeito gostei goed хорошо отлично понравилось супер устраивает нормально
"""
_BLAME = """
bad terrible awful horrible poor hated hate disliked sucks sucked
schlecht mal mauvais nul malo male ruim slecht плохо ужасно
"""

_DENYING = frozenset(f"{_DENIALS} {_DENIALS_ABROAD}".split())
_HEDGING = frozenset(_HEDGES.split())
_EMPTY_PRO = _DENYING | _HEDGING | {"positive", *f"{_FILLERS} {_FILLERS_ABROAD}".split()}
_EMPTY = {"+": _EMPTY_PRO, "-": _EMPTY_PRO | set(_FAULTS.split())}  # "no problems" is a pro
_WHOLE = frozenset(_EVERYTHING.split())
_OPPOSITE = {"+": frozenset(_BLAME.split()), "-": frozenset(_PRAISE.split())}
_EMPTY_KEYPHRASES = frozenset(["none", "n a", "na", "null", "nan"])
_NO_ANSWER = re.compile(
    r"""
    (please\ )?(see|read|same\ as|as)\ (the\ |my\ )?(above|below|(full\ )?review(\ above|\ below)?)
    | \d | [a-z] | x+ | n\ c | tbd | meh | skip | pass | blank   # and what is left of a numbering
    | ((i|i'm|im|i\ am|we)\ )?(really\ |honestly\ )?
      ( idk | dk | dunno | unsure | unknown | not\ (really\ |too\ |quite\ )?sure
      | (don't|dont|do\ not)\ (really\ )?know | (have\ )?no\ (idea|clue|opinion|answer|response)
      | (prefer|rather)\ not\ (to\ )?(say|answer) | (too\ (early|soon)|hard)\ to\ (say|tell)
      )(\ (yet|really|tbh|sorry|lol))?
    | (nothing|none|not\ much)\ (else\ |more\ |further\ )?(to\ add|worth\ (mention|not)ing)
    | thanks | thank\ you | nothing\ (really\ )?(stands|stood)\ out
    | keine\ (ahnung|angabe) | k\ a | kein\ kommentar | (ich\ )?wei(ß|ss)\ (es\ |ich\ )?nicht
    | (je\ )?(ne\ )?sais\ pas | (sans|pas\ de)\ (avis|commentaires?) | no\ (lo\ )?s[eé]
    | sin\ comentarios? | non\ (lo\ )?so | não\ sei | sem\ comentários? | weet\ (ik\ )?niet
    | geen\ idee | n\ ?v\ ?t | не\ знаю | затрудняюсь\ ответить | без\ комментариев
    """,
    re.VERBOSE,
)
_NO_ANSWER_UNSPACED = re.compile(
    r"[暂都]?(无|無|没有|沒有)了?|不知道|不清楚|(特に|とくに)?(なし|無し|ない(です)?|ありません)|"
    r"(わか|分か)(らない|りません)"
)
_NOTHING_OF_THIS_SIDE = {
    "+": re.compile(
        r"(there (was|is) )?nothing (was |is |really )?(good|great|special|(to|i|we) liked?)"
        r"|((i|we) )?(didn't|didnt|did not|don't|dont) like (anything|it)( at all)?"
    ),
    "-": re.compile(
        r"(there (was|is) |there's )?(nothing|not much|not a thing|(wasn't|isn't) anything)"
        r" (really |that )?((i|we) )?"
        r"((didn't|didnt|didn t|did not|don't|dont|do not) like|not to like"
        r"|(to|would|could be|needs?( to be)?) (improve|change)d?"
        r"|needs (improv|chang)\w+)( .{0,20})?"
        r"|((i|we) )?(wouldn't|would not) change (a thing|anything)"
        r"|no (changes?|improvements?) (needed|required|necessary)|what's not to like"
        r"|keep (it up|up the (good|great) work)"
    ),
}
_OPENING_DENIAL = re.compile(r"^(nothing|none|n a|no|nichts|nada|rien)( really| at all)? (?=(\w+))")
_PHRASES_THAT_LOOK_EMPTY = re.compile(
    r"(?:no|not much|zero) (?:time|point|notes?|list)|not (?:\w+ )?(?:big|real|positive)"
)


def _says_nothing(phrase: str, polarity: Polarity) -> bool:
    """Whether a phrase gives no pro, or no con, where one of that side was asked for."""
    said = words(phrase)
    if not said or (not phrase.isascii() and _NO_ANSWER_UNSPACED.fullmatch(phrase)):
        return True
    spelled = " ".join(said)
    if polarity is None:
        return spelled in _EMPTY_KEYPHRASES
    if _NO_ANSWER.fullmatch(spelled) or _NOTHING_OF_THIS_SIDE[polarity].fullmatch(spelled):
        return True
    if _HEDGING.issuperset(said):
        return said != ["far"]
    if not _OPPOSITE[polarity].isdisjoint(said) and _is_the_opposite_verdict(spelled, polarity):
        return True
    return (
        _EMPTY[polarity].issuperset(said)
        and not _DENYING.isdisjoint(said)
        and not _PHRASES_THAT_LOOK_EMPTY.fullmatch(spelled)
    )


def _is_the_opposite_verdict(spelled: str, polarity: str) -> bool:
    """Such as "everything was perfect" for a con. "Nothing was perfect" is a con all the same."""
    denial = _OPENING_DENIAL.match(spelled)
    if denial and denial[3] in ("everything", "all", "it", "i", "we", "alles", "todo", "tout"):
        spelled = spelled[denial.end() :]
    verdicts = set(spelled.split()) - _WHOLE
    return bool(verdicts) and verdicts <= _OPPOSITE[polarity]
