import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from core import InputError, samples, toc
from core._progress import silent
from core.toc import Node
from core.toc._methods.base import TrainingTask
from core.toc._methods.default.training import prepare
from core.toc._network import FeatureScaler, Network, _gradients, logistic_loss, softmax_loss
from core.toc._training import analyse_books

VERSION_1 = Path(__file__).with_name("version-1.model")
SUBJECTS = """
apple bridge candle desert engine forest garden harbor island jacket kettle ladder market needle
ocean pencil rabbit river saddle tunnel valley window castle basket bottle blanket mirror pillow
""".split()  # noqa: SIM905


def house_style(subjects, titled_by):
    """Each section names one thing first and another last, and the author picks one of them."""
    sections = []
    for first, last in zip(subjects, np.roll(subjects, 3), strict=True):
        text = f"We see {first}s here. It is so. It was so. They are there. We see {last}s here."
        sections.append(Node(f"{first if titled_by == 'first' else last}s".title(), text))
    return Node(children=tuple(sections))


@pytest.mark.parametrize("titled_by", ["first", "last"])
def test_it_learns_an_authors_habit_and_applies_it_to_new_words(titled_by):
    model = toc.train(house_style(SUBJECTS[:20], titled_by))
    unseen = house_style(SUBJECTS[20:], titled_by)
    assert toc.generate(unseen, model=model).tree == unseen


def test_a_model_is_the_same_on_any_threads_and_after_saving():
    book = samples.book()
    model = toc.train(book)
    with threadpool_limits(2):
        assert toc.train(book).to_bytes() == model.to_bytes()
    assert toc.train(book, seed=1).to_bytes() != model.to_bytes()
    again = toc.load(model.to_bytes())
    assert toc.generate(book, model=again).tree == toc.generate(book, model=model).tree
    for _, losses in model.learning_curve().groupby("part")["value"]:
        assert losses.iloc[-1] < losses.iloc[0]


def test_no_section_is_judged_by_priors_that_know_its_title():
    names = ("Alpha", "Beta", "Gamma")
    sections = tuple(Node(name, "Some plain words.") for name in names for _ in range(4))
    lesson = TrainingTask(
        analyse_books([Node(children=sections)], silent), (), 0, None, silent, None, None
    )
    whole, pieces = prepare(lesson)
    assert whole.keys("last word") == ["alpha", "beta", "gamma"]
    for piece, name in zip(pieces, names, strict=True):
        assert set(piece.titles) == {"", name}
        assert set(piece.priors.keys("last word")) == {n.lower() for n in names if n != name}


def test_a_stopped_training_gives_a_model_that_works():
    stop, chapter = threading.Event(), samples.book().children[1]
    model = toc.train(chapter, stop=stop, watch=lambda point: stop.set())
    assert set(model.learning_curve()["iteration"]) == {1}
    assert all(toc.generate(chapter, model=model).to_frame()["title"])


def test_one_section_is_enough_but_only_function_words_are_not():
    soup = Node(children=(Node("Soup", "The soup is hot."),))
    assert "soup" in toc.generate(soup, model=toc.train(soup)).tree.children[0].title.lower()
    with pytest.raises(InputError, match="no phrases to learn from"):
        toc.train(Node(children=(Node("Soup", "It is as it was."),)))


def test_a_version_1_model_still_opens():
    chapter = samples.book().children[1]
    contents = toc.generate(chapter, model=toc.load(VERSION_1))
    assert contents.tree.at((1, 0)).title == "Steel"


@pytest.fixture
def network():
    random = np.random.default_rng(0)
    scale = FeatureScaler.fitted("abc", random.exponential(size=(500, 3)).astype(np.float32))
    small = Network.untrained(scale, (5, 4), random)
    biases = [random.normal(0, 0.1, len(each)) for each in small.biases]
    return replace(small, weights=[each.astype(float) for each in small.weights], biases=biases)


@pytest.mark.parametrize("loss", [logistic_loss, softmax_loss])
def test_gradients_match_finite_differences(network, loss):
    random = np.random.default_rng(1)
    inputs, targets, starts = random.normal(size=(7, 3)), random.random(7), np.array([0, 3])

    def measured():
        return loss(network.layers(inputs)[-1][:, 0], targets, starts)

    before, slopes = measured()
    gradients = _gradients(network, network.layers(inputs), slopes)
    for values, gradient in zip([*network.weights, *network.biases], gradients, strict=True):
        for place in np.ndindex(values.shape):
            values[place] += 1e-6
            assert (measured()[0] - before) / 1e-6 == pytest.approx(gradient[place], abs=1e-4)
            values[place] -= 1e-6


def test_a_feature_that_does_not_differ_gets_no_credit(network):
    inputs, reference = np.array([1.0, 0.5, -2.0]), np.array([0.0, 0.5, 1.0])
    usual, shares = network.contributions(inputs, reference)
    assert shares[1] == 0 != shares[0]
    assert usual + shares.sum() == pytest.approx(network.layers(inputs[None])[-1].item())


def test_damaged_numbers_and_unknown_features_are_refused(network):
    data, arrays = network.pack("net")
    with pytest.raises(ValueError, match="not a number"):
        Network.unpack("net", data, arrays | {"net/biases-0": np.full(5, np.nan)})
    with pytest.raises(InputError, match="feature 'c'"):
        network.score({"a": np.ones(1), "b": np.ones(1)})
