"""A language model's statements of the fitted groups, checked against their evidence."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from core._errors import notes_as_html
from core._progress import Progress, resolve_progress, silent
from core.reviews._data.properties import OwnProperty, label_fault
from core.reviews._model import Model
from core.reviews._revision import asking
from core.text.formatting import counted
from core.text.language_model import Client, LanguageModel
from core.text.languages import ENGLISH, LANGUAGES, Language
from core.text.tokens import whole_words, words

EXCERPTS, LONGEST_EXCERPT = 15, 160  # for one group; characters
NO_FINDING = "it is no one finding"

_MOST_WORDS = 20
_HEADINGS = {"+": "Praise", "-": "Complaints"}


@dataclass(frozen=True, eq=False)
class Labels:
    """What `propose_labels` returns. `applied_to` or `Annotator.accept` puts it to use.

    `table` has each cluster's `id`, `polarity` and present `label`. Either `proposed` has a label
    that passed the checks, or `reason` says why there is none. `origin` names the language model.
    """

    table: pd.DataFrame
    origin: str
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> dict[str, str]:
        """The proposed labels, by cluster id."""
        return dict(self.table.set_index("id")["proposed"].dropna())

    def applied_to(self, model: Model) -> Model:
        """A copy of `model` with these labels, and a warning that says whose they are."""
        if not self.names:
            return model
        listed = ", ".join(f"“{name}”" for name in self.names.values())
        mark = (
            f"The language model {self.origin} wrote {counted(len(self.names), 'label')}: {listed}."
        )
        return with_warnings(model.with_clustering({}, self.names), mark)

    def _repr_html_(self) -> str:
        return f"{self.table.to_html(index=False, na_rep='')}{notes_as_html(self.warnings)}"


def propose_labels(
    model: Model,
    language_model: LanguageModel,
    *,
    keep: Collection[str] = (),
    progress: Progress | None = None,
) -> Labels:
    """Send each cluster's commonest phrases to `language_model`, and check its labels for them.

    That is the wording of `plan_revision` alone, which needs no reviews. Clusters whose ids are in
    `keep`, and general praise and blame, are not sent. The model is not changed.
    """
    wording = Wording(model, keep, {}, ())
    with Client(language_model) as client:
        proposed, reasons = wording.ask(client, resolve_progress(progress))
    table = model.clusters()[["id", "polarity", "label"]]
    taken = {(str(row.polarity), row.label.casefold()) for row in table.itertuples()}
    for row in table[table["id"].isin(proposed)].itertuples():
        if (key := (str(row.polarity), proposed[row.id].casefold())) in taken:
            fault = "the same as now" if key[1] == row.label.casefold() else "another's label"
            reasons[row.id] = f"“{proposed.pop(row.id)}”: {fault}"
        taken.add(key)
    table = table.assign(proposed=table["id"].map(proposed), reason=table["id"].map(reasons))
    failed = f"{client.failure}. Where it gave no label, the present one stays."
    return Labels(table, language_model.name, (failed,) if client.failure else ())


def with_warnings(model: Model, *warnings: str) -> Model:
    return Model(replace(model._fitted, warnings=(*dict.fromkeys([*model.warnings, *warnings]),)))


def language_of(model: Model) -> Language:
    return LANGUAGES.get(model.language or "", ENGLISH)


class Wording:
    """A request for each cluster, with what reviews `said` of it, and then its commonest phrases.

    A statement may use the names and numbers that are in those phrases, or in `texts`.
    """

    def __init__(
        self,
        model: Model,
        keep: Collection[str],
        said: Mapping[str, Sequence[str]],
        texts: Iterable[str],
    ) -> None:
        self._model, self._language = model, language_of(model)
        phrases, clusters = model.phrases(), model.clusters().fillna({"polarity": ""})
        vocabulary = {word for text in (*phrases["text"], *texts) for word in words(text)}
        self._stems = set(map(self._language.stem, vocabulary))
        self._sides: dict[str, str] = dict(zip(clusters["id"], clusters["polarity"], strict=True))
        self._left = {
            row.id: "its label was chosen" if row.id in keep else "it is no one property"
            for row in clusters.itertuples()
            if row.id in keep or row.kind == "general"
        }
        commonest = phrases.groupby("cluster")["text"].agg(list)
        self._excerpts: dict[str, list[str]] = {}
        self.requests: dict[str, asking.Request] = {}
        for row in clusters[~clusters["id"].isin(self._left)].itertuples():
            distinct = list(dict.fromkeys([*said.get(row.id, ()), *commonest[row.id]]))
            self._excerpts[row.id] = [text[:LONGEST_EXCERPT] for text in distinct[:EXCERPTS]]
            heading = "Requests" if row.kind == "request" else _HEADINGS.get(row.polarity, "Topics")
            self.requests[row.id] = asking.wording(
                heading, self._excerpts[row.id], self._language.name
            )

    def ask(self, client: Client, progress: Progress) -> tuple[dict[str, str], dict[str, str]]:
        """By cluster: the first statement that passes, or else the reason that there is none."""
        statements, reasons, task = {}, dict(self._left), "Wording the findings"
        for done, (cluster, request) in enumerate(self.requests.items()):
            progress(task, done, len(self.requests))
            offered = request.send(client)
            if not offered or asking.is_none(offered):
                reasons[cluster] = NO_FINDING if offered else "no answer"
                continue
            for text in offered:
                if fault := self.fault(text, self._sides[cluster], self._excerpts[cluster]):
                    reasons.setdefault(cluster, f"“{text}”: {fault}")
                else:
                    statements[cluster] = text.lower() if _is_in_title_case(text) else text
                    reasons.pop(cluster, None)
                    break
        progress(task, len(self.requests), len(self.requests))
        return statements, reasons

    def fault(self, statement: str, polarity: str, excerpts: Sequence[str]) -> str | None:
        """Any words will do, if they invent no name and the matcher finds them near an excerpt."""
        if fault := label_fault(statement, _MOST_WORDS):
            return fault
        if set(words(statement)) <= self._language.stop_words:
            return "no subject"
        tokens = [token.text for token in whole_words(statement)]
        if any(self._is_invented(token, place) for place, token in enumerate(tokens)):
            return "a name or number that no review has"
        (read,) = self._model.stream(statement, progress=silent)
        sides = {self._sides[found] for found in read.properties if found in self._sides}
        if sides and polarity not in sides:
            return "the opposite opinion"
        if self._model.find_clauses(OwnProperty(statement, side="topic"), excerpts).empty:
            return "not what the excerpts say"
        return None

    def _is_invented(self, token: str, place: int) -> bool:
        has_capital = token[0].isupper() and place > 0 and self._language.code != "de"
        is_name = has_capital or any(letter.isdigit() for letter in token)
        return is_name and not self._stems.issuperset(map(self._language.stem, words(token)))


def _is_in_title_case(text: str) -> bool:
    return text.istitle() and " " in text and text.isascii()
