"""A user's edits to a document's table of contents: a log over the document, with undo."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import sha256
from operator import setitem
from typing import Any, NamedTuple

from core._errors import InputError
from core._progress import Progress
from core.text.language_model import LanguageModel
from core.toc._contents import Contents
from core.toc._document.analysis import analyse
from core.toc._document.node_json import dump_node, load_node
from core.toc._document.tree import Node, NodePath
from core.toc._methods.checks import TitleChecks
from core.toc._methods.writer import WrittenTitles as WrittenTitles
from core.toc._methods.writer import write_titles
from core.toc._segmentation import Fineness, finenesses, segment
from core.workspace.documents import load_document
from core.workspace.items import Item

_LOG = "contents"
_FIRST_SECTIONS = "sections.json"  # of a document that came with none
_FINENESSES = "finenesses.json"
_ANEW, _RESTORED = "new sections", "the first sections"  # edits' names, which the log keeps

Pins = Mapping[NodePath, str]

_arriving: dict[Item, WrittenTitles] = {}  # from the user's own model, while it is asked


class PlacedTitle(NamedTuple):
    """A pinned title, with the start and the depth of the section that it was written for."""

    start: int
    depth: int
    title: str


class _Division(NamedTuple):
    """One way to divide the text, as it was left. `pins` are those that were written in it."""

    shape: str | None
    pins: Pins


@dataclass(frozen=True)
class Outline:
    """The sections and the pinned titles as they were when opened. Each edit is saved at once.

    `shape` names the file that holds the sections, and is None for those of the document itself.
    A pinned title whose section is gone is set `aside`, until a section starts there again.
    `divisions` are by the shape that each began with, and the present one is the last.
    """

    item: Item
    shape: str | None
    pins: Pins
    aside: tuple[PlacedTitle, ...]
    last_edit: str | None
    divisions: tuple[tuple[str | None, _Division], ...]
    proposals: WrittenTitles | None = None  # the latest from the user's own language model

    @classmethod
    def of(cls, item: Item) -> "Outline":
        edits: list[dict[str, Any]] = []
        for record in item.records(_LOG):
            edits = edits[:-1] if record.data.get("undo") else [*edits, record.data]
        shape, pins, aside = _first_shape(item), dict[NodePath, str](), tuple[PlacedTitle, ...]()
        began, divisions = shape, {shape: _Division(shape, {})}
        written = defaultdict[str | None, set[str]](set)
        for edit in edits:
            if "shape" in edit:
                shape, pins = edit["shape"], {}
                began = edit.get("division", shape if edit["name"] in (_ANEW, _RESTORED) else began)
            else:
                written[began].update(title for _, title in edit["pins"] if title)
            if "aside" in edit:
                aside = tuple(PlacedTitle(*row) for row in edit["aside"])
            pins |= {tuple(path): title for path, title in edit["pins"]}
            divisions.pop(began, None)
            own = {path: title for path, title in pins.items() if title in written[began]}
            divisions[began] = _Division(shape, own)
        kept = {path: title for path, title in pins.items() if title}
        asked = next(
            (WrittenTitles(*e["proposals"]) for e in edits[::-1] if "proposals" in e), None
        )
        last_edit = edits[-1]["name"] if edits else None
        return cls(item, shape, kept, aside, last_edit, tuple(divisions.items()), asked)

    @property
    def tree(self) -> Node:
        """Its titles are the author's, where there are any."""
        return _load(self.item, self.shape)

    @property
    def is_as_first_divided(self) -> bool:
        return self.shape == _first_shape(self.item)

    @property
    def finenesses(self) -> list[Fineness]:
        """Those that the text supports, which are known once it has been divided."""
        return [Fineness(*row) for row in json.loads(self.item.read(_FINENESSES) or "[]")]

    @property
    def fineness(self) -> int | None:
        """How many sections the text was divided into, before any were split or merged."""
        return _count(self.item, self.divisions[-1][0])

    def written_titles(self, path: NodePath | None = None) -> list[str]:
        """Every title ever pinned, even if undone, or those for one place. Newest first."""
        start = _starts(self.item, self.shape)[path] if path else None
        shapes, found = [_first_shape(self.item)], []
        for edit in (record.data for record in self.item.records(_LOG)):
            if edit.get("undo"):
                shapes = shapes[:-1] or shapes
                continue
            shapes.append(edit.get("shape", shapes[-1]))
            pins = {} if "shape" in edit else {tuple(own): title for own, title in edit["pins"]}
            found += [*edit.get("aside", ()), *_placed(self.item, shapes[-1], pins)]
        return list(
            dict.fromkeys(title for at, _, title in found[::-1] if title and start in (at, None))
        )

    def pin(self, titles: Pins, name: str) -> None:
        """A blank title frees its section. If another tab has moved the sections, titles follow."""
        tidy = {path: " ".join(title.split()) for path, title in titles.items()}
        with self.item.workspace.transaction():
            now, unplaced = Outline.of(self.item), list[PlacedTitle]()
            if now.shape != self.shape:
                tidy, unplaced = _assign_titles(
                    _placed(self.item, self.shape, tidy), self.item, now.shape
                )
            aside = [each for each in now.aside if each.title not in tidy.values()]
            aside += [each for each in unplaced if each.title]
            changed = {"aside": aside} if tuple(aside) != now.aside else {}
            self.item.append(_LOG, {"name": name, "pins": list(tidy.items()), **changed})
        if unplaced:
            raise InputError(
                "That section was just merged or moved in another tab. Your title is kept under "
                "“Set aside”."
            )

    @property
    def latest_proposals(self) -> WrittenTitles | None:
        """As `proposals`, with those that have come so far if the model is being asked."""
        return _arriving.get(self.item, self.proposals)

    def ask(self, model: LanguageModel, progress: Progress) -> WrittenTitles:
        """The answers are saved as one edit, even if stopped, so reopening sends nothing."""
        checks = TitleChecks(analyse(self.tree))
        lengths, show = (
            [None] * len(checks.analysis.sections),
            partial(setitem, _arriving, self.item),
        )
        try:
            found, _ = write_titles(checks, model, lengths, progress, on_titles=show)
            if not found.titles:
                cause = found.failure or f"{model.name} proposed no title"
                raise InputError(f"{cause}. The titles stay as they are.")
            show(found)
            return found
        finally:
            if so_far := _arriving.get(self.item):
                edit = {"name": f"the titles from {model.name}", "pins": [], "proposals": so_far}
                try:
                    self.item.append(_LOG, edit)
                finally:
                    del _arriving[self.item]

    def applied_to(self, contents: Contents, *proposals: WrittenTitles) -> Contents:
        """Generated contents, with the pins, and these `proposals` or else the saved ones."""
        found = [each for each in proposals or [self.proposals] if each and each.titles]
        contents = contents._with_proposals(*found) if found else contents
        return contents.with_pins(self.pins) if self.pins else contents

    def undo(self) -> None:
        with self.item.workspace.transaction():
            if Outline.of(self.item) != self:  # it would undo an edit that it has not seen
                raise _edited_elsewhere()
            self.item.append(_LOG, {"undo": True})

    def reshape(self, change: Callable[[Node], Node], name: str) -> None:
        """Move, split or merge sections. Headings and pins stay with the sections that had them."""
        old = self.tree
        paths = [path for path, _ in old.walk()]
        changed = change(old.with_titles({path: str(n) for n, path in enumerate(paths) if path}))
        moves = {paths[int(node.title)]: new for new, node in changed.walk() if new and node.title}
        tree = changed.with_titles({new: old.at(path).title for path, new in moves.items()})
        self._change_shape(self._save(tree), moves, name)

    def divide(self, segments: int | None, depth: int | None, progress: Progress) -> None:
        """Find the sections anew. A pin stays if a section still starts where its own did."""
        document = load_document(self.item)
        tree = segment(document, segments=segments, depth=depth, progress=progress)
        if not self.finenesses:
            supported = finenesses(document, progress=progress)
            self.item.write(_FINENESSES, json.dumps(supported).encode())
        if self.shape is None and not self.tree.children:
            self.item.write(_FIRST_SECTIONS, dump_node(tree).encode())
        else:
            self._change_shape(self._save(tree), {}, _ANEW)

    def choose_fineness(self, segments: int, progress: Progress) -> None:
        """Go back to these sections as they were left, or find them if they are new."""
        for began, left in reversed(self.divisions):
            if _count(self.item, began) == segments:
                name = "the change of fineness"
                return self._change_shape(left.shape, {}, name, left.pins, division=began)
        return self.divide(segments, None, progress)

    def restore(self) -> None:
        """Go back to the sections that the document had, or was first given."""
        self._change_shape(_first_shape(self.item), {}, _RESTORED)

    def _save(self, tree: Node) -> str:
        content = dump_node(tree).encode()
        filename = f"sections-{sha256(content).hexdigest()[:16]}.json"
        self.item.write(filename, content)
        return filename

    def _change_shape(
        self,
        shape: str | None,
        moves: Mapping[NodePath, NodePath],
        name: str,
        own: Pins | None = None,
        **more: str | None,
    ) -> None:
        """`moves` has the new paths of the sections that are known to live on.

        The shape's `own` titles go ahead of those that come from the present one.
        """
        for each in (self.shape, shape):
            _starts(self.item, each)  # now, as everyone waits for a transaction
        with self.item.workspace.transaction():
            now = Outline.of(self.item)
            if now.shape != self.shape:
                raise _edited_elsewhere()
            kept = {moves[path]: title for path, title in now.pins.items() if path in moves}
            others = {path: title for path, title in now.pins.items() if path not in moves}
            loose = [*_placed(self.item, now.shape, others), *now.aside]
            if own:
                kept |= own
                loose = [each for each in loose if each.title not in own.values()]
            pins, aside = _assign_titles(loose, self.item, shape, taken=kept)
            edit = {"name": name, "shape": shape, "pins": list((kept | pins).items()), **more}
            self.item.append(_LOG, edit | ({"aside": aside} if aside or now.aside else {}))


