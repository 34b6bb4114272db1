"""What bars a title from a section, whoever proposed it. Each fault is named by a noun phrase."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.text import title_words as english
from core.text.english import STOP_WORDS
from core.text.languages import ENGLISH
from core.text.tokens import stem, words
from core.toc._document.analysis import LONGEST_TITLE, AnalysedDocument, title_length
from core.toc._search import title_key

ADDRESS = "an address"
ADVERTISING = "a subtitle or advertising"
EMPTY = "no subject"
FILLER = "a filler"
FRAGMENT = "an unfinished phrase"
LIST_OF_TERMS = "a list of terms"
LOST_NEGATION = "a lost negation"
SPEAKER = "a speaker's name"
TOO_LONG = "too many words"
UNFOUNDED = "a stock title with no evidence"
UNKNOWN_TERM = "a term that the section lacks"
WRONG_LENGTH = "another length than was asked for"

_ADDRESS = re.compile(
    r"://|\bwww\b|\w@\w|(?<!\w)@\w|\w\.(?:com|org|net|edu|gov|io|fm|tv|co|ly|dev|ai|info)\b"
    r"|(?i:\bdot (?:com|org|net|io)\b)"
)
_SELF_INTRODUCTION = re.compile(
    r"[Mm]y name(?: is|['’]s) (\w+(?: [A-Z][a-z]+)?)"
    r"|(?:I['’]m|I am|your host,?|joined by) ([A-Z][a-z]+ [A-Z][a-z]+)"
    r"|\b(?:Thanks|[Tt]hank you|from you|to you|about you), ([A-Z][a-z]+)\b"
)
_STOCK_TITLES = [
    (re.compile(title), re.compile(evidence, re.IGNORECASE))
    for title, evidence in {
        r"q ?(and )?a|(audience )?questions( and answers)?": (
            r"\bQ ?[:&-]|\bquestions?\b|(?:(?<!right)(?<!okay)\?[^?]*){3}"
        ),
        r"intro(duction)?|welcome|opening( remarks)?": (
            r"\b(?:introduc|welcome|hello\b|hi\b|good (?:morning|afternoon|evening)|my name|today"
            r"|talk(?:ing)? (?:to you )?about|present|this (?:talk|lecture|chapter|article|book))"
        ),
        r"conclusions?|summary|recap|outro|closing( remarks)?|final thoughts": (
            r"\b(?:conclu|summar|recap|wrap|take-?away|to sum|in short|thank|we['’ ]\w+ seen)"
        ),
    }.items()
]
_DECORATION = re.compile(r"^(?:[\s#*•\"“„«`-]|\d+[.)]\s|title:)+|[\s*\"”“»`.。]+$", re.IGNORECASE)
_LETTERS = re.compile(r"(?<!['’\w])[^\W_]+(?:['’](?!s\b)[^\W_]+)*")
_SUBTITLE = re.compile(r": |!| [-–—] ")
_PARTS = re.compile(r"[,:;]| (?=(?:and|or|of|in|on|for|with|from|to|about|versus|vs) )")
_NAME = re.compile(r"\b[A-Z]{2,}\b|\bNew [A-Z]")  # "IT", "New Deal"
_OPENS_A_CLAUSE = frozenset(["how", "what", "when", "where", "which", "who", "why"])
_JOINS_TO_THE_LEFT = frozenset(["and", "or", "but", "of", "than", "that", "so", "because"])
_ENDS_A_VERB = frozenset(["up", "down", "out", "off", "in", "on"])  # "Logging in"
_MOST_COMMAS = 3  # with more, a language model has copied the key terms that it was given
_REACH = 3  # tokens from a negation to its verb, and from a verb to its object
_LONGEST_LINKING_WORD = 3  # letters, in a language whose list of stop words is all we have


class TitleChecks:
    """The checks for one document. Sections are known by their places in its analysis."""

    def __init__(self, analysis: AnalysedDocument) -> None:
        self.analysis, self._language = analysis, analysis.language
        self._stems_of = lru_cache(maxsize=1)(self._stems_in)  # a section's titles come together

    def fault(self, section: int, title: str, *, quoted: bool = False) -> str | None:
        """Why the section cannot have this title. A `quoted` one was built from its own words."""
        if _ADDRESS.search(title):
            return ADDRESS
        said = words(title)
        if not said:
            return EMPTY
        if not quoted and self._language.spaced and len(said) > LONGEST_TITLE:
            return TOO_LONG
        if not quoted and title.count(",") > _MOST_COMMAS:
            return LIST_OF_TERMS
        if self._language != ENGLISH:
            return None if quoted else self._fault_in_other_language(section, said)
        for stock, evidence in _STOCK_TITLES:
            if stock.fullmatch(" ".join(said)):
                return None if evidence.search(self._text_of(section)) else UNFOUNDED
        if fault := _fault_of_wording(title):
            return fault
        if self._speakers.intersection(said):
            return SPEAKER
        if not quoted and (fault := self._fault_of_new_words(section, title)):
            return fault
        return LOST_NEGATION if self._loses_negation(section, said) else None

    def sift(
        self, section: int, written: Sequence[str], length: int | None = None
    ) -> tuple[list[str], list[str]]:
        """The written titles that pass, spelled as the document would, and the others' faults."""
        passed, faults = dict[str, str](), []
        for each in written:
            title = self.recased(_DECORATION.sub("", " ".join(each.split())))
            misfit = WRONG_LENGTH if length and title_length(title) != length else None
            if fault := self.fault(section, title) or misfit:
                faults.append(fault)
            else:
                passed.setdefault(title_key(title), title)
        return list(passed.values()), faults

    def recased(self, title: str) -> str:
        """An English title in sentence case, in which names have the document's capitals."""
        if self._language != ENGLISH:
            return title
        later = [word for word in _LETTERS.findall(title)[1:] if word.lower() not in STOP_WORDS]
        is_title_case = not any(word.islower() for word in later)
        pairs = (pair for pair in pairwise(title.split()) if " ".join(pair).istitle())
        names = {word for pair in pairs if " ".join(pair) in self.analysis.text for word in pair}

        def spelled(match: re.Match[str]) -> str:
            word = match[0]
            usual = self._spellings.get(word.lower(), word.lower() if _is_ordinary(word) else word)
            if word.islower():
                return usual if usual[1:] != word[1:] or not _is_ordinary(word) else word
            is_raised = is_title_case and word.istitle() and len(word) > 1
            return usual if is_raised and word not in names else word

        title = _LETTERS.sub(spelled, title)
        return title[0].upper() + title[1:] if title.partition(" ")[0].islower() else title

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each word's commonest form, where it does not start a sentence."""
        analysis = self.analysis
        inside = np.delete(analysis.form_ids, analysis.sentence_starts[:-1])
        forms, counts = np.unique(inside, return_counts=True)
        by_count = (analysis.forms[form] for form in forms[np.argsort(counts, kind="stable")])
        return {form.lower(): form for form in by_count}

    def _fault_of_new_words(self, section: int, title: str) -> str | None:
        """A title may add ordinary words to some of its section's own, but no name or number."""
        stems = self._stems_of(section)
        content = [
            match
            for match in _LETTERS.finditer(title)
            if match[0].lower() not in STOP_WORDS - english.NUMBERS
        ]
        new = [match for match in content if stem(match[0].lower()) not in stems]
        if _SUBTITLE.search(title) or any(m[0].lower() in english.ADVERTISING for m in new):
            return ADVERTISING
        for match in new:
            word = match[0] if match.start() else match[0][0].lower() + match[0][1:]
            is_name = not word.islower() or not self._spellings.get(word, word).islower()
            if is_name or word in english.NUMBERS or not _is_ordinary(word):
                return UNKNOWN_TERM
        return UNKNOWN_TERM if len(new) == len(content) else None

    def _fault_in_other_language(self, section: int, said: Sequence[str]) -> str | None:
        if self._lacks_a_term(section, said):
            return UNKNOWN_TERM
        last, language = said[-1], self._language
        dangles = last in language.stop_words and len(last) <= _LONGEST_LINKING_WORD
        return FRAGMENT if dangles and language.spaced else None

    def _lacks_a_term(self, section: int, said: Sequence[str]) -> bool:
        language, stems = self._language, self._stems_of(section)
        terms = set(said) - language.stop_words
        return any(language.stem(word) not in stems for word in terms)

    def _stems_in(self, section: int) -> set[str]:
        part = self.analysis.sections[section]
        used = np.unique(self.analysis.word_ids[part.start : part.end])
        return {root for word in used.tolist() for root in self._stems_of_words[word]}

    @cached_property
    def _stems_of_words(self) -> list[list[str]]:
        """Several for a token such as "worst-case", and for "l'eau"."""
        tokens = (words(f"{word} {word.rpartition(chr(39))[2]}") for word in self.analysis.words)
        return [list(map(self._language.stem, token)) for token in tokens]

    def _text_of(self, section: int) -> str:
        part = self.analysis.sections[section]
        return self.analysis.quote(part.start, part.end) if part.end > part.start else ""

    @cached_property
    def _speakers(self) -> frozenset[str]:
        """The words of the names by which people are labelled, introduced and addressed."""
        analysis = self.analysis
        introduced = " ".join(map(" ".join, _SELF_INTRODUCTION.findall(analysis.text)))
        # A label such as "Host" is no name where the text uses it as a common word.
        labelled = set(words(" ".join(analysis.speakers))) - set(analysis.forms)
        return frozenset(labelled.union(words(introduced))) - STOP_WORDS

    def _loses_negation(self, section: int, said: Sequence[str]) -> bool:
        """Whether the section mostly denies what the title's first word does, or is."""
        content = [word for word in said if word not in STOP_WORDS]
        if not content or english.NEGATIONS.intersection(said):
            return False
        first, *rest = (self._stem_ids.get(stem(word), -1) for word in content[:2])
        denied = self._denied_actions if content[0].endswith("ing") else self._denied_qualities
        if first not in denied[1]:
            return False
        part, stem_ids = self.analysis.sections[section], self.analysis.stem_ids
        uses = part.start + np.flatnonzero(stem_ids[part.start : part.end] == first)
        if rest:
            after = stem_ids.take(uses[:, None] + np.arange(1, _REACH + 1), mode="clip")
            uses = uses[(after == rest[0]).any(axis=1)]
        return bool(2 * denied[0][uses].sum() > len(uses))

    @cached_property
    def _stem_ids(self) -> dict[str, int]:
        return {root: place for place, root in enumerate(self.analysis.stems)}

    @cached_property
    def _denied_actions(self) -> tuple[NDArray[np.bool_], set[int]]:
        return self._after(english.NEGATIONS, _REACH)

    @cached_property
    def _denied_qualities(self) -> tuple[NDArray[np.bool_], set[int]]:
        return self._after(frozenset(["non"]), 1)

    def _after(self, negations: frozenset[str], reach: int) -> tuple[NDArray[np.bool_], set[int]]:
        """Whether each token closely follows a negation in its clause, and those tokens' stems."""
        analysis = self.analysis
        reached = np.array([word in negations for word in analysis.words])[analysis.word_ids]
        denied = np.zeros_like(reached)
        for _ in range(reach):
            reached = np.append(False, reached[:-1]) & analysis.is_word
            denied |= reached
        return denied, set(analysis.stem_ids[denied].tolist())


