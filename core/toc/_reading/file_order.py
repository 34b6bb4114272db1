"""The order in which a folder's files are read."""

import re
from pathlib import Path

from core._limits import MEGABYTE

_OPENING_FILES = ("index", "readme", "_index", "main")
_LISTS = ("toc", "contents", *_OPENING_FILES)
_LINKING_SUFFIXES = (".md", ".html", ".htm", ".xhtml", ".rst", ".tex", ".txt")
# A link in Markdown or HTML, a LaTeX input, or a line of a Sphinx toctree.
_MENTION = re.compile(
    r"""(?:\]\(|<a [^<>]*?href=["']|\\in(?:put|clude)\{|^[ \t]+(?=[\w./-]+$))(?:\./)?([\w.-]+)""",
    re.MULTILINE,
)


def in_reading_order(entries: list[Path]) -> list[Path]:
    """As the folder's own index lists them, if it lists most. Else by name, with 2 before 10."""
    by_name = sorted(entries, key=_natural)
    stems = {_stem(entry.name) for entry in entries if entry.suffix.lower() in _LINKING_SUFFIXES}
    places: dict[str, int] = {}
    for entry in by_name:
        if _stem(entry.name) in _LISTS and entry.suffix.lower() in _LINKING_SUFFIXES:
            mentions = _mentions(entry)
            if 2 * len(stems & mentions.keys()) >= len(stems) > 1 and len(mentions) > len(places):
                places = mentions
    return sorted(
        by_name,
        key=lambda entry: (
            _stem(entry.name) not in _OPENING_FILES,
            places.get(_stem(entry.name), len(places)),
        ),
    )


def _stem(name: str) -> str:
    return name.lower().partition(".")[0]


def _natural(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", path.stem.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], path.name


def _mentions(index: Path) -> dict[str, int]:
    """The place of each name in the index. The names are only compared, never opened."""
    if index.is_symlink() or not index.is_file():
        return {}
    with index.open(encoding="utf-8", errors="replace") as file:
        names = dict.fromkeys(map(_stem, _MENTION.findall(file.read(MEGABYTE))))
    return {name: place for place, name in enumerate(names)}
