"""EPUB 2 and 3: the book's own list of contents first, and the headings that it omits below."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from core._errors import InputError
from core.text.decoding import decode
from core.toc._reading.blocks import Block, Draft, File, one_line
from core.toc._reading.formats.html import element_blocks, hide_lists_of_links, label_of, parse_html
from core.toc._reading.formats.zipped_xml import Element, attribute, read_part, unzipped
from core.toc._reading.heading_text import find_label, heading_key, spelled_out_in

_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_LICENCE = re.compile(r"project gutenberg\W* licen[cs]e", re.IGNORECASE)  # its text is left out too
_WORD = re.compile(r"[^\W_]+")
_UNLISTED = 1000  # added to the level of a heading that the list of contents omits


class _Entry(NamedTuple):
    member: str
    fragment: str
    heading: Block


def read(file: File) -> Draft:
    with unzipped(file) as archive:
        return _book(archive, file.name, file.headings)


def _book(archive: ZipFile, name: str, headings: bool) -> Draft:
    path = attribute(read_part(archive, _CONTAINER).find(".//{*}rootfile"), "full-path")
    package = read_part(archive, path)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = [items.get(ref.get("idref")) for ref in package.iterfind("{*}spine/{*}itemref")]
    pages = [item for item in spine if "html" in attribute(item, "media-type")]
    members = list(dict.fromkeys(_member(path, attribute(item, "href")) for item in pages))
    _refuse_protected(archive, members, name)
    entries: dict[str, list[_Entry]] = {member: [] for member in members}
    for entry in _listed_contents(archive, path, list(items.values()), name) if headings else ():
        entries.get(entry.member, []).append(entry)
    present = set(archive.namelist())
    blocks: list[Block] = []
    for member in filter(present.__contains__, members):
        blocks += _page_blocks(_page(archive, member, name), entries[member])
    warnings = [f"{name} lacks its part {member}." for member in members if member not in present]
    return Draft(_without_repeats(blocks), one_line(package.findtext(".//{*}title", "")), warnings)


def _member(base: str, link: str) -> str:
    file = unquote(link.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), file)) if file else base


def _refuse_protected(archive: ZipFile, members: list[str], name: str) -> None:
    """Fonts may be encrypted in any book. Its text is only under DRM."""
    if _ENCRYPTION in archive.namelist():
        references = read_part(archive, _ENCRYPTION).iter("{*}CipherReference")
        if {_member("", reference.get("URI", "")) for reference in references} & set(members):
            raise InputError(f"{name} is encrypted (DRM). Ask its publisher for an open copy.")


def _page(archive: ZipFile, member: str, name: str) -> Element:
    text, _ = decode(archive.read(member), f"{member} in {name}")
    return parse_html(text, name)


def _listed_contents(archive: ZipFile, path: str, items: list[Element], name: str) -> list[_Entry]:
    """One entry, such as "Start", is no list."""
    present = set(archive.namelist())
    for item in items:
        member = _member(path, item.get("href", ""))
        if member not in present:
            continue
        if "nav" in item.get("properties", "").split():
            links = _nav_links(_page(archive, member, name))
        elif item.get("media-type") == "application/x-dtbncx+xml":
            links = _ncx_links(read_part(archive, member))
        else:
            continue
        entries = [_Entry(_member(member, to), unquote(to.partition("#")[2]), h) for to, h in links]
        entries = [entry for entry in entries if entry.heading.text]
        entries = [entry for entry in entries if not _LICENCE.search(entry.heading.text)]
        if len(entries) > 1:
            return entries
    return []


def _nav_links(page: Element) -> Iterator[tuple[str, Block]]:
    for item in page.xpath("(//nav[contains(@*[name()='epub:type'], 'toc')])[1]//li"):
        # An entry that only groups others starts where the first of them does.
        link, depth = item.find(".//a"), int(item.xpath("count(ancestor::li)"))
        if link is not None:
            yield (
                link.get("href", ""),
                Block(label_of(item[0]) or one_line(item[0].get("title", "")), depth),
            )


def _ncx_links(contents: Element) -> Iterator[tuple[str, Block]]:
    for point in contents.iter("{*}navPoint"):
        depth = len(list(point.iterancestors("{*}navPoint")))
        title = one_line(point.findtext("{*}navLabel/{*}text", ""))
        yield attribute(point.find("{*}content"), "src"), Block(title, depth)


def _page_blocks(page: Element, entries: list[_Entry]) -> Iterator[Block]:
    hide_lists_of_links(page)
    targets = set(page.xpath("//body//@id | //a/@name"))
    marks: dict[str, list[Block]] = {}
    for entry in _distinct(entries):
        # A link to a place that does not exist opens its page at the top.
        if entry.fragment in targets or not marks:
            target = entry.fragment if entry.fragment in targets else ""
            marks.setdefault(target, []).append(entry.heading)
    yield from marks.pop("", [])
    listed = {id(heading) for headings in marks.values() for heading in headings}
    for block in element_blocks(page, marks):
        if block.level is not None and id(block) not in listed:
            block = replace(block, level=block.level + _UNLISTED)
        if block.text:
            yield block


def _distinct(entries: list[_Entry]) -> Iterator[_Entry]:
    """Some programs list a section again as its own first child."""
    for _, same in groupby(entries, key=lambda entry: (entry.fragment, entry.heading.text)):
        yield next(same)


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """Drop the heading in the text that an entry of the list of contents stands for."""
    dropped: set[int] = set()
    for index, block in enumerate(blocks):
        if block.level is None or block.level >= _UNLISTED:
            continue
        after = list(takewhile(_is_from_the_text, blocks[index + 1 : index + 4]))
        count = spelled_out_in(block.text, [b.text for b in after])
        if not count and after and after[0].level is not None:
            # The list words it differently: "Chapter 1" there, and its name here.
            blocks[index] = replace(block, text=_fuller(block.text, after[0].text))
            blocks[index + 1] = replace(after[0], level=None)
            count = int(
                heading_key(after[0].text) in " ".join(_WORD.findall(blocks[index].text.casefold()))
            )
        dropped.update(range(index + 1, index + 1 + count))
    return [block for index, block in enumerate(blocks) if index not in dropped]


def _is_from_the_text(block: Block) -> bool:
    return block.level is None or block.level >= _UNLISTED


def _fuller(listed: str, printed: str) -> str:
    label = find_label(listed)
    return (
        f"{listed}. {printed}" if label and not label.title and not find_label(printed) else listed
    )
