"""The compiled loops. Each is given its uniform random numbers, and allocates nothing."""

import math

from core.reviews._data.arrays import Floats, Integers
from core.reviews._sampler.kernels.compiling import helper, kernel


@helper
def _choose(weights: Floats, count: int, uniform: float) -> int:
    total = 0.0
    for option in range(count):
        total += weights[option]
    remaining = uniform * total
    for option in range(count):
        remaining -= weights[option]
        if remaining < 0:
            return option
    return count - 1


@kernel
def weigh_stances(
    cues: Floats, candidates: Integers, fits: Floats, rates: Floats, likelihoods: Floats
) -> None:
    """Each clause's likelihood under each stance, with its topic summed out."""
    for clause in range(len(cues)):
        for stance in range(cues.shape[1]):
            total = 1.0
            for place in range(fits.shape[1]):
                total += fits[clause, place] * rates[stance, candidates[clause, place]]
            likelihoods[clause, stance] = cues[clause, stance] * total


@kernel
def draw_moods(
    sizes: Integers,
    likelihoods: Floats,
    stance_by_mood: Floats,
    priors: Floats,
    uniforms: Floats,
    moods: Integers,
) -> float:
    """With the clauses' stances summed out. Returns the log likelihood, and overwrites `priors`."""
    start, log_likelihood = 0, 0.0
    for review in range(len(sizes)):
        weights = priors[review]
        for clause in range(start, start + sizes[review]):
            total = 0.0
            for mood in range(len(weights)):
                likelihood = 0.0
                for stance in range(likelihoods.shape[1]):
                    likelihood += stance_by_mood[mood, stance] * likelihoods[clause, stance]
                weights[mood] *= likelihood
                total += weights[mood]
            for mood in range(len(weights)):
                weights[mood] /= total
            log_likelihood += math.log(total)
        start += sizes[review]
        moods[review] = _choose(weights, len(weights), uniforms[review])
    return log_likelihood


@kernel
def draw_clauses(
    stance_weights: Floats,
    candidates: Integers,
    fits: Floats,
    rates: Floats,
    uniforms: Floats,
    weights: Floats,
    counts: Integers,
) -> None:
    """Each clause's stance and then its topic, counted by (stance, topic) where it has one."""
    places = fits.shape[1]
    for clause in range(len(fits)):
        stance = _choose(stance_weights[clause], stance_weights.shape[1], uniforms[clause, 0])
        for place in range(places):
            weights[place] = fits[clause, place] * rates[stance, candidates[clause, place]]
        weights[places] = 1.0
        place = _choose(weights, places + 1, uniforms[clause, 1])
        if place < places:
            counts[stance, candidates[clause, place]] += 1


@kernel
def draw_subjects(
    starts: Integers,
    members: Integers,
    block_links: Floats,
    log_factorials: Floats,
    uniforms: Floats,
    subjects: Integers,
    sizes: Integers,
    weights: Floats,
) -> None:
    """Each block of topics that share a subject leaves it, and draws one from its conditional.

    A part of a subject that starts a new one is a split, and a whole that joins another is a merge.
    """
    topics = len(subjects)
    for block in range(len(starts) - 1):
        first, end = starts[block], starts[block + 1]
        present, size, is_together = subjects[members[first]], end - first, True
        for place in range(first, end):
            is_together &= subjects[members[place]] == present
        if not is_together:
            continue
        sizes[present] -= size
        for subject in range(topics):
            weights[subject] = 0.0
        for topic in range(topics):
            weights[subjects[topic]] += block_links[block, topic]
        vacant, highest = present, -math.inf
        for subject in range(topics):
            if sizes[vacant] and not sizes[subject]:
                vacant = subject
        for subject in range(topics):
            if sizes[subject] or subject == vacant:
                weights[subject] += log_factorials[sizes[subject] + size]
                weights[subject] -= log_factorials[sizes[subject]]
                highest = max(highest, weights[subject])
            else:
                weights[subject] = -math.inf
        for subject in range(topics):
            below = weights[subject] - highest
            weights[subject] = math.exp(below) if below > -40 else 0.0
        chosen = _choose(weights, topics, uniforms[block])
        sizes[chosen] += size
        for place in range(first, end):
            subjects[members[place]] = chosen
