"""Fitting a model by any method, and holding the result to the user's pins."""

import hashlib
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from core._errors import InputError
from core._files import FilePath, Source, name_of, write_file
from core._progress import Progress, resolve_progress, stop_on_interrupt
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._data.phrases import POLARITIES, Phrases, phrase_of
from core.reviews._methods.base import (
    Draw,
    Ending,
    Move,
    Pinned,
    PinnedRows,
    Pins,
    Task,
    by_phrase_id,
    method_named,
)
from core.reviews._methods.diagnosis import Diagnosis
from core.reviews._methods.settings import Settings
from core.reviews._model import Model
from core.reviews._saving import CHECKPOINT, Checkpoint, opening
from core.text.formatting import counted

_FEW_REVIEWS = 50


class Training:
    """A fit that can be watched, stopped, saved and resumed. Other threads may read it meanwhile.

    Args:
        pinned: Cluster names for some phrases, which then stay together. None keeps a phrase
            out of every cluster. A key is a `Keyphrase`, or an id from `Model.phrases()`.
        clustering: The same for the whole clustering, which is held fixed (Table 3.4).
        development: Reviews to tune the thresholds on. Otherwise some of `corpus` are held out.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings | None = None,
        *,
        pinned: Pinned | None = None,
        clustering: Pinned | None = None,
        development: Corpus | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        if pinned is not None and clustering is not None:
            raise InputError("Give either pinned phrases or a whole clustering, not both.")
        if threads is not None and threads < 1:
            raise InputError(f"threads is {threads}. Choose 1 or more.")
        if not len(corpus):
            raise InputError(f"{corpus.name} has no reviews. Check the file and the filters.")
        settings = settings or Settings()
        pins = Pins(by_phrase_id(clustering or pinned or {}), only=clustering is not None)
        if pins.only and 2 * sum(bool(review.keyphrases) for review in corpus) > len(corpus):
            pins.rows_in(Phrases.of(corpus))  # so that a wrong file is refused before the work
        self._task = Task(settings.method_name, settings, corpus, development, pins, threads)
        self._run = method_named(self._task.method).start(self._task, resolve_progress(progress))

    @property
    def settings(self) -> Settings:
        return self._task.settings

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._with_size_warning(self._run.warnings)

    @property
    def sweep(self) -> int:
        """How many sweeps each chain has made, in all phases."""
        return self._run.sweep

    def run(
        self,
        sweeps: int | None = None,
        *,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Ending:
        """Make `sweeps` more sweeps, or follow the settings' schedule. Says why it ended.

        Setting `stop`, like Ctrl-C, ends the run after a whole sweep and loses nothing.
        """
        if (sweeps or 0) < 0:
            raise InputError(f"sweeps is {sweeps}. Choose 0 or more sweeps.")
        return self._run.advance(sweeps, resolve_progress(progress), stop or threading.Event())

    def traces(self, *, most: int | None = None) -> pd.DataFrame:
        """A row for each chain and sweep, or for about `most` sweeps of each phase.

        Its `attrs` have the method's `phases` in order, and the `quantities` to draw.
        """
        traces = self._run.traces(most)
        quantities = {name: how._asdict() for name, how in self._run.quantities.items()}
        traces.attrs = {"phases": list(self._run.phases), "quantities": quantities}
        return traces

    def diagnosis(self) -> Diagnosis:
        """Whether the chains have converged, with R-hat and effective sample sizes."""
        return self._run.diagnosis()

    def clusters_at(self, sweep: int | None = None, chain: int = 1) -> pd.DataFrame:
        """The sampled phrases, with a chain's clusters at the last kept sweep up to `sweep`."""
        return self._run.draft(sweep, self._known(chain))

    def draws(self, *, from_start: bool = False, seed: int = 0) -> dict[str, Iterator[Draw]]:
        """Step a copy of the first chain: `next(training.draws()["phrase"])` makes one draw.

        The keys are what the method draws for, such as "phrase" and "word". The copy goes on from
        the latest sweep, or from the chain's start, with random numbers of its own.
        """
        return dict(self._run.draws(from_start, seed))

    def splits_and_merges(self, chain: int = 1) -> pd.DataFrame:
        """The `sweep` of each, and the labels `before` and `after`, if the method makes them."""
        return pd.DataFrame(list(self._run.moves(self._known(chain))), columns=list(Move._fields))

    def model(self, *, progress: Progress | None = None) -> Model:
        """The model that the sweeps so far give."""
        fitted = self._run.finish(resolve_progress(progress))
        model = Model(replace(fitted, warnings=self._with_size_warning(fitted.warnings)))
        return hold_to_pins(model, self._task.pins, self._task.corpus)

    def to_bytes(self) -> bytes:
        task = self._task
        fingerprint = _fingerprint(task.corpus, task.development)
        return CHECKPOINT.pack_record(
            Checkpoint(fingerprint, task.method, task.settings, task.pins, self._run.state())
        )

    def save(self, path: FilePath) -> None:
        write_file(path, self.to_bytes())

    @classmethod
    def load(
        cls,
        source: Source,
        corpus: Corpus,
        *,
        development: Corpus | None = None,
        name: str | None = None,
        threads: int | None = None,
    ) -> "Training":
        """A saved training, given its reviews again. It goes on exactly as it would have."""
        with opening(CHECKPOINT, Checkpoint, source, name) as checkpoint:
            if checkpoint.fingerprint != _fingerprint(corpus, development):
                raise InputError(
                    f"{name_of(source, name)} was trained on other reviews than {corpus.name}. "
                    "Give the same reviews, or start a new training."
                )
            training = cls.__new__(cls)
            training._task = task = Task(
                checkpoint.method,
                checkpoint.settings,
                corpus,
                development,
                checkpoint.pins,
                threads,
            )
            training._run = method_named(task.method).resume(task, checkpoint.state)
        return training

    def _with_size_warning(self, warnings: Sequence[str]) -> tuple[str, ...]:
        corpus = self._task.corpus
        few = (
            f"{corpus.name} has only {counted(len(corpus), 'review')}, so the "
            "clusters and thresholds are rough. A few hundred give much better ones."
        )
        return tuple(dict.fromkeys([*warnings, few] if len(corpus) < _FEW_REVIEWS else warnings))

    def _known(self, chain: int) -> int:
        if not 1 <= chain <= self.settings.chains:
            raise InputError(f"There is no chain {chain}. Choose 1 to {self.settings.chains}.")
        return chain

    def __repr__(self) -> str:
        return f"<Training of {self._task.method!r} at sweep {self.sweep:,}>"

    def _repr_html_(self) -> str:
        return f"<p><b>{self.sweep:,} sweeps</b></p>{self.diagnosis()._repr_html_()}"


