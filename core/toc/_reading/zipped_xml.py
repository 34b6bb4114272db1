"""The XML parts of DOCX and EPUB files."""

from typing import Any
from zipfile import ZipFile

from lxml import etree

Element = Any  # lxml's stubs leave out too much to be of use


def read_part(archive: ZipFile, member: str) -> Element:
    """No entity is expanded, so a part cannot name a file or an address to be read."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(archive.read(member).lstrip(), parser)


def attribute(element: Element | None, name: str) -> str:
    """The value of an attribute in any namespace, or nothing."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")
