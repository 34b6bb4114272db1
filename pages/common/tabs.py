"""Tabs of which only the open one is computed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st


@contextmanager
def open_tab(names: Iterable[str], key: str, **options: Any) -> Iterator[str]:
    """Draw the tabs, and enter the open one, whose name is given. `options` go to Streamlit."""
    labels = list(names)
    tabs = st.tabs(labels, key=key, on_change="rerun", **options)
    chosen = next((place for place, tab in enumerate(tabs) if tab.open), 0)
    with tabs[chosen]:
        yield labels[chosen]
