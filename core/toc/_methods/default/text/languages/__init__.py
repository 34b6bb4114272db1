"""The phrases that can stand as titles in languages other than English. One row a language."""

from collections.abc import Callable

from core.text.lang import Language
from core.toc._methods.default.text.languages.base import Grammar
from core.toc._methods.default.text.languages.chinese import Chinese
from core.toc._methods.default.text.languages.dutch import Dutch
from core.toc._methods.default.text.languages.german import German
from core.toc._methods.default.text.languages.japanese import Japanese
from core.toc._methods.default.text.languages.romance import French, Italian, Portuguese, Spanish
from core.toc._methods.default.text.languages.russian import Russian

GRAMMARS: dict[str, Callable[[Language], Grammar]] = {
    "de": German,
    "es": Spanish,
    "fr": French,
    "it": Italian,
    "ja": Japanese,
    "nl": Dutch,
    "pt": Portuguese,
    "ru": Russian,
    "zh": Chinese,
}
