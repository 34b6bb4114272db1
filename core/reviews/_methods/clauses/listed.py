"""Where authors list pros and cons, the groups of their phrases are topics from the start."""

from functools import partial

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, Integers
from core.reviews._methods.base import Task
from core.reviews._methods.clauses.text.encoding import Encoding
from core.reviews._methods.clauses.text.sample import Sample
from core.reviews._methods.phrase_groups.grouping import plan_by_meaning
from core.reviews._methods.word_topics.preparation import count


def group_listed(
    task: Task, sample: Sample, words: Encoding | None, progress: Progress
) -> Integers:
    """For each listed phrase, its group or NOWHERE. The grouping is for English, by meaning."""
    ungrouped = np.full(len(sample.phrases), NOWHERE)
    if words is None or sample.languages.codes != ("en",) or not sample.is_well_listed:
        return ungrouped
    embed = partial(words.vectors, progress=progress, task="Reading the phrases")
    try:
        counts = count(task.corpus, sample.reviews, task.pins)
        plan = plan_by_meaning(counts, embed, task.settings, progress)
    except InputError:  # no phrase names anything, but the text may
        return ungrouped
    return plan.start()[0][plan.space.forms]
