import numpy as np
import pytest

from core import InputError
from core.text import embeddings


def test_paraphrases_lie_nearer_than_other_phrases(encoder):
    price, cost, screen = encoder.encode(["too expensive", "costs a lot", "bright screen"])
    assert price @ price == pytest.approx(1, abs=1e-5)
    assert price @ cost > price @ screen + 0.2


def test_vectors_do_not_depend_on_the_threads(encoder):
    texts = [f"review number {n} " * (n % 3 + 1) for n in range(20)] + ["", "\ud800"]
    one, two = (encoder.encode(texts, batch_size=4, threads=threads) for threads in (1, 2))
    assert np.array_equal(one, two)


def test_offline_the_warning_is_logged_at_once(monkeypatch, caplog, tmp_path):
    monkeypatch.delenv(embeddings.SETTING)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    found, warnings = embeddings.find_encoder(True)
    assert found is None
    assert "could not be downloaded" in warnings[0]
    assert caplog.messages == warnings


def test_a_folder_without_the_model_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(embeddings.SETTING, str(tmp_path))
    with pytest.raises(InputError, match=tmp_path.name):
        embeddings.find_encoder(True)[0].encode(["a text"])


@pytest.mark.usefixtures("encoder")
def test_a_graph_that_we_build_gives_a_text_one_vector_whatever_is_beside_it():
    found, warnings = embeddings.find_encoder(True, model=embeddings.ENGLISH_WEIGHTS)
    if found is None:
        pytest.skip(warnings[0])
    texts = ["too expensive", "very costly", "bright screen"]
    price, cost, screen = together = found.encode(texts, batch_size=8)
    assert price @ cost > price @ screen + 0.05
    assert np.array_equal(together, found.encode(texts))


def test_a_folder_that_holds_only_the_smallest_model_says_where_another_goes(monkeypatch, tmp_path):
    monkeypatch.setenv(embeddings.SETTING, str(tmp_path))
    found, (warning,) = embeddings.find_encoder(True, model=embeddings.MULTILINGUAL)
    assert found is None
    assert str(tmp_path / "paraphrase-multilingual-MiniLM-L12-v2") in warning
