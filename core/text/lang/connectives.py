"""The few function words by which a language's clauses are found, and its product is named."""

from collections.abc import Iterable
from typing import NamedTuple


class Connectives(NamedTuple):
    """Each is words or runs of words, divided by bars."""

    contrasting: str = ""  # these open a clause wherever they stand
    joining: str = ""  # these also join mere words, as in "clean and quiet"
    subordinating: str = ""  # where a run-on sentence is best cut
    negating: str = ""
    pointing: str = ""  # "this", after which a review names what it is of


_BY_LANGUAGE = {
    "en": Connectives(
        "but|however|although|whereas|except|though|yet",
        "and|while|because|which",
        "so|when|then|after|if|since|until|also|even|i|they",
        "",  # English has a fuller list of its own
        "this",
    ),
    "de": Connectives(
        "aber|jedoch|obwohl|sondern|allerdings",
        "und|weil|denn",
        "wenn|dass|als|dann|ich",
        "nicht|kein|keine|keinen|keiner|nie|nichts|ohne",
        "dieses|diese|dieser|diesem|diesen",
    ),
    "es": Connectives(
        "pero|aunque|sin embargo|sino",
        "y|porque|ya que",
        "cuando|que|si|además",
        "no|ni|nunca|nada|sin|tampoco",
        "este|esta",
    ),
    "fr": Connectives(
        "mais|cependant|pourtant|par contre|sauf",
        "et|car|parce que",
        "quand|donc|puis|si|je",
        "ne|n|pas|jamais|rien|aucun|aucune|sans",
        "ce|cet|cette",
    ),
    "it": Connectives(
        "ma|però|tuttavia|anche se",
        "e|perché|mentre",
        "quando|quindi|poi|che",
        "non|mai|niente|nessun|nessuna|senza",
        "questo|questa",
    ),
    "nl": Connectives(
        "maar|hoewel|echter|behalve",
        "en|omdat|want",
        "als|toen|dus|ik",
        "niet|geen|nooit|niets|zonder",
        "dit|deze",
    ),
    "pt": Connectives(
        "mas|porém|embora|no entanto",
        "e|porque|pois",
        "quando|que|então|depois",
        "não|nem|nunca|nada|sem",
        "este|esta|esse|essa",
    ),
    "ru": Connectives(
        "но|однако|хотя|зато",
        "и|а|потому что",
        "когда|если|что|потом",
        "не|нет|ни|никогда|без",
        "этот|это|эта|этого|этом",
    ),
    "ja": Connectives("しかし|ただし", negating="ない|ません|なかっ|ず", pointing="この"),
    "zh": Connectives("但是|不过|可是|然而", negating="不|没|没有|无法", pointing="这个|这款|这家"),
}


def connectives_of(codes: Iterable[str]) -> Connectives:
    """Those of all these languages. A language with no entry is cut at its punctuation."""
    known = [_BY_LANGUAGE[code] for code in codes if code in _BY_LANGUAGE]
    return Connectives(*("|".join(filter(None, kind)) for kind in zip(*known, strict=True)))
