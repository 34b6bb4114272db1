"""Sign-in through the host's OpenID Connect provider, and the warning where there is none."""

import logging
from functools import cache

import streamlit as st

from core import InputError
from core.workspace.access import (
    Accounts,
    IncompleteTokenError,
    SignedOutError,
    User,
    exposure_warning,
    has_allow_list,
)
from pages.common.messages import plain, show_error, show_warnings

_SECONDS_BETWEEN_CHECKS = 3
# The provider sends everyone back to the first page, so the tab itself keeps the link.
_KEEP_LINK = "<script>sessionStorage.setItem('gistbench-link', location.href)</script>"
_FOLLOW_LINK = """<script>{
    const link = sessionStorage.getItem('gistbench-link');
    sessionStorage.removeItem('gistbench-link');
    if (link && link !== location.href) location.replace(link);
}</script>"""


def current_user(accounts: Accounts) -> User | None:
    """None on a server with no sign-in. Raises for whoever may not enter."""
    if not _has_sign_in():
        return None
    if not st.user.get("is_logged_in"):
        raise SignedOutError
    return accounts.sign_in(st.user)


def require_sign_in(accounts: Accounts) -> None:
    """Ends the page unless the visitor may enter."""
    if not _has_sign_in():
        _warn_of_exposure()
        return
    try:
        user = current_user(accounts)
    except InputError as refusal:
        _turn_away(refusal)
        st.stop()

    def sign_out(user: User) -> None:
        accounts.sign_out(user)
        st.logout()

    if user:
        with st.sidebar.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(plain(user.address) + (", teacher" if user.teacher else ""))
            st.button("Sign out", key="sign_out", on_click=sign_out, args=(user,), type="tertiary")
            st.html(_FOLLOW_LINK, unsafe_allow_javascript=True, width="content")
            _leave_once_signed_out(accounts, user)
        if "#" in user.address.rpartition("@")[2]:
            st.sidebar.caption(
                "Another account used your e-mail address first, so yours has a number. People "
                "who share work with you must type the name above."
            )


@st.fragment(run_every=_SECONDS_BETWEEN_CHECKS)
def _leave_once_signed_out(accounts: Accounts, user: User) -> None:
    """Signing out in one tab takes the private work off the others' screens."""
    try:
        accounts.check(user)
    except SignedOutError:
        st.rerun()


def _has_sign_in() -> bool:
    """Half a set-up lets nobody in."""
    has_provider = "is_logged_in" in st.user
    if has_provider and not has_allow_list():
        raise InputError(
            "Sign-in is set up, but nobody is allowed in. The host must list addresses or domains "
            "in GISTBENCH_ALLOW or GISTBENCH_TEACHERS."
        )
    if has_allow_list() and not has_provider:
        raise InputError(
            "This server has an allow-list, but no sign-in provider. The host must start it in a "
            "folder whose .streamlit/secrets.toml has an [auth] section."
        )
    return has_provider


def _turn_away(refusal: InputError) -> None:
    st.title("Gistbench", anchor=False)
    if isinstance(refusal, IncompleteTokenError):
        _log_once(f"Somebody could not sign in, and was told: {refusal}")
    if not isinstance(refusal, SignedOutError):
        show_error(refusal)
        st.button("Sign out", key="sign_out", on_click=st.logout)
    else:
        st.markdown("Only you and your teachers can open your work, until you share it.")
        st.button("Sign in", key="sign_in", type="primary", on_click=st.login)
        st.html(_KEEP_LINK, unsafe_allow_javascript=True)


def _warn_of_exposure() -> None:
    if warning := exposure_warning(st.get_option("server.address")):
        _log_once(warning)
        show_warnings([warning])


@cache
def _log_once(warning: str) -> None:
    logging.getLogger(__name__).warning(warning)
