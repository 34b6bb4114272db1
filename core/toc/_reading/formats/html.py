"""Web pages: the main content, without navigation, scripts or anything hidden."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import defs

from core._errors import InputError
from core.toc._reading.blocks import (
    Block,
    Draft,
    File,
    broken_lines,
    code_block,
    one_line,
    word_set,
)
from core.toc._reading.formats.zipped_xml import Element

_BLOCKS = word_set(
    """address article aside blockquote body caption center dd details dir div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li main menu ol p pre section summary
    table tr ul h1 h2 h3 h4 h5 h6"""
)
_SET_OFF = word_set("li dd blockquote tr")
_SPACES = frozenset({"br", "td", "th"})
_LINE_BREAK = "\u2028"
_NEVER_TEXT = word_set(
    """head title script style noscript template svg nav iframe object audio video canvas button
    select textarea dialog annotation annotation-xml rt rp"""
)
ELEMENTS = _BLOCKS | _NEVER_TEXT | defs.tags | {"mark", "picture"}

_BOILERPLATE_ROLES = word_set("navigation banner contentinfo search menu menubar dialog doc-toc")
_BOILERPLATE_NAMES = word_set(
    """toc table-of-contents toctree-wrapper list-of-tables list-of-figures list-of-examples nav
    navbar navigation navheader navfooter navbox nav-panel menu breadcrumb breadcrumbs
    sphinxsidebar headerlink header-anchor hash-link mw-editsection skip-link sr-only
    visually-hidden screen-reader-text pagenum x-ebookmaker-pageno pg-boilerplate cookie-banner"""
)
_AROUND_THE_CONTENT = frozenset({"header", "footer", "aside", "sidebar", "comments", "related"})
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_ASIDE_TAGS = ("blockquote", "aside", "figure")
_ASIDE_CLASSES = word_set(
    """note tip warning caution important admonition callout sidebar author authorgroup corpauthor
    byline subtitle"""
)
_ALL_LINKS = 0.85  # of the text
_LONGEST_PAGE_NUMBER = 12  # characters
_PERMALINK_SIGNS = "¶§#🔗 "


def read(file: File) -> Draft:
    text, name = file.text, file.name
    page = parse_html(text, name)
    content = main_content(page)
    hide_lists_of_links(content)
    return Draft(list(element_blocks(content)), one_line(page.findtext(".//title", "")))


def fragment_blocks(text: str, name: str) -> list[Block]:
    return list(element_blocks(parse_html(text, name)))


def parse_html(text: str, name: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # In XHTML an empty <title/> is closed, while in HTML it would swallow the page.
    closed = re.sub(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", "", text)
    page = etree.fromstring(closed.encode(errors="replace"), parser) if closed.strip() else None
    if any("depth" in entry.message for entry in parser.error_log):  # the parser stopped there
        raise InputError(f"{name} nests its elements too deeply. Save it again from a browser.")
    return etree.Element("html") if page is None else page


def main_content(page: Element) -> Element:
    """The page's one main element or article; failing those, the page less what surrounds it."""
    whole = _length(page)
    for query, least in (("//main | //*[@role='main']", 0), ("//article", whole / 2)):
        found = [e for e in page.xpath(query) if not _is_boilerplate(e)]
        largest = max(found, key=_length, default=None)
        others = [e for e in found if largest not in (e, *e.iterancestors())]
        if largest is not None and _length(largest) > max(least, 4 * sum(map(_length, others))):
            return largest
    titles = page.findall(".//h1")
    # A header with the page's only h1 holds its title. With several, the header's is the site's.
    holds_the_title = set(titles[0].iterancestors() if len(titles) == 1 else ())
    for element in page.xpath("//*[not(ancestor::article or ancestor::section)]"):
        around = (_names(element) | {element.tag}) & _AROUND_THE_CONTENT
        if around and 2 * _length(element) < whole and element not in holds_the_title:
            element.set("hidden", "")
    return page


def hide_lists_of_links(root: Element) -> None:
    """A list that is all links to the page's own places is its contents, however it is named.

    So are lines that are links to other pages of the book, on a page that has little else.
    """
    for listing in root.xpath(".//ul[not(ancestor::li)] | .//ol[not(ancestor::li)] | .//dl"):
        links = listing.xpath(".//a[starts-with(@href, '#')]")
        if len(links) > 2 and sum(map(_length, links)) > _ALL_LINKS * _length(listing):
            listing.set("hidden", "")
    links = root.xpath(".//a[@href and not(contains(@href, ':'))][normalize-space()]")
    if len(links) > 9 and sum(map(_length, links)) > _ALL_LINKS * _length(root):
        for link in links:
            link.set("hidden", "")


