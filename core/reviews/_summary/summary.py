"""What the reviews of each product say: `Summary`, and the pass over them that makes one."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from core._errors import InputError
from core._files import FilePath, write_file
from core._progress import Progress, resolve_progress, stop_on_interrupt
from core.reviews._data.arrays import true_cells
from core.reviews._data.clauses import in_batches
from core.reviews._data.corpus import Corpus, Review, ReviewStream
from core.reviews._data.properties import BriefChoices
from core.reviews._prediction.adaptation import COUNTED
from core.reviews._prediction.predictor import Reviews, as_reviews
from core.reviews._summary.analysis import Analysis, Provenance, findings, notes
from core.reviews._summary.brief import Brief, write_brief
from core.reviews._summary.checks import Ranking, check_table, correction
from core.reviews._summary.comparisons import compare, search
from core.reviews._summary.exports import WRITERS, format_of, notebook_view
from core.reviews._summary.periods import Period
from core.reviews._summary.scoring import Matches, Predictor, counted_properties, match_batches
from core.reviews._summary.shares import Shares, find_properties, mention_table, signed_names
from core.reviews._summary.tally import Tally, UnexplainedCollector
from core.text.formatting import counted
from core.text.languages import LANGUAGES

_TASK = "Reading the reviews"
_FEW_UNREAD = 0.05
_MOST_UNEXPLAINED = 1000  # of a stream


class Summary:
    """What some reviews say, by product, rating, date and any other column.

    `Model.summarize` makes one. A `share` is the fraction of the product's reviews that have the
    property, `low` and `high` are its 95% interval, and `overall` is its share of all the reviews.
    `reviews` counts those in which it was found. Where answers have `corrected` a share, that also
    allows for the model's mistakes, and so does its interval. `check` says how the finding fared.
    Where a method's `product` is None, it describes all the reviews together.
    """

    formats = tuple(WRITERS)

    def __init__(self, _analysis: Analysis) -> None:
        self._analysis, self._shares = _analysis, _analysis.shares

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._analysis.source.warnings

    @property
    def coverage(self) -> tuple[str, ...]:
        """In sentences: the file, the number of reviews, the filter and how they were read."""
        return self._analysis.coverage

    @property
    def notes(self) -> dict[str, str]:
        """Words on checks, general, unexplained, drivers, changes, trends and groups, if apt."""
        return notes(self._analysis)

    @property
    def columns(self) -> list[str]:
        """Those that `groups` can compare by."""
        return list(self._analysis.groupings)

    @property
    def headline(self) -> str:
        """The numbers of reviews and products, and the compression rate, in a sentence."""
        return self._shares.headline

    @property
    def names(self) -> dict[str, str]:
        """By cluster id, a distinct name for each property, such as "+ battery life"."""
        properties = self._shares.properties
        return dict(zip(properties["cluster"], signed_names(properties), strict=True))

    @property
    def compression_rate(self) -> float:
        """The words in the labels of every product's properties, over the words in the reviews."""
        return self._shares.compression_rate

    def findings(self, *, most: int = 5) -> pd.DataFrame:
        """The top of each `section`: complaints, requests, praise, topics, drags and growing.

        The last section, own, holds every property of the user's own, however rare. A finding that
        has failed its check is in no other.
        """
        return findings(self._analysis, most)

    def checks(self) -> pd.DataFrame:
        """As `Model.checks`, and whether the answers have `corrected` each share here."""
        about = self._shares.properties[["cluster", "label", "polarity"]]
        return about.rename(columns={"cluster": "id"}).join(self._shares.checks)

    def products(self) -> pd.DataFrame:
        """Most reviewed first, with the mean rating and the commonest pros and cons."""
        return self._shares.product_table.reset_index(drop=True)

    def properties(self, product: str | None = None) -> pd.DataFrame:
        """The properties found, the commonest first, each with its best evidence.

        One that was found until checkers' answers took away its every review stays, with none.
        """
        return self._shares.table(self._shares.quotes_of(product))

    def to_frame(self) -> pd.DataFrame:
        """`properties` for every product in turn."""
        return self._shares.table(self._shares.quotes)

    def aspects(self, product: str | None = None) -> pd.DataFrame:
        """Opposite properties side by side: the shares that praise and that blame each aspect."""
        return self._shares.aspects(product)

    def evidence(self, product: str | None = None) -> pd.DataFrame:
        """Up to three quotes for each property. `start` is missing for a listed pro or con."""
        return self._shares.evidence(self._shares.quotes_of(product))

    def mentions(self, property: str | None = None, product: str | None = None) -> pd.DataFrame:
        """A row for each property of each review, or for one property with the best quote first."""
        if self._analysis.kept is None:
            raise InputError("Only the summary of a corpus keeps every mention. Use `read`.")
        (corpus, matches), shares = self._analysis.kept, self._shares
        column = None if property is None else find_properties(property, shares.properties)[0]
        if product is not None:
            name = shares.products["product"][shares.product_number(product)]
            product = name if len(shares.products) > 1 else None
        return mention_table(corpus, matches.mentions, shares.properties, column, product)

    def compare(self, products: Iterable[str]) -> pd.DataFrame:
        """Every property for each of two or more products, the clearest differences first.

        `differs` is "more" or "less" where chance cannot explain the gap to the other products.
        """
        return compare(self._shares, [products] if isinstance(products, str) else products)

    def search(
        self,
        having: str | Iterable[str] = (),
        *,
        avoiding: str | Iterable[str] = (),
        strict: bool = False,
    ) -> pd.DataFrame:
        """The products that have every property of `having`, with each property's share.

        A property is a cluster id or a label, with + or - before it if a pro and a con share it.
        The best match comes first, and a property to avoid counts against it. Ranks go by the
        cautious end of each interval, so that 40 of 50 reviews beat 1 of 1.

        `strict` keeps only the products that have each wanted property at least as often as all
        the reviews do, and each avoided one at most half as often.
        """
        properties = self._shares.properties
        wanted, avoided = (find_properties(names, properties) for names in (having, avoiding))
        return search(self._shares, wanted, avoided, strict)

    def drivers(self) -> pd.DataFrame:
        """How the rating goes with each property of the text, others and the product held equal.

        `stars` is the difference, with its 95% interval in `low` and `high`. `gain` is what the
        mean rating would gain without the property, if the association were a cause. `clear` says
        that the difference survives a correction for the number of properties. `reviews` and
        `share` are as in `properties`; the stars rest on the `measured` rated texts that have it.
        """
        return self._analysis.drivers.copy()

    def changes(self) -> pd.DataFrame:
        """What is rising, new or falling in each `product`, and what flared up and has passed.

        `product` is missing for all together. The share went from `before` to `after` on the day
        `since`. A burst lasted from `since` to `until`: its share was `before` until it passed,
        and `earlier` before it began. `version` is the one that it came with, if any.
        `description` says all this in words, and `quotes` are from that time. The most pressing
        comes first, and `notes["changes"]` says where the reviews are too few to tell.
        """
        return self._analysis.changes.copy()

    def trends(self, period: Period | None = None) -> pd.DataFrame:
        """Each property's `direction` in all the reviews, if any. The steepest rise is first.

        The share went from `before` to `after` at the period `since`, with the mix of products
        held equal. `period` is day, week, month, quarter or year, or else is chosen from the dates.
        """
        return self._analysis.directions(period)

    def over_time(self, period: Period | None = None, product: str | None = None) -> pd.DataFrame:
        """Each property's share of each period's `reviews`.

        `expected` is the share that the period's mix of products would give by itself, and
        `few` marks a period with too few reviews to draw.
        """
        number = None if product is None else self._shares.product_number(product)
        return self._analysis.trends(period, number).points.copy()

    def groups(self, column: str, among: Iterable[str] | None = None) -> pd.DataFrame:
        """As `compare`, for the values of any column: all, with the small ones pooled, or some.

        `size` counts the group's reviews, and `rest` is the share in the other groups together.
        """
        chosen = None if among is None else [among] if isinstance(among, str) else list(among)
        return self._analysis.groups(column, chosen).copy()

    def unexplained(self) -> pd.DataFrame:
        """The low-rated reviews with no complaint or request. A stream keeps only the lowest."""
        return self._analysis.unexplained.copy()

    def brief(self, choices: BriefChoices | None = None, *, title: str | None = None) -> Brief:
        """One page: what was read, what changed, and the top findings under their themes."""
        return write_brief(self._analysis, (choices or BriefChoices()).titled(title))

    def export(
        self,
        format: str | None = None,
        *,
        out: FilePath | None = None,
        choices: BriefChoices | None = None,
        title: str | None = None,
    ) -> bytes:
        """The summary as csv, xlsx, html, json or md. `out` saves it, in its suffix's format.

        The report and the workbook open on the `brief`, and md is the brief alone.
        """
        write = WRITERS[format_of(format, out)]
        content = write(self._analysis, (choices or BriefChoices()).titled(title))
        if out is not None:
            write_file(out, content)
        return content

    def __repr__(self) -> str:
        shares = self._shares
        return f"<Summary of {shares.reviews:,} reviews of {len(shares.products):,} products>"

    def _repr_html_(self) -> str:
        return notebook_view(self._analysis)


