"""What every export calls a section."""

from core.toc._document.tree import CONTROL, Node, NodePath, section_number


def title_of(path: NodePath, node: Node) -> str:
    """The title, or the section's number where it has none."""
    title = " ".join(CONTROL.sub("", node.title).split())
    if any(map(str.isalnum, title)):
        return title
    return f"Section {section_number(path)} {title}".rstrip() if path else "Contents"
