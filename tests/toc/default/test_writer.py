"""The best quality: its network, its search, and what a user gets."""

from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax

from core import InputError, samples, toc
from core._remedies import Remedy, remedies_in
from core.text.hub import DownloadError, HubModel
from core.text.lang.en.title_words import GENERAL_WORDS
from core.toc import Node
from core.toc._methods.default.writer import model, search
from core.toc._methods.default.writer.evidence import DOUBT
from core.toc._methods.default.writer.search import Request, likelihoods
from core.toc._methods.default.writer.t5 import END, START, Decoder
from core.toc._search.lattice import subject_of

SOUP = Node(children=(Node(text="The soup is hot. We stir the soup with a wooden spoon."),))


def likelihood_alone(network, prompt, tokens):
    """With one prefix at a time, over the whole vocabulary."""
    decoder, total = Decoder(network, [prompt]), 0.0
    for last, token in zip((START, *tokens), (*tokens, END), strict=True):
        logits = network.weights["lm_head.weight"] @ decoder.step([0], [last])[0]
        total += log_softmax(logits)[token]
    return total


def test_the_network_agrees_with_the_transformers_library(writer):
    network, tokenize = model.adapted(model.BASE.folder(), {})
    prompt = tokenize("Title this text: " + " ".join(["Bees make honey from nectar."] * 4))
    title = tokenize("how bees make honey")[:-1]
    # Minus the summed loss of T5ForConditionalGeneration, in transformers 5.27.
    assert likelihood_alone(network, prompt, title) == pytest.approx(-18.325, abs=1e-2)


def test_the_search_finds_the_best_allowed_title_and_scores_the_given_ones(writer):
    def tokens(text):
        return tuple(writer.tokenize(text)[:-1])

    prompt = (*tokens("Title this section. Terms: honey bees. Text: Honey bees fly."), END)
    allowed, given = [tokens("honey"), tokens("bees")], (tokens("zebra"), tokens("stripes"))
    request = Request(prompt, frozenset(allowed), frozenset([given]))
    other = Request(
        (*tokens("Title this section. Text: Soup."), END), request.vocabulary, frozenset()
    )
    found = likelihoods(writer.network, [other, request])[1]

    titles = [title for size in (1, 2) for title in product(allowed, repeat=size)]
    exact = {t: likelihood_alone(writer.network, prompt, sum(t, ())) for t in [*titles, given]}
    best = max(exact, key=exact.get)
    assert max(found, key=found.get) == best
    assert found[best] == pytest.approx(exact[best], abs=0.5)
    assert found[given] < found[best] - 5
    assert {word for title in found if title != given for word in title} <= set(allowed)


def test_best_writes_new_titles_from_no_term_that_the_section_lacks(writer, monkeypatch):
    chapter = samples.book().children[1]
    quick, best = toc.generate(chapter), toc.generate(chapter, quality="best")
    assert best.warnings == quick.warnings
    written, general = 0, subject_of(" ".join(GENERAL_WORDS))
    for path in best.to_frame()["path"]:
        offered = best.alternatives(path)
        for title in set(offered["title"]) - set(quick.alternatives(path)["title"]):
            assert subject_of(title) <= subject_of(chapter.at(path).full_text()) | general
            written += 1
        reasons = best.explain(path, offered["title"][0]).query("part == 'local'")
        assert reasons["contribution"].sum() == pytest.approx(offered["score"][0], abs=1e-3)
    assert written > 5

    monkeypatch.setattr(search, "Decoder", None)  # the same sections are not written twice
    assert toc.generate(chapter, quality="best").tree == best.tree


def test_best_keeps_a_wanted_length_and_takes_odd_text(writer):
    odd = Node(
        children=(*SOUP.children, Node(text="It is."), Node(text="The 山 path \ud800 ends."))
    )
    titles = toc.generate(odd, quality="best", title_words=2).to_frame()["title"]
    assert len(titles[0].split()) == 2
    assert titles[1] == "Section 2"


def test_offline_it_gives_the_quick_titles_and_says_why(monkeypatch):
    def refuse(self, progress):
        raise DownloadError("The title writer could not be downloaded (no network)")

    monkeypatch.setenv(model.SETTING, "")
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
    monkeypatch.setenv(model.SETTING, str(tmp_path))
    with pytest.raises(InputError, match="does not hold a whole"):
        toc.generate(SOUP, quality="best")


def test_the_command_takes_either_quality(gistbench, tmp_path):
    path = tmp_path / "soup.md"
    path.write_text("# Lunch\n\n## One\n\nThe soup is hot.\n\n## Two\n\nThe bread is fresh.\n")
    fast, best = (gistbench("toc", "generate", path, "--quality", q) for q in ("fast", "best"))
    assert (fast.code, best.code, best.out) == (0, 0, fast.out)
    assert "quick titles" in " ".join(best.err.split())
    assert gistbench("toc", "generate", path, "--quality", "good").code == 2


def test_only_a_small_adapter_ships():
    assert model.ADAPTER.stat().st_size < 2_400_000
    with model.FORMAT.open(model.ADAPTER) as archive:
        assert {min(np.shape(v)) for k, v in archive.arrays.items() if k.endswith("/up")} == {8}


@pytest.mark.parametrize("quality", ["fast", "best"])
def test_a_captions_sound_is_no_title(writer, quality):
    said = "(air whooshing) I found a bug. My bug was in the loop. [upbeat music playing] "
    talk = Node(
        children=(Node(text=3 * said), Node(text=3 * "Now I test (chaining) with tables. "))
    )
    contents = toc.generate(talk, quality=quality)
    offered = " ".join(contents.alternatives((0,))["title"]).lower()
    assert "bug" in offered
    assert not {"air", "whooshing", "music", "upbeat"} & set(offered.split())


@pytest.mark.parametrize(("subject", "is_speech"), [("I", True), ("One", False)])
def test_only_in_speech_does_the_writers_doubt_cost_more(writer, subject, is_speech):
    texts = [f"{subject} can true a {part} with a spoke key. " * 4 for part in ("wheel", "rim")]
    contents = toc.generate(Node(children=tuple(Node(text=t) for t in texts)), quality="best")
    reasons = (contents.explain((0,), title) for title in contents.alternatives((0,))["title"])
    assert any(DOUBT in set(each["feature"]) for each in reasons) == is_speech
