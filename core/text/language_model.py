"""The user's own language model, at any endpoint that speaks OpenAI's chat completions."""

import ipaddress
import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from core._errors import InputError
from core.text.answer_cache import Chat, recalled, remember

ENDPOINT, MODEL = "GISTBENCH_ENDPOINT", "GISTBENCH_LANGUAGE_MODEL"
KEY, TIMEOUT = "GISTBENCH_ENDPOINT_KEY", "GISTBENCH_ENDPOINT_TIMEOUT"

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


# Asking for short lists, within a budget, and saying why there is no answer

Read = Callable[[str], list[str]]

SHORT_REPLY = 64  # tokens

_BYTES_A_TOKEN, _TOKENS_A_MESSAGE = 3, 5
_HEADERS_SENT = (
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
)
_THINK = r"(?:\w+:)?(?:think(?:ing)?|thought|reasoning)"
# Many chat templates write the opening tag themselves, so that a reply has only the closing one.
_THOUGHTS = re.compile(
    rf"\A.*(?:[<\[◁]/{_THINK}[>\]▷]|<\|channel\|>final<\|message\|>)"
    rf"|(?:[<\[◁]{_THINK}[>\]▷]|<\|channel\|>analysis).*",
    re.DOTALL | re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•#]+|\d{1,2}[.)])\s+")
_LONGEST_LINE, _MOST_LINES = 200, 5


@dataclass
class Usage:
    """Tokens are those sent and those received, by the server's count where it gives one."""

    budget: float
    requests: int = 0
    tokens: int = 0
    unanswered: int = 0  # chats that got no reply, or none that could be used


class _Reply(NamedTuple):
    text: str
    is_cut_short: bool
    has_reasoned: bool


class _NoAnswerError(Exception):
    """The model gave none for this text. The message is a clause that says why."""


class _OverBudgetError(Exception):
    """The next request would cost more than is left."""


def tokens_in(chat: Chat) -> int:
    """An estimate on the high side, as the model's own tokenizer is unknown."""
    sizes = (len(text.encode(errors="replace")) for _, text in chat)
    return sum(math.ceil(size / _BYTES_A_TOKEN) + _TOKENS_A_MESSAGE for size in sizes)


class Client:
    """After a failure that would recur, or at the `budget` of tokens, only the cache is asked."""

    def __init__(self, model: LanguageModel, budget: float = math.inf) -> None:
        self._model, self._failures_in_a_row = model, 0
        self.usage = Usage(budget)
        self.failure: str | None = None  # the latest, as a clause with the model and the cause
        self.has_given_up = False
        self._connection: _Connection | None = None
        try:
            self._connection = _Connection(model, self.usage)
        except (ImportError, ValueError, OSError) as error:  # its message may hold a password
            self._fail(
                "could not be reached, as SSL_CERT_FILE cannot be used"
                if isinstance(error, OSError)
                else "could not be reached, as HTTPS_PROXY or ALL_PROXY cannot be used "
                "(a proxy must be http, https or socks5)",
                recurs=True,
            )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.client.close()

    def ask(self, chat: Chat, read: Read | None = None, tokens: int = SHORT_REPLY) -> list[str]:
        """What `read` makes of a reply of up to so many `tokens`: by default, a short list.

        None of it is cached if that is empty, as for a reply that is not in the form asked for.
        """
        import openai

        if (lines := recalled(self._model, chat)) is not None:
            self._failures_in_a_row = 0
            return lines
        if self.has_given_up or self._connection is None:
            self.usage.unanswered += 1
            return []
        try:
            lines = self._connection.ask(chat, read, tokens)
        except _NoAnswerError as error:
            self._fail(str(error), recurs=False)
        except _OverBudgetError:
            budget = f"{self.usage.budget:,.0f} tokens"
            self._fail(f"was asked no more, as that would go over the budget of {budget}", True)
        except (openai.APIError, ValueError) as error:
            # A text may be too long, or be filtered, where the next is not.
            recurs = not isinstance(error, openai.BadRequestError) or self._failures_in_a_row >= 2
            self._fail(_cause(self._model, error), recurs)
        else:
            remember(self._model, chat, lines)
            self._failures_in_a_row = 0
        self.usage.unanswered += not lines
        return lines or []

    def _fail(self, cause: str, recurs: bool) -> None:
        self.failure = f"{self._model.name} at {self._model.endpoint} {cause}"
        self._failures_in_a_row += 1
        self.has_given_up = recurs


class _Connection:
    """OpenAI's client retries timeouts, rate limits and server errors, and heeds Retry-After."""

    def __init__(self, model: LanguageModel, usage: Usage) -> None:
        import openai

        self._model, self._usage = model, usage
        self._takes_limits, self._answers_at_once = True, False
        # Text goes to the named host alone: by no redirect, and from this computer by no proxy.
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not model._is_local,
            event_hooks={"request": [self._set_headers]},
        )
        self.client = openai.OpenAI(
            base_url=model.endpoint, api_key="unused", timeout=model.timeout, http_client=http
        )

    def _set_headers(self, request: Any) -> None:
        """The client adds the user's OpenAI account from the environment, which must not leak."""
        for name in [name for name in request.headers if name not in _HEADERS_SENT]:
            del request.headers[name]
        if self._model._key:
            request.headers["Authorization"] = f"Bearer {self._model._key}"

    def ask(self, chat: Chat, read: Read | None, tokens: int) -> list[str]:
        reply = self._reply(chat, tokens)
        is_answer = not reply.is_cut_short or reply.has_reasoned or self._answers_at_once
        whole_lines = "\n".join(reply.text.splitlines()[: -1 if reply.is_cut_short else None])
        if is_answer and (lines := (read or _short_list)(whole_lines)):
            return lines
        if reply.is_cut_short:
            raise _NoAnswerError("ran out of tokens before it finished an answer")
        fault = "that is not as it was asked for" if read else "with no short line in it"
        raise _NoAnswerError(f"gave an answer {fault}" if reply.text else "gave an empty answer")

    def _reply(self, chat: Chat, tokens: int) -> _Reply:
        """A model that reasons first refuses the options, or runs out of tokens: then drop them.

        Reasoning that is cut short may have no tag, so only a whole reply shows that there is none.
        """
        import openai

        if not self._takes_limits:
            return self._complete(chat, tokens, is_limited=False)
        try:
            short = self._complete(chat, tokens, is_limited=True)
        except openai.BadRequestError as error:
            if not any(option in error.message for option in ("max_tokens", "temperature")):
                raise
            self._takes_limits = False
            return self._complete(chat, tokens, is_limited=False)
        if not short.is_cut_short or (short.text and self._answers_at_once):
            return short
        lines = [line for line in short.text.splitlines() if " " in line.strip()]
        if len(set(lines)) < len(lines):  # with no limit, it would go on until its context is full
            raise _NoAnswerError("repeated itself until it ran out of tokens")
        whole = self._complete(chat, tokens, is_limited=False)
        if whole.has_reasoned or not short.text:
            self._takes_limits = False
        elif not whole.is_cut_short:
            self._answers_at_once = True
        return whole

    def _complete(self, chat: Chat, tokens: int, *, is_limited: bool) -> _Reply:
        usage, options = self._usage, {"max_tokens": tokens, "temperature": 0} if is_limited else {}
        if usage.tokens + tokens_in(chat) + tokens > usage.budget:
            raise _OverBudgetError
        messages = [
            {"role": role, "content": text.encode(errors="replace").decode()} for role, text in chat
        ]
        request: dict[str, Any] = {"model": self._model.name, "messages": messages, **options}
        usage.requests += 1
        reply = self.client.chat.completions.create(**request)
        usage.tokens += _cost(chat, reply)
        if error := getattr(reply, "error", None):  # a gateway sends it with the status 200
            raise _NoAnswerError(f"failed ({_quoted(self._model, error)})")
        try:
            choice = reply.choices[0]
            if choice.finish_reason == "content_filter":
                raise _NoAnswerError("withheld an answer, by its content filter")
            if choice.message.refusal or choice.finish_reason == "refusal":
                said = _quoted(self._model, choice.message.refusal or "it gave no reason")
                raise _NoAnswerError(f"refused to answer ({said})")
            content = choice.message.content or ""
            if isinstance(content, list):  # parts, of which some are reasoning
                content = "".join(part["text"] for part in content if part["type"] == "text")
            text, thoughts = _THOUGHTS.subn("", content)
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError("no chat completion") from error
        apart = any(
            getattr(choice.message, name, "") for name in ("reasoning", "reasoning_content")
        )
        text = _without_key(self._model, text).strip()
        return _Reply(text, choice.finish_reason == "length", bool(thoughts) or apart)


