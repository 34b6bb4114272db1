"""A document's text as flat arrays of tagged tokens, which every title method starts from.

Headings are left out here, so no feature can see one. Sections are in reading order, which makes
all the text below a section one run of tokens.
"""

import re
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.text.english import tag
from core.text.languages import Language, language_of
from core.text.tokens import Token, sentence_spans, stem, tokenize
from core.toc._document.tree import Node, NodePath, turns

Ids = NDArray[np.int32]

LONGEST_TITLE = 30  # words

_PENN_TAGS = """
. punctuation; CC conjunction; CD number; DT determiner; EX existential there; FW foreign word;
IN preposition; JJ adjective; JJR comparative; JJS superlative; LS list marker; MD modal; NN noun;
NNS plural noun; NNP name; NNPS plural name; PDT predeterminer; POS possessive; PRP pronoun;
PRP$ possessive pronoun; RB adverb; RBR comparative adverb; RBS superlative adverb; RP particle;
SYM symbol; TO to; UH interjection; VB verb; VBD past verb; VBG -ing verb; VBN past participle;
VBP present verb; VBZ -s verb; WDT which; WP who, what; WP$ whose; WRB how, why
"""
TAG_MEANINGS = dict(entry.strip().split(" ", 1) for entry in _PENN_TAGS.split(";"))
TAGS = tuple(TAG_MEANINGS)
"""Saved models refer to tags by their places here. "." stands for all punctuation."""
TAG_IDS = {name: index for index, name in enumerate(TAGS)}

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_UNSPACED = re.compile(r"\S+")
_WORD_START = re.compile(r"'?[^\W_]")


class Section(NamedTuple):
    """Tokens `start:own_end` are a section's own text, and `start:end` all the text below it."""

    path: NodePath
    parent: int  # -1 for the root
    children: tuple[int, ...]
    start: int
    own_end: int
    end: int


@dataclass(frozen=True, eq=False, repr=False)
class AnalysedDocument:
    sections: tuple[Section, ...]  # in pre-order; the root is section 0
    text: str
    spans: Ids  # the start and end of each token in `text`
    form_ids: Ids  # each token's place in `forms`
    tag_ids: NDArray[np.uint8]  # each token's place in `TAGS`
    forms: tuple[str, ...]  # the distinct tokens, as written
    sentence_starts: Ids  # first tokens, then the number of tokens
    paragraph_starts: Ids  # likewise
    language: Language
    speakers: frozenset[str]  # as a transcript labels them

    @cached_property
    def _word_index(self) -> tuple[tuple[str, ...], Ids]:
        return _index(map(normal_form, self.forms))

    @cached_property
    def _stem_index(self) -> tuple[tuple[str, ...], Ids]:
        return _index(map(stem, self.words))

    @property
    def words(self) -> tuple[str, ...]:
        """The distinct tokens, in lower case."""
        return self._word_index[0]

    @cached_property
    def word_ids(self) -> Ids:
        """Each token's place in `words`."""
        return self._word_index[1][self.form_ids]

    @property
    def stems(self) -> tuple[str, ...]:
        return self._stem_index[0]

    @cached_property
    def stem_ids(self) -> Ids:
        """Each token's place in `stems`."""
        return self._stem_index[1][self.word_ids]

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """Whether each token is a word or a number, and not punctuation."""
        return np.array([is_word(word) for word in self.words], dtype=bool)[self.word_ids]

    def retokenized(self, tokenizer: Callable[[str], list[Token]]) -> "AnalysedDocument":
        """The same text in other tokens, which have no tags."""
        forms, form_ids, spans = _tokenize(self.text, tokenizer)
        offsets = np.append(self.spans[:, 0], len(self.text))
        moved = np.searchsorted(spans[:, 0], offsets).astype(np.int32)
        sections = tuple(
            Section(*each[:3], *moved[[each.start, each.own_end, each.end]].tolist())
            for each in self.sections
        )
        return replace(
            self,
            sections=sections,
            spans=spans,
            form_ids=form_ids,
            tag_ids=np.zeros(len(form_ids), dtype=np.uint8),
            forms=forms,
            sentence_starts=np.unique(moved[self.sentence_starts]),
            paragraph_starts=np.unique(moved[self.paragraph_starts]),
        )

    def quote(self, start: int, end: int) -> str:
        """Tokens `start:end` as written, on one line."""
        return " ".join(self.text[self.spans[start, 0] : self.spans[end - 1, 1]].split())


