"""The ways to fill a box and say nothing: "none", "idk", or "all good" for a con."""

import re

from core.reviews._data.corpus import Polarity
from core.text.tokens import words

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


def says_nothing(phrase: str, polarity: Polarity) -> bool:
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
