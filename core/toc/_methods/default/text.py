"""The document as the default method reads it: tokens with classes, and words with spellings."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import regex

from core.text.english import tag
from core.text.title_words import SOUND
from core.text.tokens import stem
from core.toc._document.analysis import TAGS, AnalysedDocument, normal_form, tag_id
from core.toc._methods.default import grammar
from core.toc._methods.default.languages import GRAMMARS
from core.toc._network import Array

GAP = "."  # word 0, which stands between sentences and pads rows of words
# What the tokenizer cuts up, but a title takes whole or not at all.
_COMPOUND = re.compile(
    r"(?P<unusable>^ {4}.*|\[[\w ]{1,12}\]|https?://\S+|\band/or\b|\b[ei]\.[ge]\."
    rf"|{SOUND}"
    r"|\b(?:Listing|Figure|Table|Chapter|Section|Exercise|Equation)s? \d[\w-]*"
    r"|\b(?:kind|sort) of\b|\b(?:a|little) bit\b|\b(?:all right|of course|in fact|in order)\b"
    r"|\b[Ll]et['’]s\b|\bright(?=\?| (?:um|uh|so|okay)\b)"
    r"|\b[Ff]or (?:example|instance)\b|^[A-Z][\w.-]{0,15}(?: [A-Z][\w.-]{0,15})?:(?= [A-Z]))"
    r"|\b(?:[A-Z]\.){2,}|(?<![\w-])[^\W\d][\w-]{0,30}(?:(?:[./&]|::)[^\W\d][\w-]{0,30})+",
    re.MULTILINE,
)
_NO_SPACE = regex.compile(r" (?='s\b|,)|(?<=[\p{Han}\p{Hiragana}]) | (?=[\p{Han}\p{Hiragana}])")
_ORDINARY_WORD = regex.compile(r"\p{Ll}[\p{Ll}\p{M}'-]*(?: |,|$)")
_FEWEST_ENGLISH_FUNCTION_WORDS = 0.12
_SHORTEST_NOTICE, _FEWEST_NOTICES, _LARGEST_SHARE_OF_NOTICES = 8, 4, 0.25
_SHARE_IN_CAPITALS = 0.7
_SHARE_OF_A_FUNCTION_WORD = 0.004


class TaggedText:
    """Tokens `starts[s]:ends[s]` are all the text below section `s`. A `GAP` opens a sentence."""

    def __init__(self, analysis: AnalysedDocument) -> None:
        analysis = _lowered(analysis) if _is_all_capitals(analysis) else analysis
        language = analysis.language
        self.grammar = GRAMMARS[language.code](language) if language.code in GRAMMARS else None
        if self.grammar:
            analysis = analysis.retokenized(self.grammar.tokenize)
        self.analysis, self.stem = analysis, self.grammar.stem if self.grammar else stem
        self.words, self.stems = [GAP], [GAP]
        self._word_ids, self._stem_ids, self._stem_of_word = {GAP: 0}, {GAP: 0}, [0]

        forms, form_ids, tag_ids, kept = _with_compounds_whole(analysis)
        sentence_starts = np.searchsorted(kept, analysis.sentence_starts[:-1])
        word_of_form = np.array([self.word_id(normal_form(form)) for form in forms], dtype=int)

        def with_gaps(values: Array, gap: object) -> Array:
            return np.insert(values, [*sentence_starts, len(kept)], gap)  # type: ignore[call-overload,no-any-return]

        if self.grammar:
            self._tokens = with_gaps(np.array(forms, dtype=object)[form_ids], GAP).tolist()
            is_token = with_gaps(kept, -1) >= 0
            classes = np.array(list(self.grammar.classes(self._tokens)), "S1")[is_token]
        else:
            classes = _classes(forms, form_ids, tag_ids)
        classes[_is_boilerplate(form_ids, sentence_starts)] = b"X"
        capitals = np.array([form[0].isupper() for form in forms], dtype=bool)[form_ids]
        capitals[sentence_starts[sentence_starts < len(kept)]] = False
        self._spellings = _spellings(forms, form_ids, sentence_starts, classes)

        def moved(tokens: Sequence[int] | Array) -> Array:
            gaps = np.searchsorted(analysis.sentence_starts[:-1], tokens)
            return np.asarray(np.searchsorted(kept, tokens) + gaps)

        self.word_ids = with_gaps(word_of_form[form_ids], 0)
        self.stem_ids = self.stem_of_word()[self.word_ids]
        self.capitals = with_gaps(capitals, False)
        classes = with_gaps(classes, b".")
        self.classes = (
            classes.tobytes().decode()
            if self.grammar
            else grammar.in_context(classes, self.word_ids)
        )
        self.sentence_starts = moved(analysis.sentence_starts)
        self.paragraph_starts = moved(analysis.paragraph_starts)

        sections = analysis.sections
        self.parents = np.array([section.parent for section in sections])
        self.depths = np.array([len(section.path) for section in sections])
        self.starts = moved([section.start for section in sections])
        self.own_ends = moved([section.own_end for section in sections])
        self.ends = moved([section.end for section in sections])
        self.lengths = np.maximum(self.ends - self.starts, 1)
        self.child_counts = np.array([len(section.children) for section in sections])
        self.previous, self.next = np.full((2, len(sections)), -1)
        for section in sections:
            self.previous[list(section.children[1:])] = section.children[:-1]
            self.next[list(section.children[:-1])] = section.children[1:]

    def word_id(self, word: str) -> int:
        """A title may hold a word that the text lacks, so the vocabulary grows on demand."""
        if word not in self._word_ids:
            self._word_ids[word] = len(self.words)
            self.words.append(word)
            root = self.stem(word)
            if root not in self._stem_ids:
                self._stem_ids[root] = len(self.stems)
                self.stems.append(root)
            self._stem_of_word.append(self._stem_ids[root])
        return self._word_ids[word]

    def phrase_of(self, title: str) -> tuple[int, ...]:
        self.respell(word for word in title.split() if word.isupper())
        return tuple(map(self.word_id, title.lower().split()))

    def phrases(self) -> Iterator[tuple[grammar.Span, tuple[int, ...]]]:
        """Every run of tokens that could stand as a title, with its words."""
        if self.grammar is None:
            word_ids = self.word_ids.tolist()
            for span in grammar.phrase_spans(self.classes):
                yield span, tuple(word_ids[span.start : span.end])
            return
        for span, words in self.grammar.phrases(self._tokens, self.classes):
            self.respell(word for word in words if word != word.lower())
            yield span, tuple(self.word_id(normal_form(word)) for word in words)

    def links(self) -> dict[str, str]:
        """The words that only join others, such as "of", each with its class."""
        if self.grammar is None:
            return {"the": "T", "of": "O", "and": "C"}
        return {word: name for word, name in self.grammar.closed.items() if name in "TAOC"}

    def stem_of_word(self) -> Array:
        return np.array(self._stem_of_word)

    @cached_property
    def _letters(self) -> Array:
        return np.frombuffer(self.classes.encode(), dtype=np.uint8)

    def is_of(self, classes: str) -> Array:
        """Whether each token is of one of the classes."""
        return np.isin(self._letters, list(classes.encode()))

    def commonest_words(self, classes: str) -> dict[int, int]:
        """For each stem, the word that most often stands for it in these classes."""
        counts = Counter(self.word_ids[self.is_of(classes)].tolist())
        return {self._stem_of_word[word]: word for word, _ in reversed(counts.most_common())}

    def respell(self, names: Iterable[str]) -> None:
        self._spellings |= {name.lower(): name for name in names}

    def spell(self, word_ids: Sequence[int]) -> str:
        """The words with the capitals that the document gives them."""
        words = [self._spellings.get(word, word) for word in (self.words[i] for i in word_ids)]
        return self.grammar.join(words) if self.grammar else str(_NO_SPACE.sub("", " ".join(words)))


def sentence_case(title: str) -> str:
    """The title with a capital, unless it opens with a name such as `mRNA` or `os.path`."""
    return title[0].upper() + title[1:] if _ORDINARY_WORD.match(title) else title


def _is_all_capitals(analysis: AnalysedDocument) -> bool:
    """As broadcast captions are."""
    capitals = np.array([len(form) > 1 and form.isupper() for form in analysis.forms], dtype=bool)
    return bool(capitals[analysis.form_ids].sum() > _SHARE_IN_CAPITALS * analysis.is_word.sum())


def _lowered(analysis: AnalysedDocument) -> AnalysedDocument:
    forms = tuple(form.lower() for form in analysis.forms)
    tag_ids = np.array([tag_id(name) for name in tag(forms)], dtype=np.uint8)
    text = re.sub("[A-Z]+", lambda run: run[0].lower(), analysis.text)  # keeps every offset
    return replace(analysis, text=text, forms=forms, tag_ids=tag_ids[analysis.form_ids])


def _with_compounds_whole(analysis: AnalysedDocument) -> tuple[list[str], Array, Array, Array]:
    """The forms, and the form, tag and old place of each token, with `I/O` or `[ref]` as one."""
    forms = list(analysis.forms)
    compounds: dict[str, int] = {}
    form_ids, tag_ids = analysis.form_ids.copy(), analysis.tag_ids.copy()
    keep = np.ones(len(form_ids), dtype=bool)
    token_starts = analysis.spans[:, 0].astype(np.int64)
    # With no spaces, the words around a compound would count as its own.
    pattern = _COMPOUND if analysis.language.spaced else re.compile(_COMPOUND.pattern, re.M | re.A)
    for match in pattern.finditer(analysis.text):
        first, end = np.searchsorted(token_starts, match.span())
        if first < end:
            form_ids[first] = compounds.setdefault(
                "…" if match["unusable"] else match[0], len(forms) + len(compounds)
            )
            tag_ids[first] = TAGS.index("NN")
            keep[first + 1 : end] = False
    return [*forms, *compounds], form_ids[keep], tag_ids[keep], np.flatnonzero(keep)


def _classes(forms: list[str], form_ids: Array, tag_ids: Array) -> Array:
    pairs, inverse, counts = np.unique(
        form_ids.astype(np.int64) * len(TAGS) + tag_ids, return_inverse=True, return_counts=True
    )
    tokens = [(forms[pair // len(TAGS)], TAGS[pair % len(TAGS)]) for pair in pairs.tolist()]
    classes = np.array(
        [grammar.word_class(form, normal_form(form), tag) for form, tag in tokens], dtype="S1"
    )
    # The tagger takes any unknown word in -s for a plural, though it may know the verb.
    plurals = np.flatnonzero(classes == b"S")
    bases = tag([".", *(tokens[place][0][:-1] for place in plurals)])[1:]
    classes[plurals[np.isin(bases, ["VB", "VBP"])]] = b"Z"
    is_function_word = np.isin(classes, [name.encode() for name in "TWOUICMB"])
    if counts[is_function_word].sum() < _FEWEST_ENGLISH_FUNCTION_WORDS * len(form_ids):
        # Another language, whose function words we can tell only as the short, common ones.
        short = np.array([len(form) <= 3 and form != form.upper() for form, _ in tokens], bool)
        classes[short & (counts > max(1, _SHARE_OF_A_FUNCTION_WORD * len(form_ids)))] = b"X"
    return classes[inverse]


def _is_boilerplate(form_ids: Array, sentence_starts: Array) -> Array:
    """Whether each token is in a notice that recurs word for word, unless most of them are."""
    sentences = np.split(form_ids, sentence_starts)
    uses = Counter(sentence.tobytes() for sentence in sentences)
    recurs = [
        len(s) >= _SHORTEST_NOTICE and uses[s.tobytes()] >= _FEWEST_NOTICES for s in sentences
    ]
    marks = np.repeat(recurs, [len(sentence) for sentence in sentences])
    return np.asarray(marks & (marks.sum() < _LARGEST_SHARE_OF_NOTICES * len(marks)))


def _spellings(
    forms: list[str], form_ids: Array, sentence_starts: Array, classes: Array
) -> dict[str, str]:
    """Each word's usual form. A capital that opens a sentence says little, unless on a name."""
    weights = np.ones(len(form_ids) + 1)
    weights[sentence_starts] = 1e-3
    votes = np.bincount(form_ids, weights[:-1], len(forms))
    names = set(form_ids[np.isin(classes, [b"P", b"L"])].tolist())
    labels = {forms[index].lower() for index in set(form_ids[classes == b"L"].tolist())}
    spellings = {}
    for index in np.argsort(votes, kind="stable").tolist():
        form, word = forms[index].replace("’", "'"), normal_form(forms[index])
        only_opens_sentences = votes[index] < 1 and index not in names and form[1:].islower()
        spellings[word] = word if only_opens_sentences else form
        if len(word) == 1:  # a title holds a lone letter only as a label or a link
            spellings[word] = word.upper() if word in labels else word
    return spellings
