import pytest

from core import InputError
from core.workspace import Access, User, Workspace
from core.workspace.bin import erase, in_bin, restore
from core.workspace.samples import plan_reset


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def test_a_deleted_corpus_comes_back_with_its_runs_files_and_records(workspace):
    corpus = workspace.add("corpus", "phones")
    run = workspace.add("run", "run", parent=corpus, files={"model": b"numbers"})
    run.append("edits", 1)
    job = run.start("training", lambda progress, stop: stop.wait())

    corpus.delete()

    assert job.wait(60)
    assert (workspace.items("corpus"), workspace.items("run")) == ([], [])
    with pytest.raises(InputError, match="deleted"):
        run.append("edits", 2)
    with pytest.raises(InputError, match="deleted"):
        workspace.add("run", "late", parent=corpus)

    workspace.add("corpus", "phones")
    [deleted] = in_bin(Workspace(workspace.folder))
    assert restore(deleted).name == "phones (2)"
    assert ([r.data for r in run.records("edits")], run.read("model")) == ([1], b"numbers")
    assert in_bin(workspace) == []


def test_a_run_that_was_deleted_before_its_corpus_stays_in_the_bin(workspace):
    corpus = workspace.add("corpus", "phones")
    run = workspace.add("run", "run", parent=corpus)
    run.delete()
    corpus.delete()
    assert in_bin(workspace) == [corpus]
    restore(corpus)
    assert (in_bin(workspace), workspace.items("run")) == ([run], [])


def test_only_what_is_in_the_bin_can_be_erased_and_then_nothing_is_left(workspace):
    corpus, other = workspace.add("corpus", "a"), workspace.add("corpus", "b")
    workspace.add("run", "run", parent=corpus, files={"model": b"numbers"}).append("edits", 1)
    with pytest.raises(InputError, match="no longer in the bin"):
        erase(corpus)
    corpus.delete()
    erase(corpus)
    assert list((workspace.folder / "files").iterdir()) == [other.folder]
    assert (in_bin(workspace), workspace.database.execute("SELECT * FROM records")) == ([], [])


def test_a_student_cannot_erase_a_classmates_run(workspace):
    ann, bo = (workspace.seen_by(User(name)) for name in ("ann@uni.example", "bo@uni.example"))
    corpus = ann.add("corpus", "phones")
    corpus.share({bo.address: Access.ANNOTATE})
    held = bo.get(corpus.id)
    bo.add("run", "run", parent=held)
    corpus.delete()
    assert in_bin(bo) == []
    for act, item, message in (
        (restore, held, "bin"),
        (erase, held, "bin"),
        (erase, corpus, "ask"),
    ):
        with pytest.raises(InputError, match=message):
            act(item)
    [seen] = in_bin(workspace.seen_by(User("t@uni.example", teacher=True)))
    erase(seen)
    assert in_bin(ann) == []


def test_a_teachers_reset_leaves_the_students_work(workspace):
    teacher = workspace.seen_by(User("t@uni.example", teacher=True))
    student = workspace.seen_by(User("ann@uni.example"))
    shared, _ = (
        view.add("corpus", "sample", details={"sample": "x"}) for view in (teacher, student)
    )
    assert plan_reset(teacher) == ([shared], [])
    shared.share({student.address: Access.READ})
    own, _ = (
        view.add("run", "run", parent=shared, details={"options": {}})
        for view in (teacher, student)
    )
    assert plan_reset(teacher) == ([own], [shared])
