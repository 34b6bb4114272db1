"""The one pipeline of every method: prepare, sample, and make a model."""

import hashlib
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core._archive import Format, saved
from core._errors import InputError
from core._files import FilePath, Source, name_of, write_file
from core._progress import Progress, resolve_progress
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.corpus import Corpus
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.estimation import estimate_model
from core.reviews._methods.word_topics.plan import Pinned
from core.reviews._methods.word_topics.preparation import Preparation, development_split, prepare
from core.reviews._mining import with_phrases
from core.reviews._model import Model
from core.reviews._sampler import Diagnosis, Ending, Sampler

_FORMAT = Format("training checkpoint")
_Parts = tuple[Corpus, Corpus, Corpus]  # all with phrases, those sampled, and those held out


@saved("Checkpoint")
@dataclass(frozen=True, eq=False)
class Checkpoint:
    fingerprint: str
    preparation: Preparation
    chains: Mapping[str, NDArray[Any]]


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
        settings, report = settings or Settings(), resolve_progress(progress)
        self._given, self._threads = (corpus, development), threads
        self._parts: _Parts | None = _split(corpus, development, settings, report)
        corpus, learning, _ = self._parts
        pins, is_whole = clustering or pinned or {}, clustering is not None
        self._preparation = prepare(
            corpus, learning.reviews, settings, pins, is_whole, threads, report
        )
        self._sampler = Sampler(self._preparation.problem, self._preparation.sampler_settings())

    @property
    def settings(self) -> Settings:
        return self._preparation.settings

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._preparation.warnings)

    @property
    def sweep(self) -> int:
        """How many sweeps each chain has made, in all three phases."""
        return self._sampler.sweep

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
        return self._sampler.run(sweeps, threads=self._threads, progress=progress, stop=stop)

    def traces(self, *, most: int | None = None) -> pd.DataFrame:
        """A row for each chain and sweep, or for about `most` sweeps of each phase."""
        return self._sampler.traces(most)

    def diagnosis(self) -> Diagnosis:
        """Whether the chains have converged, with R-hat and effective sample sizes."""
        return self._sampler.diagnosis()

    def clusters_at(self, sweep: int | None = None, chain: int = 1) -> pd.DataFrame:
        """The sampled phrases, with a chain's clusters at the last kept sweep up to `sweep`."""
        sweeps, clusterings = self._sampler.history(chain)
        kept = -1 if sweep is None else max(0, int(np.searchsorted(sweeps, sweep, "right")) - 1)
        plan = self._preparation.plan
        of_forms = np.full(len(plan.space.tones), NOWHERE)
        of_forms[plan.sampled] = clusterings[kept]
        clusters = of_forms[plan.space.forms]
        rows = np.flatnonzero(clusters != NOWHERE)
        return self._preparation.phrases.to_frame(rows).assign(cluster=clusters[rows] + 1)

    def model(self, *, progress: Progress | None = None) -> Model:
        """The model that the sweeps so far give."""
        report = resolve_progress(progress)
        self._parts = self._parts or _split(*self._given, self.settings, report)
        _, learning, development = self._parts
        parts = (self._preparation, self._sampler, learning.reviews, development.reviews)
        return Model(estimate_model(*parts, report))

    def to_bytes(self) -> bytes:
        chains = self._sampler.state()
        checkpoint = Checkpoint(_fingerprint(*self._given), self._preparation, chains)
        return _FORMAT.pack_record(checkpoint)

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
        with _FORMAT.open(source, name) as archive:
            checkpoint = archive.record(Checkpoint)
            if checkpoint.fingerprint != _fingerprint(corpus, development):
                raise InputError(
                    f"{name_of(source, name)} was trained on other reviews than {corpus.name}. "
                    "Give the same reviews, or start a new training."
                )
            training = cls.__new__(cls)
            training._given, training._threads = (corpus, development), threads
            training._parts = None  # until a model is wanted, as mining takes time
            preparation = training._preparation = checkpoint.preparation
            settings = preparation.sampler_settings()
            training._sampler = Sampler.restore(preparation.problem, settings, checkpoint.chains)
        return training

    def __repr__(self) -> str:
        return f"<Training of {self.settings.method!r} at sweep {self.sweep:,}>"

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
    with suppress(KeyboardInterrupt):
        training.run(progress=report, stop=stop)
    return training.model(progress=report)


def _split(
    corpus: Corpus, development: Corpus | None, settings: Settings, progress: Progress
) -> _Parts:
    if not len(corpus):
        raise InputError(f"{corpus.name} has no reviews. Check the file and the filters.")
    corpus = with_phrases(corpus, progress=progress)
    if development is None:
        return corpus, *development_split(corpus, settings)
    return corpus, corpus, with_phrases(development) if corpus.mined else development


def _fingerprint(corpus: Corpus, development: Corpus | None) -> str:
    digest = hashlib.sha256()
    for review in (*corpus, *(development or ())):
        digest.update(ascii((review.text, list(map(tuple, review.keyphrases)))).encode())
    return digest.hexdigest()
