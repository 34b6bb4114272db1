"""Answers that a language model gave before, a file each, in the user's cache folder."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from core._errors import InputError
from core._files import write_file

Chat = Sequence[tuple[str, str]]
"""The role and the text of each message."""


class Author(Protocol):
    """Whose answers they are, and whether they may be kept."""

    @property
    def name(self) -> str: ...
    @property
    def endpoint(self) -> str: ...
    @property
    def cache(self) -> bool: ...


def _cached_file(model: Author, chat: Chat) -> Path:
    """Named by a digest, so that the cache holds answers and none of the text that was sent."""
    from platformdirs import user_cache_path

    question = json.dumps([model.endpoint.rstrip("/"), model.name, chat]).encode()
    return user_cache_path("gistbench") / "answers-2" / hashlib.sha256(question).hexdigest()


def recalled(model: Author, chat: Chat) -> list[str] | None:
    with suppress(OSError, UnicodeError):
        if model.cache:
            return _cached_file(model, chat).read_text(encoding="utf-8").splitlines()
    return None


def remember(model: Author, chat: Chat, lines: list[str]) -> None:
    with suppress(OSError, InputError):  # a cache that cannot be written costs only time
        if model.cache and lines:
            path = _cached_file(model, chat)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_file(path, "\n".join(lines).encode())
