"""Generated titles beside the author's own, their scores, and the blind ranking."""

import streamlit as st

from core import toc
from core.toc import TitleWords
from pages.common import (
    background,
    how_it_works,
    link_to,
    pick_document,
    pick_title_model,
    show_warnings,
    start_page,
)
from pages.parts.compare import offer_experiment, rank_blind, show_scores, show_side_by_side

header = start_page(__file__)
opened = pick_document(header)
chosen = pick_title_model(header)
document = opened.document
if not any(node.title for path, node in document.walk() if path):
    st.info("This document has no headings to compare with. Choose or add one that has.")
    link_to("generate", "Generate contents for it")
    st.stop()

notes = st.container()
views = ["Side by side", "Scores", "The thesis's experiment", "Blind ranking"]
side_by_side, scores, experiment, ranking = st.tabs(
    views, key="compare_view", on_change="rerun", bind="query-params"
)
as_in_thesis = bool(experiment.open or ranking.open)
with header.container(width="content", gap=None):
    st.space(26)
    told_lengths = st.popover("Lengths", icon=":material/tune:").toggle(
        "Give the methods the author's title lengths",
        value=as_in_thesis,
        key=f"told_lengths_{as_in_thesis}",
        bind="query-params",
        persist_state="session",
        help="The thesis's experiments do. Otherwise each method chooses, as on Generate.",
    )
title_words: TitleWords = "reference" if told_lengths else None
model = chosen.model or toc.load()
setting = f"{chosen.key}, {title_words or 'own'} lengths"

if experiment.open:
    with experiment:
        offer_experiment(opened, title_words)
elif evaluation := background(
    opened.item,
    ("compare", setting),
    lambda progress, stop: toc.evaluate(
        document,
        model=model,
        method=[*model.methods, "keyword"],
        title_words=title_words,
        progress=progress,
        stop=stop,
    ),
):
    with notes:
        show_warnings(evaluation.warnings)
    if side_by_side.open:
        with side_by_side:
            show_side_by_side(evaluation)
    if scores.open:
        with scores:
            show_scores(evaluation)
    if ranking.open:
        with ranking:
            rank_blind(opened, evaluation, setting)

how_it_works(
    r"""
    Each method titles every section from its text alone, and never sees the headings.

    | Method | Finds candidates by | Picks among them |
    |---|---|---|
    | Default | ranking the section's phrases | for the whole tree at once |
    | HD, hierarchical discriminative | growing titles under a perceptron's weights | for the whole tree at once |
    | FD, flat discriminative | the same | one section at a time |
    | HG, hierarchical generative | growing titles under word and bigram probabilities | for the whole tree at once |
    | FG, flat generative | the same | one section at a time |
    | Keyword | the noun phrase with the highest TF\*IDF | one section at a time |

    **ROUGE-1** counts the words that a title $z$ shares with the author's $y$:

    $$
    \text{ROUGE-1} = \frac{2\,|z \cap y|}{|z| + |y|}
    $$

    **ROUGE-L** counts only words in the same order, and **ROUGE-W** also rewards unbroken runs.
    None of them knows a synonym, which is why the thesis also had people rank titles blind. The
    **sign test** asks how likely so many wins would be if wins and losses were a coin's toss.
    """,  # noqa: E501
    """
    from gistbench import samples, toc

    book = samples.book()
    evaluation = toc.evaluate(book, model=toc.load(), method=["hd", "fd", "keyword"])
    evaluation.titles  # side by side
    evaluation.scores
    toc.evaluate(book, randomizations=1, iterations=5)  # the thesis's experiment, in brief
    """,
)
