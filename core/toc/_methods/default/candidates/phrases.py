"""Every phrase of the document that could stand as a title, and how each section uses it."""

from collections.abc import Sequence

import numpy as np

from core.text.tokens import stem, words
from core.toc._document.analysis import is_word
from core.toc._methods.default.priors import Priors
from core.toc._methods.default.text.tally import Tally
from core.toc._methods.default.text.tokens import Text
from core.toc._network.model import Array, Columns

Phrase = tuple[int, ...]  # word ids

# Stems of verbs that name no activity, so that "Containing the files" is no title.
_STATES = {
    "contain",
    "includ",
    "involv",
    "follow",
    "requir",
    "mean",
    "need",
    "want",
    "say",
    "know",
    "seem",
    "becom",
}
_SHARE_OF_ENDINGS = 0.5


class Phrases:
    """Phrases that differ only in their endings or articles are one family, and count together."""

    def __init__(self, text: Text, priors: Priors) -> None:
        self.text = text
        self._gerunds = text.commonest_words("G")
        known = {stem(word): word for word in priors.keys("gerund")}
        for stem_id, name in enumerate(list(text.stems)):
            if stem_id not in self._gerunds and name in known:
                self._gerunds[stem_id] = text.word_id(known[name])

        numbers: dict[Phrase, int] = {}
        self.kinds: list[str] = []
        occurrences = []
        stem_ids = text.stem_ids.tolist()
        for (start, end, kind, whole_start, whole_end), phrase in text.phrases():
            if kind == "verb" and text.grammar is None:
                if stem_ids[start] not in self._gerunds or text.stems[stem_ids[start]] in _STATES:
                    continue
                article = (text.word_id("the"),) if text.classes[start + 1] == "W" else phrase[1:2]
                phrase = (self._gerunds[stem_ids[start]], *article, *phrase[2:])
            if phrase not in numbers:
                numbers[phrase] = len(numbers)
                self.kinds.append(kind)
            occurrences.append((start, end, numbers[phrase], whole_start, whole_end))
        table = np.array(sorted(occurrences), dtype=np.int32).reshape(-1, 5)
        self._starts, self._ends, ids, self._whole_starts, self._whole_ends = table.T

        self.phrases = list(numbers)
        self.word_ids = padded(self.phrases)
        stems = text.stem_of_word()[self.word_ids]
        self.families = np.unique(stems, axis=0, return_inverse=True)[1].ravel()
        self.tally = Tally(text, self._starts, ids)
        self.family_tally = Tally(text, self._starts, self.families[ids])
        self.after_the = self.tally.share(text.is_of("T")[self._starts - 1])
        self.whole = self.tally.share(self._whole_starts & self._whole_ends)
        self.is_sound = self._soundness(ids, stems)

    def _soundness(self, ids: Array, stems: Array) -> Array:
        """Whether each phrase names its last word only once, and ends as a noun phrase can."""
        text = self.text
        last_words = np.array([phrase[-1] for phrase in self.phrases], dtype=int)
        endings = np.bincount(
            text.word_ids[np.unique(self._ends[self._whole_ends > 0]) - 1],
            minlength=len(text.words),
        )
        uses = np.bincount(text.word_ids, minlength=len(text.words))
        ends_well = np.bincount(ids, self._whole_ends) > 0
        ends_well |= endings[last_words] >= _SHARE_OF_ENDINGS * uses[last_words]
        heads = (stems == text.stem_of_word()[last_words, None]).sum(axis=1)
        return np.asarray(ends_well & (heads == 1))

    def features(self, rows: Array) -> Columns:
        """Of the given rows of the tally."""
        text, tally, families = self.text, self.tally, self.family_tally
        family_rows = families.rows(tally.sections[rows], self.families[tally.items[rows]])
        columns = {name: values[family_rows] for name, values in families.features().items()}
        whole = self._whole_starts & self._whole_ends
        for name, marks in {
            "starts its noun phrase": self._whole_starts,
            "ends its noun phrase": self._whole_ends,
            "after “the”": text.is_of("T")[self._starts - 1],
            "after “a”": text.is_of("A")[self._starts - 1],
            "before “of”": text.is_of("O")[self._ends],
        }.items():
            shares = families.share(marks)
            columns[name] = shares[family_rows]
            columns[f"{name}, in the document"] = families.in_document(shares)[family_rows]
        columns["count as a whole noun phrase"] = families.total(whole)[family_rows]
        columns["first used whole"] = whole[families.first[family_rows]]
        columns["first used in this form"] = families.first[family_rows] == tally.first[rows]
        return columns


def padded(phrases: Sequence[Phrase]) -> Array:
    """One row of word ids for each phrase, filled up with word 0."""
    width = max(map(len, phrases), default=1)
    rows = [phrase + (0,) * (width - len(phrase)) for phrase in phrases]
    return np.array(rows, dtype=np.int32).reshape(-1, width)


def word_counts(text: Text) -> Array:
    """How many words a reader counts in each token: two in "worst-case", none in a comma."""
    if not text.analysis.language.spaced:
        return np.array([int(is_word(word)) for word in text.words])
    return np.array([0 if word == "'s" else len(words(word)) for word in text.words])
