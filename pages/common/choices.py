"""The server's workspace, and which of its items this tab has open."""

from pathlib import Path
from typing import get_args

import streamlit as st

from core.workspace import Item, Kind, Workspace, default_folder


def workspace() -> Workspace:
    return _workspace_at(default_folder())


@st.cache_resource(show_spinner=False)
def _workspace_at(folder: Path) -> Workspace:
    return Workspace(folder)


def choose(item: Item) -> None:
    """Make it the current corpus, run, document or title model of this tab."""
    remember(item.kind, item.id)
    if item.parent:
        remember("corpus", item.parent)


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
