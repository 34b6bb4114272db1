"""Runs: a property model in training, with checkpoints, and then the model and its annotations.

A run's model never changes, since annotations refer to it. Running longer makes a new run, which
inherits them.
"""

import json
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any, Literal

from core import reviews
from core._errors import InputError
from core._progress import Progress, StoppedError
from core.reviews._annotation.log import CARRY, Entry
from core.workspace.corpora import load_corpus
from core.workspace.items import MODEL, Item
from core.workspace.jobs import Job, task

Status = Literal["training", "paused", "interrupted", "failed", "finished"]

SECONDS_BETWEEN_CHECKPOINTS = 3.0
SECONDS_A_SLOW_SWEEP = 0.1
INHERITED = "inherited-annotations.json"  # a copy, in case the earlier run is deleted meanwhile

_CHECKPOINT = "checkpoint"
_EARLIER_MODEL = "earlier-model"
_JOB = "training"
_LOG = "annotations"
_in_progress: dict[Item, "reviews.Training"] = {}


def start_run(
    corpus: Item,
    settings: "reviews.Settings",
    name: str | None = None,
    *,
    slow: bool = False,
    source: Item | None = None,
    **options: Any,
) -> Item:
    """Add a run and train it in the background. `options`, such as `pinned`, go to `Training`.

    It inherits the annotations of `source` when it finishes.
    """
    named = asdict(settings) | {"method": settings.method_name}
    details = {"state": "training", "settings": named, "options": options, "slow": slow}
    details |= {"source": source.id} if source else {}
    files = _inheritance(source) if source else {}
    name = name or _next_name(corpus)
    run = corpus.workspace.add("run", name, parent=corpus, details=details, files=files)
    resume(run)
    return run


def run_longer(run: Item, sweeps: int) -> Item:
    """A new run that goes on for `sweeps` more from where `run` ended, with its annotations."""
    run = run.workspace.get(run.id)
    details = {key: run.details[key] for key in ("settings", "options", "slow", "sweep")}
    until = run.details["sweep"] + sweeps
    longer = run.workspace.add(
        "run",
        f"{run.name} + {sweeps}",
        parent=run.workspace.get(run.parent),
        details={**details, "state": "training", "source": run.id, "until": until},
        files={_CHECKPOINT: run.require(_CHECKPOINT), **_inheritance(run)},
    )
    resume(longer)
    return longer


def start_update(corpus: Item, source: Item, added: int, warnings: list[str]) -> Item:
    """A run with the model and annotations of `source`, which takes in the last `added` reviews."""
    details = {"state": "training", "settings": source.details["settings"], "slow": False}
    details |= {"source": source.id, "update": {"added": added, "warnings": warnings}}
    files = {_EARLIER_MODEL: source.require(MODEL)}
    run = corpus.workspace.add("run", source.name, parent=corpus, details=details, files=files)
    with run.workspace.transaction():
        _copy_entries(source, run)
    resume(run)
    return run


def _inheritance(source: Item) -> dict[str, bytes]:
    content = exported(source)
    return {INHERITED: content} if content else {}


def add_model(corpus: Item, model: "reviews.Model", name: str) -> Item:
    """A finished run from a model that was trained elsewhere."""
    details = {"settings": asdict(model.settings) | {"method": model.method}, **_describe(model)}
    files = {MODEL: model.to_bytes()}
    return corpus.workspace.add("run", name, parent=corpus, details=details, files=files)


def resume(run: Item) -> None:
    """Go on from the last checkpoint, or from the start if there is none."""
    with run.workspace.transaction():
        if run.workspace.get(run.id).details["state"] == "finished":
            return
        run.update(state="training")
    run.submit(_JOB, _update if "update" in run.details else _train)


def pause(run: Item) -> None:
    with run.workspace.transaction():
        if (job := training_job(run)) and run_status(run) == "training":
            run.update(state="paused")  # a run that waits for its turn cannot say so itself
            job.stop()


def set_slow_motion(run: Item, slow: bool) -> None:
    run.update(slow=slow)


