"""Titles that were proposed outside Gistbench, as by the user's own language model."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from core.text.plurals import counted
from core.toc._document.analysis import Analysis, title_length
from core.toc._methods.base import Proposal
from core.toc._methods.checks import TitleChecks
from core.toc._search.lattice import title_key
from core.toc._search.scoring import Candidate, Reason

_MOST_A_SECTION = 3
_LEAD = 1.0  # over our best: enough to win, unless the title repeats or rewords a relative's
_WRONG_LENGTH = "another length than was asked for"
_DECORATION = re.compile(r"^(?:[\s#*•\"“„«`-]|\d+[.)]\s|title:)+|[\s*\"”“»`.。]+$", re.IGNORECASE)


def with_outside_titles(
    proposal: Proposal,
    analysis: Analysis,
    lengths: Sequence[int | None],
    titles: Mapping[int, Sequence[str]],
    origin: str,
) -> Proposal:
    """`proposal` with each section's `titles`, best first, ahead of its own candidates.

    Whoever asks another model trusts it more than ours, so ours does not rank them. They have only
    to pass the checks, and a warning counts those that do not.
    """
    checks, refused = TitleChecks(analysis), Counter[str]()
    candidates = list(proposal.candidates)
    for section, offered in titles.items():
        passed: dict[str, str] = {}
        for title in (_DECORATION.sub("", " ".join(each.split())) for each in offered):
            misfits = lengths[section] and title_length(title) != lengths[section]
            if fault := checks.fault(section, title) or (misfits and _WRONG_LENGTH):
                refused[fault] += 1
            elif len(passed) < _MOST_A_SECTION:
                passed.setdefault(title_key(title), title)
        ours = candidates[section]
        best = ours[0].score if ours else 0.0
        candidates[section] = [
            *(
                _ahead(title, best, place, origin)
                for place, title in enumerate(passed.values(), start=1)
            ),
            *(each for each in ours if each.text not in passed.values()),
        ]
    warnings = (_refusals(refused, origin),) if refused else ()
    return proposal._replace(candidates=candidates, warnings=proposal.warnings + warnings)


def _ahead(title: str, best: float, place: int, origin: str) -> Candidate:
    reasons = [
        Reason("our best candidate's score", best, best),
        Reason(f"place among the titles from {origin}", place, _LEAD / place),
    ]
    return Candidate(title, best + _LEAD / place, reasons.copy, origin=origin)


def _refusals(refused: Counter[str], origin: str) -> str:
    causes = ", ".join(f"{count} for {fault}" for fault, count in refused.most_common())
    return f"The checks refused {counted(refused.total(), 'title')} from {origin}: {causes}."
