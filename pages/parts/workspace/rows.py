"""One line for each saved item."""

import re

import streamlit as st

from core.workspace import Access, Item
from core.workspace.current import current
from core.workspace.frontend import counted
from core.workspace.items import LONGEST_NAME, MODEL
from core.workspace.runs import run_status
from pages.common import choose, go_to, plain, showing_errors
from pages.parts.workspace.removal import offer_delete
from pages.parts.workspace.sharing import describe_sharing, offer_sharing

_ICONS = {"corpus": "reviews", "run": "subdirectory_arrow_right", "document": "toc"}
_PAGES = {"corpus": "corpus", "run": "train", "document": "generate", "title_model": "generate"}


def show_item(item: Item) -> None:
    facts = [_describe(item), item.created[:10], plain(describe_sharing(item))]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":material/{_ICONS.get(item.kind, 'school')}: **{plain(item.name)}** &ensp;"
            f":small[:gray[{' · '.join(filter(None, facts))}]]",
            width="stretch",
        )
        if item.kind == "title_model" or item.details.get("state") == "finished":
            _offer_download(item)
        if st.button("Open", key=f"open_{item.id}", type="tertiary"):
            choose(item)
            go_to(_PAGES[item.kind])
        if item.access == Access.MANAGE:
            offer_sharing(item)
            if st.button("Rename", key=f"rename_{item.id}", type="tertiary"):
                _rename(item)
            offer_delete(item)


def _describe(item: Item) -> str:
    details = item.details
    if item.kind == "corpus":
        return counted(details["reviews"], "review")
    if item.kind == "document":
        return counted(details["words"], "word")
    if item.kind == "title_model":
        return "title model: " + plain(", ".join(details["methods"]))
    return counted(details["clusters"], "cluster") if "clusters" in details else run_status(item)


def _offer_download(item: Item) -> None:
    is_run = item.kind == "run"
    st.download_button(
        "Download model",
        lambda: current(item).model.to_bytes() if is_run else item.require(MODEL),
        re.sub(r"\W+", "-", item.name).strip("-") + ".model",
        "application/octet-stream",
        key=f"download_{item.id}",
        help="With the annotators' edits and the saved thresholds." if is_run else None,
        on_click="ignore",
        type="tertiary",
    )


@st.dialog("Rename")
def _rename(item: Item) -> None:
    with st.form("rename", border=False), showing_errors():
        name = st.text_input("Name", item.name, max_chars=LONGEST_NAME, key=f"name_{item.id}")
        if st.form_submit_button("Save", key="save_name", type="primary"):
            item.rename(name)
            st.rerun()
