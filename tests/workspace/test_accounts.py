import threading

import pytest

from core import InputError
from core.workspace import Access, Workspace, task

GOOGLE = "https://accounts.google.com"


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example guest@mail.example gmail.com")
    monkeypatch.setenv("GISTBENCH_TEACHERS", "t@uni.example")
    return Workspace(tmp_path)


@pytest.fixture
def sign_in(workspace):
    def sign_in(email="ann@uni.example", **claims):
        claims = {"iss": "provider", "sub": email, "email": email, "iat": 1, **claims}
        return workspace.seen_by(workspace.accounts.sign_in(claims))

    return sign_in


@pytest.mark.parametrize("other", [{"sub": "other"}, {"iss": "other"}])
@pytest.mark.parametrize("address", ["ann@uni.example", "t@uni.example"])
def test_a_second_account_with_the_same_address_is_somebody_else(
    workspace, sign_in, address, other
):
    name_of = workspace.accounts.name_of
    own, bos = sign_in(address).add("document", "a"), sign_in("bo@uni.example").add("document", "b")
    second = sign_in(address, **other)
    bos.share({name_of(address): Access.READ})
    assert (second.items("document"), second.user.teacher) == ([], False)
    assert not workspace.accounts.user_named(second.address).teacher
    assert sign_in(address, iat=2).items("document") == [own, bos]
    bos.share({name_of(f"{address}#2"): Access.READ})
    assert second.items("document") == [bos]


def test_an_account_keeps_its_work_under_a_new_address(workspace, sign_in):
    name_of = workspace.accounts.name_of
    own, bos = sign_in(sub="1").add("document", "a"), sign_in("bo@uni.example").add("document", "b")
    bos.share({name_of("Anne@uni.example"): Access.READ})
    assert sign_in("anne@uni.example", sub="1").items("document") == [own, bos]
    assert name_of("anne@uni.example") == own.owner
    for address in ("ann@uni.example", "anne@uni.example"):
        assert sign_in(address, sub=address).items("document") == []


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ({"iss": GOOGLE}, "personal account"),
        ({"iss": GOOGLE, "hd": "other.example"}, "personal account"),
        ({"xms_edov": False}, "no confirmed"),
        ({"xms_edov": "0"}, "no confirmed"),
        ({"email_verified": "false"}, "no confirmed"),
        ({"email": None, "sub": "1"}, "no “email” claim"),
        ({"sub": None}, "no “sub” claim"),
    ],
)
def test_a_token_that_does_not_vouch_for_the_address_takes_nothing(sign_in, claims, message):
    with pytest.raises(InputError, match=message):
        sign_in(**claims)
    assert sign_in(sub="her own", xms_edov=True).address == "ann@uni.example"


def test_google_admits_members_listed_addresses_and_its_own_domain(sign_in):
    assert sign_in(iss=GOOGLE, hd="uni.example").address == "ann@uni.example"
    for address in ("guest@mail.example", "cy@gmail.com"):
        assert sign_in(address, iss=GOOGLE).address == address


@task("a test of signing out")
def write_late(item, progress, stop):
    assert SIGNED_OUT.wait(60)
    item.append("edits", "from the job")


SIGNED_OUT = threading.Event()


def test_signing_out_ends_every_tab_even_after_a_restart_but_no_job(workspace, sign_in):
    held, bo = sign_in().add("document", "a"), sign_in("bo@uni.example")
    job = held.submit("job", write_late)
    workspace.accounts.sign_out(sign_in(iat=2).user)
    SIGNED_OUT.set()
    restarted = Workspace(workspace.folder).seen_by(held.workspace.user)
    for act in (sign_in, lambda: held.append("edits", 1), lambda: restarted.items("document")):
        with pytest.raises(InputError, match="signed out"):
            act()
    job.wait()
    [record] = sign_in(iat=3).get(held.id).records("edits")
    assert (record.data, bo.items("document")) == ("from the job", [])
