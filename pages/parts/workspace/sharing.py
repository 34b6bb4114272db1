"""Choosing who else may read or annotate an item."""

from collections.abc import Collection

import streamlit as st

from core.workspace import Access, Item
from core.workspace.access import EVERYONE
from pages.common import plain, showing_errors

_LEVELS = {Access.NONE: "None", Access.READ: "Read", Access.ANNOTATE: "Annotate"}
_NOTES = {
    "corpus": "Readers can train their own runs on it, which they can open only while it is "
    "shared. Your runs are shared one by one.",
    "run": "While it is shared, the same people can read its reviews, if those are yours to share.",
}


def offer_sharing(item: Item) -> None:
    if item.workspace.user and st.button("Share", key=f"share_{item.id}", type="tertiary"):
        _share(item)


def describe_sharing(item: Item) -> str:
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
        st.caption(_NOTES.get(item.kind, ""))
        if people_of_runs := _through_runs(item):
            st.info(f"While its runs are shared, {plain(people_of_runs)} can read it too.")
        if st.form_submit_button("Save", key="save_sharing", type="primary"):
            name_of = item.workspace.store.accounts.name_of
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
    return _listed(item.workspace.store.readers_through_runs(item.id))
