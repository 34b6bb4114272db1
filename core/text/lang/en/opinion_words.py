"""English words that judge a thing without saying what it is, or what about it is judged."""

import re

from core.text.lang.en.stopwords import STOP_WORDS

_PRAISE = """
good great excellent nice awesome amazing best better fantastic wonderful superb outstanding perfect
love loved loves loving like liked likes enjoy enjoyed decent fine ok okay terrific brilliant
fabulous incredible exceptional impressive impressed superior phenomenal lovely super cool neat
pleased satisfied happy favorite favourite adequate acceptable satisfactory stellar splendid
marvelous marvellous greatest nicest nicely perfectly wonderfully well ideal positive fair
fab wow gem enjoyable excelent excellant delightful magnificent amazed thrilled
"""
_BLAME = """
bad poor terrible horrible awful worst worse lousy mediocre sucks suck sucked crap crappy hate hated
dislike disliked disappointing disappointed disappointment annoying poorly badly subpar inferior
pathetic useless rubbish garbage junk horrid dreadful abysmal atrocious unacceptable inadequate
ridiculous frustrating stupid lame stinks problem problems issue issues negative
"""
_NEGATIONS = """
no not never none nothing nor neither cannot without hardly barely lack lacks lacking lacked missing
isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't shouldn't
can't couldn't isnt arent wasnt werent hasnt havent dont doesnt didnt wont wouldnt cant couldnt
"""
_DEGREE = """
extremely incredibly pretty fairly somewhat slightly bit little lot lots plenty kind kinda sort
absolutely totally truly highly relatively overall generally usually sometimes often mostly enough
definitely actually especially simply almost etc thing things stuff way get gets got getting
seems seem seemed think im ive thats
"""

PRAISE = frozenset(_PRAISE.split())
BLAME = frozenset(_BLAME.split())
NEGATIONS = frozenset(_NEGATIONS.split())
FILLERS = (STOP_WORDS | frozenset(_DEGREE.split())) - NEGATIONS

_VAGUE = """
one two few first second know say said yes see seen far come comes go make want need really anything
something everything else comment comments find found finding noticed mind list mention speak plus
pro pros con cons complaint complaints complain major big real deal moment time non na nil nope
otherwise honestly anyway review summary read example course seriously lol ect mean fact period oh
sadly luckily unfortunately basically finally lastly maybe perhaps minor biggest gripe yeah yep btw
url http https www com
"""
VAGUE = frozenset(_VAGUE.split())
"""A phrase of these words alone, such as "none that I can find", names nothing."""

_NOT_ASPECTS = PRAISE | BLAME | NEGATIONS | FILLERS
_EMPHATIC_DENIAL = re.compile(
    r"[Cc](?:ould|an)(?:n?['’]?t| ?not) (?:say enough"
    r"|(?:be|have been|(?:ask|have asked) for) (?:an?y? )?(?=more|better|nicer|\w+ier))"
)


def without_emphatic_denial(text: str) -> str:
    """In "could not have been more helpful", nothing is denied."""
    return _EMPHATIC_DENIAL.sub("", text)


def aspect_words(words: list[str]) -> list[str]:
    """What is left of "the battery life is not very good": `battery` and `life`."""
    return [word for word in words if word not in _NOT_ASPECTS]
