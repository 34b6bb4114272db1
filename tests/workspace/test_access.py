import pytest

from core import InputError
from core.workspace import Access, User, Workspace, runs
from core.workspace.access import EVERYONE, admit, exposure_warning
from core.workspace.evaluations import add_gold_clusters
from core.workspace.samples import sample_document

ANN, BO, TEACHER = User("ann@uni.example"), User("bo@uni.example"), User("t@uni.example", True)

ACTIONS = {
    "read a file": (Access.READ, lambda item: item.read("model")),
    "read a log": (Access.READ, lambda item: item.records("edits")),
    "read values": (Access.READ, lambda item: item.value("scores", "a")),
    "start a job": (Access.READ, lambda item: item.start("job", lambda progress, stop: None)),
    "add a run": (Access.READ, lambda item: item.workspace.add("run", "run", parent=item)),
    "keep a result": (Access.READ, lambda item: item.write(item.personal("model"), b"mine")),
    "add to a log": (Access.ANNOTATE, lambda item: item.append("edits", 1)),
    "set a value": (Access.ANNOTATE, lambda item: item.set_value("scores", "a", 1)),
    "add a file": (Access.ANNOTATE, lambda item: item.write("new", b"new")),
    "change a file": (Access.MANAGE, lambda item: item.write("model", b"other")),
    "add gold": (Access.MANAGE, lambda item: add_gold_clusters(item, GOLD, "gold.tsv")),
    "update": (Access.MANAGE, lambda item: item.update(a=1)),
    "rename": (Access.MANAGE, lambda item: item.rename("other")),
    "share": (Access.MANAGE, lambda item: item.share({EVERYONE: Access.READ})),
    "delete": (Access.MANAGE, lambda item: item.delete()),
}
GOLD = b"polarity\tphrase\tproperty\n+\tgood soup\tfood\n"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def corpus(workspace):
    return workspace.seen_by(ANN).add("corpus", "Ann's", files={"model": b"numbers"})


def test_an_item_is_private_to_its_owner_and_the_teachers(workspace, corpus):
    assert workspace.seen_by(BO).items("corpus") == []
    assert workspace.seen_by(BO).find(corpus.id) is None
    assert workspace.seen_by(TEACHER).get(corpus.id).access == Access.MANAGE
    assert workspace.seen_by(BO).add("corpus", "Ann's").name == "Ann's"  # a number would tell


@pytest.mark.parametrize("level", [Access.NONE, Access.READ, Access.ANNOTATE])
@pytest.mark.parametrize("action", ACTIONS)
def test_each_action_needs_the_access_that_the_user_has_now(workspace, corpus, action, level):
    needed, act = ACTIONS[action]
    corpus.share({BO.address: Access.ANNOTATE})
    held = workspace.seen_by(BO).get(corpus.id)
    corpus.share({BO.address: level})
    if level >= needed:
        act(held)
    else:
        with pytest.raises(InputError, match="shared with you"):
            act(held)
        assert corpus.revision() == 0
        assert [path.name for path in corpus.folder.iterdir()] == ["model"]
    assert corpus.read("model") == b"numbers"
    act(corpus)


def test_a_record_carries_the_signed_in_address_whatever_is_claimed(corpus):
    corpus.append("edits", 1, author=TEACHER.address)
    assert [record.author for record in corpus.records("edits")] == [ANN.address]


def test_sharing_a_run_shares_its_reviews_to_read_and_no_other_run(workspace, corpus):
    shared, _ = (corpus.workspace.add("run", name, parent=corpus) for name in "ab")
    shared.share({BO.address: Access.ANNOTATE})
    assert workspace.seen_by(BO).items("run") == [shared]
    assert workspace.seen_by(BO).get(corpus.id).access == Access.READ


@pytest.mark.parametrize("end", [lambda run: run.share({}), lambda run: run.delete()])
def test_the_reviews_are_shared_only_while_a_run_is(workspace, corpus, end):
    first, second = (corpus.workspace.add("run", name, parent=corpus) for name in "ab")
    corpus.share({"cy@uni.example": Access.READ})
    for run in (first, second):
        run.share({EVERYONE: Access.READ, "cy@uni.example": Access.READ})
    end(first)
    assert workspace.seen_by(BO).items("corpus") == [corpus]
    end(second)
    assert workspace.seen_by(BO).items("corpus") == []
    assert workspace.seen_by(User("cy@uni.example")).items("corpus") == [corpus]


def test_a_reader_cannot_pass_the_reviews_on_through_a_run(workspace, corpus):
    corpus.share({BO.address: Access.READ})
    bo, stranger = workspace.seen_by(BO), workspace.seen_by(User("cy@uni.example"))
    run = bo.add("run", "Bo's", parent=corpus)
    assert corpus.workspace.items("run") == []
    run.share({EVERYONE: Access.READ})
    assert corpus.workspace.items("run") == [run]
    assert (stranger.find(run.id), stranger.find(corpus.id)) == (None, None)


def test_a_reader_cannot_pause_a_run(workspace, corpus):
    run = corpus.workspace.add("run", "run", parent=corpus, details={"state": "training"})
    job = run.start("training", lambda progress, stop: stop.wait())
    run.share({EVERYONE: Access.ANNOTATE})
    for halt in (runs.pause, runs.stop_and_keep):
        with pytest.raises(InputError, match="shared with you"):
            halt(workspace.seen_by(BO).get(run.id))
    assert not job.stopped
    runs.pause(run)
    assert job.stopped


def test_each_student_has_a_sample_of_their_own(workspace):
    first, again, other = (
        sample_document(workspace.seen_by(user), "lecture") for user in (ANN, ANN, TEACHER)
    )
    assert first == again != other
    assert workspace.seen_by(TEACHER).items("document") == [other, first]


@pytest.mark.parametrize(
    ("address", "user"),
    [
        ("Ann@Uni.Example", ANN),
        ("t@uni.example", TEACHER),
        ("x@staff.example", User("x@staff.example", True)),
        ("guest@mail.example", User("guest@mail.example")),
        ("other@mail.example", None),
        ("ann@notuni.example", None),
        ("ann@uni.example.net", None),
        ("uni.example", None),
        ("\N{KELVIN SIGN}im@uni.example", None),
        ("", None),
    ],
)
def test_the_allow_list_takes_addresses_and_whole_domains(monkeypatch, address, user):
    monkeypatch.setenv("GISTBENCH_ALLOW", "UNI.example, guest@mail.example")
    monkeypatch.setenv("GISTBENCH_TEACHERS", "t@uni.example @staff.example")
    assert admit(address) == user


def test_listening_beyond_this_computer_with_no_sign_in_is_warned_of(monkeypatch):
    assert [exposure_warning(address) for address in ("127.0.0.1", "::1", "localhost")] == [
        None
    ] * 3
    for address in (None, "", "0.0.0.0", "::", "192.0.2.1", "lab.example"):
        assert "no sign-in" in exposure_warning(address)
    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example")
    assert exposure_warning("0.0.0.0") is None


def test_the_command_warns_before_it_serves(gistbench, monkeypatch):
    def instead_of_serving(*arguments):
        raise SystemExit

    monkeypatch.setattr("os.execv", instead_of_serving)
    monkeypatch.setattr("subprocess.call", instead_of_serving)
    monkeypatch.delenv("STREAMLIT_SERVER_ADDRESS", raising=False)
    assert gistbench().err == ""
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "192.0.2.1")
    assert "beyond this computer, on 192.0.2.1" in " ".join(gistbench().err.split())
