"""What the two models do, and the shortest way to a first result from each."""

import streamlit as st

from core.workspace.samples import sample_corpus, sample_document
from pages.common import choose, go_to, link_to, start_page, workspace
from pages.common.corpora import ask_for_corpus
from pages.common.documents import ask_for_document
from pages.common.runs import learn_properties

start_page(__file__)
st.markdown("Get the gist of thousands of reviews, or of one long text.")
left, right = st.columns(2)

with left.card("Reviews into pros and cons", icon=":material/thumbs_up_down:"):
    st.markdown(
        "People say one thing in many ways. Gistbench finds the complaints, requests and praise "
        "that recur, and shows how many reviews of each product say each, with quotes."
    )
    st.markdown(
        ":small[:gray[For instance: “won't last a day” · “drains fast” · “poor battery life”]]  \n"
        ":material/subdirectory_arrow_right: :orange-badge[− The battery runs out quickly]"
    )
    wants_sample = st.button("Summarize the sample reviews", key="try_reviews", type="primary")
    corpus = ask_for_corpus("corpus")
    if wants_sample:
        corpus = sample_corpus(workspace())

with right.card("A long text into contents", icon=":material/toc:"):
    st.markdown(
        "Give it a book, a report or a lecture's subtitles. Gistbench finds the sections, "
        "and writes titles for them that are informative and do not repeat each other."
    )
    st.markdown(
        ":small[:gray[For instance: “…when two keys share a slot, we chain them…”]]  \n"
        ":material/subdirectory_arrow_right: :blue-badge[2.1 Collisions and chaining]"
    )
    wants_sample = st.button("Outline the sample book", key="try_contents", type="primary")
    document = ask_for_document("document")
    if wants_sample:
        document = sample_document(workspace(), "book")

with st.container(horizontal=True, vertical_alignment="center"):
    link_to("train", "Teaching? Watch a model learn")
    link_to("annotate", "Annotating? Check the clusters")
    link_to("workspace", "Back again? Open your work")
st.caption(
    "Both models come from S.R.K. Branavan, *High Compression Rate Text Summarization* "
    "(MIT, 2008). Your files stay on the computer that runs Gistbench, unless you send their text "
    "to a language model."
)

if corpus:
    learn_properties(corpus)
    go_to("products")
if document:
    choose(document)
    go_to("generate")
