"""The list of pages, and the way into each."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from pages.common.choices import adopt_choices_from_url, whole_workspace, workspace
from pages.common.messages import show_error, showing_errors
from pages.common.sign_in import require_sign_in


class Entry(NamedTuple):
    section: str
    title: str
    icon: str
    lead: str


PAGES = {
    "home": Entry("", "Home", "home", ""),
    "workspace": Entry(
        "", "Workspace", "folder_open", "Everything that you make is saved here as you make it."
    ),
    "corpus": Entry(
        "Reviews", "Corpus", "reviews", "Bring in reviews, and check that they were read right."
    ),
    "train": Entry(
        "Reviews", "Train", "monitoring", "Learn the properties, and watch the training."
    ),
    "clusters": Entry(
        "Reviews", "Clusters", "workspaces", "Each property, and the many ways to say it."
    ),
    "annotate": Entry(
        "Reviews", "Annotate", "edit_note", "Check the findings, and correct the clusters."
    ),
    "thresholds": Entry(
        "Reviews", "Thresholds", "tune", "Choose how sure the model must be of each property."
    ),
    "products": Entry(
        "Reviews", "Products", "thumbs_up_down", "What people praise, and what they complain of."
    ),
    "evaluate": Entry(
        "Reviews", "Evaluate", "fact_check", "The thesis's experiments, on your own reviews."
    ),
    "generate": Entry("Contents", "Generate", "toc", "A document in, a table of contents out."),
    "compare": Entry(
        "Contents", "Compare", "compare_arrows", "Generated titles beside the author's own."
    ),
    "train_titles": Entry(
        "Contents",
        "Train and explain",
        "school",
        "Train on your books, and see how titles are chosen.",
    ),
}

_FOLDER = Path(__file__).resolve().parents[1]
_MARK = _FOLDER / "common" / "mark.svg"
_NAVIGATING = "navigation_is_set_up"


def run_chosen_page() -> None:
    page = _set_up_navigation()
    with showing_errors():
        page.run()


def start_page(script: str) -> DeltaGenerator:
    """Ask for sign-in, or draw the heading. Gives the row beside it, where the pickers go."""
    if not st.session_state.get(_NAVIGATING):
        # A link straight to a page of a fresh server skips app.py, until navigation is set up.
        _set_up_navigation()
        st.rerun()
    try:
        # The first visit restarts the jobs, even before anyone has signed in.
        require_sign_in(whole_workspace().accounts)
        workspace()
    except InputError as error:
        show_error(error)
        st.stop()
    entry = PAGES[Path(script).stem]
    header = st.container(horizontal=True, vertical_alignment="center")
    with header.container(gap=None):
        st.title(entry.title if entry.lead else "Gistbench", anchor=False)
        if entry.lead:
            st.caption(entry.lead)
    adopt_choices_from_url()
    return header


def go_to(page: str) -> None:
    st.switch_page(_script(page))


def link_to(page: str, label: str, **query: str) -> None:
    icon = ":material/arrow_forward:"
    st.page_link(
        _script(page), label=label, icon=icon, icon_position="right", query_params=query or None
    )


def _script(page: str) -> Path:
    return _FOLDER / f"{page}.py"


def _set_up_navigation() -> "st.Page":
    sections: dict[str, list[st.Page]] = {}
    for name, entry in PAGES.items():
        icon = f":material/{entry.icon}:"
        page = st.Page(_script(name), title=entry.title, icon=icon, default=name == "home")
        sections.setdefault(entry.section, []).append(page)
    # The tab's icon is set first, or the browser would fetch the page's own icon from Google.
    st.set_page_config(page_icon=_MARK, layout="wide")
    chosen = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{chosen.title} · Gistbench")
    st.logo(_FOLDER / "common" / "logo.svg", icon_image=_MARK, size="large")
    st.html(_FOLDER / "common" / "layout.css")
    st.session_state[_NAVIGATING] = True
    return chosen
