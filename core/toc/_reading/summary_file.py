"""The nested list of chapters that mdBook, GitBook and Docsify keep beside them."""

import posixpath
from dataclasses import dataclass, field
from urllib.parse import unquote

from core.toc._reading.formats.markdown import events


@dataclass
class Entry:
    """A part, or a chapter that is not yet written, has no `file`."""

    label: str = ""
    file: str = ""
    children: list["Entry"] = field(default_factory=list)


def read_summary(text: str) -> list[Entry]:
    """A heading opens a part, which ends at a rule or a link outside the list."""
    root = Entry()
    above = [root]  # the root, a part if one is open, and the open items
    items, part, labelled = 0, None, None
    for kind, tag, value in events(text):
        if kind == "Rule" or (kind == "Start" and tag in ("Heading", "Link") and not items):
            part = None
        if kind == "Start" and (tag == "Item" or (tag in ("Heading", "Link") and not items)):
            labelled = Entry()
            is_title = tag == "Heading" and not root.children and not root.label
            if is_title:
                labelled = root
            else:
                (above[-1] if items else part or root).children.append(labelled)
            part = labelled if tag == "Heading" and not is_title else part
        if tag == "Item":
            items += 1 if kind == "Start" else -1
            above = [*above, labelled] if kind == "Start" and labelled else above[:-1]
        elif kind == "Start" and tag == "Link" and labelled and not labelled.file:
            file = unquote(value["dest_url"].partition("#")[0])
            labelled.file = posixpath.normpath(file).lstrip("/") if file else ""
        elif kind in ("Text", "Code") and labelled:
            labelled.label += value
        elif kind == "End" and tag in ("Link", "Heading"):
            labelled = None
    return root.children