def stop_and_keep(run: Item) -> None:
    """End the sampling here, and make the model from what there is."""
    run.update(keep=True)
    if not ((job := training_job(run)) and job.running):
        resume(run)
    elif run in _in_progress:  # one that has not begun will see the request when it does
        job.stop()


def training_job(run: Item) -> Job | None:
    return run.job(_JOB)


def run_status(run: Item) -> Status:
    # The job is asked first: it records its last state before it ends.
    running = (job := training_job(run)) is not None and job.running
    state: Status = run.workspace.get(run.id).details["state"]
    if state == "finished":
        return state
    if running:
        return "training"
    if job is not None and job.error:
        return "failed"
    return "interrupted" if state == "training" else state


def run_settings(run: Item) -> "reviews.Settings":
    settings = dict(run.details["settings"])
    if settings["method"] not in reviews.METHODS:  # one of an earlier release
        settings["method"] = "default"
    return reviews.Settings(**settings)


@lru_cache(maxsize=8)
def load_model(run: Item) -> "reviews.Model":
    """The model as it was fitted, without anyone's edits."""
    return reviews.load(run.require(MODEL), name=run.name)


def load_training(run: Item) -> "reviews.Training | None":
    """The chains, to look at: live, or else as last saved.

    An uploaded model has none, and nor has one from a sampler that this release no longer has.
    """
    if training := _in_progress.get(run):
        return training
    details = run.workspace.get(run.id).details
    if (sweep := details.get("sweep")) is None:
        return None
    saved = _saved_training(run, sweep)
    return None if details["state"] == "finished" and saved.sweep < sweep else saved


@lru_cache(maxsize=4)
def _saved_training(run: Item, sweep: int) -> "reviews.Training":
    return reviews.Training.load(run.require(_CHECKPOINT), _corpus_of(run), name=run.name)


def _corpus_of(run: Item) -> "reviews.Corpus":
    return load_corpus(run.workspace.get(run.parent))


def _next_name(corpus: Item) -> str:
    return f"Run {len(corpus.workspace.items('run', corpus)) + 1}"


@task("review training")
def _train(run: Item, progress: Progress, stop: threading.Event) -> None:
    try:
        training = _in_progress[run] = _restore(run, progress)
        _sample(run, training, progress, stop)
        if stop.is_set() and not run.workspace.get(run.id).details.get("keep"):
            run.update(state="paused")
            return
        model = training.model(progress=progress)
        run.write(MODEL, model.to_bytes())
        run.update(inheritance=_inherit(run, model), **_describe(model))
    except InputError as error:
        run.update(state="failed", error=str(error), keep=False)
    finally:
        _in_progress.pop(run, None)


@task("review update")
def _update(run: Item, progress: Progress, stop: threading.Event) -> None:
    corpus, about = _corpus_of(run), run.details["update"]
    added = corpus._with(corpus.reviews[-about["added"] :])
    try:
        model = reviews.load(run.require(_EARLIER_MODEL), name=run.name)
        done = reviews.update(model, added, progress=progress, stop=stop)
        run.write(MODEL, done.model.to_bytes())
        if source := run.workspace.find(run.details["source"]):
            _copy_entries(source, run)  # those that were made meanwhile
        warnings = [*about["warnings"], *done.warnings]
        run.update(update=about | {"warnings": warnings}, **_describe(done.model))
    except StoppedError:
        run.update(state="paused")
    except InputError as error:
        run.update(state="failed", error=str(error))


def _restore(run: Item, progress: Progress) -> "reviews.Training":
    if checkpoint := run.read(_CHECKPOINT):
        return reviews.Training.load(checkpoint, _corpus_of(run), name=run.name)
    options = run.details["options"]
    return reviews.Training(_corpus_of(run), run_settings(run), progress=progress, **options)


