"""The drop-down in a page's header that chooses an item."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.workspace import Kind
from pages.common.choices import chosen_id, labelled, remember

_WIDTH = 210


def pick(
    header: DeltaGenerator,
    kind: Kind,
    names: Mapping[str, str],
    default: str | None = None,
    *,
    label: str | None = None,
) -> str:
    """The chosen one of the ids in `names`. The choice holds across pages and reloads."""
    key, names = f"pick_{kind}", labelled(kind, names)
    chosen = chosen_id(kind)
    if chosen is None or chosen not in names:
        chosen = default or next(iter(names))
    remember(kind, chosen)
    st.session_state[key] = chosen
    if st.query_params.get(kind) != chosen:
        st.query_params[kind] = chosen
    header.selectbox(
        label or kind.replace("_", " ").capitalize(),
        list(names),
        format_func=names.__getitem__,
        key=key,
        on_change=lambda: remember(kind, st.session_state[key]),
        width=_WIDTH,
    )
    return chosen
