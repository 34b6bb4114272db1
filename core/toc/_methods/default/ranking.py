"""Ranking candidates: each one's local score, with its reasons, and the global step's features."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from types import MappingProxyType

import numpy as np

from core.text.english import tag
from core.toc._document.analysis import Section, title_words_of
from core.toc._methods.base import Lengths
from core.toc._methods.checks import TitleChecks
from core.toc._methods.default.candidates import Composer, DraftTitle, PhraseFamilies
from core.toc._methods.default.conventions import suggestions
from core.toc._methods.default.counts import Priors
from core.toc._methods.default.features import (
    EXPECTED_OVERLAP,
    ONE_SUBSECTION,
    TOPIC_BEFORE,
    title_features,
)
from core.toc._methods.default.text import TaggedText, sentence_case
from core.toc._methods.default.words import WordChances
from core.toc._network import Array, Columns, Network, as_matrix
from core.toc._search import (
    AVERAGE_CANDIDATE,
    LACKING,
    LOCAL_SCORE,
    REPEATS_PARENT,
    REPEATS_SIBLING,
    Candidate,
    Features,
    Reason,
    Relation,
    subject_of,
)

FINALISTS = 12


_WEIGHT_OF_OVERLAP = 0.8  # more gives longer titles, with a higher ROUGE and fewer exactly right
_MISFIT = "words off the wanted length"
# Set, not learned: authors' own sections and titles show too little of these faults.
_COSTS = {_MISFIT: 20.0, TOPIC_BEFORE: 0.7, ONE_SUBSECTION: 1.0}

_IS_A_PLACE_ON_A_SCALE = re.compile("rank|against|position|contrast")

_FORBIDDEN = -1000.0


@dataclass(frozen=True, eq=False)
class Pool:
    """All a document's candidates with their features: a row for each, in the sections' order."""

    text: TaggedText
    checks: TitleChecks
    drafts: Sequence[DraftTitle]
    columns: Columns

    @classmethod
    def composed(cls, chances: WordChances, priors: Priors, lengths: Lengths) -> "Pool":
        text = chances.words.text
        phrases = PhraseFamilies(text, priors)
        drafts = Composer(phrases, chances).drafts(lengths, suggestions(text, priors))
        columns = title_features(drafts, phrases, chances, priors) if drafts else {}
        return cls(text, TitleChecks(text.analysis), drafts, columns)

    @cached_property
    def sections(self) -> Array:
        return np.array([draft.section for draft in self.drafts], dtype=int)

    def titles(self) -> list[str]:
        spell = cache(lambda phrase: sentence_case(self.text.spell(phrase)))
        return [spell(draft.words) for draft in self.drafts]

    def by_section(self, scores: Array) -> list[list[int]]:
        """Each section's rows, best first."""
        order = np.lexsort((-scores, self.sections))
        bounds = np.searchsorted(self.sections, np.arange(1, len(self.text.starts)))
        return [rows.tolist() for rows in np.split(order, bounds)]

    def subset(self, rows: Sequence[int]) -> "Pool":
        columns = {name: values[list(rows)] for name, values in self.columns.items()}
        return replace(self, drafts=[self.drafts[row] for row in rows], columns=columns)

    def finalists(self, scores: Array) -> "Pool":
        """Each section's best candidates, of those that pass the checks."""
        sound = (filter(self._passes, rows) for rows in self.by_section(scores))
        return self.subset([row for rows in sound for row in islice(rows, FINALISTS)])

    def _passes(self, row: int) -> bool:
        draft = self.drafts[row]
        return self.checks.fault(draft.section, self.text.spell(draft.words), quoted=True) is None


def title_scores(pool: Pool, ranker: Network, lengths: Lengths = ()) -> Array:
    """How like an author's title each candidate is, and how much of that title it should hold."""
    costs = sum(_COSTS[name] * values for name, values in _faults(pool, lengths).items())
    return np.asarray(ranker.score(pool.columns) + _for_overlap(pool) - costs)


