"""From the sampler's estimate to named properties, their phrases, and a scorer."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Floats, Integers, blocks, membership, unit_rows
from core.reviews._data.clauses import wordings
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import POLARITIES, Phrases
from core.reviews._data.properties import Kind, Properties, by_mentions
from core.reviews._methods.base import Pins
from core.reviews._methods.clauses.chain import Estimate
from core.reviews._methods.clauses.labels import Label
from core.reviews._methods.clauses.matcher import (
    GENERAL_BLAME,
    GENERAL_PRAISE,
    Matcher,
)
from core.reviews._methods.clauses.mixture import Findings, Mixture
from core.reviews._methods.clauses.projection import Projected
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.scorer import Encoding, FindingScorer, pooled, support_of
from core.reviews._methods.clauses.selection import MOST_COMPONENTS, THRESHOLD, Selection
from core.reviews._methods.clauses.themes import choose_themes

MOST_FINDINGS = 100

_FEWEST_CLAUSES = 2.5
_LISTED_LIKENESS = 0.3  # the cosine from which a listed phrase is placed
_GENERAL_LABELS = ("general praise", "general blame")


def fitted_findings(estimate: Estimate, vectors: Floats, mixture: Mixture) -> Findings:
    sizes = estimate.chances.sum(axis=0)
    kept = np.argsort(-sizes, kind="stable")[:MOST_COMPONENTS]
    # One of a clause or two would only remember those, and take them from a real finding.
    kept = kept[sizes[kept] >= min(_FEWEST_CLAUSES, sizes.max(initial=0) / 10)]
    sums, sides = estimate.chances[:, kept].T @ vectors, estimate.sides[kept]
    totals = np.bincount(estimate.sides, sizes, 2) + mixture.novelty
    odds = sizes[kept] * (mixture.explained / mixture.unexplained / totals)[sides]
    return Findings.of(mixture, sums, odds, sides, estimate.moods)


def finish(
    selection: Selection, corpus: Corpus, most: int, pins: Pins
) -> tuple[Phrases, Properties, FindingScorer]:
    """The properties are the shown findings, and then general praise and blame."""
    with ThreadPoolExecutor(1) as spare:  # as that is matrix algebra, and naming is mostly Python
        taught = spare.submit(_with_taught_reader, selection.encoding, selection.sample.texts)
        labelled = selection.labelled(most)
    if not labelled:
        raise InputError(
            f"No clause of {corpus.name} states a complaint, a request or praise that could "
            "be named. Give more reviews, or longer ones."
        )
    chosen, labels = list(labelled), list(labelled.values())
    columns = np.full(len(selection.findings.sides) + 2, NOWHERE)
    for finding, column in selection.columns(chosen).items():
        columns[finding] = column
    general = range(2 * selection.encoding.is_signed)
    columns[-2:][general] = [len(chosen) + side for side in general]
    signs = (
        1 - 2 * np.r_[selection.findings.sides[chosen], general]
    ) * selection.encoding.is_signed
    support = support_of(selection.posterior, columns, exclusive=True)
    statements = _statements(selection, chosen, labels, support)
    phrases, property_of, confidence = _phrases(
        selection, corpus, support, columns, signs, statements, pins
    )

    groups = [selection.group(finding) for finding in chosen]
    themes = [*choose_themes(groups, selection.language, selection.matcher.matcher), None, None]
    names = [*(label.text for label in labels), *_GENERAL_LABELS]
    kinds: list[Kind] = [*map(selection.kind, chosen), "general", "general"]
    kept, cluster_of = by_mentions(property_of, phrases.counts)
    properties = Properties(
        cluster_of,
        confidence.astype(np.float32),
        [str(number) for number in range(1, len(kept) + 1)],
        [names[column] for column in kept],
        np.full(len(kept), THRESHOLD),
        [kinds[column] for column in kept],
        [themes[column] for column in kept],
        _correlations(selection, support[:, kept]),
    )
    scorer = FindingScorer(
        taught.result(), selection.findings, columns, statements, property_of, phrases.texts
    )
    return (
        phrases,
        properties,
        replace(scorer, counts=selection.counts, counted=selection.sample.read),
    )


def _with_taught_reader(encoding: Encoding, texts: Sequence[str]) -> Encoding:
    if encoding.encoder is None:
        return encoding
    is_english = encoding.languages[0] == "en"
    return replace(encoding, quick=QuickMatcher.taught(is_english, texts, encoding.known.of(texts)))


def _statements(
    selection: Selection, chosen: list[int], labels: Sequence[Label], support: Floats
) -> Floats:
    """Halfway between each centre and its label."""
    statements = unit_rows(support.T @ selection.encoded.vectors)
    statements[: len(chosen)] = selection.centres[chosen]
    statements[: len(chosen)] += [label.vector for label in labels]
    return np.asarray(unit_rows(statements))


def _phrases(
    selection: Selection,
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
    sample, listed = selection.sample, selection.sample.phrases
    placed: dict[str, tuple[int, float]] = {}
    sampled, is_general = (
        np.unique(sample.phrase_rows),
        np.isin(range(len(signs)), columns[-2:]),
    )
    others = np.setdiff1d(np.arange(len(listed)), sampled)
    for rows, matcher in _to_encode(selection, sampled, others):
        encoded = matcher.encode(wordings(listed.texts[row] for row in rows))
        posterior = selection.read_alone(encoded, listed.signs[rows])
        verdicts = posterior.places[:, [GENERAL_PRAISE, GENERAL_BLAME]].sum(axis=1) > THRESHOLD
        likeness = encoded.vectors @ statements.T
        likeness[:, is_general] = verdicts[:, None]
        likeness *= listed.signs[rows, None] == signs
        best = np.where(likeness.max(axis=1) >= _LISTED_LIKENESS, likeness.argmax(1), NOWHERE)
        chances = support_of(posterior, columns, exclusive=True)
        chances = chances[range(len(rows)), best] * (best != NOWHERE)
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


def _to_encode(
    selection: Selection, sampled: Integers, others: Integers
) -> list[tuple[Integers, Matcher]]:
    """The rarest phrases of a large corpus are placed on their words, to save the time."""
    near, far = np.r_[sampled, others[: len(sampled)]], others[len(sampled) :]
    quick = Projected(selection.encoding.quick, selection.encoding.projection)
    pairs = (
        (near, selection.matcher),
        (far, quick if selection.encoding.quick.is_english else selection.matcher),
    )
    return [(block, matcher) for rows, matcher in pairs for block in blocks(rows)]


def _correlations(selection: Selection, support: Floats) -> Floats:
    """Of having each property, over the reviews whose text was read."""
    sample = selection.sample
    scores = pooled(support[: sample.clauses], sample.sizes)[sample.sizes > 0]
    if not len(scores):
        scores = membership(sample.review_of, len(sample.sizes)).T @ support
    centred = (scores >= THRESHOLD) - (scores >= THRESHOLD).mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    centred /= np.where(lengths > 0, lengths, np.nan)
    return np.asarray(centred.T @ centred, dtype=np.float32).clip(-1, 1)
