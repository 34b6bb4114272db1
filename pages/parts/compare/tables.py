"""Tables of scores and of sign tests, in plain words."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.common import download_table
from pages.common.title_methods import method_label

_ROUGES = {"rouge_1": "ROUGE-1", "rouge_l": "ROUGE-L", "rouge_w": "ROUGE-W"}
_SHARES = {
    "full_match": ("Full match", "Titles that are the author's, word for word"),
    "duplicates": ("Duplicates", "Titles that occur more than once in their chapter"),
    "changed": ("Changed", "Titles for which the global model overruled the local one"),
}
_NUMBER = st.column_config.NumberColumn
_COLUMNS: dict[str, Any] = {
    **{name: name.capitalize() for name in ("method", "against", "measure")},
    **{name: _NUMBER(name.capitalize()) for name in ("better", "worse", "equal")},
    **{name: _NUMBER(label, format="%.3f") for name, label in _ROUGES.items()},
    **{name: _NUMBER(label, format="%.1f%%", help=tip) for name, (label, tip) in _SHARES.items()},
    "p_value": _NUMBER("p", format="%.2g", help="Below 0.05, chance is an unlikely explanation"),
}


def show_table(table: pd.DataFrame, name: str, title: str) -> None:
    shown = table.copy()
    for column in table.columns:
        if column in ("method", "against"):
            shown[column] = table[column].map(method_label)
        elif column == "measure":
            shown[column] = table[column].map(_ROUGES)
        elif column in _SHARES:
            shown[column] = table[column] * 100
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{title}**", width="stretch")
        download_table(table, name)
    st.dataframe(shown, hide_index=True, column_config=_COLUMNS, key=name, alt=title)
