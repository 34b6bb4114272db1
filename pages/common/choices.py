"""The server's workspace, which of its items this tab has open, and who works on them."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import NoReturn, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.workspace import Item, Kind, Workspace, default_folder
from core.workspace.access import may_skip_sign_in
from core.workspace.bin import binned, restore
from core.workspace.restart import restart_jobs
from pages.common.messages import plain
from pages.common.sign_in import current_user

SHIPPED = "shipped"  # stands for an id where the shipped title model is chosen

_ADDED = "added_items"
_SECONDS_A_DOUBLE_CLICK = 5  # a busy server is late to see the second click

_PICKER_WIDTH = 210

_NAME = "annotator"


def workspace() -> Workspace:
    """As this tab's user sees it. Callbacks and fragments come through here too."""
    whole = whole_workspace()
    user = current_user(whole.accounts)
    if user is None and whole.has_owners() and not may_skip_sign_in():
        raise InputError(
            "This workspace holds people's private work, and the server has no sign-in. Set "
            "sign-in up again, or open all of it with GISTBENCH_NO_SIGN_IN=1."
        )
    return whole.seen_by(user)


def whole_workspace() -> Workspace:
    """With everyone's items, so not for a page to show."""
    return _workspace_at(default_folder())


@st.cache_resource(show_spinner=False)
def _workspace_at(folder: Path) -> Workspace:
    opened = Workspace(folder)
    restart_jobs(opened)
    return opened


def choose(item: Item) -> None:
    """Make it the current corpus, run, document or title model of this tab."""
    if item.parent:
        _remember("corpus", item.parent)
    _remember(item.kind, item.id)


def add_once(request: Hashable, add: Callable[[], Item]) -> Item:
    """The item that `add` makes, or has just made for the same request.

    The second click of a double click runs the page again as it was, even while the first runs.
    """
    lock, added = st.session_state.setdefault(_ADDED, (threading.Lock(), {}))
    with lock:
        for old in [key for key, (_, until) in added.items() if until < time.monotonic()]:
            del added[old]
        if request not in added:
            added[request] = add(), time.monotonic() + _SECONDS_A_DOUBLE_CLICK
        item: Item = added[request][0]
    return item


def labelled(kind: Kind, names: Mapping[str, str]) -> dict[str, str]:
    """`names`, by id, with the owner after each item that is somebody else's."""
    view = workspace()
    others = {item.id: item.owner for item in view.items(kind) if item.owner != view.address}
    return {
        item: f"{name} · {others[item] or 'no owner'}" if item in others else name
        for item, name in names.items()
    }


def _remember(kind: Kind, item_id: str) -> None:
    if kind == "corpus" and chosen_id(kind) not in (None, item_id):
        st.session_state.pop("chosen_run", None)
        st.query_params.pop("run", None)
    st.session_state[f"chosen_{kind}"] = item_id


def chosen_id(kind: Kind) -> str | None:
    return st.session_state.get(f"chosen_{kind}")


def adopt_choices_from_url() -> None:
    """A reload empties the session, so the pickers keep their choices in the URL too."""
    linked = {kind: st.query_params.get(kind) for kind in get_args(Kind)}
    for kind, item_id in linked.items():
        if item_id and item_id != SHIPPED and chosen_id(kind) in (None, item_id):
            item = follow_link(kind, item_id, kind)
            # An old URL may still name a run of the corpus before the one that it names.
            if chosen_id(kind) is None and (
                kind != "run" or chosen_id("corpus") in (None, item.parent)
            ):
                choose(item)


def follow_link(kind: Kind, item_id: str, parameter: str) -> Item:
    """The item that the URL names. If it cannot be opened the page ends: it shows no other."""
    item = workspace().find(item_id)
    if item is None or item.kind != kind:
        _refuse_link(kind.replace("_", " "), item_id, parameter)
    return item


def _refuse_link(what: str, item_id: str, parameter: str) -> NoReturn:
    def forget() -> None:
        for name in [parameter, "run"] if parameter == "corpus" else [parameter]:
            st.session_state.pop(f"chosen_{name}", None)
            st.query_params.pop(name, None)

    view = workspace()
    deleted = binned(view, item_id)
    cause = "is not shared with you, or was deleted" if view.user else "is not in this workspace"
    with st.card(f"This {what} cannot be opened"):
        if deleted:
            st.warning(f"“{plain(deleted.name)}” is in the bin.")
        else:
            st.warning(f"The link is to a {what} that {cause}. Ask whoever sent it.")
        with st.container(horizontal=True):
            if deleted and st.button("Restore it", key="restore_linked", type="primary"):
                restore(deleted)
                st.rerun()
            st.button("Continue without it", key="leave_link", on_click=forget)
    st.stop()


def pick(
    header: DeltaGenerator,
    kind: Kind,
    names: Mapping[str, str],
    default: str | None = None,
    *,
    label: str | None = None,
) -> str:
    """The chosen one of the ids in `names`. The choice holds across pages and reloads."""
    names, chosen = labelled(kind, names), chosen_id(kind)
    if chosen is None or chosen not in names:
        chosen = default or next(iter(names))
    _remember(kind, chosen)
    # A new box for each choice. A slow browser would send back the old value, and undo `choose`.
    key = f"pick_{kind}_{chosen}"
    st.session_state[key] = chosen
    if st.query_params.get(kind) != chosen:
        st.query_params[kind] = chosen
    header.selectbox(
        label or kind.replace("_", " ").capitalize(),
        list(names),
        format_func=names.__getitem__,
        key=key,
        on_change=lambda: _remember(kind, st.session_state[key]),
        width=_PICKER_WIDTH,
    )
    return chosen


def ask_name(container: DeltaGenerator) -> str:
    """The signed-in address. With no sign-in, a typed name, which the URL keeps across reloads."""
    if workspace().user:
        return current_name()
    container.text_input(
        "Your name",
        key=_NAME,
        bind="query-params",
        persist_state="session",
        max_chars=40,
        width=150,
        placeholder="Who are you?",
    )
    return current_name()


def current_name() -> str:
    """For a callback: a name that is typed straight before a click arrives with the click."""
    return workspace().address or str(st.session_state.get(_NAME, "")).strip()
