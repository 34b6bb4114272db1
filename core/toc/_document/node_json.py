"""Trees from the node JSON, and the lossless form of it in which the workspace keeps them."""

import json
import re
from dataclasses import replace
from typing import Any

from core._errors import InputError, check_version
from core._files import DEEPEST_TREE
from core.toc._document.tree import Anchor, Node

FORMAT_VERSION = 3  # an anchor of version 1 has no speaker, and before 3 none is set off

_SHAPE = 'A node is {"title": "...", "text": "...", "children": [nodes]}.'
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "title": ((str,), "a string"),
    "text": ((str,), "a string"),
    "children": ((list,), "a list"),
    "page": ((int,), "a whole number from 0"),
    "time": ((int, float), "a number of seconds"),
    "position": ((int,), "a whole number from 0"),
}
_LARGEST_NUMBER = 2**53
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell these, and UTF-8 cannot


def dump_node(node: Node) -> str:
    """The node JSON with everything that `Node.to_dict` leaves out."""
    anchors = [section._anchors for _, section in node.walk()]
    stored = {"format_version": FORMAT_VERSION, "warnings": node.warnings, "anchors": anchors}
    return json.dumps(stored | node.to_dict(), ensure_ascii=False)


def load_node(text: str, name: str) -> Node:
    """The tree that `dump_node` wrote."""
    stored = _parse(text, name)
    root = _node(stored, name, ())
    try:
        check_version(name, stored["format_version"], FORMAT_VERSION)
        anchors = iter([tuple(Anchor(*row) for row in rows) for rows in stored["anchors"]])

        def anchored(node: Node) -> Node:
            own = next(anchors, ())
            return replace(node, _anchors=own, children=tuple(map(anchored, node.children)))

        return replace(anchored(root), warnings=tuple(stored["warnings"]))
    except (KeyError, TypeError) as error:
        raise InputError(f"{name} is damaged. Read its source file again.") from error


def parse_nodes(text: str, name: str) -> Node:
    """The tree in a user's node JSON: one node, or a list of chapters."""
    value = _parse(text, name)
    return _node({"children": value} if isinstance(value, list) else value, name, ())


def too_deep(name: str) -> InputError:
    return InputError(f"{name} nests more than {DEEPEST_TREE} levels deep. Flatten it.")


def _parse(text: str, name: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {error}. {_SHAPE}") from error
    except RecursionError as error:
        raise too_deep(name) from error


def _node(value: Any, name: str, path: tuple[int, ...]) -> Node:
    if len(path) > DEEPEST_TREE:
        raise too_deep(name)
    where = f"section {'.'.join(str(i + 1) for i in path)}" if path else "its top level"
    fields = _fields(value, f"{name} is not a document tree: {where}")
    children = enumerate(fields.pop("children", ()))
    anchors = _turns(value.get("turns"), fields)
    below = tuple(_node(child, name, (*path, i)) for i, child in children)
    return Node(**fields, children=below, _anchors=anchors)


def _turns(turns: Any, fields: dict[str, Any]) -> tuple[Anchor, ...]:
    """Others' JSON may use the key for something else, and then it is passed over."""
    anchors = []
    for turn in turns if isinstance(turns, list) else ():
        match turn:
            case {"offset": int(offset), "speaker": str() | None as speaker}:
                time = turn.get("time")
                is_time = type(time) in (int, float) and 0 <= time < _LARGEST_NUMBER
                name = speaker and _HALF_CHARACTER.sub("\ufffd", speaker)
                if 0 <= offset < len(fields.get("text", "")):
                    time = time if is_time else fields.get("time")
                    anchors.append(Anchor(offset, fields.get("page"), time, speaker=name))
    return tuple(sorted(anchors, key=lambda anchor: anchor.offset))


def _fields(value: Any, complaint: str) -> dict[str, Any]:
    given = {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {}
    if not given.keys() & {"title", "text", "children"}:
        raise InputError(f"{complaint} is no node. {_SHAPE}")
    fields = {key: given[key] for key in _KINDS if given.get(key) is not None}
    for key, item in fields.items():
        kinds, wanted = _KINDS[key]
        if kinds == (int,) and isinstance(item, float) and item.is_integer():
            fields[key] = item = int(item)
        if type(item) not in kinds or (int in kinds and not 0 <= item < _LARGEST_NUMBER):
            raise InputError(f'{complaint} has a "{key}" that is not {wanted}. {_SHAPE}')
        if isinstance(item, str):
            fields[key] = _HALF_CHARACTER.sub("\ufffd", item)
    # Sections under another key would be lost without a word.
    for key in given.keys() - _KINDS.keys() if "children" not in fields else ():
        if isinstance(items := given[key], list) and items and _is_node(items[0]):
            raise InputError(f'{complaint} has "{key}" in place of "children". {_SHAPE}')
    return fields


def _is_node(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"title", "text", "children"})
