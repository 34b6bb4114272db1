"""The local score of each candidate, and the reasons that add up to it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from core.toc._document.analysis import Section, title_words_of
from core.toc._methods.default.features.absence import with_lacking_together
from core.toc._methods.default.features.coverage import ONE_SUBSECTION, TOPIC_BEFORE
from core.toc._methods.default.features.lexical import EXPECTED_OVERLAP
from core.toc._methods.default.pool import FINALISTS, Pool
from core.toc._network.model import Array, Network, as_matrix
from core.toc._search.scoring import AVERAGE_CANDIDATE, Candidate, Reason

Lengths = Sequence[int | None]

_WEIGHT_OF_OVERLAP = 0.8  # more gives longer titles, with a higher ROUGE and fewer exactly right
_MISFIT = "words off the wanted length"
# Set, not learned: authors' own sections and titles show too little of these faults.
_COSTS = {_MISFIT: 20.0, TOPIC_BEFORE: 0.7, ONE_SUBSECTION: 1.0}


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
    """Siblings with much the same text can run out of titles, so they may also count themselves."""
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