def summarize(
    predictor: Predictor, reviews: Reviews, lists: bool, name: str | None, progress: Progress | None
) -> Summary:
    """An interrupt gives the summary of the reviews so far, with a warning."""
    reviews = [reviews] if isinstance(reviews, str | Review) else reviews
    report, total = resolve_progress(progress), len(reviews) if isinstance(reviews, Sized) else None
    counter, warnings = _Counter(predictor, reviews), []
    report(_TASK, 0, total)
    with stop_on_interrupt() as stop:
        for batch, matches in match_batches(predictor, in_batches(as_reviews(reviews)), lists):
            counter.add(batch, matches)
            report(_TASK, counter.done, total)
            if stop.is_set() and counter.done != total:
                warnings.append(
                    f"Interrupted: this covers only the first {counter.done:,} reviews."
                )
                break
    return counter.summary(lists, name, warnings, ())


def summarize_matches(
    predictor: Predictor, corpus: Corpus, matches: Matches, lists: bool, notes: Sequence[str]
) -> Summary:
    counter = _Counter(predictor, corpus)
    counter.add(corpus.reviews, matches)
    return counter.summary(lists, None, (), notes)


class _Counter:
    def __init__(self, predictor: Predictor, reviews: Iterable[Review | str]) -> None:
        self.done = self._unread = 0
        self._predictor, self._properties = predictor, counted_properties(predictor)
        self._is_con = (self._properties["polarity"] == "-").to_numpy()
        self._file = reviews if isinstance(reviews, Corpus | ReviewStream) else None
        self._corpus = reviews if isinstance(reviews, Corpus) else None
        self._tally, self._has_lists = Tally(), False
        self._without_cons = UnexplainedCollector(None if self._corpus else _MOST_UNEXPLAINED)
        self._kept: list[Matches] = []
        self._ranking: list[Ranking] = []
        self._read: list[Review] = []

    def add(self, reviews: Sequence[Review], matches: Matches) -> None:
        self.done += len(reviews)
        if matches.unread.any():
            self._unread += int(matches.unread.sum())
            reviews = list(compress(reviews, ~matches.unread))
            matches = matches.of_reviews(~matches.unread)
        if not reviews:
            return
        self._has_lists = self._has_lists or any(review.keyphrases for review in reviews)
        self._tally.add(reviews, matches)
        self._ranking.append(matches.ranking)
        self._without_cons.add(reviews, matches.found @ self._is_con)
        if self._corpus:
            self._kept.append(matches)
            self._read += reviews

    def summary(
        self, lists: bool, name: str | None, warnings: Sequence[str], notes: Sequence[str]
    ) -> Summary:
        if not self.done:
            raise InputError("There are no reviews to summarize. Give some, or widen the filter.")
        if self._unread:
            name_of_language = LANGUAGES[self._predictor.language or "en"].name
            unread = (
                f"{self._unread:,} of the {counted(self.done, 'review')} could not be read, as "
                f"they seem not to be in {name_of_language}."
            )
            remedy = "To read other languages, fit a model on reviews in them, with embeddings."
            if self._unread == self.done:
                raise InputError(f"{unread} {remedy}")
            notes = [f"{unread} Shares are of the others.", *notes]
            if self._unread > _FEW_UNREAD * self.done:
                warnings = [*warnings, f"{unread} {remedy}"]
        file, corpus = self._file, self._corpus
        warnings = [*(file.warnings if file else ()), *self._predictor.warnings, *warnings]
        if lacks_encoder := self._predictor._lacks_encoder:
            warnings.append("The embedding model is not at hand, so this was read on words alone.")
        source = Provenance(
            name or (file.name if file else "Reviews"),
            tuple(dict.fromkeys(warnings)),
            self._predictor.reads_with_embeddings and not lacks_encoder,
            lists and self._has_lists,
            corpus.filtered if corpus else None,
            tuple(notes),
        )
        read = corpus and replace(corpus, reviews=tuple(self._read))
        kept = (read, Matches.joined(self._kept)) if read else None
        answered, seen = self._predictor._adaptation.findings, self._tally.observations()
        ids, ranking = list(self._properties["cluster"]), Ranking.joined(self._ranking)
        checked = correction(ids, answered, seen.found, ranking, source.filter is not None)
        # A finding whose every review the answers took away must still show, with its check.
        columns = np.array([ids.index(finding) for finding in answered], dtype=int)
        is_emptied = ~seen.found[:, columns].any(axis=0)
        rows, emptied = true_cells((ranking.closeness >= COUNTED) & is_emptied)
        if len(rows):
            self._tally.add_uncounted(seen.products[rows], columns[emptied])
        checks = check_table(self._properties, answered)
        shares = Shares(self._properties, self._tally, replace(seen, checked=checked), checks)
        refused = {f: [a.text for a in own.answers if not a.yes] for f, own in answered.items()}
        return Summary(Analysis(source, shares, self._without_cons, kept, refused))
