"""A copy of a chain that goes a draw at a time, and shows each conditional factor by factor."""

from collections.abc import Iterator
from itertools import cycle, product

import numpy as np

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.clauses.sampler import chain
from core.reviews._methods.clauses.sampler.problem import Problem
from core.reviews._methods.clauses.stances import STANCE_BY_MOOD
from core.reviews._methods.clauses.text.sample import Sample
from core.reviews._methods.clauses.watching import Watcher
from core.reviews._methods.draws import Draw, draw_from

_MOODS = ("pleased", "mixed", "displeased")
_STANCES = ("no opinion", "praise", "complaint", "request")
_CLAUSE = (
    r"p(s, t \mid \dots) \propto \underbrace{p(s \mid m)}_\text{mood}\ "
    r"\underbrace{p(\text{cues} \mid s)}_\text{wording}\ "
    r"\underbrace{p(t \mid s)\ p(\text{meaning} \mid t)}_\text{topic}"
)
_REVIEW = (
    r"p(m \mid \dots) \propto \underbrace{p(m)\ p(r \mid m)}_\text{rating}\ "
    r"\underbrace{\textstyle\prod_\text{clauses} \sum_{s, t} p(\text{clause}, s, t \mid m)}"
    r"_\text{clauses}"
)
_TOPIC = (
    r"p(g_t = k \mid \dots) \propto \underbrace{n_k \text{, or } \alpha \text{ if new}}"
    r"_\text{prior}\ \underbrace{\textstyle\prod_{u:\, g_u = k} e^{\text{link}(t, u)}}_\text{links}"
)


def clause_factors(problem: Problem, rates: Floats, clause: int) -> dict[str, Floats]:
    """Each is (stances, the clause's candidate topics and then none)."""
    fits = problem.fits[clause] * rates[:, problem.candidates[clause]]
    topic = np.c_[fits, np.ones(len(rates))]
    return {"wording": np.broadcast_to(problem.cues[clause, :, None], topic.shape), "topic": topic}


def mood_factor(problem: Problem, rates: Floats, clauses: range) -> Floats:
    """The log likelihood of a review's clauses in each mood."""
    factors = (clause_factors(problem, rates, clause) for clause in clauses)
    by_stance = np.array([(each["wording"] * each["topic"]).sum(axis=1) for each in factors])
    return np.asarray(np.log(by_stance @ STANCE_BY_MOOD.T).sum(axis=0))


def subject_factors(
    problem: Problem, subjects: Integers, topic: int
) -> tuple[Integers, dict[str, Floats]]:
    """The subjects that `topic` may join, the last of them empty, and their log factors."""
    others = np.arange(problem.topics) != topic
    sizes = np.bincount(subjects[others], minlength=problem.topics)
    options = np.r_[np.flatnonzero(sizes), sizes.argmin()]
    links = np.bincount(subjects[others], problem.links[topic, others], problem.topics)
    prior = np.diff(problem.log_factorials)
    return options, {"prior": prior[sizes[options]], "links": links[options].astype(float)}


def text_draws(
    problem: Problem, last: chain.Draw, sample: Sample, watcher: Watcher, seed: int
) -> Iterator[Draw]:
    """Each review's mood, and then the stance and topic of each of its clauses."""
    random = np.random.default_rng(seed)
    rates, priors = chain.draw_parameters(problem, last, random)
    ends = problem.sizes.cumsum()
    for review in np.flatnonzero(problem.sizes):
        clauses = range(ends[review] - problem.sizes[review], ends[review])
        text, chance = " | ".join(sample.texts[clauses.start : clauses.stop]), random.random()
        logs = {"rating": np.log(priors[review]), "clauses": mood_factor(problem, rates, clauses)}
        table, mood = draw_from(logs, _MOODS, chance)
        yield Draw(
            f"the mood of review {review + 1}", text, _REVIEW, table, chance, None, _MOODS[mood]
        )

        for clause in clauses:
            factors = clause_factors(problem, rates, clause)
            of_mood = np.broadcast_to(STANCE_BY_MOOD[mood, :, None], factors["topic"].shape)
            with np.errstate(divide="ignore"):
                logs = {name: np.log(f).ravel() for name, f in {"mood": of_mood, **factors}.items()}
            topics = [f"{t + 1}: {watcher.name(np.array([t]))}" for t in problem.candidates[clause]]
            values = list(map(" · ".join, product(_STANCES, [*topics, "no topic"])))
            table, row = draw_from(logs, values, chance := random.random())
            yield Draw(sample.texts[clause], text, _CLAUSE, table, chance, None, values[row])


def subject_draws(
    problem: Problem, last: chain.Draw, watcher: Watcher, seed: int
) -> Iterator[Draw]:
    """One topic at a time. The real sampler also moves blocks of them."""
    random, subjects = np.random.default_rng(seed), last.subjects.copy()
    for topic in cycle(range(problem.topics)):
        options, logs = subject_factors(problem, subjects, topic)
        others = np.arange(problem.topics) != topic
        names = {
            k: f"{k + 1}: {watcher.name(np.flatnonzero(others & (subjects == k)))}"
            for k in options[:-1]
        }
        values = [*names.values(), "a subject of its own"]
        table, row = draw_from(logs, values, chance := random.random())
        before, subjects[topic] = names.get(subjects[topic], values[-1]), options[row]
        yield Draw(watcher.name(np.array([topic])), "", _TOPIC, table, chance, before, values[row])
