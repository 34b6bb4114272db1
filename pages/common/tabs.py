"""Tabs of which only the open one is computed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st


@contextmanager
def open_tab(names: Iterable[str], key: str, **options: Any) -> Iterator[str]:
    """Draw the tabs, and enter the open one, whose name is given. `options` go to Streamlit.

    The open tab outlasts a reload, and a run of the page that shows only a progress bar.
    """
    labels = list(names)
    last = f"{key}_last"
    is_forgotten = key not in st.session_state and key not in st.query_params
    if is_forgotten and st.session_state.get(last) in labels:
        st.session_state[key] = st.session_state[last]
    tabs = st.tabs(labels, key=key, on_change="rerun", **{"bind": "query-params", **options})
    chosen = next((place for place, tab in enumerate(tabs) if tab.open), 0)
    st.session_state[last] = labels[chosen]
    with tabs[chosen]:
        yield labels[chosen]
