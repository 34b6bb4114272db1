"""Showing a long list a page at a time."""

from math import ceil

import streamlit as st


def ask_for_page(count: int, size: int, key: str) -> slice:
    """The chosen `size` of `count` things. Another `key` starts again at the first page."""
    pages = ceil(count / size)
    page = st.pagination(pages, key=key) if pages > 1 else 1
    return slice((page - 1) * size, page * size)
