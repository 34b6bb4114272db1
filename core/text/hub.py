"""Models from the Hugging Face hub: fixed files of a fixed revision, downloaded once."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core._progress import Progress, StoppedError, silent

_downloading = threading.Lock()
_SECONDS_BETWEEN_REPORTS = 0.2


class DownloadError(Exception):
    """Its message is a clause that names the model and the cause, for a warning to complete."""


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str  # a commit, so that every user has the same weights
    files: tuple[str, ...]
    purpose: str  # what messages call it, such as "embedding model"
    megabytes: int

    def cached(self) -> Path | None:
        """The folder of the files, if all are here already. It sends no request."""
        from huggingface_hub import try_to_load_from_cache

        paths = [
            try_to_load_from_cache(self.repository, name, revision=self.revision)
            for name in self.files
        ]
        if not all(isinstance(path, str) for path in paths):
            return None
        return Path(str(paths[0])).parents[self.files[0].count("/")]

    def folder(self, progress: Progress = silent) -> Path:
        """The folder of the files, which are downloaded if need be, or a `DownloadError`."""
        if folder := self.cached():
            return folder
        task = f"Downloading the {self.purpose} ({self.megabytes} MB, once)"
        try:
            with _stoppable_transfer(lambda: progress(task, 0, None)):
                return self.cached() or self._download(task, progress)
        except StoppedError:
            raise
        except Exception as error:  # the hub's HTTP client has its own family of errors
            raise DownloadError(
                f"The {self.purpose} {self.repository} could not be downloaded ({_cause(error)})"
            ) from error

    def _download(self, task: str, progress: Progress) -> Path:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import tqdm

        class Bar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(total=options.get("total"), disable=True)  # type: ignore[no-untyped-call]

            def update(self, n: float | None = 1) -> None:
                self.n += int(n or 0)
                progress(task, self.n, self.total)

        progress(task, 0, None)
        self._reach_hub()
        for name in self.files:
            path = hf_hub_download(self.repository, name, revision=self.revision, tqdm_class=Bar)
        return Path(path).parents[name.count("/")]

    def _reach_hub(self) -> None:
        """Ask once, on a thread: the client's retries and a silent DNS would outlast its limit."""
        from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

        seconds, answer = constants.HF_HUB_ETAG_TIMEOUT, Future[object]()

        def ask() -> None:
            try:
                url = hf_hub_url(self.repository, self.files[0], revision=self.revision)
                answer.set_result(get_hf_file_metadata(url, timeout=seconds))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        answer.result(min(seconds, threading.TIMEOUT_MAX))


@contextmanager
def _stoppable_transfer(while_waiting: Callable[[], None]) -> Iterator[None]:
    """One download at a time, by plain HTTP.

    Xet, the hub's default, reports from a thread of its own, where raising stops nothing.
    """
    from huggingface_hub import constants

    while not _downloading.acquire(timeout=_SECONDS_BETWEEN_REPORTS):
        while_waiting()
    chosen, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = chosen
        _downloading.release()


def _cause(error: BaseException) -> str:
    from huggingface_hub import constants
    from huggingface_hub.errors import LocalEntryNotFoundError, OfflineModeIsEnabled

    if isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the hub answered with HTTP status {status}"
    if "Timeout" in type(error).__name__:
        return "the hub was slower than HF_HUB_ETAG_TIMEOUT or HF_HUB_DOWNLOAD_TIMEOUT allows"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{constants.HF_HUB_CACHE} cannot be written: {error.strerror}"
    detail = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return f"the connection failed: {detail}" if "Connect" in type(error).__name__ else detail
