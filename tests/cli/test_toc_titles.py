import json

import pytest

from core._files import SAMPLE_DATA

BOOK = SAMPLE_DATA / "book.md"


def shape(node):
    return node["text"], [shape(child) for child in node["children"]]


def test_train_then_generate_with_the_trained_method(gistbench, tmp_path):
    model = tmp_path / "titles.model"
    trained = gistbench("toc", "train", BOOK, "--out", model, "--method", "fd", "--json")
    assert trained.json["methods"] == ["fd", "keyword"]
    assert "few titles" in trained.err
    tree = gistbench("toc", "generate", BOOK, "--model", model, "--title-words", 2, "--json").json
    assert shape(tree) == shape(gistbench("toc", "outline", BOOK, "--json").json)
    assert {len(chapter["title"].split()) for chapter in tree["children"]} == {2}


@pytest.mark.parametrize("method", ["hd", "fd", "hg", "fg", "keyword"])
def test_every_method_titles_an_untitled_tree_with_no_model(gistbench, tmp_path, method):
    section = {"title": "", "text": "The hash table is fast. We keep keys in the hash table."}
    (tmp_path / "tree.json").write_text(json.dumps({"title": "", "children": [section]}))
    tree = gistbench("toc", "generate", tmp_path / "tree.json", "--method", method, "--json").json
    assert "hash" in tree["children"][0]["title"].lower()


def test_generate_exports(gistbench, tmp_path):
    out, lecture = tmp_path / "chapters.vtt", SAMPLE_DATA / "lecture.vtt"
    options = "--method", "hd", "--segments", 3, "--depth", 1, "--out", out
    assert gistbench("toc", "generate", lecture, *options).code == 0
    assert out.read_text().count("-->") == 3


def test_evaluate_prints_the_tables(gistbench):
    options = "toc", "evaluate", BOOK, "--randomizations", 2, "--iterations", 2
    result, printed = gistbench(*options, "--json").json, gistbench(*options).out
    assert [row["method"] for row in result["scores"]] == ["hd", "fd", "hg", "fg", "keyword"]
    assert result["statistics"]["titles"] == 57
    assert f"{result['scores'][0]['rouge_w']:.3f}" in printed


@pytest.mark.parametrize("options", [["--shipped"], ["--test", BOOK, "--iterations", 1]])
def test_evaluate_on_whole_books(gistbench, options):
    methods = "--method", "fd", "--method", "keyword"
    [test, *_] = gistbench("toc", "evaluate", BOOK, *options, *methods, "--json").json["sign_tests"]
    assert test["better"] + test["worse"] + test["equal"] == 57


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["generate", BOOK, "--model", BOOK], "book.md is damaged"),
        (["generate", BOOK, "--method", "best"], "no title method"),
        (["generate", BOOK, "--title-words", "few"], "--title-words is 'few'"),
        (["train", "notes.txt", "--out", "notes.txt"], "is an input"),
        (["train", BOOK, "--out", "missing/titles.model"], "cannot be written"),
        (["train", "notes.txt", "--out", "old.model"], "notes.txt has no headings"),
        (["generate", "notes.txt", "--title-words", "reference"], "notes.txt has no headings"),
        (["evaluate", BOOK, "--randomizations", 0], "randomizations is 0"),
        (["evaluate", BOOK, "--shipped", "--test", BOOK], "is not trained"),
    ],
)
def test_bad_input_exits_with_2_and_loses_nothing(
    gistbench, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    files = {"notes.txt": "Wheels turn on bearings.", "old.model": "kept"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    outcome = gistbench("toc", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
