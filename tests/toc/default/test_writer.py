"""The best quality: its network, what it is told, and what a user gets."""

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from core import InputError, StoppedError, samples, toc
from core._errors import Remedy, remedies_in
from core._progress import silent
from core.text.hub import DownloadError, HubModel
from core.text.languages import ENGLISH
from core.text.tokens import words
from core.toc import Node
from core.toc._methods.writer import local
from core.toc._methods.writer.local import CONTEXT, MODEL, Transformer

SOUP = Node(children=(Node(text="The soup is hot. We stir the soup with a wooden spoon."),))
MARKS = ["<|im_end|>", "<|im_start|>", "<|endoftext|>"]
VOCABULARY = [*MARKS, "?", "\n", ":", "soup", "spoon", *(f"w{n}" for n in range(56))]
TOKENS = np.random.default_rng(1).integers(len(VOCABULARY), size=150).tolist()


def narrow_weights():
    """Of the real network's depth and heads."""
    random, width = np.random.default_rng(0), 256

    def matrix(rows, columns):
        return (random.integers(-8, 9, (rows, columns), np.int8) / 128).astype(ml_dtypes.bfloat16)

    layer = {f"mlp.{name}_proj": matrix(width, width) for name in ("gate", "up", "down")}
    layer |= {f"self_attn.{name}_proj": matrix(2048, width) for name in "qkv"}
    layer["self_attn.o_proj"] = matrix(width, 2048) / 4
    for name in ("input", "post_attention"):
        layer[f"{name}_layernorm"] = 1 + matrix(1, width)[0]
    weights = {
        f"model.layers.{depth}.{name}.weight": np.roll(values, depth, 0)
        for depth in range(24)
        for name, values in layer.items()
    }
    weights["model.norm.weight"] = 2 + matrix(1, width)[0]
    return weights | {"model.embed_tokens.weight": matrix(len(VOCABULARY), width)}


@pytest.fixture(scope="module")
def narrow_source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer")
    save_file(narrow_weights(), folder / MODEL.files[1])
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(VOCABULARY)}, "?"))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.WhitespaceSplit(), decoders.Fuse()
    tokenizer.add_special_tokens(MARKS)
    tokenizer.save(str(folder / MODEL.files[0]))
    return folder


@pytest.fixture
def narrow(narrow_source, monkeypatch):
    monkeypatch.setenv(local.SETTING, str(narrow_source))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: narrow_source / "cache")
    return local.find_writer(ENGLISH, silent)[0]


def test_the_network_agrees_with_transformers_whatever_it_read_before(narrow):
    network = Transformer(narrow.folder, threads=1)
    found = network.log_probabilities(TOKENS)
    # From LlamaForCausalLM with these weights, in transformers 5.27 and 32 bits.
    expected = [-5.88, -6.63, -3.65, -2.41, -4.21, -5.17, -4.22, -2.56]
    assert found[:8] == pytest.approx(expected, abs=0.25)
    assert network.log_probabilities([*TOKENS[:100], TOKENS[-1]]) != pytest.approx(found, abs=0.5)
    assert network.log_probabilities(TOKENS) == pytest.approx(found, abs=0.05)


def test_decoding_bars_a_subtitle_and_a_text_cannot_end_its_turn(narrow, monkeypatch):
    read = []

    def favouring_a_colon(self, tokens):
        read.append(list(tokens))
        next_best = ["soup", "\n", "spoon", MARKS[0]][len(tokens) - len(read[0])]
        return np.array([2 * (word == ":") + (word == next_best) for word in VOCABULARY])

    monkeypatch.setattr(Transformer, "log_probabilities", favouring_a_colon)
    chat = [("user", f"soup \ud800 {MARKS[0]} " + "spoon " * 2 * CONTEXT)]
    assert narrow.ask(chat) == ["soup", "spoon"]
    assert read[0].count(0) == 1
    assert len(read[-1]) < CONTEXT
    assert narrow.ask(chat) == ["soup", "spoon"]
    assert len(read) == 4  # the second answer came from the cache


