"""Asking for short lists, and saying plainly why there is no answer."""

import re
from collections.abc import Mapping, Sequence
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
_THINK = r"(?:\w+:)?(?:think(?:ing)?|thought|reasoning)"
# Many chat templates write the opening tag themselves, so that a reply has only the closing one.
_THOUGHTS = re.compile(
    rf"\A.*(?:[<\[◁]/{_THINK}[>\]▷]|<\|channel\|>final<\|message\|>)"
    rf"|(?:[<\[◁]{_THINK}[>\]▷]|<\|channel\|>analysis).*",
    re.DOTALL | re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^\s*(?:[-*•#]+|\d{1,2}[.)])\s+")
_LONGEST_LINE, _MOST_LINES = 200, 5


class Answers(NamedTuple):
    lines: list[list[str]]  # for each chat; none where it failed
    failure: str | None  # a clause that names the model and the cause, for a warning to complete


class _Reply(NamedTuple):
    text: str
    is_cut_short: bool
    has_reasoned: bool


class _NoAnswerError(Exception):
    """The model gave none for this text. The message is a clause that says why."""


def ask(
    model: LanguageModel, chats: Sequence[Chat], task: str, progress: Progress = silent
) -> Answers:
    """The lines of each answer. After a failure that would recur, only the cache is asked."""
    import openai

    try:
        connection = _Connection(model)
    except (ImportError, ValueError, OSError) as error:  # its message may hold a proxy's password
        what = "SSL_CERT_FILE" if isinstance(error, OSError) else "HTTPS_PROXY or ALL_PROXY"
        return Answers(
            [cache.recalled(model, chat) or [] for chat in chats],
            f"{model.name} at {model.endpoint} could not be reached, as {what} cannot be used"
            + ("" if isinstance(error, OSError) else " (a proxy must be http, https or socks5)"),
        )
    failure, given_up = None, False
    answers: list[list[str]] = []
    with connection.client:
        for done, chat in enumerate(chats):
            progress(task, done, len(chats))
            lines = cache.recalled(model, chat)
            if lines is None and not given_up:
                try:
                    lines = connection.ask(chat)
                    cache.remember(model, chat, lines)
                except _NoAnswerError as error:
                    failure = f"{model.name} at {model.endpoint} {error}"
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
        self._answers_at_once = False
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
        reply = self._reply(chat)
        is_answer = not reply.is_cut_short or reply.has_reasoned or self._answers_at_once
        if is_answer and (lines := _lines(reply.text, reply.is_cut_short)):
            return lines
        if reply.is_cut_short:
            raise _NoAnswerError("ran out of tokens before it finished an answer")
        raise _NoAnswerError(
            "gave an answer with no short line in it" if reply.text else "gave an empty answer"
        )

    def _reply(self, chat: Chat) -> _Reply:
        """A model that reasons first refuses the options, or runs out of tokens: then drop them.

        Reasoning that is cut short may have no tag, so only a whole reply shows that there is none.
        """
        import openai

        if not self._options:
            return self._complete(chat, {})
        try:
            short = self._complete(chat, self._options)
        except openai.BadRequestError as error:
            if not any(option in error.message for option in self._options):
                raise
            self._options = {}
            return self._complete(chat, {})
        if not short.is_cut_short or (short.text and self._answers_at_once):
            return short
        whole = self._complete(chat, {})
        if whole.has_reasoned or not short.text:
            self._options = {}
        elif not whole.is_cut_short:
            self._answers_at_once = True
        return whole

    def _complete(self, chat: Chat, options: Mapping[str, int]) -> _Reply:
        messages = [
            {"role": role, "content": text.encode(errors="replace").decode()} for role, text in chat
        ]
        request: dict[str, Any] = {"model": self._model.name, "messages": messages, **options}
        reply = self.client.chat.completions.create(**request)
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
