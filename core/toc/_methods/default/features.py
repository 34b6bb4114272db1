"""The features of candidate titles."""

from collections.abc import Sequence

import numpy as np

from core.text.english import STOP_WORDS
from core.toc._methods.default import grammar
from core.toc._methods.default.candidates import (
    USUAL_TITLE_WORDS,
    DraftTitle,
    PhraseFamilies,
    padded,
    word_counts,
)
from core.toc._methods.default.counts import Priors, highest, ranks, section_features, take
from core.toc._methods.default.words import WordChances, Words
from core.toc._network import Array, Columns

EXPECTED_OVERLAP = "expected overlap with the title"

_KINDS = (
    "noun",
    "of",
    "and",
    "preposition",
    "verb",
    "composed with and",
    "composed with of",
    "conventional",
)
_FUNCTION_WORD_CHANCES = {"T": 0.25, "O": 0.22, "C": 0.2}  # by class: "the", "of", "and"
_OF_SECOND_PHRASE = (
    "count",
    "first position",
    "share of the parent's uses",
    "ends its noun phrase",
)

TOPIC_BEFORE = "names the topic before, from the opening"
ONE_SUBSECTION = "names only one subsection"
SPREAD = "share of the section that its words span"

_LEAD_IN = 60  # tokens
_NEARLY_ALL, _MOST = 0.8, 0.6


def title_features(
    drafts: Sequence[DraftTitle], phrases: PhraseFamilies, chances: WordChances, priors: Priors
) -> Columns:
    text = phrases.text
    sections = np.array([draft.section for draft in drafts])
    word_ids = padded([draft.words for draft in drafts])
    kinds = np.array([draft.kind for draft in drafts])
    columns = {f"form: {kind}": kinds == kind for kind in _KINDS}
    columns["form: opens with “the”"] = word_ids[:, 0] == text.word_id("the")
    columns["form: number changed"] = np.array([draft.inflected for draft in drafts])
    usual = np.array([draft.convention for draft in drafts])
    columns["chance as a conventional title"] = usual
    columns |= _word_features(sections, word_ids, usual, chances, priors)
    columns[EXPECTED_OVERLAP][kinds == "lone word"] = 0  # a last resort

    parts = np.array([(draft.row, draft.second_row) for draft in drafts])
    rows = np.unique(parts[parts >= 0])
    first, second = np.where(parts >= 0, np.searchsorted(rows, parts), -1).T
    for name, values in phrases.features(rows).items():
        columns[f"phrase: {name}"] = take(values, first, -1)
        if name in _OF_SECOND_PHRASE:
            columns[f"second phrase: {name}"] = take(values, second, -1)
    columns |= _pairing(drafts, phrases) | coverage_features(chances.words, sections, word_ids)
    return columns | section_features(text, sections)


def _pairing(drafts: Sequence[DraftTitle], phrases: PhraseFamilies) -> Columns:
    """Whether the two halves of a composed title belong together."""
    text, items = phrases.text, phrases.tally.items
    stem_of_word = text.stem_of_word().tolist()
    kinds = np.zeros(len(text.words), dtype=int)
    kinds[text.word_ids] = text.is_of("S") + 2 * text.is_of("P") + 3 * text.is_of("G")
    joined = {
        (stem_of_word[word], stem_of_word[phrase[-1]])
        for phrase, kind in zip(phrases.phrases, phrases.kinds, strict=True)
        if kind in ("and", "of")
        for word in phrase[:-1]
    }
    alike, met = np.zeros((2, len(drafts)))
    for place, draft in enumerate(drafts):
        if draft.second_row >= 0:
            one, other = (phrases.phrases[items[row]] for row in (draft.row, draft.second_row))
            alike[place] = (kinds[one[-1]] == kinds[other[-1]]) + (len(one) == len(other)) / 2 - 1
            heads = stem_of_word[one[-1]], stem_of_word[other[-1]]
            met[place] = (heads in joined or heads[::-1] in joined) - 0.5
    return {"halves are alike": alike, "halves are joined in the text": met}