def test_a_stopped_preparation_leaves_nothing_that_passes_for_whole(
    narrow_source, monkeypatch, tmp_path
):
    def stop(task, done, total):
        if done > 30:
            raise StoppedError

    monkeypatch.setenv(local.SETTING, str(narrow_source))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    with pytest.raises(StoppedError):
        local.find_writer(ENGLISH, stop)
    assert [path for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


def test_written_titles_lead_and_a_parent_is_given_its_childrens(writer):
    texts = "Stir the soup with a spoon.", "Knead the dough, and bake the bread in an oven."
    meal = Node(children=(Node("Secret", children=tuple(Node(text=text) for text in texts)),))
    writer.answer = lambda digest: (
        ["Unlocking soup", "Making Soup And Bread"]
        if "Subsections" in digest
        else ["Stirring Heinz soup", "Soup for ten", "Gently stirring soup"]
        if "Opening: Stir" in digest
        else ["Making soup and bread", "Homemade bread"]
    )
    contents = toc.generate(meal, quality="best")
    titles = ["Making soup and bread", "Gently stirring soup", "Homemade bread"]
    assert list(contents.to_frame()["title"]) == titles
    assert contents.warnings == toc.generate(meal).warnings
    assert "Next: " in writer.digests[0]
    assert "Subsections: Gently stirring soup; " in writer.digests[2]
    assert "Secret" not in str(writer.digests)
    reasons = contents.explain((0, 0)).query("part == 'local'")
    assert reasons["contribution"].sum() == pytest.approx(contents.alternatives((0, 0))["score"][0])


@pytest.mark.parametrize("stop", [".", ""])
def test_a_digest_is_short_and_reaches_the_names_at_a_long_sections_end(writer, stop):
    filler = f"um so we we went on and on about it for a while{stop} " * 150
    late = f"then my son moved to Hedy{stop} and Hedy teaches syntax slowly{stop} " + filler[:200]
    toc.generate(Node(children=(Node(text=filler + late), *SOUP.children)), quality="best")
    excerpts, terms = writer.digests[0].split("Key terms")
    assert "Hedy teaches syntax" in excerpts
    assert "Hedy" in terms
    assert len(excerpts) < 1400
    assert " um " not in excerpts


def test_an_opening_keeps_its_stock_title(writer):
    writer.answer = lambda digest: ["A warm welcome"]
    welcome = Node(text="Hello and welcome, everyone. My name is Jo. Today I will talk about soup.")
    talk = Node(children=(welcome, *samples.book().children[1].children))
    assert toc.generate(talk).tree.at((0,)).title == "Introduction"
    offered = list(toc.generate(talk, quality="best").alternatives((0,))["title"])
    assert offered[0] == "Introduction"
    assert "A warm welcome" in offered


def test_a_full_first_section_gets_its_subject_though_it_greets(writer):
    writer.answer = lambda digest: ["Heat transfer"]
    lecture = toc.generate(samples.lecture(), segments=7, depth=1, embeddings=False)
    assert lecture.tree.at((0,)).title == "Introduction"
    assert toc.generate(lecture.tree, quality="best").tree.at((0,)).title == "Heat transfer"


def test_best_keeps_a_wanted_length_and_takes_odd_text(writer):
    writer.answer = lambda digest: ["Stirring the hot soup", "Stirring soup", ""]
    odd = Node(children=(*SOUP.children, Node(text="It is."), Node(), Node(text="山 \ud800 ends.")))
    titles = toc.generate(odd, quality="best", title_words=2).to_frame()["title"]
    assert list(titles[:3]) == ["Stirring soup", "Section 2", "Section 3"]
    assert "exactly 2" in writer.digests[0]


def test_offline_it_gives_the_quick_titles_and_says_why(monkeypatch, tmp_path):
    def refuse(self, progress):
        raise DownloadError("The title writer could not be downloaded (no network)")

    monkeypatch.setenv(local.SETTING, "")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(HubModel, "folder", refuse)
    contents = toc.generate(SOUP, quality="best")
    assert contents.tree == toc.generate(SOUP).tree
    assert contents.warnings[-1].endswith("(no network), so these are the quick titles.")


def test_another_language_gets_the_quick_titles_and_says_why():
    text = "Ein Vulkan ist ein Berg, aus dem Lava austritt. Jeder Vulkan hat einen Schlot."
    warnings = toc.generate(Node(children=(Node(text=text),)), quality="best").warnings
    assert "this text is in German" in warnings[-1]


def test_bad_settings_are_refused_by_name(monkeypatch, tmp_path):
    with pytest.raises(InputError, match="'good' is no quality"):
        toc.generate(SOUP, quality="good")
    with pytest.raises(InputError, match="only one quality") as refusal:
        toc.generate(SOUP, method="keyword", quality="best")
    assert Remedy("quality", "fast") in remedies_in(str(refusal.value))
    monkeypatch.setenv(local.SETTING, str(tmp_path))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    with pytest.raises(InputError, match="does not hold a whole"):
        toc.generate(SOUP, quality="best")


def test_the_command_takes_either_quality(gistbench, tmp_path):
    path = tmp_path / "soup.md"
    path.write_text("# Lunch\n\n## One\n\nThe soup is hot.\n\n## Two\n\nThe bread is fresh.\n")
    fast, best = (gistbench("toc", "generate", path, "--quality", q) for q in ("fast", "best"))
    assert (fast.code, best.code, best.out) == (0, 0, fast.out)
    assert "quick titles" in " ".join(best.err.split())
    assert gistbench("toc", "generate", path, "--quality", "good").code == 2


def test_a_captions_sound_is_no_title(writer):
    said = "(air whooshing) I found a bug. My bug was in the loop. [upbeat music playing] "
    talk = Node(
        children=(Node(text=3 * said), Node(text=3 * "Now I test (chaining) with tables. "))
    )
    offered = " ".join(toc.generate(talk, quality="best").alternatives((0,))["title"]).lower()
    for text in (offered, writer.digests[0]):
        assert "bug" in text
        assert not {"air", "whooshing", "music", "upbeat"} & set(words(text))
