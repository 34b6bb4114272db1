"""Asking for short lists, and saying plainly why there is no answer."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from core._progress import Progress, silent
from core.text.language_model import cache
from core.text.language_model.settings import KEY, Chat, LanguageModel

_SHORT_AND_REPEATABLE = {"max_tokens": 64, "temperature": 0}
_HEADERS_SENT = (
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
)
_THOUGHTS = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
_LIST_MARK = re.compile(r"^\s*(?:[-*•#]+|\d{1,2}[.)])\s+")
_LONGEST_LINE, _MOST_LINES = 200, 5


class Answers(NamedTuple):
    lines: list[list[str]]  # for each chat; none where it failed
    failure: str | None  # a clause that names the model and the cause, for a warning to complete


def ask(
    model: LanguageModel, chats: Sequence[Chat], task: str, progress: Progress = silent
) -> Answers:
    """The lines of each answer. After a failure that would recur, only the cache is asked."""
    import openai

    connection, failure, given_up = _Connection(model), None, False
    answers: list[list[str]] = []
    with connection.client:
        for done, chat in enumerate(chats):
            progress(task, done, len(chats))
            lines = cache.recalled(model, chat)
            if lines is None and not given_up:
                try:
                    lines = connection.ask(chat)
                    cache.remember(model, chat, lines)
                except (openai.APIError, ValueError) as error:
                    failure = f"{model.name} at {model.endpoint} {_cause(model, error)}"
                    # A text may be too long, or be filtered, where the next is not.
                    given_up = not isinstance(error, openai.BadRequestError) or (
                        done >= 2 and not any(answers[-2:])
                    )
            answers.append(lines or [])
    progress(task, len(chats), len(chats))
    return Answers(answers, failure)


class _Connection:
    """OpenAI's client retries timeouts, rate limits and server errors, and heeds Retry-After."""

    def __init__(self, model: LanguageModel) -> None:
        import openai

        self._model, self._options = model, _SHORT_AND_REPEATABLE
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

    def ask(self, chat: Chat) -> list[str]:
        """A model that reasons first refuses the options, or runs out of tokens: then drop them."""
        import openai

        if self._options:
            try:
                text, cut_short = self._complete(chat)
                if text or not cut_short:
                    return _lines(text, cut_short)
            except openai.BadRequestError as error:
                if not any(option in error.message for option in self._options):
                    raise
            self._options = {}
        return _lines(*self._complete(chat))

    def _complete(self, chat: Chat) -> tuple[str, bool]:
        messages = [
            {"role": role, "content": text.encode(errors="replace").decode()} for role, text in chat
        ]
        request: dict[str, Any] = {"model": self._model.name, "messages": messages, **self._options}
        reply = self.client.chat.completions.create(**request)
        try:
            choice = reply.choices[0]
            text = _THOUGHTS.sub("", choice.message.content or "")
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError("no chat completion") from error
        return _without_key(self._model, text).strip(), choice.finish_reason == "length"


def _lines(text: str, cut_short: bool) -> list[str]:
    """The items of a list, without its marks, its preamble or a last one that was cut short."""
    lines = text.splitlines()[: -1 if cut_short else None]
    items = (" ".join(_LIST_MARK.sub("", line).split()).strip('*`"“”«». ') for line in lines)
    kept = (item for item in items if 0 < len(item) <= _LONGEST_LINE and item.isprintable())
    return [item for item in dict.fromkeys(kept) if not item.endswith(":")][:_MOST_LINES]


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
    said = error.body.get("message") if isinstance(error.body, dict) else None
    detail = f": {' '.join(_without_key(model, str(said)).split())[:_LONGEST_LINE]}" if said else ""
    return f"{what} (HTTP {error.status_code}{detail})"


def _without_key(model: LanguageModel, text: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(model._key)}(?!\w)", "…", text) if model._key else text
