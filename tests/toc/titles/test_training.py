import io
import json
import signal
import threading
import zipfile
from pathlib import Path

import pytest

from core import InputError, toc
from core.toc import Node
from core.toc._model import _SHIPPED

VERSION_1 = Path(__file__).with_name("version-1.model")


def test_a_model_holds_the_methods_that_come_with_its_own(book, model):
    assert model.methods == ("hd", "hg", "fd", "fg", "keyword")
    assert toc.generate(book, model=model).method == "hd"
    with pytest.raises(InputError, match="holds fg, keyword, and not hd"):
        toc.generate(book, model=toc.train(book, method="fg"), method="hd")


def test_it_learns_what_titles_are_made_of(model):
    weights = model.weights("hd").set_index("feature")["weight"]
    assert weights["TF*IDF rank 1"] > weights["TF*IDF rank 33–64"]
    assert weights["repeated words"] < 0 < weights["word pairs found in the section"]
    updates = model.learning_curve().query("measure == 'updates per title'")["value"]
    assert updates.iloc[-1] < 0.8 * updates.iloc[0]


def test_the_seed_alone_decides_the_file(book):
    first, again, other = (
        toc.train(book, method="fd", iterations=2, seed=seed).to_bytes() for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("how", ["event", "interrupt"])
def test_stopping_keeps_what_was_learned(book, how):
    stop = threading.Event()

    def watch(point):
        if point[:3] == ("local model", 3, "updates per title"):
            stop.set() if how == "event" else signal.raise_signal(signal.SIGINT)

    stopped = toc.train(book, method="hd", watch=watch, stop=stop)
    assert "stopped early" in stopped.warnings[-1]
    assert stopped.weights("fd").equals(toc.train(book, method="fd", iterations=3).weights())
    assert toc.generate(book, model=stopped).tree.children[0].title


@pytest.mark.parametrize("method", ["hd", "hg"])
@pytest.mark.parametrize("text", ["Wheels turn on bearings.", "the", "[1]"])
def test_one_section_is_enough_to_train_on(book, text, method):
    tiny = toc.train(Node(children=(Node("Wheels", text),)), method=method)
    assert "few titles" in tiny.warnings[0]
    assert toc.generate(book, model=toc.load(tiny.to_bytes())).to_frame()["title"].all()


@pytest.mark.parametrize(
    ("books", "options", "message"),
    [
        ([], {}, "No book"),
        (Node("Notes", "Wheels turn."), {}, "Notes has no headings"),
        (Node(), {"iterations": 0}, "iterations is 0"),
        (Node(), {"seed": -1}, "seed is -1"),
    ],
)
def test_bad_input_is_named(books, options, message):
    with pytest.raises(InputError, match=message):
        toc.train(books, method="hd", **options)


def test_a_path_is_no_book():
    with pytest.raises(TypeError, match=r"toc\.read"):
        toc.train("book.md")


def test_a_saved_model_writes_the_same_titles(book, model, tmp_path):
    model.save(tmp_path / "titles.model")
    loaded = toc.load(tmp_path / "titles.model")
    assert loaded.learning_curve().equals(model.learning_curve())
    for method in model.methods:
        ours, theirs = (toc.generate(book, model=each, method=method) for each in (model, loaded))
        assert ours.tree == theirs.tree


def test_a_version_1_file_still_opens_and_works(book):
    scores = toc.evaluate(book, model=toc.load(VERSION_1)).scores.set_index("method")["rouge_1"]
    assert scores["hd"] > 0.4 > scores["keyword"]
    assert scores["hg"] > 0.2


def edited(model, edit):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as old, zipfile.ZipFile(packed, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        edit(manifest, manifest["data"]["families"]["thesis"])
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest, _: manifest.update(format_version=3), "has format version 3"),
        (lambda manifest, _: manifest.update(kind="review model"), "is a review model"),
        (lambda manifest, _: manifest["data"].update(families={}), "is damaged"),
        (lambda manifest, _: manifest["data"].update(curve=[["a", "b", "c", "d"]]), "is damaged"),
        (lambda _, thesis: thesis["local"].pop("fd"), "is damaged"),
        (lambda _, thesis: thesis["local"]["fg"].pop(""), "is damaged"),
        (lambda _, thesis: thesis["global"]["hd"].update(rank=float("nan")), "is damaged"),
        (lambda _, thesis: thesis["lengths"].update(any=0), "is damaged"),
        (lambda _, thesis: thesis["lengths"].update(any=float("inf")), "is damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(model, edit, message):
    with pytest.raises(InputError, match=f"mine.model {message}"):
        toc.load(edited(model, edit), name="mine.model")


def test_half_a_file_is_refused_by_name(model):
    with pytest.raises(InputError, match=r"mine\.model is damaged"):
        toc.load(model.to_bytes()[:5000], name="mine.model")


def test_the_shipped_model_is_small_and_holds_no_passage():
    path = _SHIPPED / "thesis.model"
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["manifest.json", "thesis/tag_trigrams.npy", "headings.npy"]
        words = list(
            json.load(archive.open("manifest.json"))["data"]["families"]["thesis"]["local"]["fg"]
        )
    assert words == sorted(words)
    assert not any(" " in word for word in words)
    assert path.stat().st_size < 2_500_000
