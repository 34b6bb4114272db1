"""Training the thesis's methods: first the local models, then a global one over their output."""

from dataclasses import replace

from core.toc._analysis import title_length
from core.toc._global_training import learn_weights
from core.toc._lattice import Lattice
from core.toc._parts import Lesson
from core.toc._thesis.discriminative import train_discriminative
from core.toc._thesis.generative import train_generative
from core.toc._thesis.growing import Grower
from core.toc._thesis.hierarchy import Hierarchy, nearest_candidates
from core.toc._thesis.lengths import learn_lengths
from core.toc._thesis.ngrams import count_tag_trigrams, tag_model
from core.toc._thesis.text import text_of
from core.toc._thesis.titler import FLAT, LocalModel, ThesisTitler

_GLOBAL_ITERATIONS = 200


def train(lesson: Lesson) -> ThesisTitler:
    texts = []
    for done, book in enumerate(lesson.books):
        lesson.progress("Counting words and phrases", done, len(lesson.books))
        texts.append(text_of(book.analysis))
    tag_trigrams = count_tag_trigrams(
        text.tags[text.encode(title)].tolist()
        for text, book in zip(texts, lesson.books, strict=True)
        for title in book.titles
        if title
    )
    flat = [FLAT[method] for method in lesson.methods if method in FLAT]
    local: dict[str, LocalModel] = {}
    if "fd" in flat:
        tags = tag_model(tag_trigrams)
        local["fd"] = train_discriminative([Grower(text, tags) for text in texts], lesson)
    if "fg" in flat:
        local["fg"] = train_generative(texts, lesson.books)
    methods = tuple(dict.fromkeys([*lesson.methods, *flat, "keyword"]))
    titler = ThesisTitler(methods, learn_lengths(lesson.books), tag_trigrams, local, {})
    hierarchies: dict[str, Hierarchy] = {
        method: _train_hierarchy(titler, method, lesson)
        for method in ("hd", "hg")
        if method in methods
    }
    return replace(titler, hierarchies=hierarchies)


def _train_hierarchy(titler: ThesisTitler, method: str, lesson: Lesson) -> Hierarchy:
    examples = []
    for book in lesson.books:
        lengths = list(map(title_length, book.titles))
        candidates = titler.propose(book.analysis, method, lengths, None, lesson.progress)[0]
        targets = nearest_candidates(book, candidates)
        examples.append((Lattice(book.analysis.sections, candidates, Hierarchy({})), targets))
    part = f"global model of {method}"
    return Hierarchy(learn_weights(examples, lesson, part, _GLOBAL_ITERATIONS))
