"""English stop words, opinion words and parts of speech."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Stop words. scikit-learn's list has content words, such as `system` and `thin`.

STOP_WORDS = word_set("""
a an the this that these those some any each every either neither both all another other such
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
who whom whose which what when where why how whether whatever whenever
am is are was were be been being have has had having do does did doing
will would shall should can cannot could may might must
about above across after against along among around as at before behind below between beyond by
down during for from in into of off on onto out over per since through throughout to toward towards
under until up upon via with within without
and but or nor so yet if because although though unless whereas while than then thus hence
therefore however also again already always ever even here there just more most much many no not
never now once only own quite rather really same still too very
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's she's it's they're they've
they'd they'll that's there's here's what's who's let's isn't aren't wasn't weren't hasn't haven't
hadn't don't doesn't didn't won't wouldn't shouldn't can't couldn't n't 's 're 've 'll 'd 'm
""")


# Words that judge a thing without saying what it is, or what about it is judged

PRAISE = word_set("""
good great excellent nice awesome amazing best better fantastic wonderful superb outstanding perfect
love loved loves loving like liked likes enjoy enjoyed decent fine ok okay terrific brilliant
fabulous incredible exceptional impressive impressed superior phenomenal lovely super cool neat
pleased satisfied happy favorite favourite adequate acceptable satisfactory stellar splendid
marvelous marvellous greatest nicest nicely perfectly wonderfully well ideal positive fair
fab wow gem enjoyable excelent excellant delightful magnificent amazed thrilled
""")
BLAME = word_set("""
bad poor terrible horrible awful worst worse lousy mediocre sucks suck sucked crap crappy hate hated
dislike disliked disappointing disappointed disappointment annoying poorly badly subpar inferior
pathetic useless rubbish garbage junk horrid dreadful abysmal atrocious unacceptable inadequate
ridiculous frustrating stupid lame stinks problem problems issue issues negative
""")
NEGATIONS = word_set("""
no not never none nothing nor neither cannot without hardly barely lack lacks lacking lacked missing
isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't shouldn't
can't couldn't isnt arent wasnt werent hasnt havent dont doesnt didnt wont wouldnt cant couldnt
""")
_DEGREE = word_set("""
extremely incredibly pretty fairly somewhat slightly bit little lot lots plenty kind kinda sort
absolutely totally truly highly relatively overall generally usually sometimes often mostly enough
definitely actually especially simply almost etc thing things stuff way get gets got getting
seems seem seemed think im ive thats
""")

FILLERS = (STOP_WORDS | _DEGREE) - NEGATIONS

VAGUE = word_set("""
one two few first second know say said yes see seen far come comes go make want need really anything
something everything else comment comments find found finding noticed mind list mention speak plus
pro pros con cons complaint complaints complain major big real deal moment time non na nil nope
otherwise honestly anyway review summary read example course seriously lol ect mean fact period oh
sadly luckily unfortunately basically finally lastly maybe perhaps minor biggest gripe yeah yep btw
url http https www com
""")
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


# Parts of speech, from the lexicon that ships inside TextBlob

_LOADING = threading.Lock()


def tag(tokens: Sequence[str]) -> list[str]:
    """The Penn Treebank tag of each token of one sentence."""
    with _LOADING:  # TextBlob fills its lexicon on first use, and another thread would see half
        parser = _parser()
    return [label for _, label in parser.find_tags([token.replace("’", "'") for token in tokens])]


@cache
def _parser() -> Any:
    from textblob.en import parser  # slow to import

    parser.find_tags(["load"])
    return parser


def is_noun(word: str) -> bool:
    return tag([word.lower()])[0].startswith("NN")
