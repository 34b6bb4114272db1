import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from core import InputError, reviews

HERE = Path(__file__).parent


def rewritten(content, change):
    """`change` takes the manifest and the other members, and alters them."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, member in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, member)
    return packed.getvalue()


@pytest.mark.parametrize("fitted", ["model", "thesis_model"])
def test_a_saved_model_is_the_same_model(fitted, corpus, request, tmp_path):
    model = request.getfixturevalue(fitted)
    model.save(tmp_path / "saved.model")
    loaded = reviews.load(tmp_path / "saved.model")
    assert (loaded.settings, loaded.sampling) == (model.settings, model.sampling)
    assert loaded.clusters().equals(model.clusters())
    assert loaded.predict(corpus).equals(model.predict(corpus))


def test_a_newer_format_is_refused_by_name(model):
    newer = rewritten(model.to_bytes(), lambda manifest, _: manifest.update(format_version=4))
    with pytest.raises(InputError, match=r"next\.model has format version 4"):
        reviews.load(newer, name="next.model")


def test_a_checkpoint_is_no_model(corpus, quick):
    with pytest.raises(InputError, match="is a training checkpoint"):
        reviews.load(reviews.Training(corpus, quick).to_bytes())


def test_a_file_names_no_class_but_the_models_own(model):
    foreign = rewritten(
        model.to_bytes(), lambda manifest, _: manifest["data"].update({"class": "Path"})
    )
    with pytest.raises(InputError, match="damaged"):
        reviews.load(foreign)


@pytest.mark.parametrize("fitted", ["model", "thesis_model"])
def test_a_cut_file_or_any_cut_array_is_refused_at_once(fitted, request):
    content = request.getfixturevalue(fitted).to_bytes()
    with pytest.raises(InputError, match=r"cut\.model is damaged"):
        reviews.load(content[:-100], name="cut.model")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        arrays = {n: np.load(archive.open(n)) for n in archive.namelist() if n.endswith(".npy")}
    for name, array in arrays.items():
        shorter = io.BytesIO()
        np.save(shorter, array[..., :-1] if "meanings" in name else array[:-1])
        damaged = rewritten(content, lambda _, members: members.update({name: shorter.getvalue()}))  # noqa: B023
        with pytest.raises(InputError, match="damaged"):
            reviews.load(damaged)
