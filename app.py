"""The workbench: `streamlit run app.py`."""

from pages.common.navigation import run_chosen_page

run_chosen_page()
