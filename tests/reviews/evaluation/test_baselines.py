from core._progress import silent
from core.reviews import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._evaluation.baselines import Baselines
from core.reviews._evaluation.parts import Parts

WRITTEN = [("good food", "pasta soup")] * 9 + [("low price", "dollar bargain")] * 8
WRITTEN += [("yummy", "cake cream")] * 7
TRAINING = Corpus(
    tuple(
        Review(str(n), text, (Keyphrase(listed, "+"),)) for n, (listed, text) in enumerate(WRITTEN)
    )
)
TEXTS = [
    "Good food, and pasta soup.",
    "Yummy cake with cream!",
    "The food is good. A dollar bargain.",
]
TEST = Corpus(tuple(Review(str(number), text) for number, text in enumerate(TEXTS)))
# Only "good food" and "low price" are asked about.
BASELINES = Baselines(Parts(TRAINING, Corpus(()), TEST), Phrases.of(TRAINING), 2)
HOMES = {"+good food": "food", "+yummy": "food"}


def test_a_phrase_must_be_in_the_text_word_for_word():
    assert BASELINES.in_text({}).said.tolist() == [[1, 0], [0, 0], [0, 0]]


def test_any_phrase_of_its_cluster_will_do():
    assert BASELINES.in_text(HOMES).said.tolist() == [[1, 0], [1, 0], [0, 0]]


def test_a_phrases_classifier_takes_its_paraphrases_for_negatives():
    assert BASELINES.classifier({}, silent).said.tolist() == [[1, 0], [0, 0], [0, 1]]


def test_a_clusters_classifier_takes_them_for_positives():
    assert BASELINES.classifier(HOMES, silent).said.tolist() == [[1, 0], [1, 0], [0, 1]]


def test_a_cluster_that_every_review_lists_is_always_supported():
    cluster_of = HOMES | {"+low price": "food"}
    assert BASELINES.classifier(cluster_of, silent).said.all()
