"""Three log-linear judges: whether two groups are twins, which label is best, and if it is true.

`benchmarks.rebuild_matcher` fits them to model-labelled judgements of real fits.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from core.reviews._data.arrays import Floats
from core.reviews._methods.clauses.matcher import shipped

Question = Literal["finding", "twins", "label"]
Features = dict[str, ArrayLike]  # of shapes that broadcast together


def log_odds(question: Question, features: Features) -> Floats:
    weights = shipped("labels").data["judges"][question]
    terms = (weights[name] * np.asarray(values, np.float32) for name, values in features.items())
    return np.asarray(weights["intercept"] + sum(terms))
