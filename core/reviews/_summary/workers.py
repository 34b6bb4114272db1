"""Finding the properties of many reviews on every core."""

import gc
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from multiprocessing import current_process

from core._threads import available_cores
from core.reviews._data.corpus import Keyphrase, Polarity, Review
from core.reviews._summary.matches import Matches
from core.reviews._summary.predictor import Predictor
from core.reviews._summary.scoring import Scorer

_BATCHES_ALONE = 8  # which take about as long as starting a process does
_MOST_WORKERS = 3  # one process reads the file, and cannot keep more of them busy
# More than the waiting batches hold. Otherwise they age, and set off a search of all memory.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Or glibc gives each batch's memory back to the system, which must then clear it for the next.
_KEEPING_MEMORY = dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(2**28))

_Row = tuple[str, str, str, list[tuple[str, Polarity]]]
_job: tuple[Scorer, bool]  # in a worker


def match_batches(
    predictor: Predictor, batches: Iterator[Sequence[Review]], lists: bool
) -> Iterator[tuple[Sequence[Review], Matches]]:
    """Each batch with its matches, in order, and the same whatever the number of cores."""
    scorer, workers = Scorer(predictor), min(available_cores(), _MOST_WORKERS)
    # The encoder has threads of its own. Work on words is mostly Python, which needs processes.
    # A daemon, such as a worker of the caller's own pool, may start none.
    alone = workers == 1 or predictor.reads_with_embeddings or current_process().daemon
    for batch in islice(batches, None if alone else _BATCHES_ALONE):
        yield batch, scorer.match(batch, lists)
    if (following := next(batches, None)) is None:
        return
    # Unlike the standard library's, its processes do not run the user's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, initializer=_start, initargs=(predictor, lists), env=_ONE_THREAD | _KEEPING_MEMORY
    )
    waiting: deque[tuple[Sequence[Review], Future[Matches]]] = deque()
    usual = gc.get_threshold()[0]
    gc.set_threshold(usual and _OBJECTS_BETWEEN_COLLECTIONS)
    try:
        while following is not None or waiting:
            if following is not None and len(waiting) < 3 * workers:
                waiting.append((following, pool.submit(_match, _as_tuples(following))))
                following = next(batches, None)
            else:
                batch, result = waiting.popleft()
                yield batch, result.result()
    finally:
        if usual != _OBJECTS_BETWEEN_COLLECTIONS:  # or another thread's summary will restore it
            gc.set_threshold(usual)
        pool.shutdown(kill_workers=bool(waiting))


def _as_tuples(batch: Sequence[Review]) -> list[_Row]:
    """Only what is read, and in the form that pickles fastest."""
    return [(r.id, r.title, r.text, [(p.text, p.polarity) for p in r.keyphrases]) for r in batch]


def _start(predictor: Predictor, lists: bool) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _job = Scorer(predictor), lists
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _match(rows: list[_Row]) -> Matches:
    scorer, lists = _job
    batch = [
        Review(id_, text, tuple(map(Keyphrase._make, listed)), title=title)
        for id_, title, text, listed in rows
    ]
    return scorer.match(batch, lists)