def normal_form(token: str) -> str:
    return token.lower().replace("’", "'")


def is_word(token: str) -> bool:
    return _WORD_START.match(token) is not None


def title_words_of(title: str) -> list[str]:
    """The words by which a title's length is counted. "Kruskal's" and "worst-case" are one each."""
    found: list[str] = []
    end = None
    for token in tokenize(title):
        if is_word(normal_form(token.text)):
            clitic = token.start == end and "'" in normal_form(token.text)
            found.append(found.pop() + token.text if clitic else token.text)
            end = token.end
    return found


def title_length(title: str) -> int:
    return min(len(title_words_of(title)), LONGEST_TITLE)


def tag_id(name: str) -> int:
    return TAG_IDS.get(name.partition("|")[0], 0)  # the lexicon has a few such as "NN|JJ"


def analyse(document: Node) -> AnalysedDocument:
    nodes = list(document.walk())
    texts = [node.text + "\n\n" for _, node in nodes]
    text = "".join(texts)
    forms, form_ids, spans = _tokenize(text, tokenize)

    def tokens_at(offsets: Iterable[int]) -> Ids:
        """The first token at or after each offset, then the number of tokens."""
        return np.searchsorted(spans[:, 0], [0, *offsets, len(text)]).astype(np.int32)

    sentence_starts = np.unique(tokens_at(start for start, _ in sentence_spans(text)))
    return AnalysedDocument(
        sections=_sections(nodes, tokens_at(accumulate(map(len, texts))).tolist()),
        text=text,
        spans=spans,
        form_ids=form_ids,
        tag_ids=_tag(forms, form_ids, sentence_starts[:-1]),
        forms=forms,
        sentence_starts=sentence_starts,
        paragraph_starts=np.unique(tokens_at(gap.end() for gap in _BLANK_LINE.finditer(text))),
        language=language_of(text),
        speakers=frozenset(turn.speaker or "" for _, node in nodes for turn in turns(node)),
    )


def _tokenize(
    text: str, tokenizer: Callable[[str], list[Token]]
) -> tuple[tuple[str, ...], Ids, Ids]:
    """No token holds a space, so each distinct run of other characters is tokenized only once."""
    tokens_of = cache(tokenizer)
    forms: dict[str, int] = {}
    columns = array("i")
    for run in _UNSPACED.finditer(text):
        offset = run.start()
        for form, start, end in tokens_of(run[0]):
            columns.extend((forms.setdefault(form, len(forms)), offset + start, offset + end))
    table = np.array(columns, dtype=np.int32).reshape(-1, 3)
    return tuple(forms), table[:, 0].copy(), table[:, 1:].copy()


def _tag(forms: tuple[str, ...], form_ids: Ids, first_tokens: Ids) -> NDArray[np.uint8]:
    """The tagger looks only at a token and at whether it starts a sentence."""
    inside = np.array([tag_id(name) for name in tag([".", *forms])[1:]], dtype=np.uint8)
    tag_ids = inside[form_ids]
    opening = cache(lambda form: tag_id(tag([forms[form]])[0]))
    tag_ids[first_tokens] = [opening(form) for form in form_ids[first_tokens].tolist()]
    return tag_ids


def _sections(nodes: list[tuple[NodePath, Node]], starts: list[int]) -> tuple[Section, ...]:
    places = {path: index for index, (path, _) in enumerate(nodes)}
    sections: dict[int, Section] = {}
    for index, (path, node) in reversed(list(enumerate(nodes))):
        children = tuple(places[(*path, child)] for child in range(len(node.children)))
        end = sections[children[-1]].end if children else starts[index + 1]
        parent = places[path[:-1]] if path else -1
        sections[index] = Section(path, parent, children, starts[index], starts[index + 1], end)
    return tuple(reversed(sections.values()))


def _index(items: Iterable[str]) -> tuple[tuple[str, ...], Ids]:
    places: dict[str, int] = {}
    ids = np.array([places.setdefault(item, len(places)) for item in items], dtype=np.int32)
    return tuple(places), ids
