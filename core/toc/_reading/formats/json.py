"""JSON: a tree of sections, or a recognizer's timed records."""

import ast
import json
from typing import Any

from core._limits import MEGABYTE
from core.toc._document.node_json import parse_nodes
from core.toc._document.tree import Node, flattened
from core.toc._reading.blocks import Draft, File
from core.toc._reading.speech.records import find_records, not_a_transcript, record_cues
from core.toc._reading.speech.transcript import transcript

_NODE_KEYS = {"title", "text", "children", "page", "time", "position", "turns"}
_LONGEST_LITERAL = 4 * MEGABYTE  # Python's parser needs much memory


def read(file: File) -> Draft | Node:
    value = _value(file.text)
    if not _is_tree(value) and (records := find_records(value)):
        return transcript(record_cues(records, file.name), file.name)
    if file.name.lower().endswith((".jsonl", ".ndjson")):
        raise not_a_transcript(file.name)
    tree = parse_nodes(file.text, file.name)
    return tree if file.headings else flattened(tree, titles=True)


def _value(text: str) -> Any:
    """Scripts also save a record on each line, or print their list as Python writes it."""
    for parse in (
        lambda: json.loads(text, strict=False),
        lambda: [json.loads(line) for line in text.split("\n") if line.strip()],
        lambda: ast.literal_eval(text.strip()) if len(text) <= _LONGEST_LITERAL else None,
    ):
        try:
            return parse()
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            continue
    return None


def _is_tree(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    keys = {str(key).lower() for key in first} if isinstance(first, dict) else set()
    is_chapter = first is not value and "title" in keys
    is_timed_node = "time" in keys and keys.isdisjoint({"speaker", "start", "end", "duration"})
    return bool(keys) and ("children" in keys or is_chapter or is_timed_node or keys <= _NODE_KEYS)
