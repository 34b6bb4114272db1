"""The name under which a person's edits and judgements are saved."""

from streamlit.delta_generator import DeltaGenerator

_KEY = "annotator"


def ask_name(container: DeltaGenerator) -> str:
    """Empty until it is typed. It is kept in the URL, and so across reloads and restarts."""
    typed = container.text_input(
        "Your name",
        key=_KEY,
        bind="query-params",
        persist_state="session",
        max_chars=40,
        width=150,
        placeholder="Who are you?",
    )
    return typed.strip()
