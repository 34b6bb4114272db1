"""What the host allows: who may enter, what each may do with an item, and which files open."""

import hashlib
import ipaddress
import json
import os
from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from core._errors import InputError
from core._files import read_source
from core.workspace.database import Database

EVERYONE = "*"

_GOOGLE = ("https://accounts.google.com", "accounts.google.com")

_MOST_FILES_LISTED = 2000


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
    if _is_teacher(*spellings):
        return User(address.lower(), teacher=True)
    return User(address.lower()) if spellings & _listed("GISTBENCH_ALLOW") else None


def _is_teacher(*spellings: str) -> bool:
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


class SignedOutError(InputError):
    def __init__(self) -> None:
        super().__init__("You have signed out. Sign in again to go on.")


class IncompleteTokenError(InputError):
    """The fault is in the provider's set-up, so the host must hear of it."""


class Accounts:
    """Who has signed in. An account is its issuer and subject (OpenID Connect Core 5.7).

    An address is only a claim about an account: it can change, and pass to somebody else. So an
    account keeps the name that it was first given, and an address belongs to its first account.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def sign_in(self, claims: Mapping[str, Any]) -> User:
        """The user of an ID token with these claims. Raises for whoever may not enter."""
        address, by_domain = _confirmed_address(claims), _vouches_for_domain(claims)
        if (user := admit(address, by_domain=by_domain)) is None:
            if admit(address):
                raise InputError(
                    f"This is a personal account for {address}. Sign in with the one that your "
                    "organization gave you."
                )
            raise InputError(f"{address} may not use this server. Ask your teacher to add you.")
        account = str(claims["iss"]), str(claims["sub"])
        issued = json.dumps([*account, user.address, claims.get("iat"), claims.get("nonce")])
        token = hashlib.sha256(issued.encode()).hexdigest()
        name = self._name_where("token = ?", token) or self._add(token, account, user.address)
        user = self._named(user, name, by_domain)._replace(token=token)
        self.check(user)
        return user

    def sign_out(self, user: User) -> None:
        """End all of the account's sign-ins: each tab and device may hold another."""
        self._database.execute("UPDATE sign_ins SET ended = 1 WHERE name = ?", user.address)

    def check(self, user: User | None) -> None:
        if user and user.token and self._name_where("token = ? AND ended", user.token):
            raise SignedOutError

    def user_named(self, name: str) -> User | None:
        """With the rights that the host's lists give them today."""
        latest = "SELECT address FROM sign_ins WHERE name = ? ORDER BY rowid DESC LIMIT 1"
        [(address,)] = self._database.execute(latest, name) or [(name,)]
        user = admit(address)
        return self._named(user, name, by_domain=True) if user else None

    def name_of(self, typed: str) -> str:
        """Whom a typed address or name means. They need not have signed in yet."""
        name = self._holder(typed.lower()) or typed.lower()
        user = self.user_named(name) if typed.isascii() else None
        if user is None:
            raise InputError(f"{typed} may not use this server. Check the address.")
        return user.address

    def _named(self, user: User, name: str, by_domain: bool) -> User:
        """Where a teacher is listed by address, only that address's first account is a teacher."""
        if self._holder(user.address) in (name, None):
            return User(name, user.teacher)
        domain = user.address.rpartition("@")[2]
        return User(name, _is_teacher(name) or (by_domain and _is_teacher(domain)))

    def _holder(self, address: str) -> str | None:
        return self._name_where("address = ?1 OR name = ?1", address)

    def _add(self, token: str, account: tuple[str, str], address: str) -> str:
        with self._database.transaction():
            name = self._name_where("issuer = ? AND subject = ?", *account)
            if not self._holder(address):
                name = name or address
                self._hand_over(address, name)
            numbered = (f"{address}#{number}" for number in count(2))
            name = name or next(free for free in numbered if not self._holder(free))
            self._database.execute(
                "INSERT OR IGNORE INTO sign_ins VALUES (?, ?, ?, ?, ?, 0)",
                *(token, *account, address, name),
            )
        return name

    def _hand_over(self, address: str, name: str) -> None:
        """What waits under an address goes to the first account that signs in with it."""
        self._database.execute("UPDATE items SET owner = ?2 WHERE owner = ?1", address, name)
        self._database.execute(
            "UPDATE items SET shared = replace(shared, ?1, ?2) WHERE instr(shared, ?1)",
            *map(json.dumps, (address, name)),
        )

    def _name_where(self, condition: str, *parameters: object) -> str | None:
        query = f"SELECT name FROM sign_ins WHERE {condition} ORDER BY rowid LIMIT 1"
        return next((name for (name,) in self._database.execute(query, *parameters)), None)


def _confirmed_address(claims: Mapping[str, Any]) -> str:
    if missing := [claim for claim in ("iss", "sub", "email") if not claims.get(claim)]:
        raise IncompleteTokenError(
            f"The provider's ID token has no “{missing[0]}” claim, so this server cannot tell who "
            "you are. The host must have the provider put it in the token itself, and not only "
            "in UserInfo. In Microsoft Entra, “email” is an optional claim of the app "
            "registration, and the account must have an address."
        )
    # Entra says with xms_edov whether the owner of the address's domain stands behind it.
    if any(str(claims.get(c)).lower() in ("false", "0") for c in ("email_verified", "xms_edov")):
        raise InputError("Your account has no confirmed e-mail address, which this server needs.")
    return str(claims["email"])


def _vouches_for_domain(claims: Mapping[str, Any]) -> bool:
    """Anyone who once had an address can keep a Google account for it. Only members have `hd`."""
    if claims["iss"] not in _GOOGLE and "hd" not in claims:
        return True
    domain = str(claims["email"]).strip().lower().rpartition("@")[2]
    return domain == str(claims.get("hd", "gmail.com")).lower()


def data_folder() -> Path | None:
    """The one folder of the server whose files the pages may open."""
    chosen = os.environ.get("GISTBENCH_DATA")
    return Path(chosen).expanduser().resolve() if chosen else None


def list_data_files(folder: Path) -> list[str]:
    """Relative names, without hidden files and without links that lead out of the folder."""
    names = (name for name in _walk(folder) if _may_open(folder, name))
    return list(islice(names, _MOST_FILES_LISTED))


def read_data_file(folder: Path, name: str) -> bytes:
    if not _may_open(folder, name):
        raise InputError(f"{name} is not a file of the data folder. Choose one from the list.")
    return read_source(folder / name, name)


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            yield Path(parent, name).relative_to(folder).as_posix()


def _may_open(folder: Path, name: str) -> bool:
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder) or not path.is_file():
        return False
    return not any(part.startswith(".") for part in path.relative_to(folder).parts)
