"""Which form of a stem a title would use: "tree" or "trees", "sorted" or "sorting"."""

import numpy as np
from scipy.special import expit

from core.toc._methods.default.candidates.words import Words
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.text import grammar
from core.toc._methods.default.text.tally import Tally, pair_keys, rows_of, take
from core.toc._network.model import Array, Columns, Network

_UNSEEN_FORM = 0.3  # such as a gerund made from the text's verb


class Forms:
    """One row for each row of `words` and each form that the document gives its stem."""

    def __init__(self, words: Words) -> None:
        self.words, text = words, words.text
        self._positions = np.flatnonzero(text.is_of(grammar.CONTENT))
        self._tally = Tally(text, self._positions, text.word_ids[self._positions])
        used = np.unique(self._tally.items)
        used = used[np.argsort(text.stem_of_word()[used], kind="stable")]
        low, high = np.searchsorted(text.stem_of_word()[used], [words.stems, words.stems + 1])
        self.stem_rows = np.repeat(np.arange(len(low)), high - low)
        places = np.arange(len(self.stem_rows)) - np.searchsorted(self.stem_rows, self.stem_rows)
        self.word_ids = used[low[self.stem_rows] + places]
        self.sections = words.sections[self.stem_rows]

    def contested(self, in_title: Array) -> Array:
        """The rows of stems that are in the title, and have several forms."""
        return (self._of_stem(in_title) > 0) & (self._of_stem(np.ones(len(in_title))) > 1)

    def update_priors(self, priors: Priors, in_title: Array) -> None:
        rows = self.contested(in_title)
        spelt = (self.words.text.words[word] for word in self.word_ids[rows].tolist())
        priors.observe("form", spelt, in_title[rows])

    def features(self, priors: Priors) -> Columns:
        text, tally = self.words.text, self._tally
        here = tally.rows(self.sections, self.word_ids)
        in_parent = tally.rows(text.parents[self.sections], self.word_ids)
        anywhere = tally.rows(np.zeros_like(self.sections), self.word_ids)
        ends_phrase = ~text.is_of(grammar.NOUNS)[self._positions + 1]
        bare = ends_phrase & ~text.is_of("TAW")[self.words.run_starts[self._positions] - 1]
        columns = {"count": take(tally.counts, here)}
        for name, counts in {
            "the section": take(tally.counts, here),
            "the first few words": take(tally.early_counts(4), here),
            "the opening": take(tally.early_counts(40), here),
            "ends of phrases": take(tally.total(ends_phrase), here),
            "phrases with no article": take(tally.total(bare), here),
            "the parent": take(tally.counts, in_parent),
            "the document": take(tally.counts, anywhere),
        }.items():
            columns[f"share in {name}"] = counts / (self._of_stem(counts) + 1e-3)
        for name, letters in grammar.CLASS_NAMES.items():
            columns[f"is {name}"] = take(
                tally.share(text.is_of(letters)[self._positions]), anywhere
            )
        count = self._of_stem(columns["count"])
        for name, marks in {
            "ends its phrase": ends_phrase,
            "follows “the”": text.is_of("T")[self.words.run_starts[self._positions] - 1],
            "follows “a”": text.is_of("A")[self.words.run_starts[self._positions] - 1],
        }.items():
            columns[f"stem {name}"] = self._of_stem(take(tally.total(marks), here)) / count
        return columns | {
            "count of the stem": count,
            "use in other books' titles": priors.lifts("form", text.words)[self.word_ids],
            "section: subsections": text.child_counts[self.sections],
        }

    def shares(self, scores: Array) -> Array:
        """From a score for each row, its share among its stem's forms."""
        odds = np.exp(scores.astype(float))
        return np.asarray(odds / self._of_stem(odds))

    def _of_stem(self, values: Array) -> Array:
        return np.bincount(self.stem_rows, values)[self.stem_rows]


class WordChances:
    """How likely each section's title is to hold each stem, and each form of it."""

    def __init__(self, forms: Forms, of_stems: Array, form_shares: Array) -> None:
        self.words, self.of_stems = forms.words, of_stems
        keys = pair_keys(forms.sections, forms.word_ids)
        order = np.argsort(keys)
        self._keys, self._shares = keys[order], form_shares[order]

    @classmethod
    def predicted(
        cls, forms: Forms, priors: Priors, word_model: Network, form_model: Network
    ) -> "WordChances":
        of_stems = expit(word_model.score(forms.words.features(priors)))
        return cls(forms, of_stems, forms.shares(form_model.score(forms.features(priors))))

    def form_share(self, sections: Array, word_ids: Array) -> Array:
        """The chance that a title which has the word's stem has this form of it."""
        return take(self._shares, rows_of(self._keys, pair_keys(sections, word_ids)), _UNSEEN_FORM)

    def of_words(self, sections: Array, word_ids: Array) -> Array:
        stems = self.words.text.stem_of_word()[word_ids]
        found = self.words.look_up(self.of_stems, sections, stems)
        return np.asarray(found * self.form_share(sections, word_ids))