def _sample(
    run: Item, training: "reviews.Training", progress: Progress, stop: threading.Event
) -> None:
    due = 0.0

    def save() -> None:
        nonlocal due
        began = time.monotonic()
        sweep = training.sweep
        run.write(_CHECKPOINT, training.to_bytes())
        run.update(sweep=sweep)
        # A large corpus saves less often, so that saving takes at most a tenth of the time.
        due = began + max(SECONDS_BETWEEN_CHECKPOINTS, 10 * (time.monotonic() - began))

    def report(task: str, done: int, total: int | None) -> None:
        progress(task, done, total)
        if time.monotonic() >= due:
            save()
        if run.workspace.get(run.id).details.get("slow"):
            stop.wait(SECONDS_A_SLOW_SWEEP)

    details = run.workspace.get(run.id).details
    sweeps = details["until"] - training.sweep if "until" in details else None
    if details.get("keep"):
        stop.set()
    if sweeps != 0:
        training.run(sweeps, progress=report, stop=stop)
    save()


def _describe(model: "reviews.Model") -> dict[str, Any]:
    return {
        "state": "finished",
        "clusters": len(model.clusters()),
        "verdict": model.sampling.verdict,
        "ending": model.sampling.ending,
    }


def open_annotations(run: Item, model: "reviews.Model") -> "reviews.Annotations":
    annotations = reviews.Annotations(model, _corpus_of(run))
    annotations._log = _StoredLog(run)
    return annotations


def exported(run: Item) -> bytes | None:
    """The run's annotations file, if it has any entry."""
    if not run.records(_LOG):
        return run.read(INHERITED)
    return open_annotations(run, reviews.load(run.require(MODEL), name=run.name)).to_bytes()


def _inherit(run: Item, model: "reviews.Model") -> tuple[str, ...]:
    """Import the source run's latest annotations into a new model, and return the warnings."""
    source = run.workspace.find(run.details["source"]) if "source" in run.details else None
    content = exported(source) if source else run.read(INHERITED)
    if content is None:
        return ()
    name = source.name if source else "The earlier run"
    return open_annotations(run, model).add_file(content, name=name).warnings


def add_entries(run: Item, entries: Iterable[Entry]) -> None:
    """Entries that name no cluster suit any model, even one that is still in training."""
    _StoredLog(run).add(entries)


def _copy_entries(source: Item, run: Item) -> None:
    """For a run whose model has all the clusters and phrases of its source's, by the same ids."""
    add_entries(run, _StoredLog(source).entries())


def as_uploaded(run: Item, content: bytes) -> bytes:
    """A file can claim any name, so in a student's upload other names are marked as imported."""
    user = run.workspace.user
    if user is None or user.teacher:
        return content
    try:
        data = json.loads(content)
        for entry in data["entries"]:
            if entry["annotator"] != user.address:
                entry["annotator"] += f" (imported by {user.address})"
    except (LookupError, RecursionError, TypeError, ValueError):
        return content  # importing it will say that it is damaged
    return json.dumps(data).encode()


def entry_ids(run: Item, *, without: str = CARRY) -> set[str]:
    """An entry keeps its id in every run that it is carried to."""
    entries = (record.data for record in run.records(_LOG))
    return {entry["id"] for entry in entries if entry["action"] not in (CARRY, without)}


class _StoredLog:
    """A run's entries in the workspace's database, which other servers may add to as well."""

    def __init__(self, run: Item) -> None:
        self._run = run
        self._entries: tuple[Entry, ...] = ()
        self._last_read = 0
        self._lock = threading.Lock()

    def entries(self) -> Sequence[Entry]:
        records = self._run.records(_LOG, after=self._last_read)
        with self._lock:
            if unread := [record for record in records if record.number > self._last_read]:
                self._entries += tuple(Entry.from_json(record.data) for record in unread)
                self._last_read = unread[-1].number
            return self._entries

    def add(self, entries: Iterable[Entry]) -> None:
        with self._run.workspace.transaction():
            known = {entry.id for entry in self.entries()}
            for entry in entries:
                if entry.id not in known:
                    self._run.append(_LOG, entry.to_json(), entry.annotator)
