"""From a flat run of headings and paragraphs to a tree."""

import re
from dataclasses import dataclass, field, replace

from core._files import DEEPEST_TREE
from core.toc._document.node_json import too_deep
from core.toc._document.tree import Anchor, Node
from core.toc._reading.blocks import Block, Draft
from core.toc._reading.heading_text import find_label, heading_key

_LONGEST_PREAMBLE = 60  # words above a document's title: a byline or a row of badges
_LONGEST_TITLE_PAGE = 400  # words
_FRONT_MATTER = re.compile(
    r"(?:front )?cover|half ?title(?: page)?|title(?: ?page)?|copyright(?: page)?"
    r"|imprint|dedication"
)
_LABELS = ("cover", "front cover", "title page", "titlepage")  # of an e-book's pages: never printed


@dataclass
class _Section:
    heading: Block
    paragraphs: list[Block] = field(default_factory=list)
    children: list["_Section"] = field(default_factory=list)


def build_tree(draft: Draft, name: str, headings: bool) -> Node:
    blocks = _with_positions([block for block in draft.blocks if block.text])
    root = _Section(Block(draft.title))
    if headings:
        _nest(blocks, root, name)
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


def _nest(blocks: list[Block], root: _Section, name: str) -> None:
    """Each heading goes under the last one of a higher level, so skipped levels leave no gaps."""
    open_sections, levels = [root], list[int]()
    for block in blocks:
        if block.level is None:
            open_sections[-1].paragraphs.append(block)
            continue
        while levels and levels[-1] >= block.level:
            if levels[-1] == block.level and _subdivides(block, open_sections[-1].heading):
                break
            levels.pop()
            open_sections.pop()
        if len(levels) == DEEPEST_TREE:
            raise too_deep(name)
        section = _Section(block)
        open_sections[-1].children.append(section)
        open_sections.append(section)
        levels.append(block.level)


def _subdivides(block: Block, above: Block) -> bool:
    """Whether it is numbered as 2.1.3 is under 2.1, though the format ran out of levels."""
    own, other = find_label(block.text), find_label(above.text)
    return own is not None and other is not None and own.numbers[:-1] == other.numbers != ()


def _under_its_title(root: _Section) -> _Section:
    """A title page, or a lone heading above all the others, is no section."""
    has_title_page = False
    while len(root.children) > 1 and _is_front_matter(root.children[0], root.heading.text):
        front = root.children[0]
        has_title_page |= heading_key(front.heading.text) == heading_key(root.heading.text)
        is_label = (
            heading_key(front.heading.text) in _LABELS or front.heading.text == root.heading.text
        )
        root.paragraphs += [] if is_label else [replace(front.heading, level=None)]
        root.paragraphs += front.paragraphs
        root.children[:1] = front.children
    if len(root.children) != 1:
        return root
    [only] = root.children
    is_title = heading_key(only.heading.text) == heading_key(root.heading.text)
    if not is_title and (has_title_page or _words(root) > _LONGEST_PREAMBLE):
        return root
    return _Section(Block(only.heading.text), root.paragraphs + only.paragraphs, only.children)


def _is_front_matter(section: _Section, title: str) -> bool:
    key = heading_key(section.heading.text)
    is_named_so = key == heading_key(title) != "" or _FRONT_MATTER.fullmatch(key) is not None
    is_numbered = find_label(section.heading.text) is not None
    return is_named_so and not is_numbered and _words(section) <= _LONGEST_TITLE_PAGE


def _words(section: _Section) -> int:
    return sum(len(paragraph.text.split()) for paragraph in section.paragraphs)


def _node(section: _Section) -> Node:
    pieces: list[str] = []
    anchors: list[Anchor] = []
    offset = 0
    for block in section.paragraphs:
        separator = _separator(block) if pieces else ""
        offset += len(separator)
        last = anchors[-1] if anchors else Anchor(0)
        own = Anchor(offset, block.page, block.time, block.end_time, block.speaker, block.set_off)
        if own.time is not None or own != last._replace(offset=offset, time=None, end_time=None):
            anchors.append(own)
        for count, edge in enumerate(block.set_off_edges):
            anchors.append(own._replace(offset=offset + edge, set_off=count % 2 == 0))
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
