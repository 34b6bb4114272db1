"""From a flat run of headings and paragraphs to a tree."""

from dataclasses import dataclass, field, replace

from core._limits import DEEPEST_TREE
from core.toc._node_json import too_deep
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.printed_contents import without_printed_contents
from core.toc._tree import Anchor, Node

_LONGEST_PREAMBLE = 60  # words above a document's title: a byline or a row of badges
_FRONT_MATTER = (
    "cover",
    "front cover",
    "half title",
    "title page",
    "titlepage",
    "copyright",
    "copyright page",
    "imprint",
    "dedication",
)


@dataclass
class _Section:
    heading: Block
    paragraphs: list[Block] = field(default_factory=list)
    children: list["_Section"] = field(default_factory=list)


def build_tree(draft: Draft, name: str, headings: bool) -> Node:
    blocks = _with_positions([block for block in draft.blocks if block.text])
    root = _Section(Block(draft.title))
    if headings:
        _nest(_without_front_headings(without_printed_contents(blocks)), root, name)
        root = _under_its_title(root)
    else:
        root.paragraphs = blocks
    return replace(_node(root), warnings=tuple(draft.warnings))


def _separator(block: Block) -> str:
    return " " if block.continues else "\n\n"


def _with_positions(blocks: list[Block]) -> list[Block]:
    placed: list[Block] = []
    end = 0
    for block in blocks:
        start = end + len(_separator(block)) if placed else 0
        placed.append(replace(block, position=start) if block.position is None else block)
        end = start + len(block.text)
    return placed


def _without_front_headings(blocks: list[Block]) -> list[Block]:
    """A cover or a copyright page before the first real section is no section itself."""
    kept = []
    for index, block in enumerate(blocks):
        if block.level is None:
            kept.append(block)
        elif block.text.lower() not in _FRONT_MATTER:
            return kept + blocks[index:]
    return kept


def _nest(blocks: list[Block], root: _Section, name: str) -> None:
    """Each heading goes under the last one of a higher level, so skipped levels leave no gaps."""
    open_sections, levels = [root], list[int]()
    for block in blocks:
        if block.level is None:
            open_sections[-1].paragraphs.append(block)
            continue
        while levels and levels[-1] >= block.level:
            levels.pop()
            open_sections.pop()
        if len(levels) == DEEPEST_TREE:
            raise too_deep(name)
        section = _Section(block)
        open_sections[-1].children.append(section)
        open_sections.append(section)
        levels.append(block.level)


def _under_its_title(root: _Section) -> _Section:
    """A lone heading above all the others is the document's title, not its one chapter."""
    preamble = sum(len(paragraph.text.split()) for paragraph in root.paragraphs)
    if len(root.children) != 1 or preamble > _LONGEST_PREAMBLE:
        return root
    [only] = root.children
    return _Section(Block(only.heading.text), root.paragraphs + only.paragraphs, only.children)


def _node(section: _Section) -> Node:
    pieces: list[str] = []
    anchors: list[Anchor] = []
    offset = 0
    for block in section.paragraphs:
        separator = _separator(block) if pieces else ""
        offset += len(separator)
        if block.time is not None or block.page != (anchors[-1].page if anchors else None):
            anchors.append(Anchor(offset, block.page, block.time, block.end_time))
        pieces += separator, block.text
        offset += len(block.text)
    is_root = section.heading.level is None
    start = section.paragraphs[0] if is_root and section.paragraphs else section.heading
    return Node(
        title=section.heading.text,
        text="".join(pieces),
        children=tuple(map(_node, section.children)),
        page=start.page,
        time=start.time,
        position=start.position,
        _anchors=tuple(anchors),
    )
