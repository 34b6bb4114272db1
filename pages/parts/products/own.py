"""A property of the user's own: its words, the clauses that they find, and marks on those."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import InputError
from core.reviews import OwnProperty
from core.workspace.current import bring_own_properties, own_properties_left_behind
from core.workspace.frontend import counted, percent
from core.workspace.summaries import clauses_of, find_clauses, text_of, with_answers
from pages.common import ask_for_page, link_to, plain, showing_errors
from pages.common.choices import ask_name
from pages.common.messages import attempt, show_refusal
from pages.parts.products.selection import Selection, listed_button, open_view, wait_for_meanings

_SIDES = {"con": "Complaint", "request": "Request", "pro": "Praise", "topic": "Topic"}
_CLAUSES_A_PAGE = 7
_IN_A_TIP = 1000  # characters of a review


def start_from(text: str) -> None:
    """Open a new property, with the review at hand to take examples from."""
    _edit(None)
    st.session_state["own_source"] = text
    open_view("Your properties")


def show_own_properties(selection: Selection) -> None:
    saved = {own.name: own for own in selection.model.own_properties}
    left, right = st.columns([8, 12], gap="medium")
    with left:
        show_refusal()
        _offer_those_left_behind(selection)
        if saved:
            st.pills(
                "Your properties",
                list(saved),
                format_func=plain,
                key="own_open",
                persist_state="session",
                on_change=lambda: _edit(saved.get(st.session_state["own_open"])),
                label_visibility="collapsed",
            )
        opened = saved.get(st.session_state.get("own_open") or "")
        draft = None
        with showing_errors():
            draft = _ask_for_definition()
        _offer_actions(selection, draft, opened)
    with right:
        if draft is None:
            st.info("Type a name, such as “refunds”. The clauses that match it appear here.")
        else:
            _show_clauses(selection, draft)


def _offer_those_left_behind(selection: Selection) -> None:
    run = selection.run
    if run.may_annotate and (behind := own_properties_left_behind(run.item)):
        source, lacking = behind
        names = ", ".join(own.name for own in lacking)
        bring = partial(bring_own_properties, run.item, source, lacking)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"{source.name} also has these properties: {names}."))
            st.button(
                "Copy them here", key="own_bring", size="small", on_click=attempt, args=(bring,)
            )


def _edit(own: OwnProperty | None) -> None:
    state = st.session_state
    state["own_open"], state["own_name"] = (own.name, own.name) if own else (None, "")
    state["own_examples"] = "\n".join(own.examples) if own else ""
    state["own_side"], state["own_source"] = own.side if own else "con", None
    state["own_marks"] = (
        dict.fromkeys(own.right, True) | dict.fromkeys(own.wrong, False) if own else {}
    )


def _ask_for_definition() -> OwnProperty | None:
    with st.container(horizontal=True):
        st.text_input("Name", key="own_name", placeholder="refunds", persist_state="session")
        st.selectbox(
            "Kind",
            list(_SIDES),
            format_func=_SIDES.__getitem__,
            help="Only clauses of that kind match. A topic matches any kind.",
            key="own_side",
            persist_state="session",
            width=130,
        )
    examples = st.text_area(
        "Words or example sentences, one a line",
        key="own_examples",
        placeholder="Such as: money back\nOr: I was charged and never repaid",
        persist_state="session",
    ).splitlines()
    if source := st.session_state.get("own_source"):
        _offer_examples(source, examples)
    return _typed()


def _typed() -> OwnProperty | None:
    """Callbacks must read this anew: words typed straight before a click arrive with the click."""
    name, side, text = (st.session_state[f"own_{box}"] for box in ("name", "side", "examples"))
    examples = text.splitlines()
    if not (name := name.strip() or next(filter(str.strip, examples), "")):
        return None
    marks = st.session_state.get("own_marks", {})
    right, wrong = ([clause for clause in marks if marks[clause] is mark] for mark in (True, False))
    return OwnProperty(name, examples, side, right, wrong)


def _offer_examples(text: str, examples: list[str]) -> None:
    def add(clause: str) -> None:
        st.session_state["own_examples"] = f"{st.session_state['own_examples']}\n{clause}".strip()

    st.caption("Click what this review complains of, to use it as an example.")
    with st.container(gap=None, height=150):
        for place, clause in enumerate(c for c in clauses_of(text) if c not in examples):
            listed_button(
                f":small[{plain(clause)}]", "", f"example_{place}", on_click=add, args=(clause,)
            )


def _save(selection: Selection, before: OwnProperty | None) -> OwnProperty:
    if (own := _typed()) is None:
        raise InputError("There is nothing to save. Type a name or some words.")
    if own not in selection.run.model.own_properties:
        selection.run.annotator().define_property(own, replacing=before.name if before else None)
    source = st.session_state.get("own_source")
    _edit(own)
    st.session_state["own_source"] = source
    return own


def _offer_actions(
    selection: Selection, draft: OwnProperty | None, opened: OwnProperty | None
) -> None:
    if not selection.run.may_annotate:
        st.caption("This run is shared with you to read, so nothing is saved.")
        return
    row = st.container(horizontal=True, vertical_alignment="bottom")
    annotations = selection.run.current.annotations
    ask_name(st.container())

    annotator = selection.run.annotator

    def remove(name: str) -> None:
        annotator().remove_property(name)
        _edit(None)

    def undo(entry: str) -> None:
        annotator().undo(entry)
        name = opened.name if opened else None
        _edit(next((own for own in annotations.model().own_properties if own.name == name), None))

    def button(label: str, action: Any, given: Any, **options: Any) -> None:
        row.button(
            label,
            key=f"own_{label.lower()}",
            on_click=attempt,
            args=(partial(action, given),),
            **options,
        )

    # Never disabled, as the page does not know of words that are still being typed.
    button("Save", partial(_save, selection), opened, type="primary")
    if opened:
        button("Delete", remove, opened.name)
        button("New", _edit, None)
    mine = [
        entry for entry in selection.run.current.own_work if entry.annotator == annotator().name
    ]
    for last in mine[-1:]:
        button("Undo", undo, last.id, help=plain(last.summary))
    if draft is not None:
        st.caption(
            "Saved: it counts in every view and export." if draft == opened else "Not saved yet."
        )
    if draft is not None and draft == opened:
        label = "Check it, to correct its share for the model's mistakes"
        link_to("annotate", label, finding=draft.id)


def _show_clauses(selection: Selection, draft: OwnProperty) -> None:
    # The words answer at once, and the list grows when the meanings have been read.
    by_meaning = bool(wait_for_meanings(selection.run, selection.model, selection.scores))
    found = find_clauses(selection.model, draft, selection.scores, by_meaning=by_meaning)
    found = found[found["review"].isin({review.id for review in selection.corpus})]
    found = with_answers(found, draft, selection.model, selection.summary)
    matching, near = found[found["matches"]], found[~found["matches"]]
    count = matching["review"].nunique()
    st.markdown(
        f"**{counted(count, 'review')}** ({plain(percent(count / len(selection.corpus)))}) "
        f":gray[by {'words and meaning' if by_meaning else 'words alone'}. "
        "Mark a review Right or Wrong to decide it, and to teach the model about similar ones.]"
    )
    lists = {
        "Surest": matching,
        "Least sure": matching[::-1],
        "Just missed": near,
        "Marked": found[found["by"] == "mark"],
    }
    chosen = st.segmented_control(
        "Clauses",
        list(lists),
        default="Surest",
        required=True,
        key="own_list",
        label_visibility="collapsed",
    )
    table = lists[chosen]
    table = table[~table["clause"].str.lower().duplicated()]
    table = table if chosen == "Marked" else table[table["by"] != "mark"]
    listing = st.container(gap="xsmall")
    page = ask_for_page(len(table), _CLAUSES_A_PAGE, f"own_page_{chosen}_{draft.id}")
    with listing:
        _offer_marks(selection, table.iloc[page])


def _offer_marks(selection: Selection, clauses: pd.DataFrame) -> None:
    """A mark is an answer about the review, and so saves the property too."""

    def mark(row: Any, right: bool) -> None:
        marks = st.session_state.get("own_marks", {})
        for clause in [clause for clause in marks if clause.lower() == row.clause.lower()]:
            del marks[clause]  # the definition's own, which the answer replaces
        saved = {own.name: own for own in selection.run.model.own_properties}
        own = _save(selection, saved.get(st.session_state.get("own_open") or ""))
        selection.run.annotator().mark(row.review, own.id, right)

    # The log holds answers about the run's own reviews.
    may_mark = selection.run.may_annotate and selection.item == selection.run.corpus_item
    reviews = {review.id: review for review in selection.corpus}
    if clauses.empty:
        st.caption("There are none.")
    for row in clauses.itertuples():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            for right, label in ((True, "Right"), (False, "Wrong")):
                is_set = row.by == "mark" and row.matches == right
                st.button(
                    label,
                    key=f"mark_{hash((row.review, row.clause))}_{right}",
                    type="primary" if is_set else "secondary",
                    size="small",
                    on_click=attempt,
                    args=(partial(mark, row, right),),
                    disabled=not may_mark,
                )
            whole = text_of(reviews[row.review])[:_IN_A_TIP]
            st.markdown(f":small[{plain(row.clause)}]", help=plain(whole))
