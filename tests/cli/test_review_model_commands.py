import json

import pytest

from core import reviews
from core._files import SAMPLE_DATA

SAMPLE = SAMPLE_DATA / "restaurants.jsonl"


@pytest.fixture(scope="module")
def model_file(tmp_path_factory, restaurant_model):
    path = tmp_path_factory.mktemp("models") / "restaurants.model"
    restaurant_model.save(path)
    return path


@pytest.fixture
def bare(tmp_path):
    path = tmp_path / "bare.jsonl"
    rows = [
        {"id": "007", "text": "The food was not great."},
        {"id": "b", "text": "We came by bus."},
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.parametrize("method", ["default", "gtm"])
def test_fit_follows_its_options(gistbench, tmp_path, method):
    options = ["--method", method, "--clusters", 8, "--seed", 3, "--sweeps", 7, "--chains", 1]
    out = tmp_path / "m"
    told = gistbench(
        "reviews", "fit", SAMPLE, "--out", out, *options, "--threads", 1, "--json"
    ).json
    model = reviews.load(out)
    assert told["sweeps"] - 7 in (0, model.settings.text_sweeps)
    assert (told["method"], told["chains"]) == (method, 1)
    assert told["tokens"] == model.sampling.tokens > 1000
    assert (model.settings.method, model.settings.seed) == (method, 3)
    assert 2 <= told["clusters"] <= 8


def test_fit_shows_the_properties_and_how_it_went(gistbench, tmp_path):
    given = ["--clustering", SAMPLE_DATA / "restaurants-clusters.tsv"]
    done = gistbench(
        "reviews", "fit", SAMPLE, "--out", tmp_path / "m", "--no-embeddings", "--sweeps", 20, *given
    )
    assert "portions-" in done.out
    assert done.err.count("words alone") == 1
    assert "Sampling ended at" in done.err


def test_fit_checks_where_it_will_write_before_it_works(gistbench, tmp_path, bare):
    for out in (tmp_path / "missing" / "m", tmp_path, bare):
        done = gistbench("reviews", "fit", bare, "--out", out)
        assert (done.code, done.out) == (2, "")
        assert done.err.startswith(f"Error: {out} ")


def test_clusters_lists_every_placed_phrase(gistbench, model_file):
    told = gistbench("reviews", "clusters", model_file, "--json").json
    clusters = told["clusters"] + told["general"]
    listed = {
        (p["polarity"], p["text"], p["count"], c["id"]) for c in clusters for p in c["phrases"]
    }
    placed = reviews.load(model_file).phrases().dropna(subset="cluster")
    assert listed == set(placed[["polarity", "text", "count", "cluster"]].itertuples(index=False))
    assert clusters[0]["label"] in gistbench("reviews", "clusters", model_file).out


def test_predict_needs_only_the_text(gistbench, model_file, bare):
    model = reviews.load(model_file)
    first, second = gistbench("reviews", "predict", model_file, bare, "--json").json["reviews"]
    bland = model.phrases().set_index("id")["cluster"]["-bland food"]
    assert (first["id"], first["properties"][0], second["properties"]) == ("007", bland, [])
    assert first["evidence"][bland] == {"text": "The food was not great", "start": 0, "end": 22}
    general = set(model.clusters().query("kind == 'general'")["id"])
    assert list(second["scores"]) == [c for c in model.thresholds if c not in general]
    shown = gistbench("reviews", "predict", model_file, bare).out
    assert "The food was not great" in shown
    assert "none found" in shown


def test_bad_files_are_named(gistbench, model_file, bare, tmp_path):
    for arguments, name in (
        (["clusters", bare], "bare.jsonl is damaged"),
        (["predict", model_file, tmp_path / "gone.csv"], "gone.csv"),
    ):
        done = gistbench("reviews", *arguments, "--json")
        assert (done.code, done.out) == (2, "")
        assert name in done.err


@pytest.mark.parametrize(("only", "kept"), [("2", 1), ("2..", 4), ("..2", 2), ("2..4", 3)])
def test_only_takes_one_rating_or_a_range(gistbench, model_file, tmp_path, only, kept):
    rows = (f"The soup was cold on visit {stars}.,{stars}\n" for stars in range(1, 6))
    (path := tmp_path / "five.csv").write_text("text,rating\n" + "".join(rows))
    told = gistbench("reviews", "drivers", model_file, path, "--only", f"rating={only}", "--json")
    assert f"{kept} of 5 reviews" in " ".join(told.json["coverage"])
