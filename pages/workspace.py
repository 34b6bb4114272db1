"""Open, share, rename, download, delete and restore what is saved, and upload a model."""

import streamlit as st

from pages.common import plain, start_page, workspace
from pages.parts.workspace import offer_model_upload, offer_reset, show_bin, show_item

header = start_page(__file__)
with header:
    offer_model_upload()
    offer_reset()

st.subheader("Reviews", anchor=False)
corpora = workspace().items("corpus")
for corpus in corpora:
    with st.container(border=True, gap="xsmall"):
        for item in [corpus, *workspace().items("run", corpus)]:
            show_item(item)
if not corpora:
    st.caption("No reviews yet. Add some on the Corpus page.")

st.subheader("Documents and title models", anchor=False)
if others := workspace().items("document") + workspace().items("title_model"):
    with st.container(border=True, gap="xsmall"):
        for item in others:
            show_item(item)
else:
    st.caption("No documents yet. Add one on the Generate page.")

show_bin()

if (user := workspace().user) is None or user.teacher:
    st.caption(f"Saved in {plain(workspace().folder)}. To back it up, copy that folder.")
