"""From the sampler's estimate to named properties, their phrases, and a scorer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Floats, Integers, blocks, membership, unit_rows
from core.reviews._data.clauses import wordings
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import POLARITIES, Phrases
from core.reviews._data.properties import Kind, Properties, by_mentions
from core.reviews._methods.base import Pins
from core.reviews._methods.clauses.chain import Estimate
from core.reviews._methods.clauses.labels import (
    OFTEN_LISTED,
    Group,
    Label,
    choose_labels,
    choose_themes,
)
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    GENERAL_BLAME,
    GENERAL_PRAISE,
    NARRATIVE,
    REQUEST,
    Encoded,
    Matcher,
)
from core.reviews._methods.clauses.mixture import UNEXPLAINED, Findings, Mixture, Posterior
from core.reviews._methods.clauses.projection import Projected
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.sample import Sample
from core.reviews._methods.clauses.scorer import Encoding, FindingScorer, pooled, support_of
from core.text.languages import LANGUAGES
from core.text.tokens import words

THRESHOLD = 0.5
_THRESHOLD_OF_BLAME = 0.7  # complaints lie closer together than praise, and are easier to confuse
MOST_FINDINGS = 100

_FEWEST_REVIEWS, _FEWEST_CLAUSES = 3, 2.5
_MOST_COMPONENTS = 300  # the rest join the unexplained, as each one slows the reading
_MOSTLY = 0.6
_HEADING_WORDS = 3
_SURE = 0.75  # the mean chance, by their wording, that a finding's clauses are of its kind
_MOST_NARRATIVE, _MOST_VERDICTS = 0.45, 0.14
_SAME_MEANING, _SAME_CLAUSES = 0.735, 0.8  # cosines: with the labels, and without
_LISTED_LIKENESS = 0.42  # the cosine from which a listed phrase is placed
_GENERAL_LABELS = ("general praise", "general blame")


class Finishing:
    """Its properties are some of the findings, and then general praise and blame.

    An update says which findings are `eligible` for a name. The others then stay as they are.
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
        self._sample, self._encoding, self._matcher = sample, encoding, encoding.matcher(threads)
        self._encoded, self.findings, self._is_signed = encoded, findings, encoding.is_signed
        self._language = LANGUAGES[sample.languages[0]]
        self.eligible = eligible
        self._twins: dict[int, int] = {}
        self._cues = encoding.cues(encoded, sample.signs)
        self.posterior = findings.posterior(encoded.vectors, self._cues, sample.runs)

    def finish(
        self, corpus: Corpus, most: int, pins: Pins
    ) -> tuple[Phrases, Properties, FindingScorer]:
        labelled = self.labelled(most)
        if not labelled:
            raise InputError(
                f"No clause of {corpus.name} states a complaint, a request or praise that could "
                "be named. Give more reviews, or longer ones."
            )
        chosen, labels = list(labelled), list(labelled.values())
        columns = np.full(len(self.findings.sides) + 2, NOWHERE)
        columns[chosen] = range(len(chosen))
        for finding, column in self._joined(chosen).items():
            columns[finding] = column
        general = range(2 * self._is_signed)
        columns[-2:][general] = [len(chosen) + side for side in general]
        signs = (1 - 2 * np.r_[self.findings.sides[chosen], general]) * self._is_signed
        support = support_of(self.posterior, columns)
        statements = self._statements(chosen, labels, support)
        phrases, property_of, confidence = self._phrases(
            corpus, support, columns, signs, statements, pins
        )

        groups = [self._group(finding) for finding in chosen]
        themes = [*choose_themes(groups, self._language, self._matcher.matcher), None, None]
        names = [*(label.text for label in labels), *_GENERAL_LABELS]
        kinds: list[Kind] = [*map(self._kind, chosen), "general", "general"]
        kept, cluster_of = by_mentions(property_of, phrases.counts)
        properties = Properties(
            cluster_of,
            confidence.astype(np.float32),
            [str(number) for number in range(1, len(kept) + 1)],
            [names[column] for column in kept],
            np.where(signs[kept] < 0, _THRESHOLD_OF_BLAME, THRESHOLD),
            [kinds[column] for column in kept],
            [themes[column] for column in kept],
            self._correlations(support[:, kept]),
        )
        encoding = self._encoding
        if encoding.encoder is not None:
            is_english = self._sample.languages[0] == "en"
            texts = self._sample.texts
            quick = QuickMatcher.taught(is_english, texts, encoding.known.of(texts))
            encoding = replace(encoding, quick=quick)
        scorer = FindingScorer(
            encoding, self.findings, columns, statements, property_of, phrases.texts
        )
        return phrases, properties, replace(scorer, counts=self.counts, counted=self._sample.read)

    def labelled(self, most: int) -> dict[int, Label]:
        """The first findings that have a true statement."""
        waiting = self._candidates()
        labelled: dict[int, Label] = {}
        largest = waiting[:most]
        while waiting and (room := most - len(labelled)):
            tried, waiting = waiting[:room], waiting[room:]
            labels = choose_labels(
                [self._group(finding) for finding in tried],
                self._language,
                self._matcher,
                lambda texts, tried=tried: self._read_alone(texts).findings[:, tried],  # type: ignore[misc]
            )
            labelled |= {k: label for k, label in zip(tried, labels, strict=True) if label}
            labelled = self._without_twins(labelled)
        if labelled or not (len(self._sample.phrases) or self._encoding.side):
            return labelled
        # Tags and one-word answers hold no statement, so each finding goes by its most typical.
        groups = {k: self._group(k) for k in largest}
        return {k: Label(group.texts[0], group.centre) for k, group in groups.items()}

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
        if self._sample.is_well_listed:  # what nobody lists is then an aside
            listed = self.posterior.findings[self._sample.clauses :].sum(axis=0)
            found = [k for k in found if listed[k] > THRESHOLD] or found
        return found

    def _without_twins(self, labelled: dict[int, Label]) -> dict[int, Label]:
        """A finding that says in other words what a larger one says is counted for that one.

        Words kept them apart in the fit, so the matcher alone compares their clauses and labels.
        The pair takes the label that is nearer to both.
        """
        found, kept = np.array(list(labelled), dtype=int), dict(labelled)
        sums, sides = self._plain_sums[found], self.findings.sides[found]
        labels = self._matcher.matcher.encode([label.text for label in labelled.values()]).vectors
        likeness = (unit_rows(sums) @ unit_rows(sums).T + labels @ labels.T) / 2
        likeness *= np.tril(sides[:, None] == sides, -1)
        for row, twin in enumerate(found.tolist()):
            if likeness[row, larger := likeness[row].argmax()] > _SAME_MEANING:
                likeness[:, row] = 0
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
        vectors = self._matcher.matcher.encode(self._sample.texts).vectors
        return np.asarray(self.posterior.findings.T @ vectors)

    def _joined(self, chosen: list[int]) -> dict[int, int]:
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
        sample, says = self._sample, self.posterior.findings > THRESHOLD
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
        review_of = membership(self._sample.review_of, len(self._sample.sizes))
        return np.asarray((review_of.T @ (self.posterior.findings > THRESHOLD) > 0).sum(axis=0))

    @property
    def _judges_wording(self) -> bool:
        return self._encoding.encoder is not None or self._encoding.quick.is_english

    def _is_specific(self, finding: int) -> bool:
        """Verdicts and narrative are alike enough to gather too. Their wording leaves doubt."""
        if not self._judges_wording:
            return True
        rows = self._members(finding)
        side, kinds = self.findings.sides[finding], self._encoded.take(rows).kinds.mean(axis=0)
        # Praise of a named thing is often worded like a verdict. A complaint seldom is.
        is_vague = kinds[NARRATIVE] > _MOST_NARRATIVE or kinds[GENERAL_BLAME] > _MOST_VERDICTS
        is_vague &= (rows >= self._sample.clauses).sum() < OFTEN_LISTED
        return bool(self._cues[rows, UNEXPLAINED + side].mean() >= _SURE and not is_vague)

    def _members(self, finding: int) -> Integers:
        return np.flatnonzero(self.posterior.findings[:, finding] > THRESHOLD)

    def _group(self, finding: int) -> Group:
        rows, centre = self._members(finding), unit_rows(self.findings.centres[[finding]])[0]
        opposed = self._listed_endings[1 - self.findings.sides[finding]]
        is_unfit = self._sample.is_foreign[rows] | [
            f" {self._sample.texts[row].lower()}".endswith(opposed) for row in rows
        ]
        rows = rows if is_unfit.all() else rows[~is_unfit]
        likeness = self._encoded.vectors[rows] @ centre
        order = np.argsort(-likeness, kind="stable")
        texts = [self._sample.texts[row] for row in rows[order]]
        listed = [self._sample.texts[row] for row in rows[rows >= self._sample.clauses]]
        if self._encoding.side and not listed:  # a short answer is as good as a listed heading
            listed = [text for text in texts if len(words(text)) <= _HEADING_WORDS]
        wording, side = self._encoded.wording[rows[order]], int(self.findings.sides[finding])
        meaning = unit_rows(self._plain_sums[[finding]])[0]
        return Group(texts, wording, likeness[order], centre, meaning, side, listed)

    @cached_property
    def _listed_endings(self) -> list[tuple[str, ...]]:
        """By side. A clause that ends in a listed con, such as "not cheap", can name no praise."""
        listed = self._sample.phrases
        common = list(zip(listed.texts, listed.signs, strict=True))[:_MOST_COMPONENTS]
        return [
            tuple(f" {t.lower()}" for t, s in common if s == sign and " " in t) for sign in (1, -1)
        ]

    def _kind(self, finding: int) -> Kind:
        kinds = self._encoded.take(self._members(finding)).kinds.mean(axis=0)
        asks = self.findings.sides[finding] and kinds[REQUEST] > kinds[COMPLAINT]
        return "request" if asks else None

    def _read_alone(self, encoded: Encoded, signs: Integers | None = None) -> Posterior:
        ones = np.ones(len(encoded.vectors), dtype=np.int32)
        cues = self._encoding.cues(encoded, 0 * ones if signs is None else signs)
        return self.findings.posterior(encoded.vectors, cues, ones)

    def _statements(self, chosen: list[int], labels: Sequence[Label], support: Floats) -> Floats:
        """Halfway between each centre and its label."""
        statements = unit_rows(support.T @ self._encoded.vectors)
        statements[: len(chosen)] = unit_rows(self.findings.centres[chosen])
        statements[: len(chosen)] += [label.vector for label in labels]
        return np.asarray(unit_rows(statements))

    def _phrases(
        self,
        corpus: Corpus,
        support: Floats,
        columns: Integers,
        signs: Integers,
        statements: Floats,
        pins: Pins,
    ) -> tuple[Phrases, Integers, Floats]:
        """The listed phrases, and the clauses of any property that none is listed for.

        With each one's property and confidence.
        """
        sample, listed = self._sample, self._sample.phrases
        placed: dict[str, tuple[int, float]] = {}
        sampled, is_general = (
            np.unique(sample.phrase_rows),
            np.isin(range(len(signs)), columns[-2:]),
        )
        others = np.setdiff1d(np.arange(len(listed)), sampled)
        for rows, matcher in self._to_encode(sampled, others):
            encoded = matcher.encode(wordings(listed.texts[row] for row in rows))
            posterior = self._read_alone(encoded, listed.signs[rows])
            verdicts = posterior.places[:, [GENERAL_PRAISE, GENERAL_BLAME]].sum(axis=1) > THRESHOLD
            likeness = encoded.vectors @ statements.T
            likeness[:, is_general] = verdicts[:, None]
            likeness *= listed.signs[rows, None] == signs
            best = np.where(likeness.max(axis=1) >= _LISTED_LIKENESS, likeness.argmax(1), NOWHERE)
            chances = support_of(posterior, columns)[range(len(rows)), best] * (best != NOWHERE)
            placed |= {listed.ids[r]: (b, c) for r, b, c in zip(rows, best, chances, strict=True)}

        unlisted = ~np.isin(range(len(signs)), [column for column, _ in placed.values()])
        is_closed = pins.only and not unlisted.all()  # a given clustering has room for no others
        said: dict[int, list[Keyphrase]] = {}
        for clause, column in np.argwhere((support[: sample.clauses] > THRESHOLD) & unlisted):
            phrase = Keyphrase(sample.texts[clause], POLARITIES[signs[column]])
            if phrase.id not in listed.rows and (not is_closed or phrase.id in pins.names):
                placed.setdefault(phrase.id, (column, support[clause, column]))
                said.setdefault(sample.review_of[clause], []).append(phrase)
        quoting = (Review("", "", tuple(found)) for found in said.values())
        phrases = Phrases.of([*corpus, *quoting]) if said else listed
        property_of, confidence = zip(*(placed[name] for name in phrases.ids), strict=True)
        return phrases, np.array(property_of), np.array(confidence, dtype=float)

    def _to_encode(self, sampled: Integers, others: Integers) -> list[tuple[Integers, Matcher]]:
        """The rarest phrases of a large corpus are placed on their words, to save the time."""
        near, far = np.r_[sampled, others[: len(sampled)]], others[len(sampled) :]
        quick = Projected(self._encoding.quick, self._encoding.projection)
        pairs = (
            (near, self._matcher),
            (far, quick if self._encoding.quick.is_english else self._matcher),
        )
        return [(block, matcher) for rows, matcher in pairs for block in blocks(rows)]

    def _correlations(self, support: Floats) -> Floats:
        """Of having each property, over the reviews whose text was read."""
        sample = self._sample
        scores = pooled(support[: sample.clauses], sample.sizes)[sample.sizes > 0]
        if not len(scores):
            scores = membership(sample.review_of, len(sample.sizes)).T @ support
        centred = (scores >= THRESHOLD) - (scores >= THRESHOLD).mean(axis=0)
        lengths = np.linalg.norm(centred, axis=0)
        centred /= np.where(lengths > 0, lengths, np.nan)
        return np.asarray(centred.T @ centred, dtype=np.float32).clip(-1, 1)


def fitted_findings(estimate: Estimate, vectors: Floats, mixture: Mixture) -> Findings:
    sizes = estimate.chances.sum(axis=0)
    kept = np.argsort(-sizes, kind="stable")[:_MOST_COMPONENTS]
    # One of a clause or two would only remember those, and take them from a real finding.
    kept = kept[sizes[kept] >= min(_FEWEST_CLAUSES, sizes.max(initial=0) / 10)]
    sums, sides = estimate.chances[:, kept].T @ vectors, estimate.sides[kept]
    totals = np.bincount(estimate.sides, sizes, 2) + mixture.novelty
    odds = sizes[kept] * (mixture.explained / mixture.unexplained / totals)[sides]
    return Findings.of(mixture, sums, odds, sides, estimate.moods)
