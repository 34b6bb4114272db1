"""The Workspace page: a row for each item, sharing, uploading a model, and the bin."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePath

import streamlit as st

from core import reviews, toc
from core.workspace import Access, Item
from core.workspace.access import EVERYONE, may_delete
from core.workspace.bin import erase, holds_others_runs, in_bin, restore
from core.workspace.current import current
from core.workspace.documents import add_title_model
from core.workspace.frontend import counted
from core.workspace.items import LONGEST_NAME, MODEL
from core.workspace.runs import add_model, run_status
from core.workspace.samples import plan_reset
from pages.common import choose, download, go_to, plain, showing_errors, workspace
from pages.common.choices import labelled
from pages.common.files import uploaded

_ICONS = {"corpus": "reviews", "run": "subdirectory_arrow_right", "document": "toc"}
_PAGES = {"corpus": "corpus", "run": "train", "document": "generate", "title_model": "generate"}

_LEVELS = {Access.NONE: "None", Access.READ: "Read", Access.ANNOTATE: "Annotate"}
_SHARING_NOTES = {
    "corpus": "Readers can train their own runs on it, which they can open only while it is "
    "shared. Your runs are shared one by one.",
    "run": "While it is shared, the same people can also read its reviews, if you own them.",
}

_UPLOAD_LABEL = "A model file. It holds only data, and cannot run code."

_GOES_WITH_IT = {
    "corpus": ", with its runs and their edits, labels and thresholds",
    "run": ", with its model, edits, labels and thresholds",
    "document": ", with its pinned titles and judgements",
    "title_model": "",
}


def show_item(item: Item) -> None:
    facts = [_describe(item), item.created[:10], plain(_describe_sharing(item))]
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
            _offer_sharing(item)
            if st.button("Rename", key=f"rename_{item.id}", type="tertiary"):
                _rename(item)
            _offer_delete(item)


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
    download(
        "Download model",
        lambda: current(item).annotations.model().to_bytes() if is_run else item.require(MODEL),
        re.sub(r"\W+", "-", item.name).strip("-") + ".model",
        key=f"download_{item.id}",
        help="With everybody's edits, thresholds and choices for the brief." if is_run else None,
        icon=None,
        type="tertiary",
    )


@st.dialog("Rename")
def _rename(item: Item) -> None:
    with st.form("rename", border=False), showing_errors():
        name = st.text_input("Name", item.name, max_chars=LONGEST_NAME, key=f"name_{item.id}")
        if st.form_submit_button("Save", key="save_name", type="primary"):
            item.rename(name)
            st.rerun()


def _offer_sharing(item: Item) -> None:
    if item.workspace.user and st.button("Share", key=f"share_{item.id}", type="tertiary"):
        _share(item)


def _describe_sharing(item: Item) -> str:
    """Nothing on a server with no sign-in."""
    if item.workspace.user is None:
        return ""
    if item.access < Access.MANAGE:
        return f"from {item.owner or 'the teachers'}, to {item.access.name.lower()}"
    ways = {"shared with": _listed(item.shared), "shared through runs with": _through_runs(item)}
    sharing = "; ".join(f"{way} {people}" for way, people in ways.items() if people) or "private"
    return sharing if item.is_own else f"{item.owner}, {sharing}"


@st.dialog("Share")
def _share(item: Item) -> None:
    with st.form("share", border=False), showing_errors():
        st.markdown(f"**{plain(item.name)}**. Teachers can always open it.")
        everyone = st.radio(
            "Access for everyone on this server",
            list(_LEVELS),
            int(item.shared.get(EVERYONE, Access.NONE)),
            format_func=_LEVELS.__getitem__,
            key=f"everyone_{item.id}",
            horizontal=True,
        )
        typed = {level: _ask_for_people(item, level) for level in (Access.READ, Access.ANNOTATE)}
        st.caption(_SHARING_NOTES.get(item.kind, ""))
        if people_of_runs := _through_runs(item):
            st.info(f"While its runs are shared, {plain(people_of_runs)} can read it too.")
        if st.form_submit_button("Save", key="save_sharing", type="primary"):
            name_of = item.workspace.accounts.name_of
            people = {name_of(each): level for level in typed for each in typed[level]}
            item.share({EVERYONE: everyone, **people})
            st.rerun()


def _ask_for_people(item: Item, level: Access) -> list[str]:
    people = [who for who, has in item.shared.items() if has == level and who != EVERYONE]
    typed = st.text_input(
        f"These people may {level.name.lower()}",
        ", ".join(people),
        placeholder="E-mail addresses, with commas between",
        key=f"{level.name.lower()}_{item.id}",
    )
    return typed.replace(",", " ").split()


def _listed(people: Collection[str]) -> str:
    return "everyone" if EVERYONE in people else ", ".join(people)


def _through_runs(item: Item) -> str:
    return _listed(item.workspace.readers_through_runs(item.id))


def offer_model_upload() -> None:
    if st.button("Upload a model", key="upload_model", icon=":material/upload:"):
        _upload()


@st.dialog("Upload a model")
def _upload() -> None:
    kind = st.radio("It is a model of", ["Reviews", "Titles"], key="model_kind", horizontal=True)
    with showing_errors():
        if kind == "Reviews":
            _upload_review_model()
        elif file := uploaded("title_model", _UPLOAD_LABEL):
            model = toc.load(file.content, name=file.name)
            choose(add_title_model(workspace(), model, PurePath(file.name).stem))
            st.rerun()


def _upload_review_model() -> None:
    names = labelled("corpus", {each.id: each.name for each in workspace().items("corpus")})
    if not names:
        st.info("First add the reviews to use it on, on the Corpus page.")
        return
    corpus = st.selectbox("Use it on", list(names), format_func=names.__getitem__, key="use_on")
    if file := uploaded("review_model", _UPLOAD_LABEL):
        model = reviews.load(file.content, name=file.name)
        choose(add_model(workspace().get(corpus), model, PurePath(file.name).stem))
        st.rerun()


def _offer_delete(item: Item) -> None:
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
    st.markdown(f"This cannot be undone. It erases {_names(items)}, with all the work on it.")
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
    sure = st.checkbox("Yes, my uploaded files and models too", key="sure")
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
