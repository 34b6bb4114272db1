"""The best quality: its network, what it is told, and what a user gets."""

from itertools import product

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from core import InputError, StoppedError, samples, toc
from core._errors import Remedy, remedies_in
from core._progress import silent
from core.text.hub import DownloadError, HubModel
from core.text.languages import ENGLISH
from core.text.t5 import FineTuned
from core.text.t5_graph import HEAD_WIDTH, Transformer
from core.text.tokens import words
from core.toc import Node
from core.toc._methods.writer import local
from core.toc._methods.writer.local import LONGEST_PROMPT, MODEL, WRITER

SOUP = Node(children=(Node(text="The soup is hot. We stir the soup with a wooden spoon."),))
VOCABULARY = ["<pad>", "</s>", "<unk>", ":", "hot", "soup", "spoon", *(f"w{n}" for n in range(57))]
TOKENS = np.random.default_rng(1).integers(len(VOCABULARY), size=150).tolist()
WIDTH, HEADS, LAYERS = 128, WRITER.heads, WRITER.layers


def narrow_weights():
    """Of the real network's depth and heads."""
    random, inner = np.random.default_rng(0), HEADS * HEAD_WIDTH

    def matrix(rows, columns):
        return random.integers(-8, 9, (rows, columns), np.int8) / np.float32(128)

    attention = {name: matrix(inner, WIDTH) for name in "qkv"} | {"o": matrix(WIDTH, inner)}
    dense = {name: matrix(WIDTH, WIDTH) for name in ("wi_0", "wi_1", "wo")}
    weights = {"shared": 16 * matrix(64, WIDTH), "lm_head": 4 * matrix(64, WIDTH)}
    for stack, attentions in {"encoder": ["Self"], "decoder": ["Self", "EncDec"]}.items():
        parts = {f"{kind}Attention": attention for kind in attentions} | {"DenseReluDense": dense}
        for depth, (place, part) in product(range(LAYERS), enumerate(parts)):
            layer = f"{stack}.block.{depth}.layer.{place}"
            weights[f"{layer}.layer_norm"] = 1 + matrix(1, WIDTH)[0]
            for name, values in parts[part].items():
                weights[f"{layer}.{part}.{name}"] = np.roll(values, depth + place, 0)
        positions = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"
        weights[positions] = 32 * matrix(32, HEADS)
        weights[f"{stack}.final_layer_norm"] = 1 + matrix(1, WIDTH)[0]
    return {f"{name}.weight": values for name, values in weights.items()}


def narrow_adapter():
    up, down = np.random.default_rng(2).integers(-127, 128, (2, WIDTH, 2), np.int8)
    parts = {"up": up, "down": down.T.copy(), "scales": np.float32([1e-5, 2e-5])}
    name = "decoder.block.11.layer.2.DenseReluDense.wo.weight"
    return {f"{name}.{part}": values for part, values in parts.items()}


@pytest.fixture(scope="module")
def narrow_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer")
    save_file(narrow_weights(), folder / MODEL.files[1])
    save_file(narrow_adapter(), folder / "adapter")
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(VOCABULARY)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / MODEL.files[0]))
    return folder


@pytest.fixture
def narrow_source(narrow_files, monkeypatch):
    monkeypatch.setenv(local.SETTING, str(narrow_files))
    monkeypatch.setattr(FineTuned, "adapter", narrow_files / "adapter")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: narrow_files / "cache")


@pytest.fixture
def narrow(narrow_source):
    return local.find_writer(ENGLISH, silent)[0]


def test_the_8_bit_network_agrees_with_transformers_as_the_beam_is_reordered(narrow):
    t5 = local._opened(narrow.folder).network
    t5.read(TOKENS[:9])
    t5.extend([0], [0])
    t5.read(TOKENS)
    t5.extend([0], [0])
    t5.extend([0, 0], [5, 6])
    found = t5.extend([1, 0, 1], [7, 7, 8])
    # From T5ForConditionalGeneration with these weights, in transformers 5.27 and 32 bits.
    expected = [
        [-3.75, -7.11, -6.78, -9.54, -4.54],
        [-3.8, -7.39, -7.18, -8.9, -4.77],
        [-4.61, -7.27, -6.84, -9.51, -5.36],
    ]
    rounding = 0.15 * (LAYERS / 12) ** 0.5  # each layer's errors are independent
    assert found[:, :5] == pytest.approx(np.array(expected), abs=rounding)


def test_the_shipped_adapter_changes_only_weights_that_the_graphs_have():
    adapted = {name.rpartition(".")[0] for name in load_file(WRITER.adapter)}
    assert set() < adapted <= set(narrow_weights())


def test_the_search_favours_fuller_headings_bars_a_subtitle_keeps_a_length_and_is_cached(
    narrow, monkeypatch
):
    read, following = (
        [],
        {
            "<pad>": {":": 0.5, "hot": 0.2, "spoon": 0.3},
            ":": {"</s>": 1},
            "hot": {"soup": 0.9, "</s>": 0.1},
            "soup": {"</s>": 1},
            "spoon": {"</s>": 1},
        },
    )

    def extend(self, answers, tokens):
        chances = (following.get(VOCABULARY[token], {}) for token in tokens)
        return np.log([[each.get(word, 1e-9) for word in VOCABULARY] for each in chances])

    monkeypatch.setattr(Transformer, "read", lambda self, tokens: read.append(tokens))
    monkeypatch.setattr(Transformer, "extend", extend)
    digest = "soup \ud800 " + "spoon " * LONGEST_PROMPT
    found = narrow.headings(digest, None)
    assert found[:2] == ["hot soup", "spoon"]  # less likely, but not for each word
    assert ":" not in str(found)
    assert narrow.headings(digest, None) == found
    assert list(map(len, read)) == [LONGEST_PROMPT]  # the second answer came from the cache
    assert narrow.headings(digest, 1)[:2] == ["spoon", "hot"]


def test_a_stopped_preparation_leaves_nothing_that_passes_for_whole(
    narrow_source, monkeypatch, tmp_path
):
    def stop(task, done, total):
        if done > 30:
            raise StoppedError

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
    assert len(excerpts) < 1500  # an opening and six passages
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
    assert writer.lengths[0] == 2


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
