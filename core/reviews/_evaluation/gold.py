"""A gold clustering, laid over the phrases of a training set."""

from collections.abc import Iterable, Mapping, Sequence

from sklearn.metrics import rand_score

from core._statistics import adjusted_rand
from core.reviews._data.corpus import Keyphrase
from core.reviews._data.phrases import phrase_id

NO_PROPERTY = "other"  # what a gold clustering calls its leftovers


def properties_by_id(clusters: Mapping[Keyphrase, str]) -> dict[str, str]:
    """The property of each phrase that has one."""
    return {
        phrase_id(phrase): name
        for phrase, name in clusters.items()
        if name.casefold() != NO_PROPERTY
    }


def listed_properties(phrases: Iterable[Keyphrase], properties: Mapping[str, str]) -> set[str]:
    return {properties[name] for name in map(phrase_id, phrases) if name in properties}


def rand_indices(
    phrase_ids: Sequence[str], properties: Mapping[str, str], cluster_of: Mapping[str, str]
) -> dict[str, float | None]:
    """How well `cluster_of` groups these phrases. A phrase that it leaves unplaced stands alone."""
    expected = [properties[phrase] for phrase in phrase_ids]
    found = [cluster_of.get(phrase, f"alone {phrase}") for phrase in phrase_ids]
    return {
        "rand": float(rand_score(expected, found)),
        "adjusted_rand": adjusted_rand(expected, found),
    }
