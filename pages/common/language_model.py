"""The control that sends text to the user's own language model, and says where that is."""

import streamlit as st

from core import LanguageModel
from core.workspace import Access, Item
from pages.common.messages import plain, showing_errors

MARK = ":material/smart_toy:"


def offer_language_model(item: Item, what: str, label: str, busy: bool) -> LanguageModel | None:
    """The model, on the run in which the user asks it. Only who starts the server can name one."""
    with showing_errors():
        model = LanguageModel.configured()
        if model is None:
            st.markdown(
                "No language model is set up, so nothing is sent anywhere. Whoever starts "
                "Gistbench can connect one, as the manual's page on language models explains."
            )
            return None
        st.markdown(f"This sends {what} to **{plain(model.destination)}**.")
        busy = busy or item.access < Access.ANNOTATE
        if st.button(label, key=f"ask_language_model_{item.id}", type="primary", disabled=busy):
            return model
    return None
