"""JSON, JSON Lines and DataFrames: records with named values."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from core._errors import InputError
from core._files import DEEPEST_TREE, MEGABYTE
from core.reviews._reading.headers import distinct_names
from core.reviews._reading.names import CONTENT_ROLES, is_reply, roles_named
from core.reviews._reading.table import Cell, Report, Row, Table, check_width

if TYPE_CHECKING:
    import pandas as pd

# Numbers stay as typed, so that the product 1.10 is not the product 1.1.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_NOT_JSON = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def is_json_lines(head: list[str]) -> bool:
    """Whether most of the first lines, and more than one, are each a whole object."""
    whole = sum(line[0] == "{" and isinstance(_parse_line(line), dict) for line in head)
    return whole > max(1, len(head) // 2) and not head[0].startswith("[") and head[0] != "{"


def json_lines_table(lines: Callable[[], Iterator[str]], name: str) -> Table:
    def rows(report: Report) -> Iterator[Row]:
        for number, line in enumerate(lines(), 1):
            if not (line := line.strip()):
                continue
            value = _parse_line(line)
            if not isinstance(value, dict):
                report.note("skipped, as it is not a JSON object", number)
                continue
            if _is_all_text(value):  # as most are, which spares the search
                check_width(len(value), name)
                yield Row(number, value)
                continue
            for record in _records(value, name):
                yield Row(number, _flatten(record, name))

    return Table(rows, unit="line")


def json_table(text: str, name: str) -> Table:
    values, position = [], len(text) - len(text.lstrip())
    try:
        while position < len(text):  # tools such as jq write one value after another
            value, position = _DECODER.raw_decode(text, position)
            values.append(value)
            position = _BETWEEN_VALUES.match(text, position).end()  # type: ignore[union-attr]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{error.msg.lower()}. Correct it there, or export it again."
        ) from error
    except RecursionError as error:
        raise _too_deep(name) from error
    alone = len(values) == 1
    return _table_of(
        lambda: (r for v in values for r in _records(v, name, alone=alone)), name, "record"
    )


def frame_table(frame: "pd.DataFrame", name: str) -> Table:
    import pandas as pd

    if isinstance(frame, pd.Series | list):
        frame = pd.DataFrame(frame)
    if not isinstance(frame, pd.DataFrame):
        kind = type(frame).__name__
        raise InputError(
            f"Reviews cannot be read from a {kind}. Give a path, bytes or a DataFrame."
        )
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_width(len(frame.columns), name)
    names = distinct_names(map(str, frame.columns))
    values = frame.astype(object).where(frame.notna(), None)
    return _table_of(
        lambda: (dict(zip(names, row, strict=True)) for row in values.itertuples(index=False)),
        name,
        "row",
    )


def _table_of(records: Callable[[], Iterable[Mapping[str, Any]]], name: str, unit: str) -> Table:
    return Table(
        lambda _: (Row(n, _flatten(r, name)) for n, r in enumerate(records(), 1)), unit=unit
    )


def _parse_line(line: str) -> Any:
    line = line.removesuffix(",")
    try:
        return _DECODER.decode(line)
    except _NOT_JSON:
        if len(line) > MEGABYTE:  # Python's parser takes a hundred times as much memory
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(line)  # some public corpora are printed Python dictionaries
    except _NOT_JSON:
        return None


def _is_all_text(record: dict[Any, Any]) -> bool:
    return {*map(type, record), *map(type, record.values())} == {str}


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} nests more than {DEEPEST_TREE} levels. Export a list of reviews.")


def _records(
    value: Any, name: str, depth: int = 0, *, alone: bool = False
) -> Iterator[Mapping[str, Any]]:
    """The reviews in a JSON value, however it wraps them.

    They inherit a wrapper's other values, unless it stands `alone`: then those only count pages.
    """
    if depth > DEEPEST_TREE:
        raise _too_deep(name)
    if isinstance(value, dict):
        check_width(sum(not isinstance(item, dict | list) for item in value.values()), name)
        value = _with_parts_lifted(value)
    if isinstance(value, list):
        for item in value:
            yield from _records(item, name, depth + 1)
    elif not isinstance(value, dict):
        yield {"text": value}
    elif (rows := _from_columns(value)) is not None:
        yield from rows
    elif not (nested := dict.fromkeys(_nested_reviews(value))):
        yield value
    else:
        shared = {key: item for key, item in value.items() if key not in nested}
        if "name" in shared and "product" not in shared:
            shared["product"] = shared.pop("name")
        shared = {
            key if "product" in roles_named(key) else f"parent {key}": item
            for key, item in shared.items()
            if not alone or "product" in roles_named(key)
        }
        for key in nested:
            # Several lists side by side are keyed by product, and several objects by id.
            role = "product" if isinstance(value[key], list) else "id"
            keyed = {role: key} if len(nested) > 1 else {}
            for record in _records(value[key], name, depth + 1, alone=alone and not keyed):
                yield {**keyed, **shared, **record}


def _with_parts_lifted(record: dict[str, Any]) -> dict[str, Any]:
    """A list such as [{"userComment": {…}}, {"developerComment": {…}}] is one review's parts."""
    for key, items in record.items():
        if not isinstance(items, list) or not all(
            isinstance(i, dict) and len(i) == 1 for i in items
        ):
            continue
        parts = {name: part for item in items for name, part in item.items()}
        if 0 < len(parts) == len(items) and all(
            isinstance(part, dict) and (_is_content(name) or is_reply(str(name)))
            for name, part in parts.items()
        ):
            return {name: item for name, item in record.items() if name != key} | parts
    return record


