"""The name under which a person's edits and judgements are saved."""

from streamlit.delta_generator import DeltaGenerator

from pages.common.sign_in import current_user

_KEY = "annotator"


def ask_name(container: DeltaGenerator) -> str:
    """The signed-in address. With no sign-in, a typed name, which the URL keeps across reloads."""
    if user := current_user():
        return user.address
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
