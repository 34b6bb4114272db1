"""A clause's stance, and the mood of the review from which it is drawn."""

import numpy as np
from scipy.special import softmax

from core.reviews._data.arrays import Floats, Integers, membership, owners

NONE, PRAISE, COMPLAINT, REQUEST = STANCES = range(4)
RATING_LEVELS = 5

# A row for each mood: pleased, mixed and displeased. Held fixed, they give the moods their meaning.
STANCE_BY_MOOD = np.array(
    [
        [0.25, 0.65, 0.05, 0.05],
        [0.25, 0.35, 0.35, 0.05],
        [0.25, 0.05, 0.65, 0.05],
    ]
)
# The Dirichlet prior of each mood's ratings, from the lowest level to the highest.
RATING_PRIOR = np.array([[1.0, 1, 2, 6, 10], [2, 4, 8, 4, 2], [10, 6, 2, 1, 1]])


def stance_posterior(likelihoods: Floats, sizes: Integers, moods: Floats) -> Floats:
    """(clauses, stances), with each review's mood summed out. No rating is used."""
    review_of = owners(sizes)
    by_mood = likelihoods @ STANCE_BY_MOOD.T
    evidence = membership(review_of, len(sizes)).T @ np.log(by_mood)
    mood = softmax(evidence + np.log(moods), axis=1)[review_of]
    return np.asarray(likelihoods * ((mood / by_mood) @ STANCE_BY_MOOD), dtype=np.float32)


def with_listed_sides(cues: Floats, signs: Integers) -> Floats:
    """A listed pro is praise, and a listed con is a complaint or a request."""
    cues = cues.copy()
    cues[signs != 0, NONE] = cues[signs < 0, PRAISE] = 0
    cues[signs > 0, COMPLAINT] = cues[signs > 0, REQUEST] = 0
    return cues
