"""Labels for properties from the user's own language model, checked against the evidence."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from html import escape

import pandas as pd

from core._progress import Progress, resolve_progress
from core.reviews._model import Model
from core.text.lang import ENGLISH, LANGUAGES, Language
from core.text.lang.en.lexicon import tone
from core.text.lang.en.opinion_words import NEGATIONS
from core.text.language_model.client import ask
from core.text.language_model.settings import Chat, LanguageModel
from core.text.plurals import counted
from core.text.tokens import stem, whole_words, words

_PHRASES_SENT, _LONGEST_PHRASE = 15, 160
_MOST_WORDS = 6
_INSTRUCTION = (
    "You name what a group of phrases from customer reviews have in common. Give three labels of "
    "two to four words, best first, one on each line, and nothing else. Use only words from the "
    "phrases, in their language. Keep any negation."
)
_EXAMPLE = (
    "Complaints:\nthe zip broke\nzip is stuck\nbroken zip after a week\nzip does not close",
    "broken zip\nzip does not close\nstuck zip",
)
_HEADINGS = {"+": "Praise", "-": "Complaints"}
_SIGNS = {"+": 1, "-": -1}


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
        fitted = model.with_clustering({}, self.names)._fitted
        listed = ", ".join(f"“{name}”" for name in self.names.values())
        mark = (
            f"The language model {self.origin} wrote {counted(len(self.names), 'label')}: {listed}."
        )
        return Model(replace(fitted, warnings=(*fitted.warnings, mark)))

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>⚠ {escape(warning)}</p>" for warning in self.warnings)
        return f"{self.table.to_html(index=False, na_rep='')}{notes}"


def propose_labels(
    model: Model,
    language_model: LanguageModel,
    *,
    keep: Collection[str] = (),
    progress: Progress | None = None,
) -> Labels:
    """Send each cluster's commonest phrases to `language_model`, and check its labels for them.

    A label may use no term that the phrases lack, must cover them about as well as the present one,
    and must be read by `model` as that property and no other. Clusters whose ids are in `keep`, and
    those with no one subject, are not sent. The model is not changed.
    """
    clusters, language = model.clusters(), LANGUAGES.get(model.language or "", ENGLISH)
    phrases = dict(iter(model.phrases().groupby("cluster")))
    reasons = {
        row.id: "its label was chosen" if row.id in keep else "it is no one property"
        for row in clusters.itertuples()
        if row.id in keep or row.kind == "general"
    }
    asked = list(clusters[~clusters["id"].isin(reasons)].itertuples())
    chats = [_chat(row.polarity, phrases[row.id]["text"].tolist()) for row in asked]
    answers = ask(language_model, chats, "Asking for labels", resolve_progress(progress))
    offered = [label for labels in answers.lines for label in labels]
    scores = model.scores(offered)[clusters["id"]] if offered else pd.DataFrame()
    read_as = {
        label: row.idxmax() if row.max() > 0 else None
        for label, (_, row) in zip(offered, scores.iterrows(), strict=True)
    }
    taken = {(str(row.polarity), row.label.casefold()) for row in clusters.itertuples()}
    proposed: dict[str, str] = {}
    for row, labels in zip(asked, answers.lines, strict=True):
        reasons[row.id] = "no answer"
        evidence = _Evidence(phrases[row.id], language)
        for label in reversed(labels):  # so that the best has the last word
            fault = evidence.fault(label, row.label, row.polarity)
            if evidence.terms(label) == evidence.terms(row.label) and fault is None:
                proposed.pop(row.id, None)
                fault = "the same as now"
            elif (str(row.polarity), label.casefold()) in taken:
                fault = "another property's label"
            elif not fault and read_as[label] != row.id:
                fault = "not read as this property"
            if fault:
                reasons[row.id] = f"“{label}”: {fault}"
            else:
                proposed[row.id] = label.lower() if label.istitle() else label
    table = clusters[["id", "polarity", "label"]].assign(
        proposed=clusters["id"].map(proposed),
        reason=clusters["id"].map(
            {key: why for key, why in reasons.items() if key not in proposed}
        ),
    )
    failed = f"{answers.failure}. Where it gave no label, the present one stays."
    return Labels(table, language_model.name, (failed,) if answers.failure else ())


def _chat(polarity: str, phrases: Sequence[str]) -> Chat:
    lines = (" ".join(phrase.split())[:_LONGEST_PHRASE] for phrase in phrases[:_PHRASES_SENT])
    question = "\n".join([f"{_HEADINGS.get(polarity, 'Phrases')}:", *lines])
    roles = ("system", "user", "assistant", "user")
    return list(zip(roles, (_INSTRUCTION, *_EXAMPLE, question), strict=True))


class _Evidence:
    """The terms of one cluster's phrases, with the number of mentions that use each."""

    def __init__(self, phrases: pd.DataFrame, language: Language) -> None:
        self._language, self._mentions = language, Counter[str]()
        self._all_mentions = int(phrases["count"].sum())
        for text, count in zip(phrases["text"], phrases["count"], strict=True):
            self._mentions.update(dict.fromkeys(self.terms(text), count))

    def fault(self, label: str, present: str, polarity: str) -> str | None:
        terms = self.terms(label)
        if len(whole_words(label)) > _MOST_WORDS:
            return "too many words"
        if not terms:
            return "no subject"
        if not terms <= self._mentions.keys():
            return "a term that the phrases lack"
        if self._language == ENGLISH:
            opinion = tone(words(label))
            if opinion * _SIGNS.get(polarity, 0) < 0:
                return "the opposite opinion"
            if not opinion and 2 * self._mentions["not"] > self._all_mentions:
                return "a lost negation"
        if 2 * self._coverage(terms) < self._coverage(self.terms(present)):
            return "true of too few of the phrases"
        return None

    def _coverage(self, terms: set[str]) -> int:
        """By its rarest term, as "overpriced on weekends" claims more than "overpriced" does."""
        return min((self._mentions[term] for term in terms), default=0)

    def terms(self, text: str) -> set[str]:
        if self._language != ENGLISH:
            return set(map(self._language.stem, set(words(text)) - self._language.stop_words))
        said = ("not" if word in NEGATIONS else word for word in words(text))
        return {stem(word) for word in said if word == "not" or word not in ENGLISH.stop_words}
