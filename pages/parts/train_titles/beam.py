"""One section's title as it grows, word by word, and the global model's last word on it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from core import charts, toc
from core.toc import NodePath, section_number
from pages.common import OpenDocument, OpenTitleModel, background, plain, show_chart, show_warnings
from pages.common.title_methods import method_label

_HAS_GLOBAL_STEP = {"hd": True, "fd": False, "hg": True, "fg": False}
_GLOBAL = "Global model"
_CHARACTERS_SHOWN = 5_000


def step_through_beam(opened: OpenDocument, chosen: OpenTitleModel) -> None:
    model, document = chosen.model, opened.document
    method = next(
        (name for name in _HAS_GLOBAL_STEP if model is None or name in model.methods), None
    )
    if method is None:
        st.caption("The default method has no beam, so this is the shipped HD.")
        model, method = None, "hd"
    headings = {path: node.title for path, node in document.walk() if path and node.title}
    contents = background(
        opened.item,
        ("beam", chosen.key),
        lambda progress, _: toc.generate(
            document,
            model=model,
            method=method,
            title_words="reference" if headings else None,
            progress=progress,
        ),
    )
    if contents is None:
        return
    labels = {
        path: f"{section_number(path)} {headings.get(path, node.title)}"
        for path, node in contents.tree.walk()
        if path
    }
    row = st.container(horizontal=True, vertical_alignment="bottom")
    path = row.selectbox(
        "Section",
        list(labels),
        format_func=labels.__getitem__,
        key=f"section_{opened.item.id}",
        bind="query-params",
    )
    with row.popover("Its text"):
        st.text(contents.tree.at(path).full_text()[:_CHARACTERS_SHOWN])
    beam = contents.beam(path)
    if beam.empty:
        st.info("This section has no words to make a title from.")
        return
    steps = [str(step) for step in beam["step"].unique()] + [_GLOBAL] * _HAS_GLOBAL_STEP[method]
    key = f"{opened.item.id} {chosen.key} {path}"
    step = row.segmented_control(
        "After word", steps, default=steps[0], required=True, size="large", key=f"step {key}"
    )
    if step == _GLOBAL:
        _show_global_step(contents, path, key)
    else:
        st.caption(
            f"{method_label(method)} added each word of the section to each title that it had "
            "kept, and kept these. Choose one to see what makes up its score."
        )
        _show_titles(beam[beam["step"] == int(step)], [], f"{key} {step}")
    show_warnings(contents.warnings)


def _show_global_step(contents: "toc.Contents", path: NodePath, key: str) -> None:
    st.caption(
        "The global model scores the best five again, beside the parent's and the siblings' "
        "titles. It may pass over the highest for the sake of the sections that follow."
    )
    explained = (
        contents.explain(path, title).query("part == 'global'").assign(title=title)
        for title in contents.alternatives(path)["title"]
    )
    reasons = pd.concat(rows for rows in explained if len(rows))
    reasons["score"] = reasons.groupby("title")["contribution"].transform("sum")
    _show_titles(reasons.reset_index(drop=True), [contents.tree.at(path).title], f"{key} global")


def _show_titles(reasons: pd.DataFrame, winners: Sequence[str], key: str) -> None:
    scores = dict(zip(reasons["title"], reasons["score"], strict=True))

    def label(title: str) -> str:
        badge = " :green-badge[chosen]" if title in winners else ""
        return f"{plain(title)} :gray[({scores[title]:.1f})]{badge}"

    left, right = st.columns([2, 3], gap="medium")
    title = left.container(height=380).radio(
        "Title",
        list(scores),
        index=list(scores).index(winners[0]) if winners else 0,
        format_func=label,
        label_visibility="collapsed",
        key=f"title {key}",
    )
    with right:
        chart = charts.feature_bars(reasons[reasons["title"] == title])
        show_chart(chart, reasons, "beam", alt="The features that add most to the title's score")