def _word_features(
    sections: Array, word_ids: Array, usual: Array, likely: WordChances, priors: Priors
) -> Columns:
    words, chances, text = likely.words, likely.of_stems, likely.words.text
    stems, sizes = text.stem_of_word()[word_ids], word_counts(text)[word_ids]
    links = text.links()
    small = links if text.grammar else STOP_WORDS
    content = (sizes > 0) & ~np.array([word in small for word in text.words])[word_ids]
    content[:, 0] |= ~content.any(axis=1)
    each = np.arange(len(word_ids))
    first, last = content.argmax(axis=1), -1 - content[:, ::-1].argmax(axis=1)

    def chances_in(relatives: Array) -> Array:
        return words.look_up(chances, relatives[:, None], stems)

    def mean(values: Array) -> Array:
        return np.asarray((values * content).sum(axis=1) / content.sum(axis=1))

    def lowest(values: Array) -> Array:
        return np.asarray(np.where(content, values, np.inf).min(axis=1))

    chance = chances_in(sections)
    here = likely.form_share(sections[:, None], word_ids)
    function = np.array([_FUNCTION_WORD_CHANCES.get(links.get(w, ""), 0) for w in text.words])[
        word_ids
    ]
    repeated = np.triu(stems[:, :, None] == stems[:, None, :], 1).any(axis=1) & (sizes > 0)
    length = sizes.sum(axis=1)
    matches = ((chance * here + function) * sizes * ~repeated).sum(axis=1)
    mass = np.bincount(words.sections, chances, len(text.starts))[sections]
    overlap = usual + (1 - usual) * 2 * matches / (length + USUAL_TITLE_WORDS)
    best_word = np.zeros(len(text.starts))
    np.maximum.at(best_word, words.sections, chances)
    uses = np.bincount(text.word_ids, minlength=len(text.words)) + 1e-3
    classes = {}
    for name, letters in grammar.CLASS_NAMES.items():
        shares = (np.bincount(text.word_ids, text.is_of(letters), len(uses)) / uses)[word_ids]
        classes[f"first word is {name}"] = shares[each, first]
        classes[f"last word is {name}"] = shares[each, last]
    rarity = -np.log(priors.frequencies("text", text.stems) + 1e-6)[stems]
    below, beside = words.among_relatives(chances)
    return classes | {
        "rarest word, in other books": (rarity * content).max(axis=1),
        "rarity of the last word, in other books": rarity[each, last],
        "words' chance in a subsection's title": mean(
            words.look_up(below, sections[:, None], stems)
        ),
        "words' chance in a sibling's title": mean(words.look_up(beside, sections[:, None], stems)),
        "lowest chance in a sibling's title": lowest(
            words.look_up(beside, sections[:, None], stems)
        ),
        "lowest chance in the parent's title": lowest(chances_in(text.parents[sections])),
        "words": length,
        "content words": content.sum(axis=1),
        "repeats a word": repeated.any(axis=1),
        EXPECTED_OVERLAP: overlap,
        "expected overlap, against the best": overlap - highest(sections, overlap),
        "expected overlap, rank": ranks(sections, overlap),
        "share of the likely words": (chance * ~repeated).sum(axis=1) / (mass + 0.01),
        "chance of the likeliest word": chance.max(axis=1),
        "chance of the likeliest word, against the best": chance.max(axis=1) - best_word[sections],
        "chance of the least likely word": lowest(chance),
        "chance of the average word": mean(chance),
        "chance of the first word": chance[each, first],
        "chance of the last word": chance[each, last],
        "words' chance in the parent's title": mean(chances_in(text.parents[sections])),
        "words' chance in the previous title": mean(chances_in(text.previous[sections])),
        "words' chance in the next title": mean(chances_in(text.next[sections])),
        "chance of the last word's form": here[each, last],
        "chance of the least likely form": lowest(here),
        "last word ends other books' titles": priors.lifts("last word", text.words)[
            word_ids[each, last]
        ],
        "first word opens other books' titles": priors.lifts("first word", text.words)[
            word_ids[each, first]
        ],
        "section: likely words": mass,
    }


# Whether a candidate covers its whole section, and not one part of it


def coverage_features(words: Words, sections: Array, word_ids: Array) -> Columns:
    text, tally = words.text, words.tally
    rows = tally.rows(sections[:, None], text.stem_of_word()[word_ids])
    is_content, last = rows >= 0, tally.last_offsets()

    lengths = text.lengths[tally.sections]
    before = take(tally.counts, tally.rows(text.previous[tally.sections], tally.items))
    is_left_over = (last < _LEAD_IN) & (lengths > 3 * _LEAD_IN) & (before > tally.counts)

    holders = np.where(is_content, take(_holding_subsections(words), rows), -1)
    holder = holders.max(axis=1)
    is_held = ((holders == holder[:, None]) | ~is_content).all(axis=1) & (holder > 0)

    spans = take((last - tally.offsets) / lengths, rows)
    return {
        TOPIC_BEFORE: take(is_left_over, rows).any(axis=1),
        ONE_SUBSECTION: is_held,
        SPREAD: spans.sum(axis=1) / np.maximum(is_content.sum(axis=1), 1),
    }


def _holding_subsections(words: Words) -> Array:
    """For each row of the tally, the minor subsection that has nearly all its uses, or 0."""
    text, tally = words.text, words.tally
    parents = text.parents[tally.sections]
    parent_rows = tally.rows(parents, tally.items)
    holds = (tally.sections > 0) & (tally.counts >= _NEARLY_ALL * take(tally.counts, parent_rows))
    holds &= text.lengths[tally.sections] <= _MOST * text.lengths[parents]
    holders = np.zeros(len(tally.counts), dtype=int)
    holders[parent_rows[holds]] = tally.sections[holds]
    return holders
