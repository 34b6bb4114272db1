"""Bringing in a model that was trained elsewhere."""

from pathlib import PurePath

import streamlit as st

from core import reviews, toc
from core.workspace.runs import add_model
from core.workspace.title_models import add_title_model
from pages.common import choose, showing_errors, workspace
from pages.common.choices import labelled
from pages.common.files import uploaded

_LABEL = "A model file. It holds numbers, and can run no code."


def offer_model_upload() -> None:
    if st.button("Upload a model", key="upload_model", icon=":material/upload:"):
        _upload()


@st.dialog("Upload a model")
def _upload() -> None:
    kind = st.radio("It is a model of", ["Reviews", "Titles"], key="model_kind", horizontal=True)
    with showing_errors():
        if kind == "Reviews":
            _upload_review_model()
        elif file := uploaded("title_model", _LABEL):
            model = toc.load(file.content, name=file.name)
            choose(add_title_model(workspace(), model, PurePath(file.name).stem))
            st.rerun()


def _upload_review_model() -> None:
    names = labelled("corpus", {each.id: each.name for each in workspace().items("corpus")})
    if not names:
        st.info("First add the reviews to use it on, on the Corpus page.")
        return
    corpus = st.selectbox("Use it on", list(names), format_func=names.__getitem__, key="use_on")
    if file := uploaded("review_model", _LABEL):
        model = reviews.load(file.content, name=file.name)
        choose(add_model(workspace().get(corpus), model, PurePath(file.name).stem))
        st.rerun()
