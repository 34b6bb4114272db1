"""Where each section starts, in a measure that is the same however the document is divided."""

from bisect import bisect_right

from core.toc import Node, NodePath


def section_starts(tree: Node, document: Node) -> dict[NodePath, int]:
    """The characters before each section of `tree`, less white space and `document`'s headings."""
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
