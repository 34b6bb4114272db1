"""Adding next month's export, and what it brought."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core import InputError
from core.reviews import Corpus, Review
from core.workspace import Item, updates
from core.workspace.frontend import counted, percent, remedies_in
from core.workspace.samples import add_next_month, lacks_next_month
from pages.common import OpenRun, add_once, choose, plain, show_warnings
from pages.common.columns import choose_columns
from pages.common.files import GivenFile, ask_for_file
from pages.common.messages import show_error, showing_errors
from pages.parts.products.quotes import listed_button, show_quotes, title_of
from pages.parts.products.selection import Selection, open_view

_UNREAD = "unread_export"  # in the session: a file that waits to be told how to read it, and why
_CHANGES_SHOWN = 6


def offer_update(selection: Selection) -> None:
    """In the toolbar. Call it before the tabs are drawn."""
    run = selection.run
    if st.session_state.pop("open_update", False):
        open_view("Findings")
    if selection.item != run.corpus_item:
        return
    with selection.actions:
        if st.button("Add reviews", key="add_reviews", icon=":material/add:"):
            st.session_state.pop(_UNREAD, None)
            _ask_for_export(run)
        if lacks_next_month(run.corpus_item) and st.button(
            "Add the sample's next month", key="add_next_month", type="tertiary"
        ):
            with showing_errors():
                _open(run, None, partial(add_next_month, run.item))


@st.dialog("Add reviews", width="large")
def _ask_for_export(run: OpenRun) -> None:
    with showing_errors():
        updates.check_updatable(run.fitted)
        st.markdown(
            "Give the next export. Reviews that are here already count once. Every finding and "
            "edit is kept, and new subjects become new findings. You can undo it."
        )
        if file := ask_for_file("export"):
            for key in (_UNREAD, "export_columns_draft"):
                st.session_state.pop(key, None)
            if joined := _read(run, file):
                _open(run, file, partial(updates.add_export, run.item, joined))
        if _UNREAD in st.session_state:
            file, cause = st.session_state[_UNREAD]
            show_error(cause)
            if chosen := choose_columns(file, {}, "export_columns"):
                options = chosen[1]
                joined = updates.read_export(run.corpus_item, file.content, file.name, **options)
                _open(run, file, partial(updates.add_export, run.item, joined, read=options))


def _read(run: OpenRun, file: GivenFile) -> Corpus | None:
    """None where the user must say how."""
    try:
        with st.spinner("Reading the reviews"):
            joined = updates.read_export(run.corpus_item, file.content, file.name)
    except InputError as error:
        if not remedies_in(str(error)):
            raise
        st.session_state[_UNREAD] = file, str(error)
        return None
    for warning in set(joined.warnings) - set(run.corpus.warnings):
        if any(remedy.argument == "date_order" for remedy in remedies_in(warning)):
            st.session_state[_UNREAD] = file, warning
            return None
    return joined


def _open(run: OpenRun, file: GivenFile | None, add: Callable[[], Item]) -> None:
    choose(add_once(("export", run.item, file), add))
    st.session_state["open_update"] = True
    st.rerun()


def show_update(selection: Selection) -> None:
    """What the last export brought, if the run came of adding one."""
    run, summary = selection.run, selection.summary
    if "update" not in run.item.details or selection.item != run.corpus_item:
        return
    earlier, changes = updates.since_last_export(run.corpus_item, summary)
    latest = partial(updates.in_last_export, run.corpus_item)
    added = {review.id for review in selection.corpus if latest(review)}
    with st.container(border=True, gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{updates.describe(run.item, selection.model)}**", width="stretch")
            if updates.before_update(run.item):
                st.button(
                    "Undo",
                    key="undo_update",
                    icon=":material/undo:",
                    size="small",
                    help="Go back to the reviews and findings as they were. What was added, and "
                    "any edit made since, goes to the bin on the Workspace page.",
                    on_click=lambda: choose(updates.undo_update(run.item)),
                )
        found, new = summary.properties(), selection.model.new_findings
        rows = []
        for row in found[found["cluster"].isin(new)].itertuples():
            count = summary.mentions(row.cluster)["review"].isin(added).sum()
            figure = f"{percent(count / max(len(added), 1))} of the added reviews"
            rows.append((row, f":violet-badge[new] {title_of(row)}", figure))
        moved = changes[~changes["cluster"].isin(new)]
        for row in moved.head(_CHANGES_SHOWN).itertuples():
            rows.append((row, title_of(row), f"{percent(row.before)} → {percent(row.after)}"))
        for row, label, figure in rows:
            if listed_button(label, figure, f"update_{row.cluster}"):
                _open_quotes(selection, row.cluster, title_of(row), latest)
        differ = (
            f"{counted(len(moved), 'older finding')} moved"
            if len(moved)
            else "No older finding moved"
        )
        st.caption(f"{differ} beyond chance from {plain(earlier)}. **Compare** has every export.")
        show_warnings(run.item.details["update"]["warnings"])


@st.dialog("In the added reviews", width="medium")
def _open_quotes(
    selection: Selection, cluster: str, title: str, among: Callable[[Review], bool]
) -> None:
    st.markdown(title)
    show_quotes(selection, cluster, among=among, key="update_page")
