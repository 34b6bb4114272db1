import pytest

from core.toc import Node
from core.workspace.current import current
from core.workspace.documents import add_document
from tests.endpoint import KEY, refusal
from tests.language_model.reader import Reader
from tests.pages.widgets import labelled, text_of

TEXTS = (
    "Brake pads wear down with use. Check the brake pads each month, before they score the rim.",
    "The chain needs oil. Clean the chain with a rag, then put a drop of oil on each link.",
)


@pytest.fixture
def generate_page(workspace, open_page, finish_jobs):
    item = add_document(
        workspace, Node("Guide", children=tuple(Node(text=t) for t in TEXTS)), "a.md"
    )
    return lambda: finish_jobs(open_page("generate", document=item.id))


def first_title(app):
    return " ".join(app.radio(key="outline").options[0].split())


def test_with_no_model_there_is_nothing_to_press(generate_page):
    app = generate_page()
    assert "nothing is sent anywhere" in text_of(app)
    assert "Ask for titles" not in [button.label for button in app.button]


def test_titles_are_asked_for_marked_kept_and_undone(
    configured_endpoint, generate_page, finish_jobs, workspace
):
    configured_endpoint.answer = lambda text: "Wear of the brake pads"
    app = generate_page()
    ours = first_title(app)
    assert "127.0.0.1" in text_of(app)
    assert configured_endpoint.requests == []

    finish_jobs(labelled(app.button, "Ask for titles").click().run())
    assert "Wear of the brake pads :material/smart_toy:" in first_title(app)
    assert first_title(generate_page()) == first_title(app)
    assert len(configured_endpoint.requests) == len(TEXTS)
    files = [path for path in workspace.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)

    assert first_title(app.button(key="undo").click().run()) == ours


def test_a_failure_is_shown_and_changes_nothing(configured_endpoint, generate_page, workspace):
    configured_endpoint.answer = lambda text: refusal(401)
    app = generate_page()
    ours = first_title(app)
    labelled(app.button, "Ask for titles").click().run()
    if not app.error:
        assert all(job.wait(60) for job in workspace.jobs.running())
        app.run()
    assert "refused the key" in app.error[0].value
    assert (first_title(app), app.button(key="undo").disabled) == (ours, True)


def test_labels_are_ticked_and_accepted(configured_endpoint, prepared, open_page, workspace):
    configured_endpoint.answer = lambda question: question.splitlines()[-1]  # an excerpt
    annotations = current(prepared.run).annotations
    ours = annotations.model().clusters()["label"]
    app = open_page("annotate", annotator="Ann", task="Edit clusters")

    def press(label):
        labelled(app.button, label).click()
        for _ in range(2):
            app.session_state["task"] = "Edit clusters"
            assert not app.run().exception
            assert all(job.wait(300) for job in workspace.jobs.running())

    press("Ask for labels")
    offered = [box for box in app.checkbox if "→" in box.label]
    offered[0].uncheck()
    press("Use the ticked labels")
    assert (annotations.model().clusters()["label"] != ours).sum() == len(offered) - 1 > 0
    assert "(in use)" in text_of(app)


def test_a_revision_is_planned_run_accepted_and_undone(
    configured_endpoint, prepared, open_page, workspace
):
    configured_endpoint.answer = Reader()
    annotations = current(prepared.run).annotations
    app = open_page("annotate", annotator="Ann", task="Your model")

    def settle():
        for _ in range(2):
            app.session_state["task"] = "Your model"
            assert not app.run().exception
            assert all(job.wait(300) for job in workspace.jobs.running())

    settle()
    assert "127.0.0.1" in text_of(app)
    assert configured_endpoint.requests == []
    labelled(app.number_input, "Budget, in tokens").set_value(50_000)
    labelled(app.button, "Revise the findings").click()
    settle()
    assert "over the budget of 50,000 tokens" in app.warning[0].value.replace("\\", "")
    assert annotations.revision == 0
    labelled(app.button, "Use this revision").click()
    settle()
    assert "This revision is in use" in app.success[0].value
    assert "The service is slow or rude" in set(annotations.model().clusters()["label"])
    assert annotations.model().answers
    annotations.annotator("Ann").undo()
    assert not annotations.model().answers
