"""Taking the annotations elsewhere: to a colleague, into gold files, or into a new fit."""

from functools import partial

import streamlit as st

from core.workspace import Item
from core.workspace.current import annotated_siblings, current, left_behind, refit_with_pins
from core.workspace.runs import as_uploaded
from pages.common import add_once, choose, download, go_to, plain, show_warnings, showing_errors
from pages.common.files import GivenFile, uploaded
from pages.parts.annotate.session import Session

_IMPORTED = "imported_annotations"


def share(session: Session) -> None:
    left, right = st.columns(2, gap="medium")
    with left.card("Work with a colleague", height="stretch"):
        _exchange(session)
    with right.card("Export as gold"):
        _export_gold(session)
    with right.card("Train again around your edits"):
        _refit(session)


def _exchange(session: Session) -> None:
    st.caption(
        "The file holds everybody's edits and answers. Importing adds those that are new here. "
        "On another machine, upload the same reviews and the unedited model first."
    )
    with st.container(horizontal=True):
        download("Export annotations", session.annotations.to_bytes, "annotations.json")
        download("The model, unedited", session.run.fitted.to_bytes, "unedited.model")
    if not session.run.may_annotate:
        return
    if file := uploaded("annotations", "Import annotations"):
        _import(session, GivenFile(file.name, as_uploaded(session.run.item, file.content)))
    elif given := _from_another_run(session):
        _import(session, given)


def _import(session: Session, given: GivenFile) -> None:
    with showing_errors():
        with st.spinner("Matching the clusters"):
            imported = session.annotations.add_file(given.content, name=given.name)
        st.session_state[_IMPORTED] = imported
        st.rerun()


def show_imports(session: Session) -> None:
    """On every tab: work that is in a related run but not here, and what an import did."""
    if session.run.may_annotate and (behind := left_behind(session.run.item)):
        other, count = behind
        title, entries = _title(session, other), "1 entry" if count == 1 else f"{count:,} entries"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"**{plain(title)}** has {entries} that this run lacks.", width="content")
            wanted = st.button(
                "Import them", key="catch_up", size="small", disabled=not session.name
            )
        if wanted:
            _import(session, GivenFile(title, current(other).annotations.to_bytes()))
    if imported := st.session_state.pop(_IMPORTED, None):
        st.success(
            f"Edits and answers added: {imported.added:,}. Already here: {imported.known:,}."
        )
        show_warnings(imported.warnings)


def _from_another_run(session: Session) -> GivenFile | None:
    runs = {_title(session, run): run for run in annotated_siblings(session.run.item)}
    if runs and (name := st.menu_button("Import from another run", list(runs), key="from_run")):
        return GivenFile(name, current(runs[name]).annotations.to_bytes())
    return None


def _title(session: Session, run: Item) -> str:
    is_elsewhere = run.parent != session.run.item.parent
    return run.name + (f" of {run.workspace.get(run.parent).name}" if is_elsewhere else "")


def _export_gold(session: Session) -> None:
    export = session.annotations.export_gold
    st.caption("For use elsewhere. Evaluate and Thresholds already use your work.")
    with st.container(horizontal=True):
        download("Clustering", partial(export, "clusters"), "gold-clusters.tsv")
        download(
            "Labelled reviews",
            partial(export, "reviews"),
            "gold-reviews.jsonl",
            disabled=session.annotations.labels().empty,
        )


def _refit(session: Session) -> None:
    pins = session.annotations.pins()
    st.caption(
        f"A new run keeps {len(pins):,} pinned phrases where they are, and learns the rest again. "
        "It inherits all the annotations. This run stays as it is.",
        help="A phrase is pinned if it was checked, moved, merged or discarded, or is among the "
        "commonest of an edited cluster.",
    )
    if st.button("Refit with pins", key="refit", disabled=not pins):
        choose(add_once(("refit", session.run.item), partial(refit_with_pins, session.run.item)))
        go_to("train")