def _cost(chat: Chat, reply: Any) -> int:
    counted = getattr(getattr(reply, "usage", None), "total_tokens", None)
    if isinstance(counted, int) and counted > 0:
        return counted
    said = ""
    with suppress(AttributeError, LookupError, TypeError):
        message, parts = reply.choices[0].message, ("content", "reasoning", "reasoning_content")
        said = "".join(str(getattr(message, part, None) or "") for part in parts)
    return tokens_in([*chat, ("assistant", said)])


def _short_list(text: str) -> list[str]:
    return items_of(text)[:_MOST_LINES]


def items_of(text: str, longest: int = _LONGEST_LINE) -> list[str]:
    """The items of a list, without its marks or its preamble."""
    lines = text.splitlines()
    items = (" ".join(_LIST_MARK.sub("", line).split()).strip('*`"“”«». ') for line in lines)
    kept = (item for item in items if 0 < len(item) <= longest and item.isprintable())
    return [item for item in dict.fromkeys(kept) if not item.endswith(":")]


def _cause(model: LanguageModel, error: Exception) -> str:
    import openai

    if isinstance(error, openai.APITimeoutError):
        return f"did not answer within {model.timeout:g} seconds"
    if isinstance(error, openai.APIConnectionError):
        return f"could not be reached ({_without_key(model, str(error.__cause__ or error))})"
    if not isinstance(error, openai.APIStatusError):
        return "gave an answer that is no chat completion"
    if error.status_code in (401, 403):  # whose messages may quote a part of the key
        return f"refused {'the' if model._key else 'a request with no'} key (set {KEY})"
    what = {
        404: "was not found: check its name, and that the address ends as in /v1",
        429: "is over its rate limit or quota",
    }.get(error.status_code, "failed")
    is_json = "json" in error.response.headers.get("content-type", "")
    said = _quoted(model, error.body) if is_json else ""
    return f"{what} (HTTP {error.status_code}{': ' * bool(said)}{said})"


def _quoted(model: LanguageModel, said: object) -> str:
    """A server's message, or that of its error, as a short line."""
    said = said.get("message") if isinstance(said, dict) else said
    line = " ".join(_without_key(model, str(said or "")).split())
    return "".join(filter(str.isprintable, line))[:_LONGEST_LINE]


def _without_key(model: LanguageModel, text: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(model._key)}(?!\w)", "…", text) if model._key else text