def _placed(item: Item, shape: str | None, pins: Pins) -> list[PlacedTitle]:
    return [PlacedTitle(_starts(item, shape)[path], len(path), pins[path]) for path in pins]


def _assign_titles(
    titles: Iterable[PlacedTitle], item: Item, shape: str | None, taken: Iterable[NodePath] = ()
) -> tuple[dict[NodePath, str], list[PlacedTitle]]:
    """Give each title a free section that starts where its own did. The rest are left over."""
    free, taken = defaultdict(list), set(taken)
    for path, start in _starts(item, shape).items():
        if path not in taken:
            free[start].append(path)
    pins, left = {}, []
    # A chapter starts with its first subsection, so the titles whose depth is there choose first.
    for each in sorted(titles, key=lambda each: each.depth not in map(len, free[each.start])):
        if paths := free[each.start]:
            nearest = paths.pop(min((abs(len(p) - each.depth), i) for i, p in enumerate(paths))[1])
            pins[nearest] = each.title
        else:
            left.append(each)
    return pins, left


def _count(item: Item, shape: str | None) -> int | None:
    """The number of top sections, or None for the document's own division."""
    return sum(len(path) == 1 for path in _starts(item, shape)) if shape else None


def _edited_elsewhere() -> InputError:
    return InputError("These contents were just edited in another tab. Try again.")


