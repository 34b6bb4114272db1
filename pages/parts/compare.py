"""The Compare page: titles side by side (Appendix E), their scores, and the blind ranking."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from html import escape
from itertools import combinations
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd
import streamlit as st

from core import InputError, toc
from core.toc import METHODS, TitleWords
from core.workspace import Access, Item
from core.workspace.documents import EXPERIMENT, TABLES, last_experiment, run_experiment
from core.workspace.items import LogEntry
from pages.common import (
    OpenDocument,
    ask_for_page,
    download_table,
    plain,
    shortened,
    show_progress,
    show_warnings,
)
from pages.common.choices import SHIPPED, ask_name, current_name
from pages.common.documents import METHODS_HELP, method_label
from pages.common.messages import attempt, show_refusal

_ROWS_A_PAGE = 100
_FILTERS = {
    "All titles": None,
    "Changed by the global model": "changed",
    "Duplicates": "duplicate",
    "Full matches": "full_match",
}

_IN_THE_THESIS = {
    "method": ["hd", "fd", "hg", "fg", "keyword"],
    "rouge_1": [0.256, 0.241, 0.139, 0.094, 0.168],
    "rouge_l": [0.249, 0.234, 0.133, 0.090, 0.168],
    "rouge_w": [0.216, 0.203, 0.117, 0.079, 0.157],
}

_ROUGES = {"rouge_1": "ROUGE-1", "rouge_l": "ROUGE-L", "rouge_w": "ROUGE-W"}
_SHARES = {
    "full_match": ("Full match", "Titles that are the author's, word for word"),
    "duplicates": ("Duplicates", "Titles that occur more than once in their chapter"),
    "changed": ("Changed", "Titles for which the global model overruled the local one"),
}
_NUMBER = st.column_config.NumberColumn
_COLUMNS: dict[str, Any] = {
    **{name: name.capitalize() for name in ("method", "against", "measure")},
    **{name: _NUMBER(name.capitalize()) for name in ("better", "worse", "equal")},
    **{name: _NUMBER(label, format="%.3f") for name, label in _ROUGES.items()},
    **{name: _NUMBER(label, format="%.1f%%", help=tip) for name, (label, tip) in _SHARES.items()},
    "p_value": _NUMBER("p", format="%.2g", help="Below 0.05, chance is an unlikely explanation"),
}

_RANKINGS = "title_rankings"
_SECTIONS_A_JUDGE = 30
_CHARACTERS_SHOWN = 20_000
_PLACES = {1: "Best", 2: "Second", 3: "Third"}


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
    table.html(_html_table(titles[titles["section"].isin(page)], evaluation.scores, methods))


def _html_table(titles: pd.DataFrame, scores: pd.DataFrame, methods: Sequence[str]) -> str:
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
        f"<tbody>{''.join(map(_html_row, sections.values()))}</tbody></table>"
    )


def _html_row(generated: Sequence[Any]) -> str:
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


def show_scores(evaluation: "toc.Evaluation") -> None:
    st.caption("The chosen model's scores on this whole document.")
    _show_tables(*(getattr(evaluation, name) for name in TABLES))


def offer_experiment(opened: OpenDocument, title_words: TitleWords) -> None:
    job = opened.item.job(EXPERIMENT)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(
            "Train the thesis's five methods on 80% of this book's chapters, and test them on the "
            "rest. For a book of 500 titles, each random split takes about a quarter of a minute.",
            width="stretch",
        )
        splits = st.number_input("Splits", 1, 50, 10, key="splits", width=130)
        running = job is not None and job.running
        if st.button("Run the experiment", type="primary", key="run_experiment", disabled=running):
            item = opened.item.check(Access.ANNOTATE)  # before the wait, not after it
            item.submit(EXPERIMENT, run_experiment, title_words=title_words, splits=splits)
            st.rerun()
    if job is not None:
        show_progress(job)
    if saved := last_experiment(opened.item):
        st.caption(saved["caption"])
        show_warnings(saved["warnings"])
        _show_tables(*(pd.DataFrame(saved[name]) for name in TABLES))
    title = "In the thesis, on an algorithms textbook of 540 titles"
    _show_table(pd.DataFrame(_IN_THE_THESIS), "thesis_scores", title)


def _show_tables(scores: pd.DataFrame, sign_tests: pd.DataFrame, statistics: pd.DataFrame) -> None:
    _show_table(scores, "scores", "Titles against the author's (Table 4.3)")
    left, right = st.columns([2, 1], gap="medium")
    if len(sign_tests):
        with left:
            _show_table(sign_tests, "sign_tests", "Sign tests over the sections")
    with right:
        values = [f"{round(value, 2):,.10g}" for value in statistics["value"]]
        table = {"Statistic": statistics["statistic"].str.capitalize(), "Value": values}
        _show_table(pd.DataFrame(table), "statistics", "The book (Table 4.2)")


def _show_table(table: pd.DataFrame, name: str, title: str) -> None:
    shown = table.copy()
    for column in table.columns:
        if column in ("method", "against"):
            shown[column] = table[column].map(method_label)
        elif column == "measure":
            shown[column] = table[column].map(_ROUGES)
        elif column in _SHARES:
            shown[column] = table[column] * 100
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{title}**", width="stretch")
        download_table(table, name)
    st.dataframe(shown, hide_index=True, column_config=_COLUMNS, key=name, alt=title)


def rank_blind(opened: OpenDocument, evaluation: "toc.Evaluation", setting: str) -> None:
    offered = list(evaluation.scores["method"])
    row = st.container(horizontal=True, vertical_alignment="bottom")
    judge = ask_name(row)
    picked = row.multiselect(
        "Methods to rank beside the author's titles",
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
    with st.container():  # always there, so that a refusal does not shift the widgets
        show_refusal()
    methods, judgements = tuple(sorted(picked)), _judgements(opened.item)
    if not judge or not methods:
        st.info(
            "Type your name and choose the methods. You will read a section and rank its titles, "
            "without being told who wrote which. One of them is the author's."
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
            undo = partial(_save_ranks, opened.item, last.author, last.data, ranks=None)
            row.button("Undo", icon=":material/undo:", on_click=attempt, args=(undo,))
        # Whoever sees a section twice knows the author's title, as the one that has not changed.
        seen = {each.data["section"] for each in own}
        done = {each.data["section"] for each in own if each.data["setting"] == setting}
        waiting = (b for b in evaluation.ballots(methods, _person(judge)) if b.section not in done)
        if ballot := min(waiting, key=lambda ballot: ballot.section in seen, default=None):
            contest = {"setting": setting, "methods": methods, "section": ballot.section}
            key = f"{opened.item.id} {setting} {_person(judge)} {methods} {ballot.section}"
            _ask_for_ranks(opened, ballot, contest, key)
        else:
            st.success("You have seen every section on which these titles differ.")
    _show_results([each for each in judgements if each.data["ranks"]], opened.item)


def _person(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def _judgements(item: Item) -> list[LogEntry]:
    """The log, less what was undone. A skipped section has empty ranks."""
    latest: dict[tuple[str, ...], LogEntry] = {}
    for record in item.records(_RANKINGS):
        data = record.data
        key = record.author, data["setting"], data["section"], *data["methods"]
        latest.pop(key, None)
        if data["ranks"] is not None:
            latest[key] = record
    return list(latest.values())


def _save_ranks(
    item: Item,
    judge: str,
    contest: Mapping[str, Any],
    ranks: Mapping[str, int] | None,
    titles: Mapping[str, str] | None = None,
) -> None:
    if not judge:
        raise InputError("This was not saved, as the name is empty. Type your name.")
    item.append(_RANKINGS, {**contest, "ranks": ranks, "titles": titles}, judge)


def _ask_for_ranks(
    opened: OpenDocument, ballot: toc.Ballot, contest: Mapping[str, Any], key: str
) -> None:
    boxes = {title: f"rank_{place} {key}" for place, title in enumerate(ballot.systems)}

    # A name or a rank that is changed straight before the click arrives with the click.
    def save() -> None:
        ranks = [st.session_state[box] for box in boxes.values()]
        if None in ranks:
            raise InputError("This was not saved, as a title has no rank. Rank every title.")
        titles = {name: title for title, names in ballot.systems.items() for name in names}
        _save_ranks(opened.item, current_name(), contest, ballot.ranks(ranks), titles)

    def skip() -> None:
        _save_ranks(opened.item, current_name(), contest, {})

    left, right = st.columns([5, 4], gap="medium")
    with left.container(height=370):
        st.text(shortened(opened.document.at(ballot.path).full_text(), _CHARACTERS_SHOWN))
    with right:
        st.caption("How well does each title describe this section? Ties are allowed.")
        ranks = [
            st.segmented_control(
                f"**{plain(title)}**",
                list(_PLACES)[: len(boxes)],
                format_func=_PLACES.__getitem__,
                key=box,
            )
            for title, box in boxes.items()
        ]
        with st.container(horizontal=True):
            st.button(
                "Save and go on",
                type="primary",
                key="save_ranking",
                disabled=None in ranks,
                on_click=attempt,
                args=(save,),
            )
            st.button("Skip", key="skip_ranking", on_click=attempt, args=(skip,))


def _show_results(ranked: Sequence[LogEntry], item: Item) -> None:
    """A table for each model and choice of lengths, as "HD" writes other titles in each."""
    if not ranked:
        return
    names = {model.id: model.name for model in item.workspace.items("title_model")}
    settings = {each.data["setting"]: _described(each.data["setting"], names) for each in ranked}
    judges = {_person(each.author): each.author for each in reversed(ranked)}
    with st.expander("Results so far (Table 4.4)", key="ranking_results"):
        st.caption(
            f"Rankings: {len(ranked):,}. Judges: {len(judges)}. Keep this closed while you "
            "rank, or its changes will give away who wrote which title."
        )
        for place, (setting, described) in enumerate(settings.items()):
            table = toc.compare_rankings(_pairs(r for r in ranked if r.data["setting"] == setting))
            name = "pairwise_comparisons" + f"_{place + 1}" * bool(place)
            _show_table(
                table, name, f"How often the first of each pair ranked higher: {plain(described)}"
            )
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
    name = "shipped model" if model == SHIPPED else names.get(model, "another model")
    return f"{name}, {lengths.replace('reference', 'the author’s')}"


def _pairs(ranked: Iterable[LogEntry]) -> Iterable[Mapping[str, int]]:
    """Only a judge's first ranking of two systems' titles for a section counts."""
    first: dict[tuple[str, ...], Mapping[str, int]] = {}
    for each in ranked:
        for pair in combinations(sorted(ranks := each.data["ranks"]), 2):
            key = _person(each.author), each.data["section"], *pair
            first.setdefault(key, {system: ranks[system] for system in pair})
    return first.values()
