"""The Thresholds page: trying thresholds out, tuning and saving them, and their figures."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Tuning
from core.workspace import Access, Item
from core.workspace.current import Current
from core.workspace.frontend import counted
from pages.common import download_table, link_to, plain, shortened
from pages.common.choices import current_name
from pages.common.display import ask_for_page
from pages.common.messages import attempt, show_refusal

_IN_URL = "trying"

_OUTCOME = "tuning_outcome"
_NEARLY_ALL = 0.75

_CHARTS = {"By threshold": charts.threshold_curves, "Precision by recall": charts.precision_recall}
_FLIPS_A_PAGE = 6
_NEAREST_ON_EACH_SIDE = 3
_LONGEST_QUOTE = 130

_ALL = "all"  # the row of the averages
_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}

_COLUMNS: dict[str, Any] = {
    "property": st.column_config.TextColumn("Property", width=320),
    "threshold": st.column_config.NumberColumn("Threshold", format="%.6g"),
    "state": "Changed",
    **{name: st.column_config.NumberColumn(_MEASURES[name], format="%.2f") for name in _MEASURES},
    "predicted": "Found",
    "positives": st.column_config.NumberColumn("Known", help="Reviews known to have the property"),
    "reference": "Judged against",
}


class Draft:
    """The changes live in the session, and in the URL so that a reload keeps them."""

    def __init__(self, run: Item, current: Current) -> None:
        self._annotations = current.annotations
        self.may_save = run.access >= Access.ANNOTATE
        self._key = f"trying_{run.id}"
        self.titles = current.titles
        self.own = current.own_thresholds
        self.saved = current.model.thresholds
        if self._key not in st.session_state:
            st.session_state[self._key] = _from_url(run)
        self.change({})
        if self.changes:
            pairs = (f"{cluster}_{value}" for cluster, value in self.changes.items())
            st.query_params[_IN_URL] = "~".join([run.id, *pairs])
        else:
            st.query_params.pop(_IN_URL, None)

    @property
    def changes(self) -> dict[str, float]:
        changes: dict[str, float] = st.session_state[self._key]
        return changes

    @property
    def thresholds(self) -> dict[str, float]:
        return {**self.saved, **self.changes}

    def change(self, thresholds: Mapping[str, float]) -> None:
        st.session_state[self._key] = {
            cluster: value
            for cluster, value in {**self.changes, **thresholds}.items()
            if self.saved.get(cluster, value) != value and 0 <= value <= 1
        }

    def discard(self) -> None:
        self.changes.clear()

    def save(self) -> None:
        # A threshold that is back at the model's own follows the model through later edits.
        self._annotations.annotator(current_name()).set_thresholds(
            {c: None if value == self.own[c] else value for c, value in self.changes.items()}
        )
        self.discard()


def _from_url(run: Item) -> dict[str, float]:
    owner, *pairs = st.query_params.get(_IN_URL, "").split("~")
    if owner == run.id:
        with suppress(ValueError):
            return {c: float(value) for c, value in (pair.rsplit("_", 1) for pair in pairs)}
    return {}


def show_toolbar(scored: Tuning, draft: Draft) -> Tuning:
    """Gives `scored` under the chosen reference."""
    with st.container(horizontal=True, vertical_alignment="center"):
        automatic = st.container(horizontal=True, vertical_alignment="center", width="content")
        with st.popover("Judge against"):
            tuning = _choose_reference(scored)
        with automatic:
            _offer_tuning(tuning, draft)
        st.space("stretch")
        _offer_saving(draft)
    with st.container(gap=None):  # always there, so that a message does not shift the tabs
        show_refusal()
        if outcome := st.session_state.pop(_OUTCOME, None):
            st.markdown(f":material/check: {outcome}")
        for warning in tuning.warnings:
            st.caption(f":orange[:material/info:] {plain(warning)}")
    return tuning


def _choose_reference(scored: Tuning) -> Tuning:
    has_gold = bool(scored.gold_sources)
    gold = st.toggle(
        "Gold labels, where a property has them",
        True,
        key="use_gold",
        persist_state="session",
        disabled=not has_gold,
    )
    if not has_gold:
        link_to("annotate", "There are none yet: label some reviews")
    share = st.slider(
        "How much of what authors write about is also in their lists",
        help="A property with no gold labels is judged against the authors' lists of pros and "
        "cons, which are incomplete. This share corrects for that.",
        min_value=20,
        max_value=100,
        value=round(100 * scored.listed_share),
        format="%d%%",
        key="listed_share",
        persist_state="session",
    )
    unmoved = share == round(100 * scored.listed_share)
    return scored.with_reference(
        gold=gold, listed_share=scored.listed_share if unmoved else share / 100
    )


def _offer_tuning(tuning: Tuning, draft: Draft) -> None:
    def tune(for_precision: bool) -> None:
        precision = st.session_state["precision"] / 100 if for_precision else None
        best = tuning.best(precision=precision)
        draft.change(best)
        outcome = f"Tuned {len(best)} of {len(draft.saved)} properties on the development reviews."
        if len(best) < len(draft.saved):
            aim = f"reach {precision:.0%}" if precision else "be improved"
            outcome += (
                f" The others cannot {aim}, or are known to be in fewer than "
                f"{Tuning.FEWEST_POSITIVES} reviews."
            )
        tuned = tuning.figures(best).loc[list(best)]
        if everywhere := (tuned["predicted"] > _NEARLY_ALL * tuned["reviews"]).sum():
            outcome += (
                f" :orange[**{everywhere} of them would be found in nearly every review.** Read "
                "the reviews that would be added, or ask for a higher precision.]"
            )
        st.session_state[_OUTCOME] = outcome

    st.button("Tune all for F1", key="tune_f1", on_click=tune, args=(False,))
    with st.popover("Tune all for a precision"), st.form("for_precision", border=False):
        st.slider("Precision of at least", 5, 100, 80, 5, "%d%%", key="precision")
        st.form_submit_button("Tune", key="tune_precision", on_click=tune, args=(True,))


def _offer_saving(draft: Draft) -> None:
    if not (count := len(draft.changes)):
        st.caption(":material/check: Saved, and in use on every page", width="content")
        return
    st.button("Discard", key="discard", on_click=draft.discard, type="tertiary")
    if not draft.may_save:
        st.caption("This run is shared with you to read, so nothing is saved.", width="content")
        return
    if not current_name():
        st.caption(":orange[Type your name above to save.]", width="content")
    label = f"Save {counted(count, 'change')}"
    st.button(label, key="save", on_click=attempt, args=(draft.save,), type="primary")


def show_property(tuning: Tuning, draft: Draft) -> None:
    choosing, sliding, measuring = st.columns([7, 5, 6], gap="medium")
    cluster = choosing.selectbox(
        "Property",
        list(draft.titles),
        format_func=draft.titles.__getitem__,
        key="tuned_property",
        persist_state="session",
    )
    reviews = tuning.reviews(cluster)
    with sliding:
        _slide(draft, cluster, reviews["score"].to_numpy())
    saved, threshold = draft.saved[cluster], draft.thresholds[cluster]
    now, before = (
        tuning.figures({cluster: value}, only=[cluster]).loc[cluster]
        for value in (threshold, saved)
    )
    with measuring:
        _show_measures(now, before)

    left, right = st.columns([4, 5], gap="medium")
    with left.container(gap="xsmall"):
        _show_curve(tuning.curve(cluster), threshold)
        st.caption(
            f"According to the {plain(now['reference'])}, {now['positives']:,} of "
            f"{now['reviews']:,} development reviews have it. This threshold finds it in "
            f"{now['predicted']:,}."
        )
    with right.container(gap="xsmall"):
        flips = tuning.flips(cluster, saved, threshold)
        _show_flips(flips, reviews, saved, threshold, has_gold=tuning.has_gold(cluster))


def _slide(draft: Draft, cluster: str, scores: np.ndarray) -> None:
    """Its steps lie between the reviews' scores. Even steps would miss where they crowd."""
    key, own, saved = f"threshold_{cluster}", draft.own[cluster], draft.saved[cluster]
    between = {float(_written(value)) for value in (*(scores[1:] + scores[:-1]) / 2, 1.0)}
    steps = {_written(value): value for value in (*between, own, saved, draft.thresholds[cluster])}
    st.session_state[key] = _written(draft.thresholds[cluster])
    st.select_slider(
        "Threshold",
        sorted(steps, key=float),
        key=key,
        on_change=lambda: draft.change({cluster: steps[st.session_state[key]]}),
        help=f"A review has the property where its score reaches this. Each step is about one "
        f"review. Saved: {_written(saved)}. The model's own: {_written(own)}.",
    )


