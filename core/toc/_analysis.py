"""A document's text as flat arrays of tagged tokens, which every title method starts from.

Headings are left out here, so no feature can see one. Sections are in reading order, which makes
all the text below a section one run of tokens.
"""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core._progress import Progress, silent
from core.text.sentences import sentence_spans
from core.text.stopwords import STOP_WORDS
from core.text.tagging import tag
from core.text.tokens import stem, tokenize
from core.toc._tree import Node, NodePath

Ids = NDArray[np.int32]

_PENN_TAGS = """
. CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB
"""
TAGS = tuple(_PENN_TAGS.split())
"""Saved models refer to tags by their places here. "." stands for all punctuation."""
TAG_IDS = {name: index for index, name in enumerate(TAGS)}

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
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
class Analysis:
    sections: tuple[Section, ...]  # in pre-order; the root is section 0
    text: str
    spans: Ids  # the start and end of each token in `text`
    form_ids: Ids  # each token's place in `forms`
    tag_ids: NDArray[np.uint8]  # each token's place in `TAGS`
    forms: tuple[str, ...]  # the distinct tokens, as written
    sentence_starts: Ids  # first tokens, then the number of tokens
    paragraph_starts: Ids  # likewise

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

    @cached_property
    def is_stop_word(self) -> NDArray[np.bool_]:
        return np.array([word in STOP_WORDS for word in self.words], dtype=bool)[self.word_ids]

    def quote(self, start: int, end: int) -> str:
        """Tokens `start:end` as written, on one line."""
        return " ".join(self.text[self.spans[start, 0] : self.spans[end - 1, 1]].split())


def normal_form(token: str) -> str:
    return token.lower().replace("’", "'")


def is_word(token: str) -> bool:
    return _WORD_START.match(token) is not None


def analyse(document: Node, progress: Progress = silent) -> Analysis:
    nodes = list(document.walk())
    reader = _Reader()
    starts = [0]
    for done, (_, node) in enumerate(nodes, 1):
        reader.add(node.text)
        starts.append(len(reader.form_ids))
        progress("Reading the text", done, len(nodes))
    return Analysis(
        sections=_sections(nodes, starts),
        text="".join(node.text + "\n\n" for _, node in nodes),
        spans=np.array(reader.spans, dtype=np.int32).reshape(-1, 2),
        form_ids=np.array(reader.form_ids, dtype=np.int32),
        tag_ids=np.array(reader.tag_ids, dtype=np.uint8),
        forms=tuple(reader.forms),
        sentence_starts=np.array([*reader.sentence_starts, starts[-1]], dtype=np.int32),
        paragraph_starts=np.array([*reader.paragraph_starts, starts[-1]], dtype=np.int32),
    )


class _Reader:
    def __init__(self) -> None:
        self.forms: dict[str, int] = {}
        self.form_ids, self.tag_ids, self.spans = array("i"), array("B"), array("i")
        self.sentence_starts, self.paragraph_starts = array("i"), array("i")
        self._offset = 0

    def add(self, text: str) -> None:
        previous_end = 0
        for start, end in sentence_spans(text):
            if not previous_end or _BLANK_LINE.search(text, previous_end, start):
                self.paragraph_starts.append(len(self.form_ids))
            self._add_sentence(text[start:end], self._offset + start)
            previous_end = end
        self._offset += len(text) + 2

    def _add_sentence(self, sentence: str, offset: int) -> None:
        tokens = tokenize(sentence)
        texts = [token.text for token in tokens]
        self.sentence_starts.append(len(self.form_ids))
        self.form_ids.extend([self.forms.setdefault(text, len(self.forms)) for text in texts])
        # The lexicon gives a few words two tags, as in "NN|JJ".
        self.tag_ids.extend([TAG_IDS.get(name.partition("|")[0], 0) for name in tag(texts)])
        self.spans.extend([offset + place for token in tokens for place in token[1:]])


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
