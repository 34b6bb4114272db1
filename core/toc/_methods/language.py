"""Noticing text in a language that a title method does not know."""

from collections.abc import Collection

from core.text.lang import ENGLISH
from core.toc._document.analysis import Analysis


def language_warnings(analysis: Analysis, methods: Collection[str]) -> list[str]:
    if analysis.language == ENGLISH:
        return []
    from core.toc._methods.default.text.languages import GRAMMARS

    name = analysis.language.name
    if analysis.language.code not in GRAMMARS:
        cause = f"The title methods know no {name} grammar"
    elif set(methods) != {"default"}:
        cause = f"Only the default title method knows {name} grammar"
    else:
        return []
    return [f"The text does not look like English. {cause}, so expect rough titles."]
