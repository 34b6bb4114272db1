"""Thresholds that are being tried out. Only saving makes them everybody's."""

from collections.abc import Mapping
from contextlib import suppress

import streamlit as st

from core.workspace import Access, Item
from core.workspace.current import Current
from pages.common.annotator import current_name

_IN_URL = "trying"


class Draft:
    """The changes live in the session, and in the URL so that a reload keeps them."""

    def __init__(self, run: Item, current: Current) -> None:
        self._annotations = current.annotations
        self.may_save = run.access >= Access.ANNOTATE
        self._key = f"trying_{run.id}"
        self.titles = current.titles
        self.own = current.own_thresholds
        self.saved = current.model.thresholds
        if self._key not in st.session_state:
            st.session_state[self._key] = _from_url(run)
        self.change({})
        if self.changes:
            pairs = (f"{cluster}_{value}" for cluster, value in self.changes.items())
            st.query_params[_IN_URL] = "~".join([run.id, *pairs])
        else:
            st.query_params.pop(_IN_URL, None)

    @property
    def changes(self) -> dict[str, float]:
        changes: dict[str, float] = st.session_state[self._key]
        return changes

    @property
    def thresholds(self) -> dict[str, float]:
        return {**self.saved, **self.changes}

    def change(self, thresholds: Mapping[str, float]) -> None:
        st.session_state[self._key] = {
            cluster: value
            for cluster, value in {**self.changes, **thresholds}.items()
            if self.saved.get(cluster, value) != value and 0 <= value <= 1
        }

    def discard(self) -> None:
        self.changes.clear()

    def save(self) -> None:
        # A threshold that is back at the model's own follows the model through later edits.
        self._annotations.annotator(current_name()).set_thresholds(
            {c: None if value == self.own[c] else value for c, value in self.changes.items()}
        )
        self.discard()


def _from_url(run: Item) -> dict[str, float]:
    owner, *pairs = st.query_params.get(_IN_URL, "").split("~")
    if owner == run.id:
        with suppress(ValueError):
            return {c: float(value) for c, value in (pair.rsplit("_", 1) for pair in pairs)}
    return {}
