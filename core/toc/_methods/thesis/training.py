"""Training the thesis's methods: first the local models, then a global one over their output."""

from dataclasses import replace

from core.toc._document.analysis import title_length
from core.toc._methods.thesis.discriminative import train_discriminative
from core.toc._methods.thesis.generative import train_generative
from core.toc._methods.thesis.growing import WordSearch
from core.toc._methods.thesis.hierarchy import Hierarchy, nearest_candidates
from core.toc._methods.thesis.lengths import learn_lengths
from core.toc._methods.thesis.ngrams import count_tag_trigrams, tag_model
from core.toc._methods.thesis.text import text_of
from core.toc._methods.thesis.titler import FLAT, LocalModel, ThesisTitler
from core.toc._search.lattice import Lattice
from core.toc._search.perceptron import learn_weights
from core.toc._training_task import TrainingTask

_GLOBAL_ITERATIONS = 200


def train(task: TrainingTask) -> ThesisTitler:
    texts = []
    for done, book in enumerate(task.books):
        task.progress("Counting words and phrases", done, len(task.books))
        texts.append(text_of(book.analysis))
    tag_trigrams = count_tag_trigrams(
        text.tags[text.encode(title)].tolist()
        for text, book in zip(texts, task.books, strict=True)
        for title in book.titles
        if title
    )
    flat = [FLAT[method] for method in task.methods if method in FLAT]
    local: dict[str, LocalModel] = {}
    if "fd" in flat:
        tags = tag_model(tag_trigrams)
        local["fd"] = train_discriminative([WordSearch(text, tags) for text in texts], task)
    if "fg" in flat:
        local["fg"] = train_generative(texts, task.books)
    methods = tuple(dict.fromkeys([*task.methods, *flat, "keyword"]))
    titler = ThesisTitler(methods, learn_lengths(task.books), tag_trigrams, local, {})
    hierarchies: dict[str, Hierarchy] = {
        method: _train_hierarchy(titler, method, task)
        for method in ("hd", "hg")
        if method in methods
    }
    return replace(titler, hierarchies=hierarchies)


def _train_hierarchy(titler: ThesisTitler, method: str, task: TrainingTask) -> Hierarchy:
    examples = []
    for book in task.books:
        lengths = list(map(title_length, book.titles))
        candidates = titler.propose(book.analysis, method, lengths, task.progress)[0]
        targets = nearest_candidates(book, candidates)
        examples.append((Lattice(book.analysis.sections, candidates, Hierarchy({})), targets))
    part = f"global model of {method}"
    return Hierarchy(learn_weights(examples, task, part, _GLOBAL_ITERATIONS))
