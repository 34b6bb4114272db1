"""Who may enter a server with sign-in, and what each of them may do with an item."""

import ipaddress
import os
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

EVERYONE = "*"


class Access(IntEnum):
    """Each level includes those before it."""

    NONE = 0
    READ = 1
    ANNOTATE = 2
    MANAGE = 3


class User(NamedTuple):
    address: str  # the account's lasting name: its first address, numbered if another had that
    teacher: bool = False
    token: str | None = None  # the sign-in that a tab acts under, which signing out ends


def access_of(user: User | None, owner: str | None, shared: Mapping[str, Access]) -> Access:
    """With no user there is no sign-in, and everything is allowed."""
    if user is None or user.teacher or user.address == owner:
        return Access.MANAGE
    return max(shared.get(user.address, Access.NONE), shared.get(EVERYONE, Access.NONE))


def has_allow_list() -> bool:
    return bool(_listed("GISTBENCH_ALLOW") or _listed("GISTBENCH_TEACHERS"))


def admit(address: str, *, by_domain: bool = True) -> User | None:
    """The user with this e-mail address, if the host lists it or its domain."""
    address = address.strip()
    name, _, domain = address.lower().rpartition("@")
    # Some letters beyond ASCII become ASCII in lower case, and would pass for another person's.
    if not (name and domain and address.isascii()):
        return None
    spellings = {address.lower(), domain} if by_domain else {address.lower()}
    if is_teacher(*spellings):
        return User(address.lower(), teacher=True)
    return User(address.lower()) if spellings & _listed("GISTBENCH_ALLOW") else None


def is_teacher(*spellings: str) -> bool:
    return not _listed("GISTBENCH_TEACHERS").isdisjoint(spellings)


def may_delete() -> bool:
    """Whether the pages offer to delete. The host of a shared server can turn that off."""
    return not _is_on("GISTBENCH_NO_DELETE")


def may_skip_sign_in() -> bool:
    """Whether the host has chosen to open a workspace that has owners without sign-in."""
    return _is_on("GISTBENCH_NO_SIGN_IN")


def exposure_warning(address: str | None) -> str | None:
    """For a server that listens on `address`. With none it listens on every network."""
    if has_allow_list() or _is_this_computer(address or ""):
        return None
    return (
        f"Gistbench listens beyond this computer, on {address or 'every network'}, with no "
        "sign-in. Whoever can reach it can read and change all the work in it, under any name. "
        "The manual's page for teachers says how to set up sign-in."
    )


def _is_this_computer(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address.lower() == "localhost" or address.startswith("unix://")


def _listed(setting: str) -> set[str]:
    entries = os.environ.get(setting, "").lower().replace(",", " ").split()
    return {entry.removeprefix("@") for entry in entries}


def _is_on(setting: str) -> bool:
    return os.environ.get(setting, "") not in ("", "0")
