"""Choosing who else may read or annotate an item."""

import streamlit as st

from core import InputError
from core.workspace import Access, Item
from core.workspace.access import EVERYONE, admit
from pages.common import plain, showing_errors

_LEVELS = {Access.NONE: "None", Access.READ: "Read", Access.ANNOTATE: "Annotate"}
_NOTES = {
    "corpus": "Readers can train their own runs on it, which they can open only while it is "
    "shared. Your runs are shared one by one.",
    "run": "Its reviews are shared to read with the same people, if they are yours to share.",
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
    readers = "everyone" if EVERYONE in item.shared else ", ".join(item.shared)
    sharing = f"shared with {readers}" if readers else "private"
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
        if st.form_submit_button("Save", key="save_sharing", type="primary"):
            people = {_address(each): level for level in typed for each in typed[level]}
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


def _address(typed: str) -> str:
    if (user := admit(typed)) is None:
        raise InputError(f"{typed} may not use this server. Check the address.")
    return user.address
