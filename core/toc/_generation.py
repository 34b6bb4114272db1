"""The one pipeline from a document to its table of contents."""

import logging
from collections.abc import Mapping
from typing import Literal, get_args

from core._errors import InputError, Remedy
from core._progress import Progress, resolve_progress
from core.text.language_model import LanguageModel
from core.toc._contents import Contents
from core.toc._document.analysis import LONGEST_TITLE, analyse, title_length
from core.toc._document.tree import Node, NodePath
from core.toc._methods.base import Lengths
from core.toc._methods.checks import TitleChecks
from core.toc._methods.writer import write_titles
from core.toc._model import TitleModel, find_titler, language_warnings
from core.toc._references import reference_titles

TitleWords = int | Literal["reference"] | None
Quality = Literal["fast", "best"]

_log = logging.getLogger(__name__)


def generate(
    document: Node | str,
    *,
    model: TitleModel | None = None,
    method: str | None = None,
    title_words: TitleWords = None,
    pinned: Mapping[NodePath, str] | None = None,
    segments: int | None = None,
    depth: int | None = None,
    embeddings: bool = True,
    quality: Quality = "fast",
    language_model: LanguageModel | None = None,
    progress: Progress | None = None,
) -> Contents:
    """Title every section of `document` from its text alone.

    A document keeps its shape. One that has no sections is segmented first, as is any for which
    `segments` or `depth` is given. With no `model` the shipped one is used, and with no `method`
    the model's first. `title_words` is a length for all titles, or "reference" for the length of
    each present heading; with none, the method chooses. `pinned` titles are kept as given, and the
    others are chosen around them.

    At the `quality` "best", a language model on this computer writes titles, and those that pass
    the checks go ahead of the method's own. It is downloaded once, and is 3 GB. Without it the
    titles are as "fast", with a warning. Your own `language_model` takes its place at either
    quality, and is sent a digest of each section.
    """
    progress = resolve_progress(progress)
    method = method or (model.methods[0] if model else "default")
    titler = find_titler(model, method)
    check_title_words(title_words)
    _check_quality(quality, method)
    document = Node(text=document) if isinstance(document, str) else document
    if not any(map(str.isalnum, document.full_text())):
        raise InputError(
            f"{document.title or 'The document'} has no text to make titles from. "
            "Check that it holds more than headings."
        )
    warnings = list(document.warnings)
    if not document.children or segments is not None or depth is not None:
        from core.toc._segmentation import segment

        document = segment(
            document, segments=segments, depth=depth, embeddings=embeddings, progress=progress
        )
        warnings += document.warnings
    lengths = title_lengths(document, title_words)
    progress("Reading the text", 0, None)
    analysis = analyse(document)
    remarks = language_warnings(analysis, [method])
    proposal = titler.propose(analysis, method, lengths, progress)
    if quality == "best" or language_model is not None:
        checks = TitleChecks(analysis)
        written, about_writer = write_titles(checks, language_model, lengths, progress)
        proposal = written.added_to(proposal, checks, lengths)
        remarks += about_writer
    for warning in remarks:
        _log.warning(warning)
        warnings.append(warning)
    return Contents(document, method, analysis.sections, proposal, pinned or {}, warnings)


def title_lengths(document: Node, title_words: TitleWords) -> Lengths:
    """The words wanted in each section's title. None leaves it to the method."""
    if title_words != "reference":
        return [title_words for _ in document.walk()]
    lengths = [title_length(title) or None for title in reference_titles(document)]
    if not any(lengths[1:]):
        raise InputError(
            f"{document.title or 'The document'} has no headings to take title lengths from. "
            f"Give a number of words {Remedy('title_words')}, or none."
        )
    return lengths


def _check_quality(quality: str, method: str) -> None:
    if quality not in get_args(Quality):
        raise InputError(f'{quality!r} is no quality. Choose "fast" or "best" {Remedy("quality")}.')
    if quality == "best" and method != "default":
        raise InputError(
            f"The method {method} has only one quality. Choose the default method "
            f"{Remedy('method', 'default')}, or the quick titles {Remedy('quality', 'fast')}."
        )


def check_title_words(title_words: object) -> None:
    if title_words not in (None, "reference", *range(1, LONGEST_TITLE + 1)):
        raise InputError(
            f"Titles cannot have {title_words!r} words. "
            f'Give a number from 1 to {LONGEST_TITLE}, or "reference" {Remedy("title_words")}.'
        )
