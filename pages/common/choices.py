"""The server's workspace, and which of its items this tab has open."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import streamlit as st

from core import InputError
from core.workspace import Item, Kind, Workspace, default_folder
from core.workspace.access import may_skip_sign_in
from core.workspace.restart import restart_jobs
from pages.common.sign_in import current_user


def workspace() -> Workspace:
    """As this tab's user sees it. Callbacks and fragments come through here too."""
    whole, user = whole_workspace(), current_user()
    if user is None and whole.store.has_owners() and not may_skip_sign_in():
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
    remember(item.kind, item.id)
    if item.parent:
        remember("corpus", item.parent)


def labelled(kind: Kind, names: Mapping[str, str]) -> dict[str, str]:
    """`names`, by id, with the owner after each item that is somebody else's."""
    view = workspace()
    others = {item.id: item.owner for item in view.items(kind) if item.owner != view.address}
    return {
        item: f"{name} · {others[item] or 'no owner'}" if item in others else name
        for item, name in names.items()
    }


def remember(kind: Kind, item_id: str) -> None:
    st.session_state[f"chosen_{kind}"] = item_id


def chosen_id(kind: Kind) -> str | None:
    return st.session_state.get(f"chosen_{kind}")


def adopt_choices_from_url() -> None:
    """A reload empties the session, so the pickers keep their choices in the URL too."""
    unchosen = [kind for kind in get_args(Kind) if chosen_id(kind) is None]
    # A corpus comes after a run, as the URL may still name a run of the corpus before it.
    for kind in reversed(unchosen):
        if item := workspace().find(st.query_params.get(kind)):
            choose(item)
