"""Which of the mixture's findings are shown: those that are specific, named, and no twins."""

from functools import cached_property

import numpy as np

from core.reviews._data.arrays import Floats, Integers, membership, unit_rows
from core.reviews._data.properties import Kind
from core.reviews._methods.clauses.labels import OFTEN_LISTED, Group, Label, choose_labels
from core.reviews._methods.clauses.matcher import COMPLAINT, REQUEST, Encoded
from core.reviews._methods.clauses.mixture import UNEXPLAINED, Findings, Posterior
from core.reviews._methods.clauses.sample import Sample
from core.reviews._methods.clauses.scorer import Encoding
from core.text.languages import LANGUAGES
from core.text.tokens import words

THRESHOLD = 0.5
MOST_COMPONENTS = 300  # the rest join the unexplained, as each one slows the reading

_FEWEST_REVIEWS = 3
_MOSTLY, _MOSTLY_SHARED = 0.6, 0.5
_HEADING_WORDS = 3
# The mean chance, by their wording, that a finding's clauses are specific praise or blame
_SURE, _SURE_IF_LISTED = 0.77, 0.65
# The same, of narrative, general praise and general blame. Praise of a named thing is often worded
# like a verdict, and a complaint seldom is.
_MOST_VAGUE = (0.45, 0.22, 0.14)
_SAME_MEANING, _SAME_CLAUSES = 0.71, 0.8  # cosines: with the labels, and without


