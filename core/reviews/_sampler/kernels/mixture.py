"""A document's weights on the topics: λη + (1 - λ)φ."""

from core.reviews._sampler.kernels.arrays import Floats, Integers, Mixture
from core.reviews._sampler.kernels.compiling import helper


@helper
def count_listed(listed: Integers) -> int:
    """How many clusters a document's phrases fall in."""
    found = 0
    for cluster in range(len(listed)):
        found += listed[cluster] > 0
    return found


@helper
def eta_total(found: int, clusters: int, epsilon: float) -> float:
    """What normalises η, which is 1 for each of the clusters found and ε for the others."""
    return found + (clusters - found) * epsilon


@helper
def set_free_weights(mixture: Mixture, document: int, share: float, out: Floats) -> None:
    """Weights on the columns of θ for all that is not η: `share` times φ."""
    topics = mixture.document_topics[document if len(mixture.document_topics) > 1 else 0]
    total = 0.0
    for topic in range(len(topics)):
        total += topics[topic]
    for topic in range(len(topics)):
        out[topic] = share / total * topics[topic] * mixture.scales[topic]
