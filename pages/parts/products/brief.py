"""The one-page brief, and the user's say in it."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

import streamlit as st

from core.reviews import Brief, BriefChoices
from core.workspace.summaries import LONGEST_WORDING, brief_page, quotes_to_choose
from pages.common import download, plain, show_warnings
from pages.common.choices import ask_name
from pages.common.messages import attempt, show_refusal
from pages.parts.products.selection import Selection

_QUOTES_OFFERED = 20


def show_brief(selection: Selection) -> None:
    summary, annotations = selection.summary, selection.run.current.annotations
    choices = annotations.brief_choices()
    brief = summary.brief(choices)
    page, side = st.columns([13, 7], gap="medium")
    with page:
        # A data address has an origin of its own, so users' text is kept from the app's.
        st.iframe(f"data:text/html;charset=utf-8,{quote(brief_page(brief))}", height=1000)
    with side:
        show_refusal()
        show_warnings(w for w in brief.warnings[len(summary.warnings) :])
        with st.container(horizontal=True):
            download(
                "Report",
                lambda: summary.export("html", choices=annotations.brief_choices()),
                "report.html",
                help="Open it in a browser and print it. The brief is its first page.",
            )
            with st.popover("Copy as Markdown", key="brief_markdown"):
                st.code(brief.to_markdown(), language="markdown", height=400, wrap_lines=True)
        if selection.run.may_annotate:
            _ask_for_choices(selection, brief, choices)
        else:
            st.caption("This run is shared with you to read, so its brief cannot be changed.")


def _ask_for_choices(selection: Selection, brief: Brief, choices: BriefChoices) -> None:
    st.text_input(
        "Title",
        choices.title or "",
        max_chars=LONGEST_WORDING,
        placeholder=brief.title,
        **_saving(
            "title", choices.title, lambda title: selection.run.annotator().title_brief(title)
        ),
    )
    _ask_about_findings(selection, brief, choices)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    ask_name(row)
    name, entries = selection.run.annotator().name, selection.run.current.state.entries
    for last in [e for e in entries if e.action == "brief" and e.annotator == name][-1:]:
        undo = partial(selection.run.annotator().undo, last.id)
        row.button(
            "Undo", key="brief_undo", help=plain(last.summary), on_click=attempt, args=(undo,)
        )
    st.caption("Each choice is saved at once, for everybody, with the run's annotations.")


def _saving(name: str, saved: object, save: Callable[[Any], None]) -> dict[str, Any]:
    """A widget's options. Its key changes with what is saved, so that it follows an undo."""
    key = f"brief_{name}_{saved or ''}"
    return {"key": key, "on_change": lambda: attempt(lambda: save(st.session_state[key]))}


def _ask_about_findings(selection: Selection, brief: Brief, choices: BriefChoices) -> None:
    table = selection.summary.properties()
    labels = dict(zip(table["cluster"], table["label"], strict=True))
    shown = {finding.cluster: finding for finding in brief.findings}
    clusters = [c for c in dict.fromkeys([*shown, *choices.left_out, *labels]) if c in labels]
    if not clusters:
        return
    cluster = st.selectbox(
        "Finding", clusters, format_func=selection.summary.names.__getitem__, key="brief_finding"
    )

    def saving(what: str, saved: object) -> dict[str, Any]:
        def save(value: Any) -> None:
            selection.run.annotator().edit_brief(cluster, **{what: value})

        return _saving(f"{what}_{cluster}", saved, save)

    is_left_out = cluster in choices.left_out
    st.toggle("Leave it out", is_left_out, **saving("left_out", is_left_out))
    wording = choices.wordings.get(cluster)
    st.text_input(
        "In your words",
        wording or "",
        max_chars=LONGEST_WORDING,
        placeholder=labels[cluster],
        disabled=is_left_out,
        **saving("wording", wording),
    )
    chosen = choices.quotes.get(cluster, "")
    quotes = quotes_to_choose(selection.summary, cluster, _QUOTES_OFFERED)
    options = list(dict.fromkeys(["", *([chosen] if chosen not in quotes else []), *quotes]))
    with st.container(height=250):
        st.radio(
            "Its quote",
            options,
            options.index(chosen),
            format_func=lambda text: plain(text) or "Let Gistbench choose",
            captions=[plain(quotes.get(text, "")) for text in options],
            disabled=is_left_out,
            **saving("quote", chosen),
        )
    if left := [plain(labels[c]) for c in clusters if c in choices.left_out]:
        st.caption(f"Left out: {'; '.join(left)}.")
