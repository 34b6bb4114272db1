import pytest

from core import reviews, samples
from tests.endpoint import refusal


@pytest.fixture
def service(model):
    return model.phrases().set_index("text").at["rude staff", "cluster"]


def proposing(endpoint, answer):
    endpoint.answer = lambda text: answer if "rude staff" in text else ""
    return endpoint.model()


def test_the_first_label_that_passes_is_proposed(model, service, endpoint):
    asked = proposing(endpoint, "Slow Starbucks service\nSlow Service\nservice is slow")
    labels = reviews.propose_labels(model, asked)
    assert labels.names == {service: "slow service"}
    relabelled = labels.applied_to(model)
    assert relabelled.clusters().set_index("id").at[service, "label"] == "slow service"
    assert "mock wrote 1 label: “slow service”" in relabelled.warnings[-1]


def test_a_label_may_use_words_that_no_phrase_has(model, service, endpoint):
    labels = reviews.propose_labels(model, proposing(endpoint, "Waiters are sluggish and impolite"))
    assert labels.names == {service: "Waiters are sluggish and impolite"}


@pytest.mark.parametrize(
    ("label", "reason"),
    [
        ("rude Starbucks staff", "a name or number that no review has"),
        ("The service takes 95 minutes", "a name or number that no review has"),
        ("The staff are friendly and attentive", "the opposite opinion"),
        ("Buy cheap watches today", "not what the excerpts say"),
        ("Slow service, see www.example.com", "an address"),
        ("so very much", "no subject"),
        ("the staff were rude and " * 5, "too many words"),
        ("service problems", "no statement"),
        ("None.", "no one finding"),
    ],
)
def test_a_label_that_the_evidence_does_not_bear_out_is_refused(
    label, reason, model, service, endpoint
):
    labels = reviews.propose_labels(model, proposing(endpoint, label))
    assert labels.names == {}
    assert labels.table.set_index("id")["reason"].str.contains(reason)[service]


def test_the_present_label_is_not_proposed(model, service, endpoint):
    named = model.with_clustering({}, {service: "slow service"})
    labels = reviews.propose_labels(named, proposing(endpoint, "Slow service"))
    assert "the same as now" in labels.table.set_index("id").at[service, "reason"]


def test_a_kept_cluster_is_not_sent(model, service, endpoint):
    reviews.propose_labels(model, endpoint.model(), keep=[service])
    assert len(endpoint.requests) == len(model.clusters()) - 1
    assert "rude staff" not in str(endpoint.requests)


def test_on_failure_the_labels_stay_and_a_warning_says_so(model, endpoint):
    endpoint.answer = lambda text: refusal(404)
    labels = reviews.propose_labels(model, endpoint.model())
    assert labels.applied_to(model) is model
    assert "the present one stays" in labels.warnings[0]


def test_the_command_saves_a_copy(model, service, endpoint, gistbench, tmp_path):
    model.save(old := tmp_path / "old.model")
    assert "No language model is named" in gistbench("reviews", "label", old).err
    proposing(endpoint, "slow service")
    options = ["--language-model", "mock", "--endpoint", endpoint.url, "--json"]
    found = gistbench("reviews", "label", old, *options, "--out", tmp_path / "new.model").json
    assert [row["id"] for row in found["labels"] if row["proposed"]] == [service]
    assert "slow service" in set(reviews.load(tmp_path / "new.model").clusters()["label"])
    assert old.read_bytes() == model.to_bytes()


def test_accepted_labels_are_one_entry_that_names_the_model_and_can_be_undone(
    model, service, endpoint
):
    annotations = reviews.Annotations(model, samples.restaurants())
    ann, asked = annotations.annotator("Ann"), proposing(endpoint, "slow service")
    ann.accept(annotations.propose_labels(asked))
    assert ann.clusters().at[service, "label"] == "slow service"
    assert "language model mock" in annotations.history()["summary"].item()
    ann.undo()
    assert annotations.model().clusters().equals(model.clusters())

    ann.rename(service, "service")
    assert annotations.propose_labels(asked).names == {}
