"""Deleting, always after asking. A host who shares the server can turn it off."""

import streamlit as st

from core.workspace import Item
from core.workspace.store import may_delete
from pages.common import plain, showing_errors, workspace

_GOES_WITH_IT = {
    "corpus": "Its runs go with it, and their edits, labels and thresholds.",
    "run": "Its model goes with it, and its edits, labels and thresholds.",
    "document": "Its pinned titles and judgements go with it.",
    "title_model": "",
}


def offer_delete(item: Item) -> None:
    if may_delete() and st.button("Delete", key=f"delete_{item.id}", type="tertiary"):
        _confirm_delete(item)


def offer_reset() -> None:
    if may_delete() and st.button("Reset", key="reset", icon=":material/restart_alt:"):
        _confirm_reset()


@st.dialog("Delete for everyone?")
def _confirm_delete(item: Item) -> None:
    st.markdown(f"**{plain(item.name)}** cannot be brought back. {_GOES_WITH_IT[item.kind]}")
    if st.button("Delete it", key="confirm_delete", type="primary"):
        _delete([item])


@st.dialog("Reset the workspace")
def _confirm_reset() -> None:
    everything = [
        item for kind in ("corpus", "document", "title_model") for item in workspace().items(kind)
    ]
    st.markdown(
        "**After a demonstration**, delete the samples and all that was done with them. "
        "Your own files and models stay."
    )
    if st.button("Reset the samples", key="reset_samples", type="primary"):
        _delete([item for item in everything if "sample" in item.details])
    st.markdown("**To start afresh**, delete everyone's corpora, runs, documents and annotations.")
    sure = st.checkbox("I know that this cannot be undone", key="sure")
    if st.button("Delete everything", key="reset_all", disabled=not sure):
        _delete(everything)


def _delete(items: list[Item]) -> None:
    with showing_errors():
        for item in items:
            item.delete()
        st.rerun()