def _written(score: float) -> str:
    """With enough digits to tell apart the scores that crowd near 0, and those near 1."""
    nines = int(-np.log10(1 - score)) if 0.5 < score < 1 else 0
    return f"{score:.{max(3, nines + 2)}g}"


def _show_curve(curve: pd.DataFrame, threshold: float) -> None:
    if curve.empty:
        st.info("No development review is known to have this property, so it has no curve yet.")
        link_to("annotate", "Label some reviews")
        return
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        kind = st.segmented_control(
            "Chart",
            list(_CHARTS),
            default=next(iter(_CHARTS)),
            required=True,
            key="curve",
            label_visibility="collapsed",
        )
        download_table(curve, "curve")
    alt = "Precision and recall as the threshold moves"
    st.altair_chart(_CHARTS[kind](curve, threshold), width="stretch", alt=alt)


def _show_flips(
    flips: pd.DataFrame, reviews: pd.DataFrame, saved: float, threshold: float, *, has_gold: bool
) -> None:
    if flips.empty:
        heading = "**No review has changed yet.** These are nearest to the threshold."
        found = int((reviews["score"] >= threshold).sum())
        flips = reviews.iloc[max(found - _NEAREST_ON_EACH_SIDE, 0) : found + _NEAREST_ON_EACH_SIDE]
    else:
        verb = "gain" if threshold < saved else "lose"
        count = f"1 review {verb}s" if len(flips) == 1 else f"{len(flips):,} reviews {verb}"
        heading = (
            f"**{count} the property,** compared with the saved threshold of {_written(saved)}."
        )
    # A review that does not list the property may still have it.
    badges = {True: ":green-badge[gold: yes]", False: ":red-badge[gold: no]"}
    badges = badges if has_gold else {True: ":green-badge[listed]"}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(heading, width="stretch")
        download_table(flips, "flips")
    listing = st.container(gap="xsmall", key="flips")
    page = ask_for_page(len(flips), _FLIPS_A_PAGE, f"flips_{hash(tuple(flips['review']))}")
    for row in flips.iloc[page].itertuples():
        quote = row.evidence or row.text
        quote = plain(shortened(quote, _LONGEST_QUOTE))
        listing.markdown(
            f":gray[{_written(row.score)}] &ensp;“{quote}” {badges.get(row.reference, '')}",
            help=plain(f"Review {row.review}: {row.text}"),
        )


