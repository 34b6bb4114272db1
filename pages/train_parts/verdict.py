"""Whether the chains have settled, in words and in figures."""

import streamlit as st

from core.reviews._sampler.diagnosis import HIGHEST_R_HAT, LOWEST_ESS, Diagnosis


def show_verdict(diagnosis: Diagnosis) -> None:
    table = diagnosis.to_frame()
    left, right = st.columns([5, 3], gap="medium")
    show = {"converged": left.success, "stuck": left.warning}.get(diagnosis.verdict, left.info)
    show(diagnosis.message)
    if table.empty:
        return
    right.dataframe(
        table,
        hide_index=True,
        column_config={
            "quantity": "Quantity",
            "r_hat": st.column_config.NumberColumn(
                "R-hat",
                format="%.2f",
                help=f"Near 1 when the chains agree. {HIGHEST_R_HAT} is enough.",
            ),
            "ess": st.column_config.NumberColumn(
                "ESS",
                format="%.0f",
                help=f"The independent draws that the sweeps are worth. {LOWEST_ESS} are enough.",
            ),
        },
        placeholder="–",
        alt="R-hat and effective sample size",
    )
