"""A LaTeX document's own simple macros: those that put their arguments into a text."""

import re
from typing import NamedTuple

_DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?new|provide|DeclareRobust)[cC]ommand\*?|g?def)\s*+\{?\s*+\\([A-Za-z@]+)\s*+\}?\s*+"
    r"(?:\[(?P<count>\d)\]\s*+(?:\[(?P<default>[^\[\]]*)\])?|(?P<listed>(?:#\d)*+))\s*+(?=\{)"
)
_PROGRAMMING = re.compile(
    r"\\(?:\w*@|if[a-z]*|[egx]?def|let|csname|expandafter)(?![A-Za-z])|\\\w*@"
)
_COMMAND = re.compile(r"\\([A-Za-z]+)|\\.")
_OPTION = re.compile(r"\s?\[([^\[\]]*)\]")
_TOKEN = re.compile(r"\s{0,9}(\\[A-Za-z]+|\\?[^\s}])")
_BRACE = re.compile(r"\\.|[{}]")
_LONGEST_GROUP, _LONGEST_LINE = 20_000, 200  # characters
_DEEPEST_GROUP = 30
_GROWTH = 10  # times the source, past which macros that multiply each other are left as they are


class _Macro(NamedTuple):
    body: str
    arguments: int
    default: str | None


def group_end(source: str, start: int) -> int:
    """Just past the brace that closes the one at `start`, or the line's end if none does."""
    depth = 0
    for brace in _BRACE.finditer(source, start, start + _LONGEST_GROUP):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.end()
        if depth > _DEEPEST_GROUP:
            break
    return max(source.find("\n", start, start + _LONGEST_LINE), start + 1)


def expanded(source: str, reserved: tuple[str, ...]) -> str:
    """The source without its definitions, each applied from there on. `reserved` names stay."""
    expander = _Expander(_GROWTH * len(source))
    pieces, start = [], 0
    while definition := _DEFINITION.search(source, start):
        pieces.append(expander.expand(source[start : definition.start()]))
        start = group_end(source, definition.end())
        name, body = definition[1], source[definition.end() + 1 : start - 1]
        if name not in reserved and not _PROGRAMMING.search(body):
            count = int(definition["count"] or len(definition["listed"]) // 2)
            expander.macros[name] = _Macro(
                body.replace("\\xspace", ""), count, definition["default"]
            )
    return "".join([*pieces, expander.expand(source[start:])])


class _Expander:
    def __init__(self, budget: int) -> None:
        self.macros: dict[str, _Macro] = {}
        self._budget = budget

    def expand(self, source: str, within: tuple[str, ...] = (), depth: int = 0) -> str:
        """`within` are the macros whose bodies these are: one that calls itself would never end."""
        pieces: list[str] = []
        done = start = 0
        while self.macros and (command := _COMMAND.search(source, start)):
            name, start = command[1], command.end()
            if name not in self.macros or self._budget < 0 or depth > _DEEPEST_GROUP:
                continue
            given, start = _arguments(source, start, self.macros[name])
            values = [self.expand(argument, within, depth + 1) for argument in given]
            parts = re.split(r"(?<!\\)#([1-9])", self.macros[name].body)
            parts[1::2] = ("".join(values[int(n) - 1 : int(n)]) for n in parts[1::2])
            self._budget -= sum(map(len, parts)) + len(name)
            body = "".join(values if self._budget < 0 or name in within else parts)
            pieces += source[done : command.start()], self.expand(body, (*within, name), depth + 1)
            done = start
        return "".join([*pieces, source[done:]])


def _arguments(source: str, start: int, macro: _Macro) -> tuple[list[str], int]:
    found = []
    if macro.default is not None:
        option = _OPTION.match(source, start)
        found.append(option[1] if option else macro.default)
        start = option.end() if option else start
    while len(found) < macro.arguments and (token := _TOKEN.match(source, start)):
        start = group_end(source, token.start(1)) if token[1] == "{" else token.end()
        is_group = token[1] == "{"
        found.append(source[token.end() : start].removesuffix("}") if is_group else token[1])
    return found, start