def show_development_figures(tuning: Tuning, draft: Draft) -> None:
    figures = tuning.figures(draft.thresholds)
    _show_averages(figures, tuning.figures(draft.saved), "against the saved")
    states = {c: "saved" for c, value in draft.saved.items() if value != draft.own[c]}
    states |= dict.fromkeys(draft.changes, "not saved")
    _show_table(figures.assign(state=[states.get(c, "") for c in figures.index]), draft)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.button(
            "Go back to the model's own thresholds",
            key="reset",
            on_click=draft.change,
            args=(draft.own,),
            disabled=draft.thresholds == draft.own,
        )
        download_table(figures, "development-figures")


def show_test_figures(tuning: Tuning, draft: Draft) -> None:
    figures = tuning.figures(draft.saved, test=True)
    st.caption(
        "The **saved** thresholds, on reviews that the sliders and the tuning never see. Look only "
        "once you have decided: figures that guide your choice are no longer a fair test."
    )
    _show_averages(figures, tuning.figures(draft.own, test=True), "against the model's own")
    _show_table(figures, draft)
    download_table(figures, "test-figures")


def _show_averages(figures: pd.DataFrame, before: pd.DataFrame, against: str) -> None:
    left, right = st.columns([1, 4])
    left.metric("Reviews", f"{figures.at[_ALL, 'reviews']:,}")
    with right:
        _show_measures(figures.loc[_ALL], before.loc[_ALL], against)


def _show_measures(now: pd.Series, before: pd.Series, against: str | None = None) -> None:
    for place, (column, label) in zip(st.columns(3), _MEASURES.items(), strict=True):
        change = now[column] - before[column]
        moved = not pd.isna(change) and round(change, 2) != 0
        place.metric(
            label,
            None if pd.isna(now[column]) else f"{now[column]:.2f}",
            f"{change:+.2f}" if moved else None,
            delta_description=against if moved else None,
        )


def _show_table(figures: pd.DataFrame, draft: Draft) -> None:
    table = figures.drop(index=_ALL).assign(property=pd.Series(draft.titles))
    st.dataframe(
        table,
        hide_index=True,
        height=min(250, 40 + 30 * len(table)),
        row_height=30,
        placeholder="–",
        column_order=[column for column in _COLUMNS if column in table],
        column_config=_COLUMNS,
        alt="Each property's threshold, precision, recall and F1",
    )