def fit(
    corpus: Corpus,
    settings: Settings | None = None,
    *,
    pinned: Pinned | None = None,
    clustering: Pinned | None = None,
    development: Corpus | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
    **changes: Any,
) -> Model:
    """Learn the properties of a corpus. `changes` are fields of `Settings`, such as `seed=1`.

    The other arguments are those of `Training`. Ctrl-C while sampling keeps the sweeps so far.
    """
    report = resolve_progress(progress)
    training = Training(
        corpus,
        replace(settings or Settings(), **changes),
        pinned=pinned,
        clustering=clustering,
        development=development,
        threads=threads,
        progress=report,
    )
    with suppress(KeyboardInterrupt), stop_on_interrupt(stop) as stop:
        training.run(progress=report, stop=stop)
    return training.model(progress=report)


def _fingerprint(corpus: Corpus, development: Corpus | None) -> str:
    digest = hashlib.sha256()
    for review in (*corpus, *(development or ())):
        digest.update(ascii((review.full_text, list(map(tuple, review.keyphrases)))).encode())
    return digest.hexdigest()


def hold_to_pins(model: Model, pins: Pins, corpus: Corpus) -> Model:
    """Each pinned group gets one cluster, under its name. No other cluster has that name."""
    if not pins.names:
        return model
    if len(lacking := _lacking_clauses(model, pins, corpus)):
        model = model._with_phrases(lacking)
    phrases, properties = model._fitted.phrases, model._fitted.properties
    pinned = pins.rows_in(phrases)
    if pinned.unknown and not pins.only:
        left_out = (
            f"The fit left out {counted(pinned.unknown, 'pinned phrase')} that no review has."
        )
        model = Model(replace(model._fitted, warnings=[*model.warnings, left_out]))
    owners = _clusters_of_groups(model, pinned)
    now = [None if n == NOWHERE else properties.ids[n] for n in properties.cluster_of]
    by_name = {
        (pinned.names[group].casefold(), phrases.signs[pinned.groups == group][0]): cluster
        for group, cluster in owners.items()
    }
    same_named = {
        cluster: by_name.get((label.casefold(), phrases.signs[properties.members(n)[0]]), cluster)
        for n, (cluster, label) in enumerate(zip(properties.ids, properties.labels, strict=True))
        if cluster not in owners.values()
    }
    moves = {}
    for row, (group, cluster) in enumerate(zip(pinned.groups.tolist(), now, strict=True)):
        placed = owners.get(group) or same_named.get(cluster or "", cluster)
        wanted = None if pinned.excluded[row] else placed
        if wanted != cluster:
            moves[phrases.ids[row]] = wanted
    model = model.with_clustering(moves, {owners[n]: name for n, name in enumerate(pinned.names)})
    if not pins.only:
        return model
    # Numbered by mentions, a given clustering has the same ids under any method and seed.
    ids = [str(number) for number in range(1, len(owners) + 1)]
    return Model(replace(model._fitted, properties=replace(model._fitted.properties, ids=ids)))


