"""A user's edits to a document's table of contents: a log over the document, with undo."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any

from core._errors import InputError
from core._progress import Progress
from core.toc._document.node_json import dump_node, load_node
from core.toc._document.tree import Node, NodePath
from core.toc._segmentation import segment
from core.workspace.documents import load_document
from core.workspace.items import Item

_LOG = "contents"
_FIRST_SECTIONS = "sections.json"  # of a document that came with none

Pins = Mapping[NodePath, str]


@dataclass(frozen=True)
class Outline:
    """The sections and the pinned titles as they were when opened. Each edit is saved at once.

    `shape` names the file that holds the sections, and is None for those of the document itself.
    """

    item: Item
    shape: str | None
    pins: Pins
    last_edit: str | None

    @classmethod
    def of(cls, item: Item) -> "Outline":
        edits: list[dict[str, Any]] = []
        for record in item.records(_LOG):
            edits = edits[:-1] if record.data.get("undo") else [*edits, record.data]
        shape, pins = _first_shape(item), dict[NodePath, str]()
        for edit in edits:
            if "shape" in edit:
                shape, pins = edit["shape"], {}
            pins |= {tuple(path): title for path, title in edit["pins"]}
        kept = {path: title for path, title in pins.items() if title}
        return cls(item, shape, kept, edits[-1]["name"] if edits else None)

    @property
    def tree(self) -> Node:
        """Its titles are the author's, where there are any."""
        return _load(self.item, self.shape) if self.shape else load_document(self.item)

    @property
    def is_as_first_divided(self) -> bool:
        return self.shape == _first_shape(self.item)

    def pin(self, titles: Pins, name: str) -> None:
        """A blank title frees its section."""
        tidy = [(path, " ".join(title.split())) for path, title in titles.items()]
        self._append({"name": name, "pins": tidy})

    def undo(self) -> None:
        self._append({"undo": True})

    def reshape(self, change: Callable[[Node], Node], name: str) -> None:
        """Move, split or merge sections. Headings and pins stay with the sections that had them."""
        old = self.tree
        paths = [path for path, _ in old.walk()]
        changed = change(old.with_titles({path: str(n) for n, path in enumerate(paths) if path}))
        origins = {
            new: paths[int(node.title)] for new, node in changed.walk() if new and node.title
        }
        tree = changed.with_titles({new: old.at(path).title for new, path in origins.items()})
        pins = {new: self.pins[path] for new, path in origins.items() if path in self.pins}
        self._change_shape(self._save(tree), pins, name)

    def divide(self, segments: int | None, depth: int | None, progress: Progress) -> None:
        """Find the sections anew. A pin stays if a section still starts where its own did."""
        tree = segment(load_document(self.item), segments=segments, depth=depth, progress=progress)
        if self.shape is None and not self.tree.children:
            self.item.write(_FIRST_SECTIONS, dump_node(tree).encode())
        else:
            self._change_shape(self._save(tree), self._pins_moved_to(tree), "new sections")

    def restore(self) -> None:
        """Go back to the sections that the document had, or was first given."""
        first = Outline(self.item, _first_shape(self.item), {}, None)
        self._change_shape(first.shape, self._pins_moved_to(first.tree), "the first sections")

    def _pins_moved_to(self, tree: Node) -> Pins:
        starting_at = defaultdict(list)
        for path, start in _starts(tree):
            starting_at[start].append(path)
        pins = {}
        for path, start in _starts(self.tree):
            if path in self.pins and starting_at[start]:
                nearest = min(starting_at[start], key=lambda new: abs(len(new) - len(path)))
                starting_at[start].remove(nearest)
                pins[nearest] = self.pins[path]
        return pins

    def _save(self, tree: Node) -> str:
        content = dump_node(tree).encode()
        filename = f"sections-{sha256(content).hexdigest()[:16]}.json"
        self.item.write(filename, content)
        return filename

    def _change_shape(self, shape: str | None, pins: Pins, name: str) -> None:
        self._append({"name": name, "shape": shape, "pins": list(pins.items())})

    def _append(self, edit: dict[str, Any]) -> None:
        with self.item.workspace.transaction():
            now = Outline.of(self.item)
            # One pin leaves the others alone, but any other edit would undo what it has not seen.
            is_pin = edit.keys() == {"name", "pins"}
            if now.shape != self.shape or (now.pins != self.pins and not is_pin):
                raise InputError("These contents were just edited in another tab. Try again.")
            self.item.append(_LOG, edit)


def _first_shape(item: Item) -> str | None:
    return _FIRST_SECTIONS if (item.folder / _FIRST_SECTIONS).exists() else None


@lru_cache(maxsize=8)
def _load(item: Item, shape: str) -> Node:
    return load_node(item.require(shape).decode(errors="replace"), item.name)


def _starts(tree: Node) -> Iterator[tuple[NodePath, int]]:
    """How many words come before each section."""
    start = 0
    for path, node in tree.walk():
        if path:
            yield path, start
        start += len(node.text.split())
