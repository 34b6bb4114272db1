"""Deleting into the bin, restoring and erasing. A host who shares the server can turn it off."""

from collections.abc import Callable, Sequence

import streamlit as st

from core.workspace import Item
from core.workspace.access import may_delete
from core.workspace.bin import erase, holds_others_runs, in_bin, restore
from core.workspace.samples import plan_reset
from pages.common import plain, showing_errors, workspace

_GOES_WITH_IT = {
    "corpus": ", with its runs and their edits, labels and thresholds",
    "run": ", with its model, edits, labels and thresholds",
    "document": ", with its pinned titles and judgements",
    "title_model": "",
}


def offer_delete(item: Item) -> None:
    if may_delete() and st.button("Delete", key=f"delete_{item.id}", type="tertiary"):
        _confirm_delete(item)


def offer_reset() -> None:
    if may_delete() and st.button("Reset", key="reset", icon=":material/restart_alt:"):
        _confirm_reset()


def show_bin() -> None:
    if not (items := in_bin(workspace())):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Bin", anchor=False)
        own = [item for item in items if item.is_own]
        if may_delete() and own and st.button("Empty the bin", key="empty_bin"):
            _confirm_erase(own)
    with st.container(border=True, gap="xsmall"):
        for item in items:
            _show_deleted(item)


def _show_deleted(item: Item) -> None:
    kind = item.kind.replace("_", " ")
    if corpus := item.workspace.find(item.parent):
        kind += f" on {plain(corpus.name)}"
    owner = "" if item.is_own else f" · {plain(item.owner)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":material/delete: **{plain(item.name)}** &ensp;"
            f":small[:gray[{kind}{owner} · deleted {str(item.deleted)[:10]}]]",
            width="stretch",
        )
        if st.button("Restore", key=f"restore_{item.id}", type="tertiary"):
            _apply(restore, [item])
        if may_delete() and st.button("Erase", key=f"erase_{item.id}", type="tertiary"):
            _confirm_erase([item])


@st.dialog("Move to the bin?")
def _confirm_delete(item: Item) -> None:
    st.markdown(
        f"**{plain(item.name)}** goes to the bin{_GOES_WITH_IT[item.kind]}. "
        "Nobody can open it until it is restored."
    )
    _warn_of_others([item])
    if st.button("Delete it", key="confirm_delete", type="primary"):
        _apply(Item.delete, [item])


@st.dialog("Erase for good?")
def _confirm_erase(items: Sequence[Item]) -> None:
    st.markdown(f"This cannot be undone. It erases {_names(items)}, and all the work on that.")
    _warn_of_others(items)
    if st.button("Erase", key="confirm_erase", type="primary"):
        _apply(erase, items)


@st.dialog("Reset the workspace")
def _confirm_reset() -> None:
    reset = plan_reset(workspace())
    st.markdown(
        "**After a demonstration**, move your samples to the bin, with the runs trained on them "
        "and their annotations. Your own files and models stay."
    )
    if reset.kept:
        st.caption(f"{_names(reset.kept)} stays too, as it holds uploads or other people's runs.")
    if st.button("Reset the samples", key="reset_samples", type="primary"):
        _apply(Item.delete, reset.deleted)
    own = [
        item
        for kind in ("run", "corpus", "document", "title_model")
        for item in workspace().items(kind)
        if item.is_own and not (item.parent and workspace().get(item.parent).is_own)
    ]
    whose = "your" if workspace().user else "everyone's"
    st.markdown(f"**To start afresh**, move all of {whose} work to the bin.")
    _warn_of_others(own)
    sure = st.checkbox("Uploaded files and models too", key="sure")
    if st.button("Delete everything", key="reset_all", disabled=not sure):
        _apply(Item.delete, own)


def _warn_of_others(items: Sequence[Item]) -> None:
    if shared := list(filter(holds_others_runs, items)):
        st.warning(f"Other people's runs on {_names(shared)} go too.", icon=":material/group:")


def _names(items: Sequence[Item]) -> str:
    return ", ".join(f"“{plain(item.name)}”" for item in items)


def _apply(action: Callable[[Item], object], items: Sequence[Item]) -> None:
    with showing_errors():
        for item in items:
            action(item)
        st.rerun()
