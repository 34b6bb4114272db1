"""Which of the mixture's findings are shown: twins are joined, and the specific ones named."""

from functools import cached_property

import numpy as np

from core.reviews._data.arrays import Floats, Integers, dense, membership, unit_rows
from core.reviews._data.properties import Kind
from core.reviews._methods.clauses.candidates import OFTEN_LISTED, Group, heading, shares_of
from core.reviews._methods.clauses.judging import Features, log_odds
from core.reviews._methods.clauses.labels import Label, described, of_other_side
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    GENERAL_PRAISE,
    NARRATIVE,
    PRAISE,
    REQUEST,
    Encoded,
)
from core.reviews._methods.clauses.mixture import UNEXPLAINED, Findings, Posterior
from core.reviews._methods.clauses.sample import Sample
from core.reviews._methods.clauses.scorer import Encoding
from core.reviews._methods.clauses.twins import heads, pair_features
from core.text.languages import ENGLISH, LANGUAGES
from core.text.tokens import words

THRESHOLD = 0.5
MOST_COMPONENTS = 300  # the rest join the unexplained, as each one slows the reading

_FEWEST_REVIEWS = 3
_MOSTLY = 0.6
_HEADING_WORDS = 3
_READABLE = -1.0  # the least wording of a label
_LEAST_LOG_ODDS = np.log(2)  # of a true label, as a wrong one is worse than none
_SAME_LABEL = 0.8  # a cosine


def _is_true(group: Group, evidence: Features) -> bool:
    """Whether the group is a finding, and its label says it."""
    # The judge learned from English, and is too doubtful already in other languages.
    is_likely = bool(log_odds("finding", evidence) > _LEAST_LOG_ODDS * (group.language == ENGLISH))
    if group.is_listed:  # a few "bad service" must not hide the many who list "slow service"
        return is_likely or bool(group.encoded.kinds[:, PRAISE:].sum(axis=1).mean() > _MOSTLY)
    # A bare subject is true enough, but only its authors' own heading may be one.
    return is_likely and bool(np.asarray(evidence["label's wording"]) > _READABLE)


