"""The formatting that a Word paragraph or run has, or inherits from its styles."""

import re
from typing import NamedTuple
from zipfile import ZipFile

from core.toc._reading.formats.zipped_xml import Element, attribute, read_part

BODY_LEVEL = 9  # Word's outline level for text that is no heading

_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_OFF = ("0", "false", "off")
_LONGEST_LINEAGE = 20


class Look(NamedTuple):
    style: str = ""
    level: int = BODY_LEVEL
    size: float = 10.0
    bold: bool = False
    hidden: bool = False


class Styles:
    def __init__(self, archive: ZipFile) -> None:
        self._styles: dict[str, Element] = {}
        self._looks: dict[str, Look] = {}
        self._base, self._default = Look(), ""
        if "word/styles.xml" in archive.namelist():
            part = read_part(archive, "word/styles.xml")
            self._styles = {attribute(style, "styleId"): style for style in part.iter("{*}style")}
            self._base = _with_type(Look(), part.find(".//{*}rPrDefault/{*}rPr"))
        for identifier, style in self._styles.items():
            is_default = attribute(style, "default") in ("1", "true")
            if is_default and attribute(style, "type") == "paragraph":
                self._default = identifier

    def of_paragraph(self, paragraph: Element) -> Look:
        identifier = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") or self._default
        if identifier not in self._looks:
            look = self._base
            for style in self._lineage(identifier) or self._lineage(self._default):
                look = _named(look, attribute(style.find("{*}name"), "val"))
                look = _with_type(_with_level(look, style), style.find("{*}rPr"))
            self._looks[identifier] = (
                look if identifier in self._styles else _named(look, identifier)
            )
        return _with_level(self._looks[identifier], paragraph)

    def of_run(self, run: Element, look: Look) -> Look:
        """`look` is that of its paragraph."""
        if (properties := run.find("{*}rPr")) is None:
            return look
        for style in self._lineage(attribute(properties.find("{*}rStyle"), "val")):
            look = _with_type(look, style.find("{*}rPr"))
        return _with_type(look, properties)

    def _lineage(self, identifier: str) -> list[Element]:
        """The style, after those that it is based on."""
        lineage: list[Element] = []
        while identifier and identifier in self._styles and len(lineage) < _LONGEST_LINEAGE:
            lineage.insert(0, self._styles[identifier])
            identifier = attribute(lineage[0].find("{*}basedOn"), "val")
        return lineage


def _named(look: Look, style: str) -> Look:
    """Word stores its own styles' names in English, whatever language it shows them in."""
    heading = _HEADING_STYLE.fullmatch(style.lower())
    return look._replace(style=style.lower(), level=int(heading[1]) - 1 if heading else look.level)


def _with_level(look: Look, element: Element) -> Look:
    level = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return look._replace(level=int(level)) if level.isdecimal() else look


def _with_type(look: Look, properties: Element | None) -> Look:
    if properties is None:
        return look
    half_points = attribute(properties.find("{*}sz"), "val")
    return look._replace(
        size=int(half_points[:4]) / 2 if half_points.isdecimal() else look.size,
        bold=_is_on(properties.find("{*}b"), look.bold),
        hidden=_is_on(properties.find("{*}vanish"), look.hidden),
    )


def _is_on(switch: Element | None, inherited: bool) -> bool:
    return inherited if switch is None else attribute(switch, "val") not in _OFF