def element_blocks(root: Element, marks: dict[str, list[Block]] | None = None) -> Iterator[Block]:
    """The headings and paragraphs in `root`. `marks` are blocks to put before elements, by id."""
    pieces: list[str] = []

    def paragraph() -> Block:
        text = "".join(pieces).replace("\n", " ").replace(_LINE_BREAK, "\n")
        pieces.clear()
        return Block(one_line(text), lines=broken_lines(text), set_off=depth > 0)

    whole, depth = _length(root), 0
    asides = _in_asides(root, whole)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if marks and event == "start" and (due := _take_marks(element, marks)):
            yield from (paragraph(), *due)
        if element.tag in _BLOCKS or _is_second_break(element):
            yield paragraph()
        elif element.tag in _SPACES:
            pieces.append(_LINE_BREAK if element.tag == "br" else " ")
        if element.tag in _SET_OFF:
            depth += 1 if event == "start" else -1
        if event == "end":
            pieces.append("" if element is root else element.tail or "")
        elif _is_boilerplate(element) and not _is_misnamed(element, whole):
            walk.skip_subtree()
        elif (block := _whole_block(element, asides)) is not None:
            yield from (paragraph(), block)
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    yield paragraph()


def _take_marks(element: Element, marks: dict[str, list[Block]]) -> list[Block]:
    is_whole = element.tag == "p" or _heading_level(element) or _is_boilerplate(element)
    inside = element.iter() if is_whole else [element]
    names = (e.get(key) for e in inside for key in ("id", "name"))
    return [block for name in names for block in marks.pop(name, ())]


def _whole_block(element: Element, asides: set[Element]) -> Block | None:
    if element.tag == "pre":
        return code_block(_text(element, "\n"))
    level = _heading_level(element)
    if level is None or element.find(".//p") is not None:  # a heading that was never closed
        return None
    return Block(label_of(element), level=None if element in asides else level)


def label_of(element: Element) -> str:
    """The words of a heading or a link. One that is a picture has them in its alt text."""
    return one_line(_text(element, " ")) or one_line(" ".join(element.xpath(".//img/@alt")))


def _in_asides(root: Element, whole: int) -> set[Element]:
    """All that is in a quotation, a note or a byline. Most of a page is never one."""
    asides = (
        element
        for element in root.iter()
        if element.tag in _ASIDE_TAGS
        or (
            _ASIDE_CLASSES.intersection(element.get("class", "").split())
            and 2 * _length(element) < whole
        )
    )
    return {inner for aside in asides for inner in aside.iter()}


def _heading_level(element: Element) -> int | None:
    if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
        return int(element.tag[1])
    if element.get("role") == "heading":
        level = element.get("aria-level", "")
        return int(level) if level.isdecimal() and len(level) < 3 else 2
    return None


def _text(root: Element, line_break: str) -> str:
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            pieces.append("" if element is root else element.tail or "")
        elif _is_boilerplate(element):
            walk.skip_subtree()
        else:
            pieces.append(line_break if element.tag == "br" else element.text or "")
    return "".join(pieces)


def _is_boilerplate(element: Element) -> bool:
    if element.tag in _NEVER_TEXT:
        return True
    if element.tag == "a" and element.text and not element.text.strip(_PERMALINK_SIGNS):
        return len(element) == 0 and bool(element.text.strip())
    if _is_page_break(element):
        return _length(element) <= _LONGEST_PAGE_NUMBER  # some wrap the page's first words
    return len(element.attrib) > 0 and bool(
        element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or element.get("role") in _BOILERPLATE_ROLES
        or _HIDDEN.search(element.get("style", ""))
        or (_names(element) & _BOILERPLATE_NAMES and not _is_section(element))
    )


def _is_page_break(element: Element) -> bool:
    kinds = f"{element.get('epub:type', '')} {element.get('role', '')}"
    return "pagebreak" in kinds or element.get("class") in ("pagebreak", "page-break", "pageno")


def _is_section(element: Element) -> bool:
    """Generators name a section after its heading, and a heading may well be "Navigation"."""
    classes = set(element.get("class", "").lower().split())
    is_section = "section" in (element.tag, *classes) or _heading_level(element) is not None
    return is_section and not classes & _BOILERPLATE_NAMES


def _is_misnamed(element: Element, whole: int) -> bool:
    """Most of a page's prose is its content, even in `<body class="nav">`."""
    if element.tag in _NEVER_TEXT:
        return False
    length = _length(element)
    return 2 * length > whole and 2 * sum(map(_length, element.iter("a"))) < length


def _is_second_break(element: Element) -> bool:
    before = element.getprevious() if element.tag == "br" else None
    return before is not None and before.tag == "br" and not (before.tail or "").strip()


def _names(element: Element) -> set[str]:
    return set(f"{element.get('class', '')} {element.get('id', '')}".lower().split())


def _length(element: Element) -> int:
    texts = element.xpath(".//text()[not(parent::script or parent::style)]", smart_strings=False)
    return sum(len(text.strip()) for text in texts)
