"""Bad input that turns up in a widget's callback, which cannot draw."""

from collections.abc import Callable

import streamlit as st

from core import InputError
from pages.common.messages import show_error

_REFUSAL = "refusal"


def attempt(action: Callable[[], object]) -> None:
    """The page shows a refusal when it next runs."""
    try:
        action()
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)


def show_refusal() -> None:
    if refusal := st.session_state.pop(_REFUSAL, None):
        show_error(refusal)
