"""The user's language model as the reader: it words, adds, joins and checks the findings.

It reads a sample of a fixed size. The matcher learns from its answers, and counts the whole file.
"""

import math
import random
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from core._errors import InputError, notes_as_html
from core._progress import Progress, resolve_progress, silent
from core.reviews._data.answers import Question
from core.reviews._data.arrays import Integers, dense, unit_rows
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import OwnProperty, own_table
from core.reviews._model import Model
from core.reviews._revision import asking
from core.reviews._revision.asking import Pair, Request
from core.reviews._revision.labels import (
    LONGEST_EXCERPT,
    NO_FINDING,
    Wording,
    language_of,
    with_warnings,
)
from core.text.formatting import counted
from core.text.language_model import Client, LanguageModel
from core.text.tokens import whole_words, words

QUESTIONS = 900

_SAMPLE, _MOST_CLAUSES = 2000, 6000  # reviews, and their clauses
_UNEXPLAINED, _EXCERPTS_A_REQUEST, _KNOWN_SHOWN = 600, 75, 30
_FEWEST_EXCERPTS, _FEWEST_WORDS = 3, 3
_MOST_NEW = 20  # each takes its share of the questions
_PASS_MARK = 21  # of the trial's 24
_SPARE = 1.5  # the usual budget, as a multiple of the plan's tokens


@dataclass(frozen=True, eq=False, repr=False)
class Revision:
    """The revised `model`, and in `table` what became of each finding.

    Its `change` is reworded, joined (to the finding `into`), dropped, new or kept, and `note` has
    that in words. `trial` says how the language model did on known answers. `requests` and `tokens`
    are those that were spent.
    """

    model: Model
    table: pd.DataFrame
    origin: str
    trial: str
    requests: int
    tokens: int
    warnings: tuple[str, ...]
    _edits: "Edits"
    _answers: Mapping[Question, bool]
    _id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def description(self) -> str:
        counts = self.table["change"].value_counts()
        reworded, joined, dropped, new = (
            int(counts.get(change, 0)) for change in ("reworded", "joined", "dropped", "new")
        )
        return (
            f"The language model {self.origin} reworded {counted(reworded, 'finding')}, joined "
            f"{joined} to others, dropped {dropped}, added {new}, and answered "
            f"{counted(len(self._answers), 'question')}."
        )

    def __repr__(self) -> str:
        return f"<Revision by {self.origin!r}>"

    def _repr_html_(self) -> str:
        table = self.table.to_html(index=False, na_rep="")
        return f"{notes_as_html(self.warnings, self.description, self.trial)}{table}"


@dataclass
class Edits:
    """By cluster id. A successor of None drops the cluster."""

    names: dict[str, str] = field(default_factory=dict)
    successors: dict[str, str | None] = field(default_factory=dict)
    added: list[OwnProperty] = field(default_factory=list)

    def applied_to(self, model: Model) -> Model:
        phrases = model.phrases()
        moved = phrases[phrases["cluster"].isin(self.successors)]
        moves = {row.id: self.successors[row.cluster] for row in moved.itertuples()}
        edited = model.with_clustering(moves, self.names) if moves or self.names else model
        return edited.with_own_properties([*model.own_properties, *self.added])


def plan_revision(
    model: Model,
    corpus: Corpus,
    language_model: LanguageModel,
    *,
    questions: int = QUESTIONS,
    keep: Collection[str] = (),
    progress: Progress | None = None,
) -> "Plan":
    """What it would take for `language_model` to revise the findings. This sends nothing.

    Clusters whose ids are in `keep`, or that have answers, are not reworded, joined or dropped.
    """
    if questions < 0:
        raise InputError(f"{questions} is no number of questions. Give 0 or more.")
    if not any(text_of(review).strip() for review in corpus):
        raise InputError("There are no reviews to read. Give some, or widen the filter.")
    return Plan(model, corpus, language_model, questions, keep, resolve_progress(progress))


