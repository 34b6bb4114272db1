"""Telling the features that a title has from those that it lacks.

A title is scored against its rivals, so it also gains by lacking what they have. Shown under the
feature's own name, that would read as if the title had it.
"""

import re
from collections.abc import Iterable

from core.toc._search.scoring import LACKING, Reason

_IS_A_PLACE_ON_A_SCALE = re.compile("rank|against|position|contrast")


def with_lacking_together(reasons: Iterable[Reason]) -> list[Reason]:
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
