"""The name under which a person's edits and judgements are saved."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.common.choices import workspace

_KEY = "annotator"


def ask_name(container: DeltaGenerator) -> str:
    """The signed-in address. With no sign-in, a typed name, which the URL keeps across reloads."""
    if workspace().user:
        return current_name()
    container.text_input(
        "Your name",
        key=_KEY,
        bind="query-params",
        persist_state="session",
        max_chars=40,
        width=150,
        placeholder="Who are you?",
    )
    return current_name()


def current_name() -> str:
    """For a callback: a name that is typed straight before a click arrives with the click."""
    return workspace().address or str(st.session_state.get(_KEY, "")).strip()
