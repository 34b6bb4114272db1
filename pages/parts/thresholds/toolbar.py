"""Above the tabs: automatic tuning, what to judge against, and saving."""

import streamlit as st

from core.reviews import Tuning
from core.workspace.frontend import counted
from pages.common import link_to, plain
from pages.common.annotator import current_name
from pages.common.refusals import attempt, show_refusal
from pages.parts.thresholds.draft import Draft

_OUTCOME = "tuning_outcome"
_NEARLY_ALL = 0.75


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
        "Otherwise the lists. Authors list this share of what they write about",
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
            aim = f"reach {precision:.0%}" if precision else "be made truer"
            outcome += (
                f" The others cannot {aim}, or have under {Tuning.FEWEST_POSITIVES} cases that a "
                "person labelled or listed."
            )
        tuned = tuning.figures(best).loc[list(best)]
        if everywhere := (tuned["predicted"] > _NEARLY_ALL * tuned["reviews"]).sum():
            outcome += (
                f" :orange[**{everywhere} of them would be found in nearly every review.** Read "
                "their flips, or ask for a higher precision.]"
            )
        st.session_state[_OUTCOME] = outcome

    st.button("Tune all for F1", key="tune_f1", on_click=tune, args=(False,))
    with st.popover("Tune all for a precision"), st.form("for_precision", border=False):
        st.slider("The least precision", 5, 100, 80, 5, "%d%%", key="precision")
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
