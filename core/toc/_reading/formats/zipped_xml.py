"""The XML parts of DOCX and EPUB files."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile, ZipFile

from lxml import etree

from core._errors import InputError
from core._files import LARGEST_FILE, MEGABYTE, open_zip
from core.toc._reading.blocks import File

Element = Any  # lxml's stubs leave out too much to be of use

_DAMAGE = (BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, EOFError, ValueError)


@contextmanager
def unzipped(file: File) -> Iterator[ZipFile]:
    """Damage that shows only while its parts are read is refused too."""
    try:
        archive = open_zip(file.content, file.name)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(f"{file.name} is encrypted. Save a copy without the password.")
        parts = (m for m in archive.infolist() if m.filename.lower().endswith(("ml", "htm")))
        if sum(member.file_size for member in parts) > LARGEST_FILE:
            raise InputError(
                f"{file.name} unpacks to more than {LARGEST_FILE // MEGABYTE} MB of markup. "
                "Split it into parts."
            )
        yield archive
    except InputError:
        raise
    except (*_DAMAGE, NotImplementedError) as error:
        raise InputError(f"{file.name} is damaged. Fetch or save it again.") from error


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
