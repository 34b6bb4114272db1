"""Asking the user's own language model for titles."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from core._progress import Progress
from core.text.language_model.client import ask
from core.text.language_model.settings import Chat, LanguageModel
from core.toc._document.analysis import Analysis
from core.toc._document.tree import Node
from core.toc._methods.base import Proposal
from core.toc._methods.outside import with_outside_titles

_EXCERPTS, _EXCERPT_LENGTH = 6, 600  # characters, which fit the smallest context that servers set
_INSTRUCTION = (
    "You write headings for a table of contents. Give three headings for the text, best first, "
    "one on each line, and nothing else. Each names the subject of the whole text in {length} "
    "words, in the text's language, and uses only the text's own terms."
)
_EXAMPLE = (
    "Text:\nOkay, so next. Before a colony swarms, the workers build queen cells. You can prevent "
    "swarming if you give the colony more room, or split the hive in spring.\n\nThree headings:",
    "Preventing swarming\nWhy a colony swarms\nQueen cells and swarming",
)


class Proposals(NamedTuple):
    """Titles by the digest of their section's text, so that they outlive edits elsewhere."""

    origin: str
    titles: Mapping[str, Sequence[str]]
    failure: str | None

    def added_to(
        self, proposal: Proposal, document: Node, analysis: Analysis, lengths: Sequence[int | None]
    ) -> Proposal:
        digests = (_digest(node) for _, node in document.walk())
        titles = {i: self.titles[key] for i, key in enumerate(digests) if i and key in self.titles}
        proposal = with_outside_titles(proposal, analysis, lengths, titles, self.origin)
        if self.failure is None:
            return proposal
        warning = f"{self.failure}. Where it gave no title, Gistbench's own stays."
        return proposal._replace(warnings=(*proposal.warnings, warning))


def ask_for_titles(
    document: Node, model: LanguageModel, lengths: Sequence[int | None], progress: Progress
) -> Proposals:
    """The author's headings are not sent, as no method may see them."""
    chats = {
        _digest(node): _chat(node, length)
        for (path, node), length in zip(document.walk(), lengths, strict=True)
        if path and node.full_text().strip()
    }
    answers = ask(model, list(chats.values()), "Asking for titles", progress)
    titles = {key: lines for key, lines in zip(chats, answers.lines, strict=True) if lines}
    return Proposals(model.name, titles, answers.failure)


def _digest(node: Node) -> str:
    return sha256("".join(node.full_text().split()).encode(errors="replace")).hexdigest()[:16]


def _chat(node: Node, length: int | None) -> Chat:
    instruction = _INSTRUCTION.format(length=f"exactly {length}" if length else "two to six")
    question = f"Text:\n{_excerpts(' '.join(node.full_text().split()))}\n\nThree headings:"
    roles = ("system", "user", "assistant", "user")
    return list(zip(roles, (instruction, *_EXAMPLE, question), strict=True))


def _excerpts(text: str) -> str:
    """Evenly spread, so that a chapter's title covers its last section as well as its first."""
    if len(text) <= _EXCERPTS * _EXCERPT_LENGTH:
        return text
    step = (len(text) - _EXCERPT_LENGTH) // (_EXCERPTS - 1)
    return " … ".join(text[i * step : i * step + _EXCERPT_LENGTH] for i in range(_EXCERPTS))