class Selection:
    """A sample, read by some findings. An update says which of those are `eligible` for a name."""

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
        self._twins: dict[int, int] = {}
        self._cues = encoding.cues(encoded, sample.signs)
        self.posterior = findings.posterior(encoded.vectors, self._cues, sample.runs)

    def labelled(self, most: int) -> dict[int, Label]:
        """The first findings that have a true statement."""
        waiting = self._candidates()
        labelled: dict[int, Label] = {}
        largest = waiting[:most]
        while waiting and (room := most - len(labelled)):
            tried, waiting = waiting[:room], waiting[room:]
            labels = self._labels(tried)
            if len(self.sample.languages) > 1:  # a foreign label is better than a lost finding
                labels |= self._labels([k for k in tried if k not in labels], any_language=True)
            labelled = self._without_twins(labelled | {k: labels[k] for k in tried if k in labels})
        if labelled or not (len(self.sample.phrases) or self.encoding.side):
            return labelled
        # Tags and one-word answers hold no statement, so each finding goes by its most typical.
        groups = {k: self.group(k) for k in largest}
        return {k: Label(group.texts[0], group.centre) for k, group in groups.items()}

    def _labels(self, findings: list[int], any_language: bool = False) -> dict[int, Label]:
        labels = choose_labels(
            [self.group(finding, any_language) for finding in findings],
            self.language,
            self.matcher,
            lambda texts: self.read_alone(texts).findings[:, findings],
        )
        return {k: label for k, label in zip(findings, labels, strict=True) if label}

    def _candidates(self) -> list[int]:
        """The largest first, with the rarer side favoured, or stock praise would fill the list."""
        sides, counts = self.findings.sides, self.counts.copy()
        if self.eligible is not None:
            specific = [k for k in self.eligible if counts[k] and self._is_specific(k)]
            counts *= np.isin(range(len(counts)), specific)
        priorities = counts / np.sqrt(np.bincount(sides, counts, 2)[sides].clip(min=1))
        fewest = min(_FEWEST_REVIEWS, max(counts.max(initial=0), 1))
        found = [k for k in np.argsort(-priorities, kind="stable").tolist() if counts[k] >= fewest]
        found = [k for k in found if self._is_specific(k)] or found
        if self.sample.is_well_listed:  # what nobody lists is then an aside
            listed = self.posterior.findings[self.sample.clauses :].sum(axis=0)
            found = [k for k in found if listed[k] > THRESHOLD] or found
        return found

    def _without_twins(self, labelled: dict[int, Label]) -> dict[int, Label]:
        """A finding that says in other words what a larger one says is counted for that one.

        Words kept them apart in the fit, so the matcher alone compares their clauses and labels.
        The pair takes the label that is nearer to both.
        """
        found, kept = np.array(list(labelled), dtype=int), dict(labelled)
        sums, sides = self._plain_sums[found], self.findings.sides[found]
        labels = self.matcher.matcher.encode([label.text for label in labelled.values()]).vectors
        likeness = (unit_rows(sums) @ unit_rows(sums).T + labels @ labels.T) / 2
        says = (self.posterior.each_alone(found) > THRESHOLD).astype(np.float32)
        # A finding that is mostly read in another's clauses adds nothing to that one.
        is_within = says.T @ says > _MOSTLY_SHARED * says.sum(axis=0)[:, None]
        may_join = np.tril(sides[:, None] == sides, -1) & (is_within | (likeness > _SAME_MEANING))
        for row, twin in enumerate(found.tolist()):
            if may_join[row].any():
                larger = np.where(may_join[row], likeness[row], -np.inf).argmax()
                may_join[:, row] = False
                sums[larger] += sums[row]
                moved = [twin, *(k for k, into in self._twins.items() if into == twin)]
                self._twins |= dict.fromkeys(moved, int(found[larger]))
                label = kept.pop(twin)
                if labels[row] @ sums[larger] > labels[larger] @ sums[larger]:
                    kept[found[larger]], labels[larger] = label, labels[row]
        return kept

    @cached_property
    def _plain_sums(self) -> Floats:
        """For each finding, of its clauses' vectors as the matcher gave them."""
        vectors = self.matcher.matcher.encode(self.sample.texts).vectors
        return np.asarray(self.posterior.findings.T @ vectors)

    def joined(self, chosen: list[int]) -> dict[int, int]:
        """Findings that are not shown, each with the place in `chosen` that it counts for."""
        if self.eligible is not None:
            return {}
        centres, sides = unit_rows(self._plain_sums), self.findings.sides
        likeness = (centres @ centres[chosen].T) * (sides[:, None] == sides[chosen])
        likeness[chosen] = 0
        alike = np.flatnonzero(likeness.max(axis=1) > _SAME_CLAUSES).tolist()
        twins = {twin: chosen.index(finding) for twin, finding in self._twins.items()}
        return {k: int(likeness[k].argmax()) for k in alike} | self._paraphrases(chosen) | twins

    def _paraphrases(self, chosen: list[int]) -> dict[int, int]:
        """Findings that are not shown, each with a shown one that its authors mostly list."""
        sample, says = self.sample, self.posterior.findings > THRESHOLD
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
        """For each finding, how many say or list it."""
        review_of = membership(self.sample.review_of, len(self.sample.sizes))
        return np.asarray((review_of.T @ (self.posterior.findings > THRESHOLD) > 0).sum(axis=0))

    @property
    def _judges_wording(self) -> bool:
        return self.encoding.encoder is not None or self.encoding.quick.is_english

    def _is_specific(self, finding: int) -> bool:
        """Verdicts and narrative are alike enough to gather too. Their wording leaves doubt."""
        if not self._judges_wording:
            return True
        rows = self._members(finding)
        kinds = self.encoded.take(rows).kinds.mean(axis=0)
        sureness = self._cues[rows, UNEXPLAINED:].sum(axis=1).mean()
        if (rows >= self.sample.clauses).sum() >= OFTEN_LISTED:
            return bool(sureness >= _SURE_IF_LISTED)
        return bool(sureness >= _SURE and (kinds[: len(_MOST_VAGUE)] <= _MOST_VAGUE).all())

    def _members(self, finding: int) -> Integers:
        return np.flatnonzero(self.posterior.findings[:, finding] > THRESHOLD)

    def group(self, finding: int, any_language: bool = False) -> Group:
        rows, centre = self._members(finding), unit_rows(self.findings.centres[[finding]])[0]
        opposed = self._listed_endings[1 - self.findings.sides[finding]]
        is_unfit = (self.sample.is_foreign[rows] & (not any_language)) | [
            f" {self.sample.texts[row].lower()}".endswith(opposed) for row in rows
        ]
        rows = rows if is_unfit.all() else rows[~is_unfit]
        likeness = self.encoded.vectors[rows] @ centre
        order = np.argsort(-likeness, kind="stable")
        texts = [self.sample.texts[row] for row in rows[order]]
        listed = [self.sample.texts[row] for row in rows[rows >= self.sample.clauses]]
        if self.encoding.side and not listed:  # a short answer is as good as a listed heading
            listed = [text for text in texts if len(words(text)) <= _HEADING_WORDS]
        wording, side = self.encoded.wording[rows[order]], int(self.findings.sides[finding])
        meaning = unit_rows(self._plain_sums[[finding]])[0]
        return Group(texts, wording, likeness[order], centre, meaning, side, listed)

    @cached_property
    def _listed_endings(self) -> list[tuple[str, ...]]:
        """By side. A clause that ends in a listed con, such as "not cheap", can name no praise."""
        listed = self.sample.phrases
        common = list(zip(listed.texts, listed.signs, strict=True))[:MOST_COMPONENTS]
        return [
            tuple(f" {t.lower()}" for t, s in common if s == sign and " " in t) for sign in (1, -1)
        ]

    def kind(self, finding: int) -> Kind:
        kinds = self.encoded.take(self._members(finding)).kinds.mean(axis=0)
        asks = self.findings.sides[finding] and kinds[REQUEST] > kinds[COMPLAINT]
        return "request" if asks else None

    def read_alone(self, encoded: Encoded, signs: Integers | None = None) -> Posterior:
        ones = np.ones(len(encoded.vectors), dtype=np.int32)
        cues = self.encoding.cues(encoded, 0 * ones if signs is None else signs)
        return self.findings.posterior(encoded.vectors, cues, ones)
