"""Gathering findings under themes, and naming those."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.clauses.candidates import CLAUSES_READ, CLAUSES_TRIED, Group
from core.reviews._methods.clauses.matcher import (
    Matcher,
    shipped,
    theme_vectors,
)
from core.text.english import BLAME, is_noun
from core.text.languages import ENGLISH, Language
from core.text.tokens import whole_words

_ONE_THEME = 0.62  # the mean cosine of theme vectors
_THEME_WORDS = 8
_WEIGHT_OF_USE, _WEIGHT_OF_GENERIC = 0.5, 0.14  # against a cosine, for a theme's name


def choose_themes(
    groups: Sequence[Group], language: Language, matcher: Matcher
) -> list[str | None]:
    """For each group, its theme's name: a word of the theme's clauses, or a shipped one."""
    subjects = theme_vectors(
        np.array([matcher.encode(g.texts[:CLAUSES_TRIED]).vectors.sum(0) for g in groups])
    )
    theme_of: Integers = np.zeros(1, dtype=int)
    if len(groups) > 1:
        # On words alone a subject may be all zeros, which has no cosine.
        distances = (1 - subjects @ subjects.T)[np.triu_indices(len(groups), 1)].clip(min=0)
        theme_of = fcluster(linkage(distances, "average"), 1 - _ONE_THEME, "distance")
    names = {}
    for theme in np.unique(theme_of).tolist():
        members = np.flatnonzero(theme_of == theme)
        own = [groups[member] for member in members.tolist()]
        names[theme] = _theme_name(own, subjects[members], language, matcher)
    return [names[theme] for theme in theme_of.tolist()]


def _theme_name(
    groups: Sequence[Group], subjects: Floats, language: Language, matcher: Matcher
) -> str | None:
    """Each finding counts by its size, as the name must be true of what is said most."""
    sizes = np.array([len(group.texts) for group in groups])
    weights, uses, shares = sizes / sizes.sum(), defaultdict[str, float](float), dict[str, float]()
    for group, weight in zip(groups, weights.tolist(), strict=True):
        texts = group.texts[:CLAUSES_READ]
        for text in texts:
            for word in dict.fromkeys(each.text.lower() for each in whole_words(text)):
                if word not in language.stop_words:
                    uses[word] += weight / len(texts)
    for word, share in uses.items():
        shares[language.stem(word)] = shares.get(language.stem(word), 0) + share
    generic = shipped("labels").data["themes"] if language == ENGLISH else []
    common = sorted(uses, key=uses.__getitem__, reverse=True)[:_THEME_WORDS]
    common = [word for word in common if word not in BLAME]
    offered: list[str] = [*(w.capitalize() for w in common if not generic or is_noun(w)), *generic]
    if not offered:
        return None
    likeness = theme_vectors(matcher.encode(offered).vectors) @ subjects.T @ weights
    used = np.array([shares.get(language.stem(name.lower()), 0) for name in offered])
    ranks = likeness + _WEIGHT_OF_USE * np.sqrt(used)
    return offered[int((ranks + _WEIGHT_OF_GENERIC * np.isin(offered, generic)).argmax())]
