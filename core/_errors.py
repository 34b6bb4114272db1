"""The one error that users are meant to see, and the settings that its message may name.

Errors and warnings are plain strings, which are joined, logged and saved. So a remedy travels
inside its message, in one fixed form that is also its Python wording. `reword` reads it back, so
that each front end can name its own flag or control:

    f"Name its encoding {Remedy('encoding')}."    Name its encoding (encoding=...).
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape

FLAGS = {
    "columns": "--column",
    "coupling": "--coupling",
    "date_order": "--date-order",
    "depth": "--depth",
    "encoding": "--encoding",
    "format": "--format",
    "header_row": "--header-row",
    "join_products": "--join-products",
    "method": "--method",
    "min_count": "--min-count",
    "quality": "--quality",
    "segments": "--segments",
    "separator": "--separator",
    "sheet": "--sheet",
    "skip_repeats": "--skip-repeats",
    "test": "--test",
    "title_words": "--title-words",
}
"""Each Python argument that a remedy may name, with its flag."""

_NUMBER = r"\d{1,4}(?:\.\d{1,3})?"
_AS_ARGUMENT = re.compile(
    rf" ?\((?P<argument>{'|'.join(FLAGS)})="
    r"(?:\.\.\.|\{'(?P<key>\w+)': \.\.\.\}|'(?P<text>[\w.-]+)'|(?P<off>False)|"
    rf"(?P<number>{_NUMBER}))\)"
)
# Version 1 of the saved formats holds warnings that name flags.
_AS_FLAG = re.compile(rf"\(({'|'.join(FLAGS.values())})(?: (\w+)=NAME| ({_NUMBER})| [\w ]+)?\)")


@dataclass(frozen=True)
class Remedy:
    """An argument to give, with a `value` to suggest or, for a mapping, the `key` to fill."""

    argument: str
    value: str | float | None = None
    key: str | None = None

    def __post_init__(self) -> None:
        if not _AS_ARGUMENT.fullmatch(str(self)):
            raise ValueError(f"{self} names no argument in FLAGS, or its value is not one word")

    def __str__(self) -> str:
        value = "..." if self.value is None else repr(self.value)
        return f"({self.argument}={f'{{{self.key!r}: ...}}' if self.key else value})"

    def as_flag(self) -> str:
        if self.value is False:
            return FLAGS[self.argument].replace("--", "--no-")
        value = f"{self.key}=NAME" if self.key else self.value
        return FLAGS[self.argument] if value is None else f"{FLAGS[self.argument]} {value}"


class InputError(ValueError):
    """A file, setting or text that cannot be used. The message names the cause and the remedy."""

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The arguments that the message asks for."""
        return remedies_in(str(self))


def check_version(name: object, version: int, newest: int) -> None:
    """Refuse a saved file that a newer release wrote."""
    if version > newest:
        raise InputError(
            f"{name} has format version {version}, and this Gistbench reads up to "
            f"version {newest}. Upgrade Gistbench."
        )


def remedies_in(message: str) -> tuple[Remedy, ...]:
    return tuple(map(_read, _AS_ARGUMENT.finditer(_upgraded(message))))


def reword(message: str, wording: Callable[[Remedy], str | None] = lambda _: None) -> str:
    """`message` with each remedy as `wording` has it, in brackets. None leaves a remedy out."""

    def worded(match: re.Match[str]) -> str:
        words = wording(_read(match))
        return f" ({words})" if words else ""

    return _AS_ARGUMENT.sub(worded, _upgraded(message))


def notes_as_html(warnings: Iterable[str], *notes: str) -> str:
    """For a notebook: a paragraph for each note, and then for each warning."""
    return "".join(f"<p>{escape(text)}</p>" for text in (*notes, *(f"⚠ {w}" for w in warnings)))


def _read(match: re.Match[str]) -> Remedy:
    if match["off"]:
        return Remedy(match["argument"], False)
    return Remedy(match["argument"], match["text"] or _number(match["number"]), match["key"])


def _number(digits: str | None) -> float | None:
    return None if digits is None else int(digits) if digits.isdigit() else float(digits)


def _upgraded(message: str) -> str:
    def as_argument(match: re.Match[str]) -> str:
        argument = next(name for name, flag in FLAGS.items() if flag == match[1])
        return str(Remedy(argument, _number(match[3]), match[2]))

    return _AS_FLAG.sub(as_argument, message)
