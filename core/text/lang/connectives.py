"""The few function words by which a language's clauses are found."""

from collections.abc import Iterable
from typing import NamedTuple


class Connectives(NamedTuple):
    """Each is words or runs of words, divided by bars."""

    contrasting: str = ""  # these open a clause wherever they stand
    joining: str = ""  # these also join mere words, as in "clean and quiet"
    subordinating: str = ""  # where a run-on sentence is best cut


_BY_LANGUAGE = {
    "en": Connectives(
        "but|however|although|whereas|except|though|yet",
        "and|while|because|which",
        "so|when|then|after|if|since|until|also|even|i|they",
    ),
    "de": Connectives(
        "aber|jedoch|obwohl|sondern|allerdings",
        "und|weil|denn",
        "wenn|dass|als|dann|ich",
    ),
    "es": Connectives(
        "pero|aunque|sin embargo|sino",
        "y|porque|ya que",
        "cuando|que|si|además",
    ),
    "fr": Connectives(
        "mais|cependant|pourtant|par contre|sauf",
        "et|car|parce que",
        "quand|donc|puis|si|je",
    ),
    "it": Connectives(
        "ma|però|tuttavia|anche se",
        "e|perché|mentre",
        "quando|quindi|poi|che",
    ),
    "nl": Connectives(
        "maar|hoewel|echter|behalve",
        "en|omdat|want",
        "als|toen|dus|ik",
    ),
    "pt": Connectives(
        "mas|porém|embora|no entanto",
        "e|porque|pois",
        "quando|que|então|depois",
    ),
    "ru": Connectives(
        "но|однако|хотя|зато",
        "и|а|потому что",
        "когда|если|что|потом",
    ),
    "ja": Connectives("しかし|ただし"),
    "zh": Connectives("但是|不过|可是|然而"),
}


def connectives_of(codes: Iterable[str]) -> Connectives:
    """Those of all these languages. A language with no entry is cut at its punctuation."""
    known = [_BY_LANGUAGE[code] for code in codes if code in _BY_LANGUAGE]
    return Connectives(*("|".join(filter(None, kind)) for kind in zip(*known, strict=True)))
