"""The whole examination: which phrases are asked about, and the questions of each table."""

from collections.abc import Mapping

import numpy as np

from core._errors import InputError
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._data.phrases import Phrases
from core.reviews._evaluation import questions
from core.reviews._evaluation.gold import NO_PROPERTY, properties_by_id
from core.reviews._evaluation.parts import Parts
from core.reviews._evaluation.questions import Questions
from core.reviews._methods.word_topics.preparation import MOST_SAMPLED

MOST_ASKED = 300  # each has a classifier of its own

_FEWEST_FOR_STEADY_FIGURES = 50


class QuestionSets:
    """`tables` has the questions by table and reference. `asked` are the first of `phrases`."""

    def __init__(
        self, corpus: Corpus, parts: Parts, gold_clusters: Mapping[Keyphrase, str], min_count: int
    ) -> None:
        self.phrases = phrases = Phrases.of(parts.training)
        self.warnings: list[str] = []
        recurring = phrases.ids[: int((phrases.counts >= min_count).sum())][:MOST_SAMPLED]
        self.asked = recurring[:MOST_ASKED]
        if not self.asked:
            raise InputError(
                _too_few(corpus, f"no phrase is listed in {min_count} training reviews")
            )

        properties = properties_by_id(gold_clusters)
        self.gold_cluster_of = {name: properties[name] for name in recurring if name in properties}
        if gold_clusters and not self.gold_cluster_of:
            raise InputError(
                f"The gold clustering has none of the recurring phrases of {corpus.name}. "
                "Check that its phrases and their polarities are the corpus's."
            )
        rows = np.arange(len(self.asked))
        covered = np.flatnonzero([name in self.gold_cluster_of for name in self.asked])
        labels = {name for review in parts.test for name in review.gold or ()} - {NO_PROPERTY}
        paraphrases = [(row, properties[self.asked[row]]) for row in covered.tolist()]
        paraphrases = [(row, name) for row, name in paraphrases if name in labels]
        stand_ins = self._stand_ins(corpus._with((*corpus, *parts.test)), labels, paraphrases)

        self.development = questions.on_listed_phrases(parts.development, phrases, rows)
        tables = {
            ("3.2", "gold"): questions.on_labels(parts.test, stand_ins),
            ("3.2", "authors"): questions.on_listed_phrases(parts.test, phrases, rows),
            ("3.3", "gold"): questions.on_labels(parts.test, paraphrases),
            ("3.3", "authors"): questions.on_listed_properties(
                parts.test, phrases, covered, properties
            ),
            ("3.4", "gold"): questions.on_labels(parts.test, _commonest(paraphrases)),
            ("3.4", "authors"): questions.on_listed_phrases(parts.test, phrases, covered),
        }
        self.tables: dict[tuple[str, str], Questions] = {
            key: asked for key, asked in tables.items() if asked
        }
        if not self.tables:
            reason = (
                "the test reviews with a body have no gold labels and too few recurring phrases"
            )
            raise InputError(_too_few(corpus, reason))
        if (
            fewest := min(len(q.reviews) for q in self.tables.values())
        ) < _FEWEST_FOR_STEADY_FIGURES:
            self.warnings.append(
                f"A table rests on only {fewest} test reviews, so its figures are rough. "
                "Try another seed to see how much they move."
            )

    def _stand_ins(
        self, corpus: Corpus, labels: set[str], paraphrases: list[tuple[int, str]]
    ) -> list[tuple[int, str]]:
        """One phrase for each gold property: its commonest, or else a guess."""
        known = _commonest(paraphrases)
        unknown = sorted(labels - {name for _, name in known})
        distinct = corpus._with({(review.id, review.text): review for review in corpus}.values())
        free = np.flatnonzero([name not in self.gold_cluster_of for name in self.asked])
        guessed = questions.likeliest_stand_ins(distinct, self.phrases, free, unknown)
        if guessed:
            pairs = ", ".join(
                f"“{self.phrases.texts[r]}” for {name}" for name, r in guessed.items()
            )
            self.warnings.append(
                "No gold cluster says which phrases mean these gold labels, so each is asked "
                f"about through the phrase that goes with it most: {pairs}."
            )
        if left_out := [name for name in unknown if name not in guessed]:
            self.warnings.append(
                f"These gold labels are left out, as no recurring phrase is known to mean them: "
                f"{', '.join(left_out)}. A gold clustering that uses these names would settle it."
            )
        return [*known, *((row, name) for name, row in guessed.items())]


def _commonest(paraphrases: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(row, name) for name, row in {name: row for row, name in paraphrases[::-1]}.items()]


def _too_few(corpus: Corpus, reason: str) -> str:
    if not any(review.keyphrases for review in corpus):
        return (
            f"{corpus.name} has no pros, cons or keyphrases, and the methods are tested on those. "
            "Choose reviews that have them, or say which columns they are in."
        )
    return f"{corpus.name} is too small to evaluate: {reason}. Add more reviews."
