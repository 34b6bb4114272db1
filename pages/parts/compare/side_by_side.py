"""The author's tree and the generated ones, row for row, as in Appendix E."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core import toc
from core.toc import METHODS
from pages.common import ask_for_page, download_table
from pages.common.title_methods import METHODS_HELP, method_label

_ROWS_A_PAGE = 100
_FILTERS = {
    "All titles": None,
    "Changed by the global model": "changed",
    "Duplicates": "duplicate",
    "Full matches": "full_match",
}


def show_side_by_side(evaluation: "toc.Evaluation") -> None:
    offered = list(evaluation.scores["method"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = st.pills(
            "Methods",
            offered,
            selection_mode="multi",
            default=[method for method in offered if method in (offered[0], "hd")],
            format_func=method_label,
            help=METHODS_HELP,
            size="large",
            key=f"methods_{'_'.join(offered)}",
            persist_state="session",
        )
        flag = _FILTERS[st.selectbox("Show", list(_FILTERS), key="shown_titles", width=250)]
        methods = [method for method in offered if method in picked] or offered[:1]
        titles = evaluation.titles[evaluation.titles["method"].isin(methods)]
        if flag:
            titles = titles[titles.groupby("section")[flag].transform("any")]
        sections = titles["section"].unique()
        with st.container(horizontal=True, horizontal_alignment="right"):
            download_table(
                titles.drop(columns=["randomization", "book", "path", "shared_words"]), "titles"
            )
    if not len(sections):
        st.info("These methods have no such title in this document.")
        return
    st.caption(
        "Words shared with the author's title are marked, and the number is the title's ROUGE-1. "
        "Struck through: the local model's first choice, which the global model overruled."
    )
    table = st.container()
    page = sections[ask_for_page(len(sections), _ROWS_A_PAGE, f"titles_page_{flag}")]
    table.html(Path(__file__).with_suffix(".css"))
    table.html(_table(titles[titles["section"].isin(page)], evaluation.scores, methods))


def _table(titles: pd.DataFrame, scores: pd.DataFrame, methods: Sequence[str]) -> str:
    heads = [
        f"<th>{METHODS[row.method]}<small>ROUGE-1 {row.rouge_1:.3f} · {row.duplicates:.0%} "
        f"duplicates · {row.changed:.0%} changed</small></th>"
        for row in scores[scores["method"].isin(methods)].itertuples()
    ]
    sections: dict[str, list[Any]] = {}
    for row in titles.itertuples():
        sections.setdefault(row.section, []).append(row)
    return (
        f'<table class="contents"><thead><tr><th>The author</th>{"".join(heads)}</tr></thead>'
        f"<tbody>{''.join(map(_row, sections.values()))}</tbody></table>"
    )


def _row(generated: Sequence[Any]) -> str:
    first = generated[0]
    cell = f'<td style="--depth: {min(len(first.path), 5) - 1}">'
    cells = [f'{cell}<span class="aside">{first.section}</span> {escape(first.reference)}</td>']
    for row in generated:
        score = f'<span class="aside score">{row.rouge_1:.2f}</span>'
        repeat = ' <span class="repeat">duplicate</span>' if row.duplicate else ""
        was = f"<small><s>{escape(row.local_title)}</s></small>" if row.changed else ""
        cells.append(f"{cell}{score}{_marked(row.title, row.shared_words)}{repeat}{was}</td>")
    return f'<tr class="{"chapter" if len(first.path) == 1 else ""}">{"".join(cells)}</tr>'


def _marked(title: str, spans: Sequence[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [escape(title[done:start]), f"<mark>{escape(title[start:end])}</mark>"]
        done = end
    return "".join(pieces) + escape(title[done:])
