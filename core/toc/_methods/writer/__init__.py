"""Titles that a language model writes, the local one or the user's own, added to the quick ones."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from core._progress import Progress
from core.text.formatting import counted
from core.text.language_model import Client, LanguageModel
from core.toc._document.analysis import AnalysedDocument
from core.toc._methods.base import Lengths, Proposal
from core.toc._methods.checks import TitleChecks
from core.toc._methods.writer.local import find_writer
from core.toc._methods.writer.prompts import Prompts, chat_about
from core.toc._search import Advert, Candidate, Reason, title_key

Titles = Mapping[str, Sequence[str]]
"""By the key of their section's text, so that they outlive edits elsewhere. Best first."""

# Excerpts in a digest. The local writer's time grows with each, and an endpoint's must fit the
# smallest context that servers set.
LOCAL_PASSAGES, _ENDPOINT_PASSAGES = 6, 18
_MOST_A_SECTION = 4
_LEAD = 1.0  # over our best: enough to win, unless the title repeats or rewords a relative's
_BRIEF = 0.75  # of the mean length of a section and its siblings
_STOCK = ("intro", "introduct", "conclus")  # as title keys


class WrittenTitles(NamedTuple):
    """A language model's answers, not yet checked, and the `failure` that ended them, if any."""

    origin: str  # the name of the user's own model, or "" for the local writer
    titles: Titles
    failure: str | None

    def added_to(self, proposal: Proposal, checks: TitleChecks, lengths: Lengths) -> Proposal:
        """`proposal` with the titles that pass the checks ahead of its own candidates."""
        candidates, refused = list(proposal.candidates), Counter[str]()
        for section, key in enumerate(section_keys(checks.analysis)):
            is_advert = any(isinstance(each, Advert) for each in candidates[section])
            if section and key in self.titles and not is_advert:
                passed, faults = checks.sift(section, self.titles[key], lengths[section])
                is_brief = _is_brief(checks.analysis, section)
                candidates[section] = self._ahead(
                    passed[:_MOST_A_SECTION], candidates[section], is_brief
                )
                refused.update(faults)
        warnings = list(proposal.warnings)
        if refused and self.origin:
            causes = ", ".join(f"{count} for {fault}" for fault, count in refused.most_common())
            total = counted(refused.total(), "title")
            warnings.append(f"The checks refused {total} from {self.origin}: {causes}.")
        if self.failure:
            warnings.append(f"{self.failure}. Where it gave no title, Gistbench's own stays.")
        return proposal._replace(candidates=candidates, warnings=tuple(warnings))

    def _ahead(
        self, titles: Sequence[str], ours: Sequence[Candidate], is_brief: bool
    ) -> list[Candidate]:
        """But a brief section's stock title stays ahead of the local writer, which saw few."""
        best = ours[0].score if ours else 0.0
        is_behind = is_brief and ours and not self.origin and title_key(ours[0].text) in _STOCK
        found = []
        for place, title in enumerate(titles, start=1):
            lead = _LEAD / place - (2 * _LEAD if is_behind and title != ours[0].text else 0)
            reasons = [
                Reason("the best quick candidate's score", best, best),
                Reason(f"place among the titles from {self.origin or 'the writer'}", place, lead),
            ]
            found.append(Candidate(title, best + lead, reasons.copy, origin=self.origin))
        others = [each for each in ours if each.text not in titles]
        return sorted([*found, *others], key=lambda c: -c.score) if is_behind else found + others


def _is_brief(analysis: AnalysedDocument, section: int) -> bool:
    own = analysis.sections[section]
    parent = analysis.sections[own.parent]
    return own.end - own.start < _BRIEF * (parent.end - parent.own_end) / len(parent.children)


def section_keys(analysis: AnalysedDocument) -> list[str]:
    """Hashes of the sections' texts, which saved proposals hold."""
    texts = (analysis.quote(s.start, s.end) if s.end > s.start else "" for s in analysis.sections)
    return [sha256(t.replace(" ", "").encode(errors="replace")).hexdigest()[:16] for t in texts]


def write_titles(
    checks: TitleChecks,
    model: LanguageModel | None,
    lengths: Lengths,
    progress: Progress,
    known: Titles | None = None,
    on_titles: Callable[[WrittenTitles], object] = lambda _: None,
) -> tuple[WrittenTitles, list[str]]:
    """From the user's `model`, or with None from the local writer, and why that gave none.

    A caller that keeps titles itself passes them as `known`, and the local writer then caches none.
    `on_titles` gets all that there are so far, after each section.
    """
    origin, titles = model.name if model else "", dict(known or {})

    def ask(author: Callable[[str, int | None], list[str]], passages: int, task: str) -> None:
        analysis = checks.analysis
        sections, keys = analysis.sections, section_keys(analysis)
        prompts = Prompts(analysis, passages)

        def subject(child: int) -> str:
            passed, _ = checks.sift(child, titles.get(keys[child], ()))
            return passed[0] if passed else prompts.subject(child)

        # In reading order, but a parent after its children, whose titles it is given.
        order = sorted(range(1, len(sections)), key=lambda i: (*sections[i].path, len(sections)))
        order = [i for i in order if analysis.is_word[sections[i].start : sections[i].end].any()]
        for done, section in enumerate(order):
            if keys[section] not in titles:
                progress(task, done, len(order))
                subjects = [*filter(None, map(subject, sections[section].children))]
                lines = author(prompts.digest(section, subjects), lengths[section])
                if lines or model is None:
                    titles[keys[section]] = lines
                    on_titles(WrittenTitles(origin, dict(titles), None))
        progress(task, len(order), len(order))

    if model is not None:
        with Client(model) as client:
            ask(
                lambda *question: client.ask(chat_about(*question)),
                _ENDPOINT_PASSAGES,
                "Asking for titles",
            )
        return WrittenTitles(origin, titles, client.failure), []
    writer, warnings = find_writer(checks.analysis.language, progress, cache=known is None)
    if writer is not None:
        ask(writer.headings, LOCAL_PASSAGES, "Writing the titles")
    return WrittenTitles(origin, titles, None), warnings