def _is_ordinary(word: str) -> bool:
    """Whether an English dictionary has it, and not as a name."""
    from simplemma import is_known, lemmatize

    word = word.lower()
    return word.isalpha() and is_known(word, "en") and lemmatize(word, "en").islower()


@lru_cache(maxsize=2**14)
def _fault_of_wording(title: str) -> str | None:
    """What is wrong with an English title, whatever its section says."""
    said = words(title)
    if english.INTERJECTIONS.intersection(words(_NAME.sub("", title))):
        return FILLER
    counts = any(word in english.QUANTITIES and after == "of" for word, after in pairwise(said))
    stutters = any(word == after for word, after in pairwise(title.lower().split()))
    stutters |= said[:3] in ([said[0], link, said[0]] for link in ("and", "or"))
    parts = [frozenset(map(stem, words(part))) for part in re.split(", | and | or ", title)]
    if counts or stutters or len(set(parts)) < len(parts) or said[0] in english.DISCOURSE_OPENERS:
        return FILLER
    if _is_fragment(title, said):
        return FRAGMENT
    first, *others = _PARTS.split(title)
    if first.lower().endswith(("thing", "things")) and _is_empty(first):
        return EMPTY
    # "Kinds of rock" and "Working with files" are about their second parts.
    must_name = others if others and not re.search(r",| and | or ", title) else [first, *others]
    return EMPTY if any(map(_is_empty, filter(str.strip, must_name))) else None


def _is_fragment(title: str, said: Sequence[str]) -> bool:
    if said[0] in _JOINS_TO_THE_LEFT or title[-1] in ",:;-":
        return True
    if said[0] in _OPENS_A_CLAUSE:
        return said[-1] in ("the", "a", "an", "and", "or", "of", "to")
    last = title.split()[-1]
    if last in _ENDS_A_VERB and len(said) == 2 and said[0].endswith("ing"):
        return False
    return last in STOP_WORDS


def _is_empty(part: str) -> bool:
    said = [word for word in words(part) if word not in STOP_WORDS]
    nouns = [word for word in said if word not in english.EMPTY_MODIFIERS]
    empty = english.EMPTY_NOUNS | (english.PLAIN_NOUNS if nouns != said else frozenset())
    return not _NAME.search(part) and all({word, word.removesuffix("s")} & empty for word in nouns)