def _first_shape(item: Item) -> str | None:
    return _FIRST_SECTIONS if (item.folder / _FIRST_SECTIONS).exists() else None


@lru_cache(maxsize=8)
def _load(item: Item, shape: str | None) -> Node:
    if shape is None:
        return load_document(item)
    return load_node(item.require(shape).decode(errors="replace"), item.name)


@lru_cache(maxsize=256)
def _starts(item: Item, shape: str | None) -> Mapping[NodePath, int]:
    return section_starts(_load(item, shape), load_document(item))


def section_starts(tree: Node, document: Node) -> dict[NodePath, int]:
    """The characters before each section of `tree`, less white space and `document`'s headings.

    That measure is the same however the document is divided.
    """
    starts, total = {}, 0
    for path, node in tree.walk():
        starts[path] = total
        total += _size(node.text)
    del starts[()]
    if total == _size(document.full_text()):
        return starts
    # Dividing anew has made the headings lines of the text.
    headings, with_headings, without = [], 0, 0
    for path, node in document.walk():
        heading = _size(node.title) if path else 0
        headings.append((with_headings, heading, without))
        with_headings += heading + _size(node.text)
        without += _size(node.text)
    for path, start in starts.items():
        place, heading, before = headings[bisect_right(headings, start, key=lambda h: h[0]) - 1]
        starts[path] = before + max(start - place - heading, 0)
    return starts


def _size(text: str) -> int:
    return sum(map(len, text.split()))
