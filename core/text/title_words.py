"""English words that bear on whether a phrase can stand as a title."""

from core.text.english import word_set

INTERJECTIONS = word_set("""
ah alright anyway basically blah dunno eh er erm etc gonna gotta guys hey hm hmm huh
inaudible kinda laughter applause mhm mm oh ok okay sorry sorta stuff uh uhh uhm um umm wanna
whatnot wow yeah yep
""")

EMPTY_NOUNS = word_set("""
aspect bit bunch case couple course day deal detail end episode fact idea kind lecture lot minute
moment month part people person place point question reason rest second section sense side
situation slide sort talk thing topic way week while year
""")
"""They name a subject only with another word: "floating point", "kinds of rock"."""

PLAIN_NOUNS = word_set("""
area example hand instance issue item level matter number piece problem step time type video word
""")
"""They can name a subject, as "Numbers" does, and "Different types" does not."""

EMPTY_MODIFIERS = word_set("""
actual amazing awesome bad basic best better big bigger certain common cool couple different easy
entire exact few final first following general given good great hard huge important interesting
last little long main major new next nice obvious particular previous right second several
similar simple small specific third useful various whole wrong
coming doing getting giving going having looking making putting saying seeing taking talking
thinking trying using
""")

QUANTITIES = word_set("bit bunch couple lot lots rest ton tons")
"""Before "of" they only count what follows."""

DISCOURSE_OPENERS = word_set("""
according assuming being concerning depending following including regarding saying speaking
talking
""")
"""They look like the gerund that opens many a title, and are not one."""

NEGATIONS = word_set("avoid avoiding avoids cannot n't never no non nor not stop without")

ADVERTISING = word_set("""
comprehensive delving demystifying embracing empowering harnessing magic mastering revolutionizing
secrets ultimate unleashing unlocking unraveling unveiling
""")

NUMBERS = word_set("""
two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty seventy
eighty ninety dozen hundred thousand million billion
""")

SOUND = (
    r"(?<![\w,] )[(\[](?:[A-Za-z]+ ){0,3}[A-Za-z]+ing[)\]]"
    r"|[(\[](?:[A-Za-z]+ ){0,3}(?i:music|applause|applauds|laughter|laughs|chuckles|sighs)[)\]]"
)
"""A pattern for what captions say of a sound. Within a sentence, "(hashing)" is no such thing."""
