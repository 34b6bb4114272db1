"""The blind ranking: a judge orders a section's titles without knowing who wrote them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any
from unicodedata import normalize

import pandas as pd
import streamlit as st

from core import toc
from core.workspace import Item
from core.workspace.records import Record
from pages.common import OpenDocument, OpenTitleModel, download_table, plain, showing_errors
from pages.common.annotator import ask_name
from pages.common.title_methods import METHODS_HELP, method_label
from pages.parts.compare.tables import show_table

_LOG = "title_rankings"
_SECTIONS_A_JUDGE = 30
_CHARACTERS_SHOWN = 20_000
_PLACES = {1: "Best", 2: "Second", 3: "Third"}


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
    methods, judgements = tuple(sorted(picked)), _judgements(opened.item)
    if not judge or not methods:
        st.info(
            "Type your name and choose the methods. You will read a section and rank its titles, "
            "shuffled and unsigned. One of them is the author's."
        )
    else:
        own = [each for each in judgements if _person(each.author) == _person(judge)]
        ranked = sum(bool(each.data["ranks"]) for each in own)
        row.progress(
            min(ranked / _SECTIONS_A_JUDGE, 1.0),
            f"You have ranked {ranked}. The thesis's judges each ranked {_SECTIONS_A_JUDGE}.",
        )
        if own:
            last = own[-1]
            undone = (opened.item, last.author, last.data, last.data["section"], None)
            row.button("Undo", icon=":material/undo:", on_click=_save, args=undone)
        # Whoever sees a section twice knows the author's title, as the one that has not changed.
        seen = {each.data["section"] for each in own}
        done = {each.data["section"] for each in own if each.data["setting"] == setting}
        waiting = (b for b in evaluation.ballots(methods, _person(judge)) if b.section not in done)
        if ballot := min(waiting, key=lambda ballot: ballot.section in seen, default=None):
            save = partial(_save, opened.item, judge, {"setting": setting, "methods": methods})
            key = f"{opened.item.id} {setting} {_person(judge)} {methods} {ballot.section}"
            _ask(opened, ballot, save, key)
        else:
            st.success("You have seen every section on which these titles differ.")
    _show_results([each for each in judgements if each.data["ranks"]], opened.item)


def _person(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def _judgements(item: Item) -> list[Record]:
    """The log, less what was undone. A skipped section has empty ranks."""
    latest: dict[tuple[str, ...], Record] = {}
    for record in item.records(_LOG):
        data = record.data
        key = record.author, data["setting"], data["section"], *data["methods"]
        latest.pop(key, None)
        if data["ranks"] is not None:
            latest[key] = record
    return list(latest.values())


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


def _show_results(ranked: Sequence[Record], item: Item) -> None:
    """A table for each model and choice of lengths, as "HD" writes other titles in each."""
    if not ranked:
        return
    names = {model.id: model.name for model in item.workspace.items("title_model")}
    settings = {each.data["setting"]: _described(each.data["setting"], names) for each in ranked}
    judges = {_person(each.author): each.author for each in reversed(ranked)}
    with st.expander("Results so far (Table 4.4)", key="ranking_results"):
        st.caption(
            f"Rankings: {len(ranked):,}. Judges: {len(judges)}. Close this while you rank, or its "
            "changes will tell you who wrote what."
        )
        for place, (setting, described) in enumerate(settings.items()):
            table = toc.compare_rankings(_pairs(r for r in ranked if r.data["setting"] == setting))
            name = "pairwise_comparisons" + f"_{place + 1}" * bool(place)
            show_table(table, name, f"How often the first was ranked better: {plain(described)}")
        rows = [
            (
                judges[_person(author)],
                data["section"],
                system,
                data["titles"][system],
                rank,
                settings[data["setting"]],
            )
            for author, data in ((each.author, each.data) for each in ranked)
            for system, rank in data["ranks"].items()
        ]
        columns = ["judge", "section", "system", "title", "rank", "setting"]
        download_table(pd.DataFrame(rows, columns=columns), "rankings", "Every ranking")


def _described(setting: str, names: Mapping[str, str]) -> str:
    model, _, lengths = setting.rpartition(", ")
    name = (
        "shipped model" if model == OpenTitleModel(None).key else names.get(model, "another model")
    )
    return f"{name}, {lengths.replace('reference', 'the author’s')}"


def _pairs(ranked: Iterable[Record]) -> Iterable[Mapping[str, int]]:
    """A judge's first word on two systems' titles for a section is the one that counts."""
    first: dict[tuple[str, ...], Mapping[str, int]] = {}
    for each in ranked:
        for pair in combinations(sorted(ranks := each.data["ranks"]), 2):
            key = _person(each.author), each.data["section"], *pair
            first.setdefault(key, {system: ranks[system] for system in pair})
    return first.values()
