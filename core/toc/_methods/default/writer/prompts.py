"""What the writer reads of each section, and the words that it may use."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from core.text.lang.en.title_words import GENERAL_WORDS
from core.text.tokens import stem
from core.toc._methods.default.candidates.composer import Draft
from core.toc._methods.default.pool import Pool
from core.toc._methods.default.text import grammar
from core.toc._methods.default.text.passages import opening
from core.toc._search.lattice import subject_of

# The adapter was trained on prompts of just this shape.
_PHRASES, _LONE_WORDS, _PARTS = 4, 4, 6
_OPENING_WORDS, _OPENING_WORDS_OF_A_CHAPTER = 44, 32
_LINKS = """
the a an of and or in on for to with from as by at between without not how what why is are , 's
"""


def prompt(pool: Pool, ranked: Sequence[Sequence[Draft]], section: int) -> str:
    """The whole section in brief, from every section's `ranked` candidates."""
    text = pool.text
    children = [child for child in text.analysis.sections[section].children if ranked[child]]
    terms = ", ".join(_terms(pool, ranked[section]))
    if children:
        places = np.unique(np.linspace(0, len(children) - 1, _PARTS).round().astype(int))
        parts = "; ".join(text.spell(ranked[children[place]][0].words) for place in places)
        start = opening(text, section, _OPENING_WORDS_OF_A_CHAPTER)
        return f"Title this chapter. Terms: {terms}. Parts: {parts}. Text: {start}"
    place = "first " if text.previous[section] < 0 else "last " if text.next[section] < 0 else ""
    passages = filter(None, [opening(text, section, _OPENING_WORDS), pool.chances.passage(section)])
    return f"Title this {place}section. Terms: {terms}. Text: {' ... '.join(passages)}"


def _terms(pool: Pool, ranked: Sequence[Draft]) -> list[str]:
    """The best phrases that each add a word, then the likeliest words that they leave out."""
    text, chances, section = pool.text, pool.chances, ranked[0].section
    terms, covered = list[str](), set[str]()
    for draft in ranked:
        phrase = text.spell(draft.words).removeprefix("the ")
        is_quoted = draft.second_row < 0 and draft.kind != "conventional"
        if is_quoted and len(terms) < _PHRASES and subject_of(phrase) - covered:
            terms.append(phrase)
            covered |= subject_of(phrase)
    rows = chances.words.rows[chances.likeliest(section)[: 3 * _LONE_WORDS]]
    first_uses = text.word_ids[text.starts[section] + chances.words.tally.offsets[rows]]
    lone = (text.spell([word]) for word in first_uses.tolist())
    return terms + [word for word in lone if subject_of(word) - covered][:_LONE_WORDS]


class Vocabulary:
    """Forms of a section's own words, as the document or the training books have them."""

    def __init__(self, pool: Pool) -> None:
        self._text = text = pool.text
        self._words, self._priors = pool.chances.words, pool.priors
        self._general = [text.word_id(word) for word in [*_LINKS.split(), *sorted(GENERAL_WORDS)]]
        self._is_content = text.is_of(grammar.CONTENT + "Y")
        forms = np.unique(text.word_ids[self._is_content]).tolist()
        known = (
            word for t in ("first word", "last word", "gerund") for word in pool.priors.keys(t)
        )
        stems = set(text.stems)
        forms += [text.word_id(word) for word in known if stem(word) in stems]
        self._stem_of_word = text.stem_of_word()
        self._forms = defaultdict[int, list[int]](list)
        for word in dict.fromkeys(forms):
            self._forms[self._stem_of_word[word]].append(word)

    def of(self, section: int, seen: str) -> list[int]:
        """The section's likely words and those of the passages `seen`, in all their forms."""
        text, words = self._text, self._words
        own = text.stem_ids[text.starts[section] : text.ends[section]]
        said = subject_of(seen)
        stems = {root for root in np.unique(own).tolist() if text.stems[root] in said}
        stems |= set(words.stems[slice(*np.searchsorted(words.sections, [section, section + 1]))])
        return [*self._general, *(word for root in sorted(stems) for word in self._forms[root])]
