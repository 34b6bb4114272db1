"""The blind ranking: a judge orders a section's titles without knowing who wrote them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import toc
from core.workspace import Item
from pages.common import OpenDocument, download_table, plain, showing_errors
from pages.common.annotator import ask_name
from pages.common.title_methods import METHODS_HELP, method_label
from pages.parts.compare.tables import show_table

_LOG = "title_rankings"
_SECTIONS_A_JUDGE = 30
_CHARACTERS_SHOWN = 20_000
_PLACES = {1: "Best", 2: "Second", 3: "Third"}

Judgements = Mapping[tuple[str, tuple[str, ...], str], Any]  # by judge, methods and section


def rank_blind(opened: OpenDocument, evaluation: "toc.Evaluation", setting: str) -> None:
    offered = list(evaluation.scores["method"])
    row = st.container(horizontal=True, vertical_alignment="bottom")
    judge = ask_name(row)
    picked = row.multiselect(
        "Rank the author against",
        offered,
        default=["hd", "fd"] if "hd" in offered else offered[:2],
        max_selections=2,
        format_func=method_label,
        help=METHODS_HELP,
        key=f"ranked_{'_'.join(offered)}",
        bind="query-params",
        persist_state="session",
        width=280,
    )
    methods, judgements = tuple(sorted(picked)), _judgements(opened.item, setting)
    if not judge or not methods:
        st.info(
            "Type your name and choose the methods. You will read a section and rank its titles, "
            "shuffled and unsigned. One of them is the author's."
        )
    else:
        done = [key[2] for key in judgements if key[:2] == (judge, methods)]
        ranked = sum(bool(judgements[judge, methods, section]["ranks"]) for section in done)
        row.progress(
            min(ranked / _SECTIONS_A_JUDGE, 1.0),
            f"You have ranked {ranked}. The thesis's judges each ranked {_SECTIONS_A_JUDGE}.",
        )
        save = partial(_save, opened.item, judge, {"setting": setting, "methods": methods})
        if done:
            row.button("Undo", icon=":material/undo:", on_click=save, args=(done[-1], None))
        waiting = (b for b in evaluation.ballots(methods, judge) if b.section not in done)
        if ballot := next(waiting, None):
            key = f"{opened.item.id} {setting} {judge} {methods} {ballot.section}"
            _ask(opened, ballot, save, key)
        else:
            st.success("No section is left on which these titles differ.")
    _show_results(judgements)


def _judgements(item: Item, setting: str) -> Judgements:
    """The log, less what was undone. A skipped section has empty ranks."""
    latest: dict[tuple[str, tuple[str, ...], str], Any] = {}
    for record in item.records(_LOG):
        if record.data["setting"] == setting:
            key = record.author, tuple(record.data["methods"]), record.data["section"]
            latest.pop(key, None)
            if record.data["ranks"] is not None:
                latest[key] = record.data
    return latest


def _save(
    item: Item,
    judge: str,
    contest: Mapping[str, Any],
    section: str,
    ranks: Mapping[str, int] | None,
    titles: Mapping[str, str] | None = None,
) -> None:
    with showing_errors():
        item.append(_LOG, {**contest, "section": section, "ranks": ranks, "titles": titles}, judge)


def _ask(opened: OpenDocument, ballot: toc.Ballot, save: Callable[..., None], key: str) -> None:
    left, right = st.columns([5, 4], gap="medium")
    text = opened.document.at(ballot.path).full_text()
    with left.container(height=370):
        st.text(text[:_CHARACTERS_SHOWN] + (" …" if len(text) > _CHARACTERS_SHOWN else ""))
    with right:
        st.caption("How well does each title stand for this section? Ties are allowed.")
        ranks = [
            st.segmented_control(
                f"**{plain(title)}**",
                list(_PLACES)[: len(ballot.systems)],
                format_func=_PLACES.__getitem__,
                key=f"rank_{place} {key}",
            )
            for place, title in enumerate(ballot.systems)
        ]
        given = [rank for rank in ranks if rank is not None]
        complete = len(given) == len(ranks)
        titles = {name: title for title, names in ballot.systems.items() for name in names}
        with st.container(horizontal=True):
            st.button(
                "Save and go on",
                type="primary",
                key="save_ranking",
                disabled=not complete,
                on_click=lambda: save(ballot.section, ballot.ranks(given), titles),
            )
            st.button("Skip", key="skip_ranking", on_click=save, args=(ballot.section, {}))


def _show_results(judgements: Judgements) -> None:
    ranked = {key: data for key, data in judgements.items() if data["ranks"]}
    if not ranked:
        return
    judges = len({judge for judge, *_ in ranked})
    with st.expander("Results so far (Table 4.4)", key="ranking_results"):
        st.caption(
            f"Rankings: {len(ranked):,}. Judges: {judges}. Close this while you rank, or its "
            "changes will tell you who wrote what."
        )
        table = toc.compare_rankings(data["ranks"] for data in ranked.values())
        show_table(table, "pairwise_comparisons", "How often the first was ranked better")
        rows = [
            (judge, section, system, data["titles"][system], rank)
            for (judge, _, section), data in ranked.items()
            for system, rank in data["ranks"].items()
        ]
        every = pd.DataFrame(rows, columns=["judge", "section", "system", "title", "rank"])
        download_table(every, "rankings", "Every ranking")
