"""The Train and explain page: training a title model, its beam search, and its weights."""

import secrets
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from core import charts, toc
from core.toc import METHODS, NodePath, section_number
from core.workspace import Job
from core.workspace.documents import curve_so_far, train_title_model
from pages.common import (
    OpenDocument,
    OpenTitleModel,
    background,
    choose,
    download_table,
    link_to,
    pick_documents,
    plain,
    show_chart,
    show_progress,
    show_warnings,
    workspace,
)
from pages.common.display import SECONDS_BETWEEN_POLLS
from pages.common.documents import METHODS_HELP, method_label

_TRAINING = "training"
_TRAINABLE = ["hd", "default", "fd", "hg", "fg"]

_HAS_GLOBAL_STEP = {"hd": True, "fd": False, "hg": True, "fg": False}
_GLOBAL = "Global model"
_CHARACTERS_SHOWN = 5_000

_FROM_EACH_END = 8
_PARTS = {"local": "Local model: one section's title", "global": "Global model: titles together"}


def _own_training() -> Job | None:
    """Its name starts with its first book's id, and stays in the URL for a reload to find."""
    name = st.session_state.get(_TRAINING) or st.query_params.get(_TRAINING, "")
    book = workspace().find(name.partition("-")[0])
    job = book.job(name) if book else None
    if job:
        st.session_state[_TRAINING] = st.query_params[_TRAINING] = name
    return job


def adopt_finished_model() -> None:
    training = _own_training()
    if training and training.result:
        choose(training.result)
        del st.session_state[_TRAINING], st.query_params[_TRAINING]
        st.toast(f"Saved as “{plain(training.result.name)}”.")


def offer_training(model: "toc.TitleModel", model_name: str) -> None:
    training = _own_training()
    running = training is not None and training.running
    if training and not running and training.result:  # it ended during this very run
        st.rerun()
    books = pick_documents("Books to learn from", "training_books")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox(
            "Method",
            _TRAINABLE,
            format_func=METHODS.__getitem__,
            key="trained_method",
            bind="query-params",
            help="Default writes the best titles. The others are the thesis's.",
        )
        name = st.text_input(
            "Name", placeholder=_usual_name(books, method), key="model_name", bind="query-params"
        )
        if st.button("Train", type="primary", key="train_titles", disabled=running or not books):
            _start(books, method, name.strip() or _usual_name(books, method))
            st.rerun()
    if training:
        show_progress(training)
    if training and running:
        _show_live_curve(st.session_state[_TRAINING])
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**How {plain(model_name)} learned**", width="stretch")
        link_to("compare", "Compare its titles with an author's")
        download_table(model.learning_curve(), "learning_curve")
    _show_curve(model.learning_curve())
    if model.methods[0] == "fg" and model.learning_curve().empty:
        st.caption("The flat generative model only counts words, so it has no learning curve.")
    show_warnings(model.warnings)


def _usual_name(books: Sequence[OpenDocument], method: str) -> str:
    source = books[0].item.name if len(books) == 1 else f"{len(books)} books"
    return f"{method_label(method)} on {source}"


def _start(books: Sequence[OpenDocument], method: str, name: str) -> None:
    first, ids = books[0].item, [book.item.id for book in books]
    st.session_state[_TRAINING] = training = f"{first.id}-{secrets.token_hex(4)}"
    first.submit(
        training, train_title_model, books=ids, method=method, name=name, training=training
    )


@st.fragment(run_every=SECONDS_BETWEEN_POLLS)
def _show_live_curve(training: str) -> None:
    if points := curve_so_far(training):
        _show_curve(pd.DataFrame(points))


def _show_curve(curve: pd.DataFrame) -> None:
    with st.grid(3):
        for (part, measure), points in curve.groupby(["part", "measure"], sort=False):
            chart = charts.learning_curve(points)
            st.altair_chart(chart, key=f"curve {part} {measure}", alt=f"{part}: {measure}")


def step_through_beam(opened: OpenDocument, chosen: OpenTitleModel) -> None:
    model, document = chosen.model, opened.document
    method = next(
        (name for name in _HAS_GLOBAL_STEP if model is None or name in model.methods), None
    )
    if method is None:
        st.caption("The default method has no beam search, so this shows the shipped HD model.")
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
        "titles. It may skip the highest-scoring title, so that later sections get better ones."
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


def show_weights(model: "toc.TitleModel") -> None:
    offered = [method for method in model.methods if method != "keyword"]
    if not offered:
        st.info("The keyword method learns nothing, so it has no weights.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.segmented_control(
            "Method",
            offered,
            default="hd" if "hd" in offered else offered[0],
            required=True,
            format_func=method_label,
            help=METHODS_HELP,
            size="large",
            key=f"weights_of_{'_'.join(offered)}",
        )
        sought = st.text_input("Find a feature", placeholder="TF*IDF, tag, sibling…", key="feature")
    weights = model.weights(method)
    found = weights[weights["feature"].str.contains(sought.strip(), case=False, regex=False)]
    if found.empty:
        st.info("No feature has that in its name.")
    for column, (part, features) in zip(
        st.columns(2, gap="medium"), found.groupby("part", sort=False), strict=False
    ):
        ends = _highest_and_lowest(features)
        with column:
            extent = f"the highest and lowest of {len(features):,}"
            note = f" :gray[({extent})]" if len(ends) < len(features) else ""
            st.markdown(f"**{_PARTS[part]}**{note}")
            chart = charts.feature_bars(ends, most=len(ends))
            show_chart(chart, features, f"{part}_weights", alt=f"The {part} model's weights")


def _highest_and_lowest(features: pd.DataFrame) -> pd.DataFrame:
    ordered = features.sort_values("weight")
    return ordered.drop(ordered.index[_FROM_EACH_END:-_FROM_EACH_END])
