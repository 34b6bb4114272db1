"""Whether the chains have settled, in words and in figures."""

import pandas as pd
import streamlit as st

from core.reviews import Diagnosis

_MARKS = {"converged": ":green[:material/check_circle:]", "stuck": ":orange[:material/warning:]"}


def show_verdict(diagnosis: Diagnosis) -> None:
    mark = _MARKS.get(diagnosis.verdict, ":gray[:material/pending:]")
    table = diagnosis.to_frame()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="verdict"):
        st.markdown(f"{mark} {diagnosis.message}", width="stretch")
        if len(table):
            worst = (
                f"R-hat {_figure(table['r_hat'].max(), 2)} · ESS {_figure(table['ess'].min(), 0)}"
            )
            with st.popover(worst, key="mixing", size="small"):
                _show_table(table)


def _figure(value: float, decimals: int) -> str:
    return "–" if pd.isna(value) else f"{value:,.{decimals}f}"


def _show_table(table: pd.DataFrame) -> None:
    st.dataframe(
        table,
        width=420,
        hide_index=True,
        column_config={
            "quantity": "Quantity",
            "r_hat": st.column_config.NumberColumn("R-hat", format="%.2f"),
            "ess": st.column_config.NumberColumn("ESS", format="%.0f"),
        },
        placeholder="–",
        alt="R-hat and effective sample size",
    )
    st.caption(
        f"R-hat is near 1 when the chains agree, and {Diagnosis.HIGHEST_R_HAT} is enough. ESS is "
        f"how many independent draws the sweeps are worth, and {Diagnosis.LOWEST_ESS} are enough. "
        "Neither is defined for a quantity that never changes.",
        width=420,
    )
