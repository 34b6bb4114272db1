"""Which model to ask, and where."""

import ipaddress
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from core._errors import InputError

ENDPOINT, MODEL = "GISTBENCH_ENDPOINT", "GISTBENCH_LANGUAGE_MODEL"
KEY, TIMEOUT = "GISTBENCH_ENDPOINT_KEY", "GISTBENCH_ENDPOINT_TIMEOUT"

Chat = Sequence[tuple[str, str]]
"""The role and the text of each message."""

_DEFAULT_TIMEOUT = 120.0


@dataclass(frozen=True)
class LanguageModel:
    """A model of your own, which may propose titles and labels. Making one sends nothing.

    `name` is what the server calls it, and `endpoint` the server's base address, such as
    "http://localhost:11434/v1". `timeout` is in seconds, for each request. With `cache`, answers
    are kept in the user's cache folder, and no question is asked twice. The key is read from the
    environment variable GISTBENCH_ENDPOINT_KEY unless it is given, and is never saved or shown.
    """

    name: str
    endpoint: str
    key: str | None = field(default=None, repr=False, compare=False, kw_only=True)
    timeout: float = field(default=_DEFAULT_TIMEOUT, kw_only=True)
    cache: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.endpoint)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        # These messages leave the address out, as a wrong one may hold a secret.
        if not usable or not self.endpoint.isprintable():
            raise InputError("The endpoint must be an address such as http://localhost:11434/v1.")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(f"The endpoint can hold no password or query. Put a key in {KEY}.")
        if not self.name.strip():
            raise InputError("The language model has no name. Give the one that its server lists.")
        if not 0 < self.timeout <= 86_400:
            raise InputError(f"The endpoint's timeout is {self.timeout}. Give it in seconds.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The endpoint's key has characters that no key has. Copy it again.")

    @classmethod
    def configured(
        cls, name: str | None = None, endpoint: str | None = None
    ) -> "LanguageModel | None":
        """The one that the environment names, where the arguments do not, or None."""
        name, endpoint = name or os.environ.get(MODEL), endpoint or os.environ.get(ENDPOINT)
        if not name and not endpoint:
            return None
        if not name or not endpoint:
            raise InputError(
                f"A language model needs both a name ({MODEL}) and an address ({ENDPOINT})."
            )
        try:
            timeout = float(os.environ.get(TIMEOUT) or _DEFAULT_TIMEOUT)
        except ValueError:
            raise InputError(f"{TIMEOUT} must be a number of seconds.") from None
        return cls(name, endpoint, timeout=timeout)

    @property
    def destination(self) -> str:
        """Where text goes, in words to show before any is sent. A server may pass it on."""
        parts = urlsplit(self.endpoint)
        is_exposed = parts.scheme == "http" and not self._is_local
        return f"{self.name} at {parts.netloc}{', without encryption' * is_exposed}"

    @property
    def _is_local(self) -> bool:
        host = urlsplit(self.endpoint).hostname or ""
        with suppress(ValueError):
            return ipaddress.ip_address(host).is_loopback
        return host == "localhost"

    @property
    def _key(self) -> str:
        return (os.environ.get(KEY, "") if self.key is None else self.key).strip()