def _nested_reviews(value: dict[str, Any]) -> list[str]:
    """The keys under which an object holds reviews. A review itself has none."""
    nested = {key: item for key, item in value.items() if isinstance(item, dict | list) and item}
    if not nested:
        return []
    lists = [k for k in nested if isinstance(value[k], list) and isinstance(value[k][0], dict)]
    strings = [k for k in nested if str(k).lower() == "reviews" and isinstance(value[k], list)]
    if strings:
        return strings
    own = [key for key in value if key not in nested and _is_content(key)]
    if any(str(key).lower() not in ("description", "message", "summary") for key in own):
        return []
    holding = [k for k in nested if not is_reply(str(k)) and _holds_reviews(value[k], DEEPEST_TREE)]
    phrase_lists = [k for k in holding if roles_named(str(k)).keys() & {"pros", "cons"}]
    if phrase_lists or (len(holding) == 1 and not _has_list(value[holding[0]], DEEPEST_TREE)):
        return []
    return holding or ([] if own else sorted(lists, key=lambda key: len(value[key]))[-1:])


def _is_content(key: Any) -> bool:
    return not roles_named(str(key)).keys().isdisjoint(CONTENT_ROLES)


def _holds_reviews(value: Any, depth: int) -> bool:
    if not depth or not isinstance(value, dict | list):
        return False
    if isinstance(value, list):
        return any(_holds_reviews(item, depth - 1) for item in value[:20])
    return any(_is_content(key) or _holds_reviews(item, depth - 1) for key, item in value.items())


def _has_list(value: Any, depth: int) -> bool:
    """Whether a wrapper holds many records, and not just the parts of one."""
    if isinstance(value, list):
        return any(isinstance(item, dict) for item in value)
    if not depth or not isinstance(value, dict):
        return False
    many = sum(isinstance(item, dict) for item in value.values()) == len(value) > 1
    return many or any(_has_list(item, depth - 1) for item in value.values())


def _from_columns(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a table that was saved column by column, as pandas does."""
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = distinct_names(map(str, value["columns"]))
        rows = [row for row in value["data"] if isinstance(row, list)]
        return [dict(zip(names, row, strict=False)) for row in rows] or None
    columns = list(value.values())
    if not all(isinstance(column, dict | list) for column in columns):
        return None
    if not any("text" in roles_named(str(key)) and key != "reviews" for key in value):
        return None
    if all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        columns = [[column[key] for key in columns[0]] for column in columns]
    if any(not isinstance(c, list) or len(c) != len(columns[0]) for c in columns):
        return None
    if any(isinstance(item, dict) for column in columns for item in column[:1]):
        return None
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _flatten(
    record: Mapping[str, Any], name: str, prefix: str = "", depth: int = 0
) -> dict[str, Cell]:
    if depth > DEEPEST_TREE:
        raise _too_deep(name)
    cells: dict[str, Cell] = {}
    for key, value in record.items():
        if isinstance(value, str):
            cells[f"{prefix}{key}"] = value
        elif isinstance(value, Mapping):
            cells |= _flatten(value, name, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, list | tuple | set) or bool(getattr(value, "ndim", False)):
            items = sorted(value, key=str) if isinstance(value, set) else value
            cells[f"{prefix}{key}"] = [_scalar(item) for item in items if item is not None]
        else:
            cells[f"{prefix}{key}"] = _scalar(value)
    return cells


def _scalar(value: Any) -> str:
    if isinstance(value, Mapping):  # a phrase with its votes, say
        value = next((value[k] for k in ("text", "phrase", "name", "label") if k in value), value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