class Selection:
    """A sample, read by some findings. An update says which of those are `eligible` for a name.

    Twins go by the number of the largest, which is their head.
    """

    def __init__(
        self,
        sample: Sample,
        encoding: Encoding,
        encoded: Encoded,
        findings: Findings,
        threads: int | None,
        eligible: Integers | None = None,
    ) -> None:
        self.sample, self.encoding, self.matcher = sample, encoding, encoding.matcher(threads)
        self.encoded, self.findings = encoded, findings
        self.language = LANGUAGES[sample.languages[0]]
        self.eligible = eligible
        self._cues = encoding.cues(encoded, sample.signs)
        self.posterior = findings.posterior(encoded.vectors, self._cues, sample.runs)
        self._named_alike: dict[int, int] = {}

    def labelled(self, most: int) -> dict[int, Label]:
        """The first findings that have a true statement."""
        waiting = self.largest()
        if self.sample.is_well_listed:  # what nobody lists is then an aside
            listed = self._stated[self.sample.clauses :].sum(axis=0)
            waiting = [k for k in waiting if listed[k] > THRESHOLD] or waiting
        labelled: dict[int, Label] = {}
        largest = waiting[:most]
        while waiting and (room := most - len(labelled)):
            tried, waiting = waiting[:room], waiting[room:]
            labels = self._labels(tried)
            if len(self.sample.languages) > 1:  # a foreign label is better than a lost finding
                labels |= self._labels([k for k in tried if k not in labels], any_language=True)
            labelled = self._distinct(labelled | {k: labels[k] for k in tried if k in labels})
        if labelled or not (len(self.sample.phrases) or self.encoding.side):
            return labelled
        # Tags and one-word answers hold no statement, so each finding goes by its most typical.
        groups = {k: self.group(k) for k in largest}
        return {k: Label(group.texts[0], group.centre) for k, group in groups.items()}

    def largest(self) -> list[int]:
        """The heads, with the rarer side favoured, or stock praise would fill the list."""
        sides, counts = self.findings.sides, self._reviews(self._stated)
        if self.eligible is not None:
            counts *= np.isin(range(len(counts)), self.eligible)
        priorities = counts / np.sqrt(np.bincount(sides, counts, 2)[sides].clip(min=1))
        fewest = min(_FEWEST_REVIEWS, max(counts.max(initial=0), 1))
        return [k for k in np.argsort(-priorities, kind="stable").tolist() if counts[k] >= fewest]

    def features(self, finding: int) -> Features:
        """Verdicts, narrative and mere subjects are alike enough to gather too."""
        rows = self.members(finding)
        kinds, side = self.encoded.take(rows).kinds.mean(axis=0), self.findings.sides[finding]
        plain = self._plain[rows]
        pairs = max(len(rows) * (len(rows) - 1), 1)
        return {
            "sure of its side": self._cues[rows, UNEXPLAINED + side].mean(),
            "narrative": kinds[NARRATIVE],
            "verdict": kinds[GENERAL_PRAISE:PRAISE].sum(),
            "other side": of_other_side(kinds, side),
            "blame": side,
            "listed": (rows >= self.sample.clauses).mean(),
            "size": np.log(len(rows)),
            "agreement": (np.square(plain.sum(axis=0)).sum() - len(rows)) / pairs,
            "wording": np.sort(self.encoded.wording[rows])[len(rows) // 2 :].mean(),
        }

    def _labels(self, findings: list[int], any_language: bool = False) -> dict[int, Label]:
        groups = [self.group(finding, any_language) for finding in findings]
        labels = {}
        for k, group, offered in zip(
            findings, groups, described(groups, self.matcher), strict=True
        ):
            if offered.texts:
                best = int(log_odds("label", offered.features).argmax())
                evidence = self.features(k) | offered.as_evidence(best)
                if not self._judges_wording or _is_true(group, evidence):
                    labels[k] = Label(offered.texts[best], offered.vectors[best])
            elif group.is_listed:  # its authors' own heading, which may be one word
                labels[k] = Label(heading(group), group.centre)
        return labels

    def _distinct(self, labelled: dict[int, Label]) -> dict[int, Label]:
        """A finding whose label says what a larger one's says is counted for that one."""
        found, sides = list(labelled), self.findings.sides[list(labelled)]
        labels = self.matcher.matcher.encode([label.text for label in labelled.values()]).vectors
        is_same = np.tril((labels @ labels.T > _SAME_LABEL) & (sides[:, None] == sides), -1)
        for row, finding in enumerate(found):
            if is_same[row].any():
                self._named_alike[finding], is_same[:, row] = found[is_same[row].argmax()], False
        return {k: label for k, label in labelled.items() if k not in self._named_alike}

    @cached_property
    def pairs(self) -> Features:
        return pair_features(self.posterior, self.findings.centres, self._plain)

    @cached_property
    def _heads(self) -> Integers:
        everyone, sides = np.arange(len(self._sizes)), self.findings.sides
        is_free = np.isin(everyone, everyone if self.eligible is None else self.eligible)
        may_join = (sides[:, None] == sides) & is_free[:, None] & is_free
        return heads(np.where(may_join, log_odds("twins", self.pairs), -np.inf), self._sizes)

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(self.posterior.findings.sum(axis=0) + 1e-6)

    @cached_property
    def _membership(self) -> Floats:
        return dense(membership(self._heads, len(self._heads)))

    @cached_property
    def _stated(self) -> Floats:
        """(texts, findings), where a head has its twins' chances."""
        return np.asarray(self.posterior.findings @ self._membership)

    @cached_property
    def _plain(self) -> Floats:
        """The texts' vectors, as the matcher gave them."""
        return self.matcher.matcher.encode(self.sample.texts).vectors

    @cached_property
    def centres(self) -> Floats:
        """For each head, with its twins."""
        return np.asarray(unit_rows(self._membership.T * self._sizes @ self.findings.centres))

    def columns(self, chosen: list[int]) -> dict[int, int]:
        """Each finding that counts for one of these heads, with that one's place."""
        places = {finding: place for place, finding in enumerate(chosen)}
        if self.eligible is not None:
            return places
        places |= self._paraphrases(chosen) | {k: places[h] for k, h in self._named_alike.items()}
        return {k: places[head] for k, head in enumerate(self._heads.tolist()) if head in places}

    def _paraphrases(self, chosen: list[int]) -> dict[int, int]:
        """Findings that are not shown, each with a shown one that its authors mostly list."""
        sample, says = self.sample, self._stated > THRESHOLD
        review_of, first = membership(sample.review_of, len(sample.sizes)), sample.clauses
        said = (review_of[:first].T @ says[:first] > 0).astype(np.float32)
        listed = (review_of[first:].T @ says[first:, chosen] > 0).astype(np.float32)
        both, sides = said.T @ listed, self.findings.sides
        shares = both / said.sum(axis=0).clip(min=1)[:, None]
        is_telling = (shares >= _MOSTLY) & (shares > 1.5 * listed.mean(axis=0))
        may_agree = (sides[:, None] == sides[chosen]) | (not self._judges_wording)
        shares *= is_telling & (both >= OFTEN_LISTED) & may_agree
        shares[chosen] = 0
        return {k: int(shares[k].argmax()) for k in np.flatnonzero(shares.any(axis=1)).tolist()}

    @cached_property
    def counts(self) -> Integers:
        """For each finding without its twins, how many say or list it."""
        return self._reviews(self.posterior.findings)

    def _reviews(self, chances: Floats) -> Integers:
        review_of = membership(self.sample.review_of, len(self.sample.sizes))
        return np.asarray((review_of.T @ (chances > THRESHOLD) > 0).sum(axis=0))

    @property
    def _judges_wording(self) -> bool:
        return self.encoding.encoder is not None or self.encoding.quick.is_english

    def members(self, finding: int) -> Integers:
        return np.flatnonzero(self._stated[:, finding] > THRESHOLD)

    def group(self, finding: int, any_language: bool = False) -> Group:
        rows, centre, sample = self.members(finding), self.centres[finding], self.sample
        side = int(self.findings.sides[finding])
        is_unfit = (sample.is_foreign[rows] & (not any_language)) | [
            f" {sample.texts[row].lower()}".endswith(self._listed_endings[1 - side]) for row in rows
        ]
        rows = rows if is_unfit.all() else rows[~is_unfit]
        rows = rows[np.argsort(-self.encoded.vectors[rows] @ centre, kind="stable")]
        texts = [sample.texts[row] for row in rows]
        listed = [sample.texts[row] for row in rows[rows >= sample.clauses]]
        if self.encoding.side and not listed:  # a short answer is as good as a listed heading
            listed = [text for text in texts if len(words(text)) <= _HEADING_WORDS]
        about = (centre, self._plain[rows], side, listed, self.language, self._usual)
        return Group(texts, self.encoded.take(rows), *about)

    @cached_property
    def _usual(self) -> dict[str, float]:
        return shares_of(self.sample.texts, self.language)

    @cached_property
    def _listed_endings(self) -> list[tuple[str, ...]]:
        """By side. A clause that ends in a listed con, such as "not cheap", can name no praise."""
        listed = self.sample.phrases
        common = list(zip(listed.texts, listed.signs, strict=True))[:MOST_COMPONENTS]
        return [
            tuple(f" {t.lower()}" for t, s in common if s == sign and " " in t) for sign in (1, -1)
        ]

    def kind(self, finding: int) -> Kind:
        kinds = self.encoded.take(self.members(finding)).kinds.mean(axis=0)
        asks = self.findings.sides[finding] and kinds[REQUEST] > kinds[COMPLAINT]
        return "request" if asks else None

    def read_alone(self, encoded: Encoded, signs: Integers | None = None) -> Posterior:
        ones = np.ones(len(encoded.vectors), dtype=np.int32)
        cues = self.encoding.cues(encoded, 0 * ones if signs is None else signs)
        return self.findings.posterior(encoded.vectors, cues, ones)
