"""A generated table of contents, with the choices behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from core._errors import InputError, notes_as_html
from core.toc._document.analysis import Section, analyse
from core.toc._document.tree import Node, NodePath, section_number
from core.toc._methods.base import Proposal
from core.toc._methods.checks import TitleChecks
from core.toc._methods.writer import WrittenTitles
from core.toc._search import (
    AVERAGE_CANDIDATE,
    LACKING,
    LOCAL_SCORE,
    Candidate,
    Lattice,
    Reason,
    subject_of,
)

if TYPE_CHECKING:
    import pandas as pd


class Contents:
    """What `generate` returns. A path names a section: `(1, 0)` is the second chapter's first.

    `tree` is the document with its new titles, `method` the method that made them, and `pinned`
    the titles that the user fixed.
    """

    def __init__(
        self,
        document: Node,
        method: str,
        sections: Sequence[Section],
        proposal: Proposal,
        pinned: Mapping[NodePath, str],
        warnings: Sequence[str] = (),
    ) -> None:
        self._sections, self._proposal = sections, proposal
        self._places = {section.path: index for index, section in enumerate(sections) if index}
        self._offered = list(proposal.candidates)
        for path, place in self._places.items():
            if not self._offered[place]:
                self._offered[place] = [Candidate(f"Section {section_number(path)}")]
        self.method = method
        self.warnings = tuple(dict.fromkeys([*warnings, *proposal.warnings]))
        self.pinned: Mapping[NodePath, str] = MappingProxyType(
            {tuple(path): _one_line(title) for path, title in pinned.items()}
        )
        pins = {self._place(path): Candidate(title) for path, title in self.pinned.items()}
        self._lattice, self._choices = None, [0] * len(sections)
        if proposal.scorer is not None:
            self._lattice = Lattice(sections, self._offered, proposal.scorer, pins)
            self._choices = self._lattice.search()
        titles = {path: self._offered[i][self._choices[i]].text for path, i in self._places.items()}
        self.tree = replace(document.with_titles({**titles, **self.pinned}), warnings=self.warnings)

    def pin(self, path: NodePath, title: str | None) -> "Contents":
        """New contents with this title fixed, or with None freed, and the rest chosen around it."""
        self._place(path)
        pinned = {other: text for other, text in self.pinned.items() if other != tuple(path)}
        if title is not None:
            pinned[tuple(path)] = title
        return self.with_pins(pinned)

    def with_pins(self, pinned: Mapping[NodePath, str]) -> "Contents":
        """New contents in which just these titles are fixed."""
        return Contents(
            self.tree, self.method, self._sections, self._proposal, pinned, self.warnings
        )

    def _with_proposals(self, *proposals: WrittenTitles) -> "Contents":
        """As `generate` with language models, from their earlier answers. The last is preferred."""
        proposal = self._proposal
        for each in proposals:
            proposal = each.added_to(proposal, self._checks, [None] * len(self._sections))
        return Contents(
            self.tree, self.method, self._sections, proposal, self.pinned, self.warnings
        )

    @cached_property
    def _checks(self) -> TitleChecks:
        return TitleChecks(analyse(self.tree))

    def alternatives(self, path: NodePath) -> "pd.DataFrame":
        """A section's candidates, best first: `title`, its local `score`, and whether `chosen`.

        A `rewording` differs from the title, or from a better candidate, only in small words or
        endings. `origin` names the model that proposed it, and is empty for Gistbench's own.
        """
        import pandas as pd

        offered, title = self._offered[self._place(path)], self.tree.at(path).title
        rows, subjects = [], {subject_of(title)}
        for option in offered:
            chosen, subject = option.text == title, subject_of(option.text)
            rewords = subject in subjects and not chosen
            rows.append((option.text, option.score, chosen, rewords, option.origin))
            subjects.add(subject)
        return pd.DataFrame(rows, columns=["title", "score", "chosen", "rewording", "origin"])

    def explain(
        self, path: NodePath, title: str | None = None, *, brief: bool = False
    ) -> "pd.DataFrame":
        """Why a section has its title, or how one of its alternatives was scored.

        Each row has the `part` (local or global), a `feature`, its `value`, and its `contribution`
        to that part's score. A title that the user wrote has no rows. `brief` keeps only the
        features that set the title apart from the other candidates.
        """
        import pandas as pd

        place = self._place(path)
        current = self.tree.at(path).title
        texts, wanted = [option.text for option in self._offered[place]], title or current
        if wanted not in (*texts, current):
            raise InputError(f"{title!r} is no candidate for this section. See `alternatives`.")
        parts: dict[str, Sequence[Reason]] = {}
        if wanted in texts:
            choice = texts.index(wanted)
            parts["local"] = self._offered[place][choice].explain()
            lattice = None if tuple(path) in self.pinned else self._lattice
            if lattice is not None and choice < len(lattice.candidates[place]):
                parts["global"] = lattice.explain(place, choice, self._choices)
        rows = [
            (part, *reason)
            for part, reasons in parts.items()
            for reason in sorted(reasons, key=lambda reason: -abs(reason.contribution))
            if not brief or reason.feature not in (LOCAL_SCORE, AVERAGE_CANDIDATE, LACKING)
        ]
        return pd.DataFrame(rows, columns=["part", *Reason._fields])

    def beam(self, path: NodePath) -> "pd.DataFrame":
        """How `hd`, `fd`, `hg` or `fg` grew a section's candidates, word by word.

        For each `step`, the partial titles that were kept: their `rank`, `title` and `score`, with
        a row for each `feature`, its `value` and its `contribution`.
        """
        import pandas as pd

        if self._proposal.beams is None:
            raise InputError(f"The method {self.method} has no beam. Choose hd, fd, hg or fg.")
        rows = [
            (step, rank, partial.text, partial.score, *reason)
            for step, kept in enumerate(self._proposal.beams(self._place(path)), 1)
            for rank, partial in enumerate(kept, 1)
            for reason in partial.explain()
        ]
        return pd.DataFrame(rows, columns=["step", "rank", "title", "score", *Reason._fields])

    def to_frame(self) -> "pd.DataFrame":
        """A row for each section. `changed` is where the global step overruled `local_title`."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "path": path,
                "section": section_number(path),
                "depth": len(path),
                "title": self.tree.at(path).title,
                "local_title": self._offered[place][0].text,
                "changed": self._choices[place] > 0,
                "pinned": path in self.pinned,
                "origin": (
                    "" if path in self.pinned else self._offered[place][self._choices[place]].origin
                ),
            }
            for path, place in self._places.items()
        ]

    def _place(self, path: NodePath) -> int:
        if tuple(path) not in self._places:
            raise InputError(f"There is no section at {path}. `to_frame` lists the paths.")
        return self._places[tuple(path)]

    def __repr__(self) -> str:
        return f"<Contents with {len(self._places):,} titles by {self.method}>"

    def __str__(self) -> str:
        return "\n".join(
            f"{'  ' * (len(path) - 1)}{section_number(path)} {self.tree.at(path).title}"
            for path in self._places
        )

    def _repr_html_(self) -> str:
        notes = notes_as_html(self.warnings)
        return replace(self.tree, title=self.tree.title or "Contents")._repr_html_() + notes


def _one_line(title: str) -> str:
    if not title.strip():
        raise InputError("A pinned title is blank. Write a title, or unpin it.")
    return " ".join(title.split())
