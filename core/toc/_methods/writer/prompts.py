"""What a language model is told of each section: a digest of all of it, and its place."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from textwrap import shorten

import numpy as np
from numpy.typing import NDArray

from core.text import title_words as english
from core.text.answer_cache import Chat
from core.text.languages import ENGLISH
from core.toc._document.analysis import TAGS, AnalysedDocument

_TERMS, _TERMS_OF_A_NEIGHBOUR, _MOST_SUBSECTIONS = 15, 3, 12
_PASSAGE = 170  # characters; the opening has twice as many
_PASSAGE_TOKENS = 36
_UNSAID = re.compile(rf"https?://\S+|~~|\{{\w+\}}|{english.SOUND}")
_HESITATION = re.compile(
    r"\b(?:u+[mh]+|erm|mm-hmm|hmm|mm|yeah|(?:you know|I mean|like|okay) ?,)(?![\w-]) ?[,.]?",
    re.IGNORECASE,
)
_ASSENT = re.compile(r"\b(?:Right|OK|Okay|Alright|Mmm|Uh-huh|Oh|Yep|Yes|Sure|Well)[.,] ")
_TERM = re.compile(
    r"(?!(?:(?:some|any|every|no)(?:thing|one|body)|ll|ve|re|mm-hmm)$)[^\W\d_].{1,30}"
)
_STUTTER = re.compile(r"\b(\w+(?: \w+)?)(?:,? \1\b)+", re.IGNORECASE)

_INSTRUCTION = (
    "You write headings for a table of contents. You get a digest of one section of a document or "
    "a recording. Its opening often announces the subject, and the later excerpts are details. "
    "Give three headings, best first, one on each line, in the text's language. Each says plainly "
    "what the whole section is about, in two to six words, and sets it apart from its neighbours. "
    "Never name just one detail or example. Use the section's own terms. No subtitle, no "
    "advertising."
)
_EXAMPLES = (
    (
        "First section. Next: hive, frames, cedar.\n"
        "Opening: Hello and welcome to the show. Today we are joined by Ana.\n"
        "Later: Tell us about yourself. … I was a nurse, and then I got some bees.\n"
        "Key terms: welcome, nurse, bees",
        "Introduction\nFrom nursing to beekeeping\nMeeting the guest",
    ),
    (
        "Previous: hive, frames, cedar. Next: honey, jars, market.\n"
        "Opening: So that's the hives. Now, how do you deal with Varroa?\n"
        "Later: I count the mites every month … oxalic acid works best in winter\n"
        "Key terms: Varroa, mites, oxalic acid, count, winter",
        "Treating Varroa mites\nVarroa and oxalic acid\nMite control",
    ),
    (
        "Previous: minutes, agenda. Next: rota, volunteers.\n"
        "Opening: Right, the roof. We've got two quotes.\n"
        "Later: slate lasts longer but we can't afford it … could we ask for a grant? … so tiles, "
        "then, and we apply in May\n"
        "Key terms: roof, slate, tiles, quotes, grant",
        "Roof materials and funding\nChoosing tiles over slate\nCost of the new roof",
    ),
    (
        "Previous: honey, jars, market. Last section.\n"
        "Opening: Let's move on to our picks. Mine is a smoker called Puffo.\n"
        "Later: next up, a book about swarms … and this app, HiveLog … thanks for coming on\n"
        "Key terms: picks, Puffo, book, HiveLog, app",
        "Picks\nRecommended tools and books\nPicks and wrap-up",
    ),
    (
        "Previous: magma, crust. Next: glaciers, ice.\n"
        "Subsections: Faults; Seismic waves; Measuring magnitude; Building for safety\n"
        "Opening: The ground seems still, but stress builds in it for centuries.\n"
        "Key terms: earthquake, fault, waves, magnitude",
        "Earthquakes\nCauses and effects of earthquakes\nHow earthquakes work",
    ),
)


def chat_about(digest: str, length: int | None) -> Chat:
    """For an endpoint. Only the last message differs between sections, so the rest is read once."""
    turns = [turn for pair in _EXAMPLES for turn in zip(("user", "assistant"), pair, strict=True)]
    wanted = f"\nWords in each heading: exactly {length}" if length else ""
    return [("system", _INSTRUCTION), *turns, ("user", digest + wanted)]


class Prompts:
    """For one document. `passages` is how many excerpts a long section is cut down to."""

    def __init__(self, analysis: AnalysedDocument, passages: int) -> None:
        self._analysis, self._passages = analysis, passages
        self._terms = cache(self._key_terms)

    def digest(self, section: int, subsections: Sequence[str]) -> str:
        places = np.linspace(0, len(subsections) - 1, min(len(subsections), _MOST_SUBSECTIONS))
        titles = [subsections[round(place)] for place in places]
        opening, *later = self._excerpts(section, self._passages // (3 if titles else 1))
        lines = {
            "Subsections": "; ".join(titles),
            "Opening": opening,
            "Later": " … ".join(later),
            "Key terms": ", ".join(self._terms(section)),
        }
        digest = [
            self._place(section),
            *(f"{name}: {text}" for name, text in lines.items() if text),
        ]
        return "\n".join(digest).strip()

    def subject(self, section: int) -> str:
        return ", ".join(self._terms(section)[:_TERMS_OF_A_NEIGHBOUR])

    def _place(self, section: int) -> str:
        sections = self._analysis.sections
        siblings = sections[sections[section].parent].children
        place, parts = sections[section].path[-1], []
        for name, end, other in ("Previous", "First", place - 1), ("Next", "Last", place + 1):
            if not 0 <= other < len(siblings):
                parts += [f"{end} section."] * (sections[section].parent == 0 < len(siblings) - 1)
            elif subject := self.subject(siblings[other]):
                parts.append(f"{name}: {subject}.")
        return " ".join(parts)

    @cached_property
    def _is_term(self) -> NDArray[np.bool_]:
        analysis = self._analysis
        empty = analysis.language.stop_words | english.INTERJECTIONS | english.EMPTY_MODIFIERS
        is_full = [
            _TERM.fullmatch(word) is not None
            and word not in empty
            and not {word, word.removesuffix("s")} & english.EMPTY_NOUNS
            for word in analysis.words
        ]
        names = [name.startswith(("NN", "JJ")) or analysis.language != ENGLISH for name in TAGS]
        is_term = np.array(is_full)[analysis.word_ids] & np.array(names)[analysis.tag_ids]
        for match in _UNSAID.finditer(analysis.text):
            is_term[slice(*np.searchsorted(analysis.spans[:, 0], match.span()))] = False
        return np.asarray(is_term)

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        return np.bincount(
            self._analysis.stem_ids[self._is_term], minlength=len(self._analysis.stems)
        )

    def _weights(self, section: int) -> NDArray[np.float64]:
        """Of each stem: high if the section uses it often, and more often than the document."""
        part = self._analysis.sections[section]
        used = self._analysis.stem_ids[part.start : part.end][self._is_term[part.start : part.end]]
        counts = np.bincount(used, minlength=len(self._counts))
        expected = self._counts * len(used) / max(self._counts.sum(), 1)
        return np.asarray(np.log1p(counts) * np.log1p(counts / (expected + 1)))

    def _key_terms(self, section: int) -> list[str]:
        """The weightiest stems, each in the phrase that holds half of its uses, or else alone."""
        analysis, weights = self._analysis, self._weights(section)
        part, terms, covered = analysis.sections[section], list[str](), set[int]()
        for root in np.argsort(-weights, kind="stable")[: 3 * _TERMS].tolist():
            if not weights[root] or root in covered:
                continue
            uses = part.start + np.flatnonzero(analysis.stem_ids[part.start : part.end] == root)
            starts = [at for at in [*uses, *(uses - 1)] if part.start <= at < part.end - 1]
            pairs = Counter(
                tuple(analysis.stem_ids[at : at + 2].tolist())
                for at in starts
                if self._is_term[at : at + 2].all() and np.ptp(analysis.stem_ids[at : at + 2])
            )
            pair, count = max(pairs.items(), key=lambda each: each[1], default=((), 0))
            if count >= max(2, len(uses) / 2):
                found = [at for at in starts if tuple(analysis.stem_ids[at : at + 2]) == pair]
                spellings = Counter(analysis.quote(at, at + 2) for at in found)
                covered.update(pair)
            elif TAGS[analysis.tag_ids[uses[0]]].startswith("JJ"):
                continue
            else:
                spellings = Counter(analysis.quote(at, at + 1) for at in uses.tolist())
            terms.append(spellings.most_common(1)[0][0])
        return terms[:_TERMS]

    def _excerpts(self, section: int, passages: int) -> list[str]:
        """The opening, then from each equal stretch of the rest the passage that adds most."""
        analysis, weights = self._analysis, self._weights(section)
        start, end = analysis.sections[section].start, analysis.sections[section].end
        if analysis.spans[end - 1, 1] - analysis.spans[start, 0] <= (passages + 2) * _PASSAGE:
            return [_tidied(analysis.quote(start, end))]
        found = [self._passage(start, end, 2)]
        rest = min(start + 3 * _PASSAGE_TOKENS, (2 * start + end) // 3)
        for stretch in filter(len, np.array_split(np.arange(rest, end), passages)):
            starts = np.intersect1d(stretch, analysis.sentence_starts)
            if len(starts) * 2 * _PASSAGE_TOKENS < len(stretch):  # speech with no punctuation
                starts = stretch[:: _PASSAGE_TOKENS // 4]
            starts = starts[starts <= stretch[-1] - _PASSAGE_TOKENS]
            starts = starts if len(starts) else stretch[:1]
            tokens = np.minimum(starts[:, None] + np.arange(_PASSAGE_TOKENS), end - 1)
            stems = np.sort(analysis.stem_ids[tokens])
            best = (weights[stems] * (np.diff(stems, prepend=-1) > 0)).sum(axis=1).argmax()
            weights[stems[best]] /= 2
            found.append(self._passage(starts[best], end, 1))
        return found

    def _passage(self, start: int, end: int, size: int) -> str:
        text = _tidied(self._analysis.quote(start, min(end, start + 2 * size * _PASSAGE_TOKENS)))
        return shorten(text, size * _PASSAGE, placeholder="") or text[: size * _PASSAGE]


def _tidied(text: str) -> str:
    """Without addresses, captions of sounds and the hesitations of speech."""
    text = re.sub(
        r" (?=[,.?!](?: |$))", "", " ".join(_HESITATION.sub("", _UNSAID.sub("", text)).split())
    )
    return _STUTTER.sub(r"\1", _ASSENT.sub("", text))
