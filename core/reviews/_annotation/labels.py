"""Whether reviews say findings: one at a time, or several as in the thesis's Appendix B."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache

import pandas as pd

from core.reviews._annotation.ballot import Answers, Ballot, answers_in
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import MODEL_CHECK, Entry, Subject
from core.reviews._data.answers import ANYWHERE, Answer
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review
from core.reviews._data.own_property import OWN_PREFIX

USUAL_PROPERTY_COUNT = 8  # as in Appendix B

USUAL_INSTRUCTIONS = """\
Tick every property that the review expresses. There may be several, or none.

1. Take the reviewer's side. "Others may like it, but I did not" is a complaint.
2. Tick only what is stated or strongly implied. A neutral description is no opinion.
3. A review can praise and fault the same thing: tick both.
4. Judge value by what the reviewer says of it, not by the price itself.
5. An opinion that is not in the list needs no tick.
"""


class Labelling:
    """Whether reviews say findings, by (review, finding) under today's ids.

    `people` and `models` are apart, as a model's answer is never disputed, only outranked.
    """

    def __init__(self, entries: Sequence[Entry], clustering: Clustering) -> None:
        self.strata: dict[Subject, int] = {}
        """Of the questions that were drawn at random."""
        self.whole: set[Subject] = set()
        """Those that were answered with all of a review's properties, and so are gold."""
        self.rechecked: set[str] = set()
        """The findings whose check was started again."""
        self._clustering, self._merged, self._renamed = clustering, set[str](), dict[str, str]()
        # Newest first, as what happened to a finding since decides what its answers are worth.
        said = [(entry, self._read(entry)) for entry in reversed(entries)][::-1]
        self.people = Ballot(pair for pair in said if pair[0].action != MODEL_CHECK)
        self.models = Ballot(pair for pair in said if pair[0].action == MODEL_CHECK)

    def answers(self, reviews: Mapping[str, Review], by: str | None = None) -> tuple[Answer, ...]:
        """Everybody's since each question was last settled, or all of one annotator's."""
        found = []
        for ballot in (self.people, self.models):
            votes = {s: {by: yes} for s, yes in ballot.own(by).items()} if by else ballot.votes
            for (review, finding), said in votes.items():
                if (text := text_of(reviews[review])).strip():
                    how = ballot is self.models, self.strata.get((review, finding))
                    found += [Answer(finding, text, yes, name, *how) for name, yes in said.items()]
        return tuple(found)

    def gold(self) -> pd.DataFrame:
        """Reviews by properties: True, False, or missing where none was asked or people differ."""
        rows: dict[str, dict[str, bool]] = {}
        for (review, cluster), votes in self.people.votes.items():
            if (review, cluster) in self.whole and len(said := set(votes.values())) == 1:
                rows.setdefault(review, {})[cluster] = said.pop()
        return pd.DataFrame(list(rows.values()), index=list(rows), dtype="boolean")

    def _read(self, entry: Entry) -> Answers:
        said: dict[Subject, bool] = {}
        drawn = answers_in(entry, "drawn")
        for (review, asked), yes in answers_in(entry, "label").items():
            if (finding := self._today(asked)) is None or finding in self.rechecked:
                continue
            subject = review, finding
            if entry.action == "label":
                self.whole.add(subject)
                self.strata[subject] = ANYWHERE
            elif entry.action != "settle" and finding in self._merged:
                if not yes:  # to a part, which says nothing of the whole
                    continue
            elif (review, asked) in drawn:
                self.strata[subject] = drawn[review, asked]
            said[subject] = yes or said.get(subject, False)
        self._follow(entry)
        return said

    def _follow(self, entry: Entry) -> None:
        for kind, subject, value in entry.decisions:
            if kind == "recheck" and (finding := self._today(subject[0])):
                self.rechecked.add(finding)
            elif kind == "cluster" and value not in (None, subject[0]):
                heir = self._clustering.resolve(value)
                if heir and heir == self._clustering.resolve(subject[0]):
                    self._merged.add(heir)
        if len(defined := list(answers_in(entry, "own"))) == 2 and entry.action == "define":
            (old,), (new,) = defined
            self._renamed[old] = self._renamed.get(new, new)

    def _today(self, finding: str) -> str | None:
        if finding.startswith(OWN_PREFIX):
            return self._renamed.get(finding, finding)
        cluster = self._clustering.resolve(finding)
        return cluster if cluster in self._clustering.titles else None


def complete_part(gold: pd.DataFrame) -> pd.DataFrame:
    """The largest block with no gap, among the sets of properties that reviews were asked about."""
    known = gold.notna()
    blocks = (
        gold.loc[known.loc[:, asked].all(axis="columns"), asked]
        for asked in known.drop_duplicates().to_numpy()
    )
    return max(blocks, key=lambda block: block.size, default=gold).astype(bool)


@lru_cache(maxsize=2**16)
def digest(text: str) -> str:
    """Recognises a review in another corpus, and shuffles reviews alike for everybody."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