class Plan:
    """`plan_revision` makes one, and `run` carries it out.

    `requests` and `tokens` are estimates, which take no account of the cache or of reasoning.
    """

    def __init__(
        self,
        model: Model,
        corpus: Corpus,
        language_model: LanguageModel,
        questions: int,
        keep: Collection[str],
        progress: Progress,
    ) -> None:
        self._model, self._corpus, self._language_model = model, corpus, language_model
        self._questions, self._language = questions, language_of(model).name
        self._keep = {*keep, *(answer.finding for answer in model.answers)}
        drawn = random.Random(0).sample(corpus.reviews, min(len(corpus), _SAMPLE))
        batches = model._batches(drawn, progress)
        sample = [review for each in batches for review in compress(each.reviews, ~each.unread)]
        if not sample:
            raise InputError(f"The reviews seem not to be in {self._language}, as the model is.")
        said, pairs = defaultdict[str, list[str]](list), []
        self._findings = pd.concat([model.clusters(), own_table(model.own_properties)])
        self._findings = self._findings.query("kind != 'general'").fillna({"polarity": ""})
        labels = dict(zip(self._findings["id"], self._findings["label"], strict=True))
        for found in model.stream(sample, progress=silent):
            for finding in filter(labels.__contains__, found.properties):
                clause = found.evidence[finding]
                said[finding] += filter(None, [clause.text])
                pairs.append(
                    Pair(labels[finding], asking.around(text_of(found.review), *clause[1:]))
                )
        self._wording = Wording(model, self._keep, said, map(text_of, sample))
        self._unexplained = list(_in_runs(_unexplained(model, sample), _EXCERPTS_A_REQUEST))
        # The questions depend on the earlier replies, so the sample's own stand in for them.
        pairs = pairs or [Pair("", asking.around(text_of(review), 0, 0)) for review in sample]
        likely = random.Random(0).choices(pairs, k=min(questions, len(corpus) * len(labels)))
        requests = [
            *asking.trial(),
            *self._wording.requests.values(),
            *(self._proposing([*labels.values()], excerpts) for excerpts in self._unexplained),
            *(asking.joining(list(s["label"])) for _, s in self._findings.groupby("polarity")),
            *map(asking.answering, asking.in_requests(likely)),
        ]
        self.destination = language_model.destination
        self.requests = len(requests)
        self.tokens = _rounded_up(sum(request.tokens for request in requests))
        self.budget = _rounded_up(self.tokens * _SPARE)
        """The usual one, in tokens."""

    @property
    def description(self) -> str:
        return (
            f"Reviews and excerpts of them go to {self.destination}, in about "
            f"{counted(self.requests, 'request')} and {self.tokens:,} tokens."
        )

    def __repr__(self) -> str:
        return f"<Plan: {self.description}>"

    def run(
        self,
        budget: int | None = None,
        *,
        even_if_weak: bool = False,
        progress: Progress | None = None,
    ) -> Revision:
        """Send the requests, until the next would go over the `budget` of tokens.

        A language model that fails the trial gets no review, unless `even_if_weak`. Replies are
        cached, so running again goes on from where a run stopped.
        """
        if budget is not None and budget <= 0:
            raise InputError(f"{budget} is no budget. Give a number of tokens.")
        report, name = resolve_progress(progress), self._language_model.name
        with Client(self._language_model, budget or self.budget) as client:
            trial, is_weak = self._try(client, even_if_weak, report)
            statements, reasons = self._wording.ask(client, report)
            edits = self._edit(client, statements, reasons, report)
            model, questions = edits.applied_to(self._model), []
            if self._questions:
                questions = model.questions(
                    self._corpus, self._questions, for_model=True, progress=report
                )
            worded = {*edits.names, *(own.id for own in edits.added)}
            answers = asking.answers(client, questions, worded, report)
        # A proposal that no review turned out to say is withdrawn.
        unsaid = {q.id for q in answers} - {q.id for q, yes in answers.items() if yes}
        unsaid &= {own.id for own in edits.added}
        edits.added = [own for own in edits.added if own.id not in unsaid]
        unanswered = len(questions) - len(answers)
        answers = {question: yes for question, yes in answers.items() if question.id not in unsaid}
        model = edits.applied_to(self._model).with_answers(
            question.answered(yes, name, model_labelled=True) for question, yes in answers.items()
        )
        mark = f"The language model {name} revised these findings. Its answers are model-labelled."
        model = with_warnings(model, mark, *[trial] * is_weak)
        warnings = [trial] * is_weak + self._shortfall(client, unanswered)
        table, usage = self._table(model, edits, reasons), client.usage
        return Revision(
            model, table, name, trial, usage.requests, usage.tokens, tuple(warnings), edits, answers
        )

    def _try(self, client: Client, even_if_weak: bool, progress: Progress) -> tuple[str, bool]:
        """How it did, and whether that is too weak."""
        task, given, requests = "Trying it on known answers", [], asking.trial()
        for done, request in enumerate(requests):
            progress(task, done, len(requests))
            given += request.send(client) or [""] * (len(asking.TRIAL) // len(requests))
        if client.has_given_up and "" in given:
            raise InputError(f"{client.failure}. No review was sent.")
        known = ("yes" if is_said else "no" for is_said in asking.TRIAL.values())
        right = sum(word == truth for word, truth in zip(given, known, strict=True))
        is_weak = right < _PASS_MARK
        trial = (
            f"In a trial, {self._language_model.name} got {right} of {len(given)} known answers "
            f"right, where {_PASS_MARK} are needed{', so it is too weak to trust' * is_weak}."
        )
        if is_weak and not even_if_weak:
            cause = f" {client.failure}." if client.failure else ""
            raise InputError(f"{trial}{cause} No review was sent. Try a larger model.")
        return trial, is_weak

    def _shortfall(self, client: Client, unanswered: int) -> list[str]:
        if not client.failure:
            return []
        if client.has_given_up:
            what = "So the revision is not complete"
        else:
            what = f"In all, {counted(client.usage.unanswered, 'request')} got no usable reply"
        left = f", and {counted(unanswered, 'question')} got no answer" * bool(unanswered)
        again = " Run it again to go on: no answered request is sent twice."
        can_go_on = self._language_model.cache and client.has_given_up
        return [f"{client.failure}. {what}{left}.{again * can_go_on}"]

    def _proposing(self, known: Sequence[str], excerpts: Sequence[str]) -> Request:
        return asking.proposing(list(dict.fromkeys(known))[:_KNOWN_SHOWN], excerpts, self._language)

    def _edit(
        self,
        client: Client,
        statements: Mapping[str, str],
        reasons: Mapping[str, str],
        progress: Progress,
    ) -> Edits:
        dropped = [cluster for cluster, reason in reasons.items() if reason == NO_FINDING]
        dropped = dropped if len(dropped) < len(self._model.clusters()) else []
        old = self._findings[~self._findings["id"].isin(dropped)]
        old = old.assign(label=old["id"].map(statements).fillna(old["label"]))
        new = self._proposals(client, list(old["label"]), progress)
        found = pd.concat([old, own_table([own for own, _ in new])], ignore_index=True)
        heads = _twins(client, found, progress)
        is_free = found["id"].isin(self._wording.requests) & (found.index < len(old))
        edits = Edits(successors=dict.fromkeys(dropped))
        for row, head in zip(found.itertuples(), heads, strict=True):
            # A finding that a person settled is never merged. A new duplicate of it is dropped.
            twins = found.index[(heads == head) & is_free]
            if is_free[row.Index] and row.Index != twins[0]:
                edits.successors[row.id] = found.at[twins[0], "id"]
            elif is_free[row.Index] and row.id in statements:
                edits.names[row.id] = row.label
            elif row.Index >= len(old) and row.Index == head:
                cited = sum(new[twin - len(old)][1] for twin in np.flatnonzero(heads == head))
                own = new[head - len(old)][0]
                if cited >= _FEWEST_EXCERPTS and own.id not in {
                    *old["id"],
                    *(e.id for e in edits.added),
                }:
                    edits.added.append(own)
        del edits.added[_MOST_NEW:]
        return edits

    def _proposals(
        self, client: Client, known: list[str], progress: Progress
    ) -> list[tuple[OwnProperty, int]]:
        """Each with the number of excerpts that state it, the most first."""
        task, found = "Looking for new findings", []
        for done, excerpts in enumerate(self._unexplained):
            progress(task, done, len(self._unexplained))
            lines = self._proposing(known, excerpts).send(client)
            for side, statement, places in asking.proposals_in(lines):
                cited = [excerpts[place] for place in places]
                if not self._wording.fault(statement, "+" if side == "pro" else "-", cited):
                    found.append((OwnProperty(statement, side=side), len(cited)))
        return sorted(found, key=lambda pair: -pair[1])

    def _table(self, model: Model, edits: Edits, reasons: Mapping[str, str]) -> pd.DataFrame:
        labels = dict(zip(self._findings["id"], self._findings["label"], strict=True)) | edits.names

        def outcome(finding: str, before: str) -> tuple[str, str]:
            if into := edits.successors.get(finding):
                return "joined", f"joined to “{labels[into]}”"
            if labels[finding] != before:
                return "reworded", f"was “{before}”"
            change = "dropped" if finding in edits.successors else "kept"
            return change, ": ".join(filter(None, [change, reasons.get(finding)]))

        rows = [
            (row.id, row.polarity or None, labels[row.id], *outcome(row.id, row.label))
            for row in self._findings.itertuples()
        ]
        new = own_table(edits.added).itertuples()
        rows += [(row.id, row.polarity, row.label, "new", "new") for row in new]
        table = pd.DataFrame(
            rows, columns=["id", "polarity", "label", "change", "note"], dtype="str"
        )
        table = table.assign(
            into=table["id"].map(edits.successors),
            check=table["id"].map(model.checks().set_index("id")["check"]),
        )
        is_gone = table["id"].isin(edits.successors)
        return pd.concat([table[~is_gone], table[is_gone]], ignore_index=True)


def _rounded_up(tokens: float) -> int:
    return 1000 * math.ceil(tokens / 1000)


def _in_runs(items: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _unexplained(model: Model, sample: Sequence[Review]) -> list[str]:
    """Clauses with no finding that recur across reviews, with similar ones side by side."""
    scorer, owners = model._fitted.scorer, dict[str, int]()
    for number, clauses in enumerate(scorer.clauses(sample)):
        for clause in clauses:
            if len(owners) < _MOST_CLAUSES and len(whole_words(clause)) >= _FEWEST_WORDS:
                owners.setdefault(" ".join(clause.split()), number)
    read = model.stream([text for text in owners if len(text) <= LONGEST_EXCERPT], progress=silent)
    texts = list(
        {tuple(words(p.review.text)): p.review.text for p in read if not p.properties}.values()
    )
    if len(texts) <= _FEWEST_EXCERPTS:
        return []
    added = Phrases.from_ids({Keyphrase(text).id: (text, 1) for text in texts})
    rows = len(model._fitted.phrases) + np.arange(len(added))
    vectors = unit_rows(scorer.with_phrases(added).vectors(rows))
    similarity, owner = dense(vectors @ vectors.T), np.array([owners[text] for text in added.texts])
    neighbours = np.partition(similarity * (owner[:, None] != owner), -2, axis=1)[:, -2]
    chosen = np.argsort(-neighbours, kind="stable")[:_UNEXPLAINED]
    distances = squareform(1 - similarity[np.ix_(chosen, chosen)], checks=False).clip(min=0)
    return [added.texts[row] for row in chosen[leaves_list(linkage(distances, "average"))]]


def _twins(client: Client, findings: pd.DataFrame, progress: Progress) -> Integers:
    """For each finding, the place of the first that says the same. Sides are never joined."""
    heads, sides = np.arange(len(findings)), findings.groupby("polarity")["label"]
    for done, (_, labels) in enumerate(sides):
        progress("Merging duplicates", done, len(sides))
        alike = list(labels.groupby(labels.str.casefold(), sort=False).groups.values())
        alike.sort(key=min)
        request = asking.joining([labels[rows[0]] for rows in alike])
        taken: set[int] = set()
        for group in asking.twins_in(request.send(client) if len(alike) > 1 else []):
            if taken.isdisjoint(group):  # or a chain of twins could join anything
                taken.update(group)
                alike.append(np.concatenate([alike[place] for place in group]))
        for rows in alike:
            heads[rows] = min(rows)
    return heads
