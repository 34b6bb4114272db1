"""What the pages share."""

from core.workspace.frontend import shortened
from pages.common.choices import add_once, choose, workspace
from pages.common.corpora import OpenCorpus, filter_corpus, pick_corpus
from pages.common.display import (
    ask_for_page,
    background,
    download,
    download_table,
    how_it_works,
    open_tab,
    show_chart,
    show_progress,
)
from pages.common.documents import (
    OpenDocument,
    OpenTitleModel,
    pick_document,
    pick_documents,
    pick_title_model,
)
from pages.common.files import GivenFile, ask_for_file
from pages.common.messages import plain, show_warnings, showing_errors
from pages.common.navigation import go_to, link_to, start_page
from pages.common.runs import OpenRun, pick_run

__all__ = [
    "GivenFile",
    "OpenCorpus",
    "OpenDocument",
    "OpenRun",
    "OpenTitleModel",
    "add_once",
    "ask_for_file",
    "ask_for_page",
    "background",
    "choose",
    "download",
    "download_table",
    "filter_corpus",
    "go_to",
    "how_it_works",
    "link_to",
    "open_tab",
    "pick_corpus",
    "pick_document",
    "pick_documents",
    "pick_run",
    "pick_title_model",
    "plain",
    "shortened",
    "show_chart",
    "show_progress",
    "show_warnings",
    "showing_errors",
    "start_page",
    "workspace",
]
