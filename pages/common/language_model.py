"""The control that sends text to the user's own language model, and says where that is."""

import streamlit as st

from core import LanguageModel
from core.workspace import Access, Item
from pages.common.messages import plain, showing_errors

MARK = ":material/smart_toy:"


def named_language_model() -> LanguageModel | None:
    """Only who starts the server can name one. Where there is none, the page says so."""
    with showing_errors():
        if model := LanguageModel.configured():
            return model
        st.markdown(
            "No language model is set up, so nothing is sent anywhere. Whoever starts "
            "Gistbench can connect one, as the manual's page on language models explains."
        )
    return None


def offer_language_model(item: Item, what: str, label: str, busy: bool) -> LanguageModel | None:
    """The model, on the run in which the user asks it."""
    if model := named_language_model():
        st.markdown(f"This sends {what} to **{plain(model.destination)}**.")
        busy = busy or item.access < Access.ANNOTATE
        if st.button(label, key=f"ask_language_model_{item.id}", type="primary", disabled=busy):
            return model
    return None
