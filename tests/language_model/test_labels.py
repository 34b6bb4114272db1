import pytest

from core import reviews
from tests.endpoint import refusal


@pytest.fixture
def rude(model):
    return model.phrases().set_index("text").at["rude staff", "cluster"]


def proposing(endpoint, answer):
    endpoint.answer = lambda text: answer if "rude staff" in text else ""
    return endpoint.model()


def test_the_first_label_that_passes_is_proposed(model, rude, endpoint):
    asked = proposing(endpoint, "Rude Starbucks staff\nRude Unfriendly Staff\nstaff are rude")
    labels = reviews.propose_labels(model, asked)
    assert labels.names == {rude: "rude unfriendly staff"}
    relabelled = labels.applied_to(model)
    assert relabelled.clusters().set_index("id").at[rude, "label"] == "rude unfriendly staff"
    assert "mock wrote 1 label: “rude unfriendly staff”" in relabelled.warnings[-1]


@pytest.mark.parametrize(
    ("label", "reason"),
    [
        ("rude Starbucks staff", "a term that the phrases lack"),
        ("staff are not rude", "the opposite opinion|a term that"),
        ("so very much", "no subject"),
        ("the staff were rude and the staff were rude", "too many words"),
        ("weekends", "true of too few"),
    ],
)
def test_a_label_that_the_evidence_does_not_bear_out_is_refused(
    label, reason, model, rude, endpoint
):
    labels = reviews.propose_labels(model, proposing(endpoint, label))
    assert labels.names == {}
    assert labels.table.set_index("id")["reason"].str.contains(reason)[rude]


def test_a_kept_cluster_is_not_sent(model, rude, endpoint):
    reviews.propose_labels(model, endpoint.model(), keep=[rude])
    assert len(endpoint.requests) == len(model.clusters()) - 1
    assert "rude staff" not in str(endpoint.requests)


def test_on_failure_the_labels_stay_and_a_warning_says_so(model, endpoint):
    endpoint.answer = lambda text: refusal(404)
    labels = reviews.propose_labels(model, endpoint.model())
    assert labels.applied_to(model) is model
    assert "the present one stays" in labels.warnings[0]


def test_the_command_saves_a_copy(model, rude, endpoint, gistbench, tmp_path):
    model.save(old := tmp_path / "old.model")
    assert "No language model is named" in gistbench("reviews", "label", old).err
    proposing(endpoint, "staff are rude")
    options = ["--language-model", "mock", "--endpoint", endpoint.url, "--json"]
    found = gistbench("reviews", "label", old, *options, "--out", tmp_path / "new.model").json
    assert [row["id"] for row in found["labels"] if row["proposed"]] == [rude]
    assert "staff are rude" in set(reviews.load(tmp_path / "new.model").clusters()["label"])
    assert old.read_bytes() == model.to_bytes()
