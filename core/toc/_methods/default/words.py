"""The words that might be in each section's title, their forms, and the evidence for each."""

import numpy as np
from scipy.special import expit

from core.toc._methods.default import grammar
from core.toc._methods.default.counts import (
    Priors,
    SectionCounts,
    highest,
    pair_keys,
    ranks,
    rows_of,
    section_features,
    take,
)
from core.toc._methods.default.text import TaggedText
from core.toc._network import Array, Columns, Network

_SHORTLIST = 40
_TOKENS_OF_LEAD_IN = 40
_GAP_IN_A_BURST, _LONGEST_GAP = 150, 5000  # tokens

_UNSEEN_FORM = 0.3  # such as a gerund made from the text's verb


class Words:
    """One row for each section below the root and each stem on its shortlist."""

    def __init__(self, text: TaggedText) -> None:
        self.text = text
        self._positions = np.flatnonzero(text.is_of(grammar.CONTENT))
        self.tally = tally = SectionCounts(text, self._positions, text.stem_ids[self._positions])
        self.run_starts, self._run_ends = _noun_run_of_each_token(text)

        own_texts = np.bincount(
            tally.items[text.child_counts[tally.sections] == 0], minlength=len(text.stems)
        )
        rarity = np.log((np.sum(text.child_counts == 0) + 2) / (own_texts[tally.items] + 1))
        nominal = tally.share(text.is_of(grammar.NOUNS)[self._positions])
        salience = (
            (np.sqrt(tally.counts) + 2 * tally.early_counts(40)) * (rarity + 2) * (nominal + 1.5)
        )
        self.rows = np.flatnonzero(
            (ranks(tally.sections, salience) < _SHORTLIST) & (tally.sections > 0)
        )
        self.sections, self.stems = tally.sections[self.rows], tally.items[self.rows]
        self._rarity, self.salience = rarity[self.rows], salience[self.rows]

    def look_up(self, values: Array, sections: Array, stems: Array) -> Array:
        """From a value for each row, that of each pair; 0 for a stem that is off the shortlist."""
        spread = np.zeros(len(self.tally.counts))
        spread[self.rows] = values
        return take(spread, self.tally.rows(sections, stems))

    def among_relatives(self, values: Array) -> tuple[Array, Array]:
        """For each row, its stem's highest value among the subsections, and among the siblings."""
        parents = self.tally.rows(self.text.parents[self.sections], self.stems)
        best, second = np.zeros((2, len(self.tally.counts)))
        np.maximum.at(best, parents, values)
        is_best = values == best[parents]
        np.maximum.at(second, parents, np.where(is_best, 0, values))
        return best[self.rows], np.where(is_best, second[parents], best[parents])

    def update_priors(self, priors: Priors, in_title: Array, wanted: Array) -> None:
        """Count the `wanted` sections' words, and those around them, given the rows `in_title`."""
        text, rows = self.text, wanted[self.sections]
        # One more token than the sections hold closes the text.
        is_wanted = np.append(np.repeat(wanted, text.own_ends - text.starts), False)
        used = text.stem_ids[is_wanted & text.is_of(grammar.CONTENT)]
        priors.observe("text", (text.stems[stem] for stem in used.tolist()))
        gerunds = (text.words[word] for word in text.word_ids[is_wanted & text.is_of("G")].tolist())
        priors.observe("gerund", (word for word in gerunds if word.endswith("ing")))
        named = text.word_ids[text.capitals & is_wanted].tolist()
        priors.observe("name", (text.spell([word]) for word in named))
        priors.observe("stem", (text.stems[stem] for stem in self.stems[rows]), in_title[rows])
        first = self.tally.first[self.rows[rows]]
        for table, neighbours in self._neighbours().items():
            priors.observe(table, (text.words[word] for word in neighbours[first]), in_title[rows])

    def features(self, priors: Priors) -> Columns:
        text, tally, rows = self.text, self.tally, self.rows
        columns = {name: values[rows] for name, values in tally.features().items()}
        for name, marks in self._roles().items():
            columns[name] = tally.share(marks[self._positions])[rows]
        for table, neighbours in self._neighbours().items():
            lifts = priors.lifts(table, text.words)[neighbours]
            columns[f"cue of the {table}, at first"] = lifts[tally.first[rows]]
            columns[f"cue of the {table}"] = tally.share(lifts)[rows]

        frequency = priors.frequencies("text", text.stems)[self.stems]
        surprise = np.log(1 + columns["density"] / (frequency + 2e-5))
        sentences = np.searchsorted(text.sentence_starts, self._positions[tally.first[rows]])
        prominence = self.salience / highest(self.sections, self.salience)
        below, beside = self.among_relatives(prominence)
        columns |= self._history() | {
            "prominence in a subsection": below,
            "prominence in a sibling": beside,
            "prominence in the parent": self.look_up(
                prominence, text.parents[self.sections], self.stems
            ),
            "first sentence": sentences
            - np.searchsorted(text.sentence_starts, text.starts)[self.sections],
            "announced just before": self._announcements(),
            "rarity in the document": self._rarity,
            "frequency in other books": frequency,
            "use in other books' titles": priors.lifts("stem", text.stems)[self.stems],
            "letters": np.array([len(stem) for stem in text.stems])[self.stems],
        }
        for name, values in {
            "count": columns["count"],
            "prominence": self.salience,
            "TF*IDF": columns["count"] * self._rarity,
            "surprise": np.sqrt(columns["count"]) * surprise,
            "early surprise": columns["count near the start"] * surprise,
            "contrast": np.maximum(columns["contrast with the siblings"], 0.01),
        }.items():
            columns[f"{name}, against the highest"] = values / highest(self.sections, values)
        columns["prominence, rank"] = ranks(self.sections, self.salience)
        return columns | section_features(text, self.sections)

    def _history(self) -> Columns:
        """How the document has used the stem before the section."""
        tally, stems = self.tally, self.text.stem_ids[self._positions]
        order = np.argsort(stems, kind="stable")
        earlier, gaps = np.empty((2, len(stems)))
        earlier[order] = np.arange(len(stems)) - np.searchsorted(stems[order], stems[order])
        gaps[order] = np.diff(self._positions[order], prepend=0)
        gaps = np.where(earlier > 0, np.minimum(gaps, _LONGEST_GAP), _LONGEST_GAP)
        columns = {
            "share of its uses that come earlier": earlier[tally.first]
            / tally.in_document(tally.counts),
            "distance from its last use": gaps[tally.first],
            "comes in bursts": tally.in_document(tally.share(gaps < _GAP_IN_A_BURST)),
        }
        return {name: values[self.rows] for name, values in columns.items()}

    def _neighbours(self) -> Columns:
        """The words around each occurrence's noun phrase, such as "called" and "is"."""
        text = self.text
        before = self.run_starts[self._positions] - 1
        before -= text.is_of("TA")[before]
        return {
            "word before": text.word_ids[before],
            "second word before": text.word_ids[np.maximum(before - 1, 0)],
            "word after": text.word_ids[self._run_ends[self._positions]],
        }

    def _roles(self) -> Columns:
        text = self.text
        tokens = np.arange(len(text.word_ids))
        sentence = text.sentence_starts[np.searchsorted(text.sentence_starts, tokens, "right") - 1]
        opens_sentence = self.run_starts - sentence <= 2
        after = np.minimum(self._run_ends, len(tokens) - 1)
        return {
            "as a noun": text.is_of(grammar.NOUNS),
            "as a plural": text.is_of("S"),
            "as an adjective": text.is_of("J"),
            "as a gerund": text.is_of("G"),
            "as a verb": text.is_of("VZD"),
            "with a capital": text.capitals,
            "ends its noun phrase": self._run_ends == tokens + 1,
            "length of its noun phrase": self._run_ends - self.run_starts,
            "opens a sentence": opens_sentence,
            "after “the”": text.is_of("T")[self.run_starts - 1],
            "after “a”": text.is_of("A")[self.run_starts - 1],
            "before “of”": text.is_of("O")[after],
            "is being defined": opens_sentence & text.is_of("B")[after],
            "in a paragraph's first sentence": np.isin(sentence, text.paragraph_starts),
        }

    def _announcements(self) -> Array:
        """Whether the text just before the section uses the stem, as in "Next we turn to heaps"."""
        text = self.text
        before = text.starts[self.sections, None] - np.arange(1, _TOKENS_OF_LEAD_IN)
        return np.asarray((text.stem_ids[np.maximum(before, 0)] == self.stems[:, None]).any(axis=1))


def _noun_run_of_each_token(text: TaggedText) -> tuple[Array, Array]:
    starts = np.arange(len(text.word_ids))
    ends = starts + 1
    for start, end in grammar.noun_runs(text.classes):
        starts[start:end], ends[start:end] = start, end
    return starts, ends


# Which form of a stem a title would use: "tree" or "trees", "sorted" or "sorting"


class Forms:
    """One row for each row of `words` and each form that the document gives its stem."""

    def __init__(self, words: Words) -> None:
        self.words, text = words, words.text
        self._positions = np.flatnonzero(text.is_of(grammar.CONTENT))
        self._tally = SectionCounts(text, self._positions, text.word_ids[self._positions])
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
