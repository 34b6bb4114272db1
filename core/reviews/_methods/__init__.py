"""The ways to learn properties from reviews, by name. Each is imported only when it is used."""

from importlib import import_module
from typing import Any, NamedTuple

DEFAULT = "clauses"


class MethodInfo(NamedTuple):
    place: str  # "module:attribute" of its `Method`, within this package
    title: str
    description: str
    unused: tuple[str, ...] = ()  # the settings that it does not read
    sweeps: int = 500  # the most that it makes, unless asked

    def load(self) -> Any:
        module, attribute = self.place.split(":")
        return getattr(import_module(f"{__package__}.{module}"), attribute)


# The names are saved in models, checkpoints and workspaces, so each keeps its meaning for good.
METHODS = {
    "clauses": MethodInfo(
        "clauses.method:METHOD",
        "Findings from clauses",
        "A trained matcher, and a Bayesian model of which clauses say the same thing.",
        unused=(
            "phrase_sweeps",
            "text_sweeps",
            "estimate_sweeps",
            "coupling",
            "min_count",
            "document_topic_prior",
            "topic_word_prior",
        ),
        sweeps=100,
    ),
    "dtm": MethodInfo(
        "thesis.method:DTM",
        "Thesis: document topics",
        "The thesis's Document Topic Model (section 3.2.2).",
        unused=("embeddings",),
    ),
    "pca": MethodInfo(
        "thesis.method:PCA",
        "Thesis: PCA",
        "The thesis's model on principal components of the similarities (section 3.2.3).",
        unused=("embeddings",),
    ),
    "gtm": MethodInfo(
        "thesis.method:GTM",
        "Thesis: global topics",
        "The thesis's model with one background topic distribution (section 3.2.4).",
        unused=("embeddings",),
    ),
}
