"""The local writer's titles for a document, saved as each comes, and the offer of its download."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from core._progress import Progress
from core.text.languages import ENGLISH
from core.toc._document.analysis import analyse
from core.toc._methods.checks import TitleChecks
from core.toc._methods.writer import WrittenTitles, write_titles
from core.toc._methods.writer.local import MODEL, find_writer, writer_state
from core.workspace.items import Item
from core.workspace.outlines import Outline

GIGABYTES = MODEL.megabytes / 1000

_FILE, _VERSION = "written-titles.json", 1


def written_titles(item: Item) -> WrittenTitles:
    """The owner's, and a reader's own. A file that cannot be read is written again."""
    titles: dict[str, list[str]] = {}
    for name in dict.fromkeys([item.personal(_FILE), _FILE]):
        with suppress(ValueError, KeyError, TypeError):
            saved = json.loads(item.read(name) or "")
            titles |= saved["titles"] if saved["version"] == _VERSION else {}
    return WrittenTitles("", titles, None)


def write_titles_of(outline: Outline, progress: Progress) -> list[str]:
    """For the sections that have none yet. If it cannot, the warning says why."""
    item, checks = outline.item, TitleChecks(analyse(outline.tree))

    def save(so_far: WrittenTitles) -> None:
        titles = {**written_titles(item).titles, **so_far.titles}  # another tab may write too
        item.write(
            item.personal(_FILE), json.dumps({"version": _VERSION, "titles": titles}).encode()
        )

    lengths = [None] * len(checks.analysis.sections)
    return write_titles(checks, None, lengths, progress, written_titles(item).titles, save)[1]


def writer_offer() -> Literal["off", "here", "new", "declined"]:
    """The last two need a download, and say whether it was refused before on this computer."""
    state = writer_state()
    return state if state != "absent" else "declined" if _refusal().exists() else "new"


def download_writer(progress: Progress) -> list[str]:
    """If it fails, the warning says why."""
    return find_writer(ENGLISH, progress)[1]


def decline_writer() -> None:
    with suppress(OSError):  # at worst the question is asked again
        _refusal().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _refusal().touch()


def _refusal() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("gistbench") / "title-writer-declined"
