"""The methods that the experiments compare, and the outcome, in the thesis's tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from core._errors import InputError, notes_as_html
from core.reviews._methods import DEFAULT, METHODS
from core.reviews._methods.settings import Settings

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
MODELS |= {name: row.title for name, row in METHODS.items() if name not in (*MODELS, DEFAULT)}
# Saved evaluations may hold these.
_EARLIER_MODELS = {"clauses": "Clauses (earlier release)", "phrases": "Phrases (earlier release)"}
NAMES = BASELINES | MODELS | _EARLIER_MODELS

# The sign test compares groups of reviews. On single reviews a method that says yes a little less
# often, however blindly, would gain a little on most and lose much on a few, and so seem better.
GROUPS = 20

SCORE_COLUMNS = (
    *("table", "reference", "method", "clustering", "reviews", "phrases"),
    *("recall", "precision", "f_score", "auc", "better", "worse", "p_value"),
)
TABLES = {
    "3.2": "one phrase at a time",
    "3.3": "every paraphrase",
    "3.4": "automatic and gold clusters",
}
REFERENCES = {"gold": "gold labels", "authors": "the authors' phrases"}

_MEASURES = {"recall": "Recall", "precision": "Precision", "f_score": "F-score", "auc": "AUC"}
_MODEL_HEADINGS = {
    "method": "Model",
    "clusters": "Clusters",
    "rand": "Rand",
    "adjusted_rand": "Adjusted Rand",
    "coupling": "λ",
    "sweeps": "Sweeps",
    "verdict": "Chains",
}
_LEVELS = ((0.05, "*"), (0.1, "◇"))


def choose_models(methods: str | Iterable[str] | None) -> list[str]:
    if methods is None:
        return list(USUAL_MODELS)
    given = [methods] if isinstance(methods, str) else methods
    chosen = list(dict.fromkeys("default" if method == DEFAULT else method for method in given))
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


class ThesisTable(NamedTuple):
    number: str
    reference: str
    against: str  # the reference, in words
    title: str
    frame: pd.DataFrame
    note: str


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How the models and the baselines did on a test set.

    scores: a row for each `table` ("3.2", "3.3", "3.4"), `reference` ("authors", "gold"),
        `method` and `clustering` ("automatic", "gold"). `reviews` and `phrases` count what was
        asked. `better`, `worse` and `p_value` are the sign test: of 20 groups of reviews, those
        in which the row's F-score is above and below that of the first model.
    models: a row for each model, with its `rand` and `adjusted_rand` given a gold clustering.
    split: the number of "training", "development" and "test" reviews.
    """

    scores: pd.DataFrame
    models: pd.DataFrame
    split: Mapping[str, int]
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        methods = self.scores["method"].nunique()
        return f"<Evaluation of {methods} methods on {self.split['test']:,} test reviews>"

    def _repr_html_(self) -> str:
        def html(frame: pd.DataFrame) -> str:
            return str(frame.to_html(index=False, float_format="{:.3f}".format))

        parts = [f"<p>{self.describe_split()}</p>"]
        for table in self.tables():
            parts += f"<h4>{table.title}</h4>", html(table.frame), notes_as_html((), table.note)
        if len(self.models):
            parts.append(f"<h4>The models</h4>{html(self.model_table())}")
        return "".join(parts) + notes_as_html(self.warnings)

    def describe_split(self) -> str:
        counts = (f"{count:,} {part}" for part, count in self.split.items())
        return "Reviews: " + ", ".join(counts) + "."

    def tables(self) -> Iterator[ThesisTable]:
        """As the thesis lays them out. A table's `frame` has the index of its rows in `scores`."""
        for (number, reference), rows in self.scores.groupby(["table", "reference"], sort=False):
            frame = pd.DataFrame({"Method": rows["method"].map(NAMES)})
            if number == "3.4":
                frame["Clusters"] = rows["clustering"].mask(rows["method"] == "always-yes", "")
            frame[list(_MEASURES.values())] = rows[list(_MEASURES)]
            note = f"{rows['reviews'].iloc[0]:,} reviews, {rows['phrases'].iloc[0]:,} phrases."
            if len(self.models):
                lead = NAMES[self.models["method"].iloc[0]]
                frame["Won–lost"] = [_standing(row) for row in rows.itertuples()]
                note += (
                    f" Won–lost is against {lead}, by F-score in up to {GROUPS} groups of reviews. "
                    "Sign test: * p ≤ 0.05, ◇ p ≤ 0.1."
                )
            title = f"Table {number}: {TABLES[number]}, against {REFERENCES[reference]}"
            yield ThesisTable(number, reference, REFERENCES[reference], title, frame, note)

    def model_table(self) -> pd.DataFrame:
        named = self.models.assign(method=self.models["method"].map(NAMES))
        return named[[c for c in _MODEL_HEADINGS if c in named]].rename(columns=_MODEL_HEADINGS)

    def to_json(self) -> dict[str, Any]:
        models = self.models.astype(object).where(self.models.notna(), None)  # JSON has no NaN
        return {
            "split": dict(self.split),
            "scores": self.scores.to_dict("records"),
            "models": models.to_dict("records"),
            "warnings": list(self.warnings),
        }

    @classmethod
    def _from_json(cls, data: Mapping[str, Any]) -> "Evaluation":
        scores = pd.DataFrame(data["scores"], columns=SCORE_COLUMNS)
        return cls(scores, pd.DataFrame(data["models"]), data["split"], tuple(data["warnings"]))


def _standing(row: Any) -> str:
    sign = next((sign for level, sign in _LEVELS if row.p_value <= level), "")
    return f"{row.better}–{row.worse} {sign}".strip() if row.better + row.worse else ""