def _lacking_clauses(model: Model, pins: Pins, corpus: Corpus) -> Phrases:
    """The pinned phrases that this fit did not choose, though some review has them as a clause."""
    wanted = {p for p, name in pins.names.items() if name and p not in model._fitted.phrases.rows}
    sides = {phrase_of(phrase).polarity for phrase in wanted}
    listings = []
    cut = zip(corpus, model._fitted.scorer.clauses(corpus), strict=True) if wanted else ()
    for review, clauses in cut:
        said = (Keyphrase(clause, side) for clause in clauses for side in sides)
        listings.append(replace(review, keyphrases=tuple(p for p in said if p.id in wanted)))
    return Phrases.of(listings)


def _clusters_of_groups(model: Model, pinned: PinnedRows) -> dict[int, str]:
    """The cluster of the group's name, or else the one with most of it, or else a new one."""
    phrases, properties = model._fitted.phrases, model._fitted.properties
    rows = np.flatnonzero(pinned.groups != NOWHERE).tolist()
    unplaced = [row for row in rows if properties.cluster_of[row] == NOWHERE]
    texts = [Keyphrase(phrases.texts[row], POLARITIES[phrases.signs[row]]) for row in unplaced]
    found = dict(zip(unplaced, model._clusters_for(texts), strict=True))
    mentions: Counter[tuple[int, str]] = Counter()
    for row in rows:
        if cluster := found.get(row, properties.ids[properties.cluster_of[row]]):
            mentions[int(pinned.groups[row]), cluster] += int(phrases.counts[row])
    labels = dict(zip(properties.ids, properties.labels, strict=True))
    owners: dict[int, str] = {}
    for group, cluster in sorted(
        mentions, key=lambda pair: (labels[pair[1]] != pinned.names[pair[0]], -mentions[pair])
    ):
        if group not in owners and cluster not in owners.values():
            owners[group] = cluster
    unused = (str(number) for number in count(1) if str(number) not in labels)
    return {group: owners.get(group) or next(unused) for group in range(len(pinned.names))}
