"""Charts and tables with their data to download, and the lesson at the foot of a page."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Any

import pandas as pd
import streamlit as st

from core.workspace.frontend import to_csv


def show_chart(chart: Any, data: pd.DataFrame, name: str, **options: Any) -> Any:
    """`name` is the stem of the download, and unique on the page. `options` go to Streamlit."""
    with st.container(gap=None):
        shown = st.altair_chart(chart, **{"width": "stretch", "key": f"chart_{name}", **options})
        with st.container(horizontal_alignment="right"):
            download_table(data, name)
    return shown


def download_table(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Data"
) -> None:
    """A table that is slow to make can be given as a function, which is called on the click."""
    st.download_button(
        label,
        lambda: to_csv(frame() if callable(frame) else frame),
        f"{name}.csv",
        "text/csv",
        key=f"download_{name}",
        on_click="ignore",
        type="tertiary",
        size="small",
        icon=":material/download:",
    )


def how_it_works(explanation: str, python: str) -> None:
    """`explanation` is Markdown with LaTeX. `python` does what the page does."""
    with st.expander("How this works", icon=":material/lightbulb:"):
        st.markdown(cleandoc(explanation))
        st.caption("The same in Python")
        st.code(cleandoc(python), language="python")