def ranked_candidates(pool: Pool, ranker: Network, lengths: Lengths) -> list[list[Candidate]]:
    """For each section, best first."""
    names, scores = ranker.scale.names, title_scores(pool, ranker, lengths)
    values, for_overlap = as_matrix(pool.columns, names), _for_overlap(pool)
    faults, titles = _faults(pool, lengths), pool.titles()

    def explain(rivals: list[int], row: int) -> list[Reason]:
        inputs, usual_overlap = ranker.scale(values[rivals]), for_overlap[rivals].mean()
        usual, shares = ranker.contributions(inputs[rivals.index(row)], inputs.mean(axis=0))
        shares[names.index(EXPECTED_OVERLAP)] += for_overlap[row] - usual_overlap
        reasons = [
            Reason(AVERAGE_CANDIDATE, 1.0, usual + usual_overlap),
            *(Reason(name, own[row], -_COSTS[name] * own[row]) for name, own in faults.items()),
            *with_lacking_together(map(Reason, names, values[row].tolist(), shares.tolist())),
        ]
        return [reason for reason in reasons if abs(reason.contribution) > 1e-6]

    found = [
        [Candidate(titles[row], float(scores[row]), partial(explain, rows, row)) for row in rows]
        for rows in pool.by_section(scores)
    ]
    _number_duplicates(found, pool.text.analysis.sections)
    return found


def _for_overlap(pool: Pool) -> Array:
    return np.asarray(_WEIGHT_OF_OVERLAP * np.log(pool.columns[EXPECTED_OVERLAP] + 0.01))


def _faults(pool: Pool, lengths: Lengths) -> dict[str, Array]:
    faults = {name: pool.columns[name].astype(float) for name in _COSTS if name in pool.columns}
    if any(lengths):
        wanted = np.array([length or 0 for length in lengths])[pool.sections]
        sizes = np.array([len(title_words_of(title)) for title in pool.titles()])
        faults[_MISFIT] = np.where(wanted, np.abs(sizes - wanted), 0)
    return faults


def _number_duplicates(found: list[list[Candidate]], sections: Sequence[Section]) -> None:
    """Siblings with much the same text can run out of titles, so offer "Title (2)" too."""
    for section in sections:
        duplicates = defaultdict(list)
        for own in filter(None, (found[child] for child in section.children)):
            duplicates[own[0].text].append(own)
        for title, lists in duplicates.items():
            for number, own in enumerate(lists[1:], 2):
                if len(own) <= 2 * len(lists):
                    score = own[-1].score - 1
                    reasons = [Reason("numbered, as a last resort", 1.0, score)].copy
                    own[FINALISTS - 1 :] = [Candidate(f"{title} ({number})", score, reasons)]


def with_lacking_together(reasons: Iterable[Reason]) -> list[Reason]:
    """A title is scored against its rivals, so it also gains by lacking what they have.

    Shown under the feature's own name, that would read as if the title had it.
    """
    own, lacking = [], 0.0
    for reason in reasons:
        has_no_such_phrase = "phrase: " in reason.feature and reason.value == -1
        if has_no_such_phrase or (
            reason.value <= 0 and not _IS_A_PLACE_ON_A_SCALE.search(reason.feature)
        ):
            lacking += reason.contribution
        else:
            own.append(reason)
    return [*own, Reason(LACKING, 1.0, lacking)]


# The global step: how a title sits beside its parent's and its siblings'


class RelationScorer:
    """The weights are set and not learned: authors' titles say little about what annoys readers."""

    choices = FINALISTS
    reach = 3
    weights = MappingProxyType(
        {
            LOCAL_SCORE: 1.0,
            REPEATS_PARENT: _FORBIDDEN,
            REPEATS_SIBLING: _FORBIDDEN,
            "rewords the parent": -1.5,
            "adds no word to the parent": -0.3,
            "rewords a sibling": -1.5,
            "differs from a sibling in form": -0.07,
        }
    )

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        return {LOCAL_SCORE: np.array([candidate.score for candidate in candidates])}

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        ours, theirs = (np.array([_traits(each.text) for each in s]) for s in (candidates, others))
        same = ours.T[:, :, None] == theirs.T[:, None, :]
        if relation != "parent":
            return {"rewords a sibling": same[0], "differs from a sibling in form": ~same[1]}
        own, above = ([subject_of(each.text) for each in side] for side in (candidates, others))
        within = np.array([[subject <= other for other in above] for subject in own])
        return {"rewords the parent": same[0], "adds no word to the parent": within}


@lru_cache(maxsize=2**12)
def _traits(title: str) -> tuple[int, int]:
    """Hashes of its subject and of its form: an action, a definite noun phrase or a bare one."""
    first, _, rest = title.lower().partition(" ")
    is_action = bool(rest) and first.endswith("ing") and tag([first]) == ["VBG"]
    return hash(subject_of(title)), hash((is_action, first == "the"))
