"""The model on text that it has not seen: one pasted review, or a whole file."""

import streamlit as st

from core.workspace import Item
from core.workspace.summaries import text_of
from pages.common import plain, workspace
from pages.common.corpora import ask_for_corpus
from pages.common.messages import Mark, marked, polarity_badge
from pages.parts.products.selection import Selection, apply_to, open_view

_LONGEST_TRIED = 20_000  # characters
_LONGEST_EXAMPLE = 400


def show_one_review(selection: Selection) -> None:
    model, names = selection.model, selection.summary.names
    left, right = st.columns([11, 9], gap="medium")
    with left.form("one_review", border=False):
        text = st.text_area(
            "Paste a review",
            _example(selection),
            height=150,
            max_chars=_LONGEST_TRIED,
            key=f"tried_{selection.run.corpus_item.id}",
            persist_state="session",
        )
        st.form_submit_button("Find its properties", key="find_properties", type="primary")
    if not text.strip():
        right.info("Paste or type a review.")
        return
    polarities = model.clusters().set_index("id")["polarity"]
    marks = [
        Mark(word.start, word.end, polarities[word.cluster], word.weight, names[word.cluster])
        for word in model.explain(text).dropna(subset="cluster").itertuples()
        if word.cluster in names
    ]
    left.html(f'<div style="white-space:pre-wrap;line-height:1.7">{marked(text, marks)}</div>')
    if marks:
        left.caption(
            "Blue words are evidence of a pro, and orange ones of a con. Hover to see which."
        )
    found = model.predict(text)
    found = found[found["cluster"].isin(names)]
    if found.empty:
        right.info("No property scored high enough. The Thresholds page sets how high that is.")
    for row in found.itertuples():
        right.markdown(
            f"{polarity_badge(row.polarity)} **{plain(row.label)}** :gray[· score {row.score:.2f}]"
            + (f"  \n:small[:gray[“{plain(row.evidence)}”]]" if row.evidence else "")
        )


def _example(selection: Selection) -> str:
    """A short review that says several things plainly."""
    quoted = selection.summary.mentions().dropna(subset="start")["review"].value_counts()
    several = set(quoted.index[quoted > 2])
    texts = (text_of(review) for review in selection.corpus if review.id in several)
    return next((text for text in texts if len(text) < _LONGEST_EXAMPLE), "")


def show_new_file(selection: Selection) -> None:
    def switch_to(item: Item | None) -> None:
        apply_to(selection.run, item)
        st.session_state["open_first_view"] = True

    st.markdown(
        "Summarize other reviews with the properties that this model learned. "
        "They need only their text, and nothing is trained again."
    )
    if item := ask_for_corpus("new_file"):
        switch_to(item)
        st.rerun()
    others = {c.id: c for c in workspace().items("corpus") if c.id != selection.run.corpus_item.id}
    if others:
        st.selectbox(
            "Or reviews that are already in the workspace",
            list(others),
            index=None,
            format_func=lambda corpus: others[corpus].name,
            placeholder="Choose a corpus",
            key="saved_corpus",
            on_change=lambda: switch_to(others.get(st.session_state["saved_corpus"])),
            width=400,
        )


def follow_new_file() -> None:
    """Call it before the tabs are drawn: a file that was just given opens on its summary."""
    if st.session_state.pop("open_first_view", False):
        open_view("Findings")
