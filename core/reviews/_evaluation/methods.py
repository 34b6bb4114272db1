"""The methods that the experiments compare."""

from collections.abc import Iterable
from dataclasses import replace

from core._errors import InputError
from core.reviews._methods.settings import Settings
from core.reviews._methods.table import METHODS

BASELINES = {
    "always-yes": "Always yes",
    "random": "Random",
    "phrase-in-text": "Phrase in text",
    "cluster-in-text": "Cluster in text",
    "phrase-classifier": "Phrase classifier",
    "cluster-classifier": "Cluster classifier",
}
MODELS = {
    "dtm": "DTM",
    "pca": "PCA",
    "gtm": "GTM",
    "ablation": "DTM with λ = 1",
    "default": "Default",
}
USUAL_MODELS = tuple(MODELS)
MODELS |= {name: row.title for name, row in METHODS.items() if name not in MODELS}
NAMES = BASELINES | MODELS


def choose_models(methods: str | Iterable[str] | None) -> list[str]:
    if methods is None:
        return list(USUAL_MODELS)
    chosen = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    remedy = f"Choose one or more of {', '.join(MODELS)}. The baselines always run."
    if not chosen:
        raise InputError(f"No model is chosen. {remedy}")
    for method in chosen:
        if method not in MODELS:
            raise InputError(f"There is no model {method!r}. {remedy}")
    return chosen


def settings_for(method: str, settings: Settings) -> Settings:
    if method == "ablation":
        return replace(settings, method="dtm", coupling=1.0)
    return replace(settings, method=method)
