"""The brief: one printed page of what was read, what changed and what matters most."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rich.cells import cell_len

from core._errors import reword
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.clauses import text_of
from core.reviews._data.properties import BriefChoices
from core.reviews._summary.analysis import Analysis, findings, listed, notes
from core.reviews._summary.changes import Change
from core.reviews._summary.periods import dates_in_words
from core.reviews._summary.shares import Quote
from core.text.formatting import counted, escape_markdown, percent

_CHANGES, _NAMED = 4, 3  # in the sentences
_MOST_FINDINGS = 20
_BEYOND_THE_LABEL = 15  # characters, without which a quote only repeats it
_USUAL_QUOTE, _QUOTES_TRIED = 110, 30  # characters; how far down to look for one so short
# The page of report.html.jinja, on the narrower of A4 and Letter and the shorter, in a wide font.
# Widths are in characters.
_LINES_A_PAGE = 58
_TITLE_WIDTH, _SENTENCE_WIDTH, _LABEL_WIDTH, _QUOTE_WIDTH, _THEME_WIDTH = 42, 92, 60, 70, 12
_BARS = "▁▂▃▄▅▆▇█"
_SECTIONS = {
    "complaints": ("Complaints", "The commonest {is}"),
    "requests": ("Requests", "People ask most for"),
    "praise": ("Praise", "The commonest {is}"),
    "topics": ("Topics", "The commonest {is}"),
    "drags": ("Stars", "What lowers the average rating most {is}"),
}
_KINDS = {"+": "praise", "-": "complaint"}


class Finding(NamedTuple):
    cluster: str
    label: str
    theme: str
    kind: str  # complaint, request, praise or topic
    reviews: int
    share: float
    quote: Quote | None
    points: pd.DataFrame | None  # its rows of `Summary.over_time`
    change: Change | None  # that the quote and the points are about
    product: str | None  # of that change, where there are several
    check: str = ""  # empty if no finding has been checked, which the caption then says
    corrected: bool = False  # `reviews` is then an estimate, as `share` is

    @property
    def figure(self) -> str:
        return f"{'≈' * self.corrected}{self.reviews:,}"

    @property
    def tags(self) -> str:
        direction = self.change and self.change.direction.replace("passed", "flared up")
        return ", ".join(filter(None, [self.kind, direction, self.check]))

    @property
    def bars(self) -> str:
        """The chart, for where only text will do."""
        if self.points is None:
            return ""
        heights = self.points["share"] / (self.points["share"].max() or 1)
        return "".join(_BARS[round(height * (len(_BARS) - 1))] for height in heights)


@dataclass(frozen=True, eq=False)
class Brief:
    """`Summary.brief` makes one. `sections` are its sentences, under their headings."""

    title: str
    sections: Mapping[str, Sequence[str]]
    findings: Sequence[Finding]  # each theme's together
    caption: str
    warnings: Sequence[str]

    @property
    def themes(self) -> dict[str, list[Finding]]:
        themes: dict[str, list[Finding]] = {}
        for finding in self.findings:
            themes.setdefault(finding.theme, []).append(finding)
        return themes

    def to_markdown(self) -> str:
        def plain(text: str) -> str:
            return escape_markdown(" ".join(text.split()))

        parts = [f"# {plain(self.title)}"]
        for heading, (first, *rest) in self.sections.items():
            items = "".join(f"\n- {plain(line)}" for line in [first, *rest])
            parts.append(f"**{heading}.**{items if rest else f' {plain(first)}'}")
        for theme, members in self.themes.items():
            parts.append(f"## {plain(theme)}")
            for each in members:
                chart = f" {each.bars} {plain(each.product or '')}".rstrip()
                quote = each.quote and f"“{each.quote.text}” {each.quote.source}"
                parts.append(
                    f"- **{plain(each.label)}** ({each.tags}): {'about ' * each.corrected}"
                    f"{counted(each.reviews, 'review')}, {plain(percent(each.share))}{chart}"
                    + (f"\n  > {plain(quote)}" if quote else "")
                )
        return "\n\n".join([*parts, *map(plain, [self.caption, *self.warnings])]) + "\n"

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def __repr__(self) -> str:
        return f"<Brief {self.title!r} of {counted(len(self.findings), 'finding')}>"


def write_brief(analysis: Analysis, choices: BriefChoices) -> Brief:
    """With as many findings as the page holds."""
    writer = _Writer(analysis, choices)
    chosen: list[Finding] = []
    brief = writer.brief(chosen)
    for cluster in islice(writer.by_importance(), _MOST_FINDINGS):
        chosen.append(writer.finding(cluster, chosen))
        if _lines(fuller := writer.brief(chosen)) > _LINES_A_PAGE and len(chosen) > 1:
            break
        brief = fuller
    return brief


def _lines(brief: Brief) -> float:
    def wrapped(text: str, width: int) -> int:
        return -(-cell_len(text) // width)

    def height(each: Finding) -> float:
        quote = f"“{each.quote.text}” {each.quote.source}" if each.quote else ""
        label = wrapped(f"{each.label} {each.tags}", _LABEL_WIDTH)
        return max(label + wrapped(quote, _QUOTE_WIDTH), 2) + 0.5

    sentences = [*chain.from_iterable(brief.sections.values()), brief.caption]
    return (
        2.2 * wrapped(brief.title, _TITLE_WIDTH)
        + sum(wrapped(sentence, _SENTENCE_WIDTH) + 0.2 for sentence in sentences)
        + sum(
            max(sum(map(height, members)), wrapped(theme, _THEME_WIDTH) + 1)
            for theme, members in brief.themes.items()
        )
    )


class _Writer:
    def __init__(self, analysis: Analysis, choices: BriefChoices) -> None:
        self._analysis, self._choices, self._shares = analysis, choices, analysis.shares
        properties = self._shares.properties
        self._columns = dict(zip(properties["cluster"], properties.index, strict=True))
        self._labels = dict(zip(properties["cluster"], properties["label"], strict=True))
        self._labels |= {c: text for c, text in choices.wordings.items() if text.strip()}
        table = findings(analysis, len(properties))
        self._has = set(table["section"])
        table = table[~table["cluster"].isin(list(choices.left_out)) & ~table["failed"]]
        self._rows = {row.cluster: row for row in table.itertuples()}
        self._ranked = {name: list(rows["cluster"]) for name, rows in table.groupby("section")}
        self._changes: list[tuple[Any, Change]] = []
        if analysis.dated:
            pairs = zip(analysis.changes.itertuples(), analysis.scanned.found, strict=True)
            self._changes = [pair for pair in pairs if pair[0].cluster in self._rows]
        self._read, self._notes = _what_was_read(analysis), notes(analysis)
        self._missing: list[str] = []

    def by_importance(self) -> Iterator[str]:
        """Each section has its turn, and complaints have two."""
        ranked, choices = self._ranked, self._choices
        complaints = ranked.get("complaints", [])
        sides = [ranked.get(name, []) for name in ("requests", "praise", "topics")]
        drags = ranked.get("drags", [])[:_NAMED]
        first, *rest = [*zip_longest(complaints[::2], complaints[1::2], *sides, drags), ()]
        changed = [row.cluster for row, _ in self._changes[:_CHANGES]]
        edited = [*choices.quotes, *choices.wordings]
        order = chain(
            changed[:_NAMED], first, changed, edited, ranked.get("own", [])[:_NAMED], *rest
        )
        return (cluster for cluster in dict.fromkeys(order) if cluster in self._rows)

    def finding(self, cluster: str, others: Sequence[Finding]) -> Finding:
        row = self._rows[cluster]
        told = (change for named, change in self._changes[:_CHANGES] if named.cluster == cluster)
        change = max(told, key=lambda change: change.strength, default=None)
        is_of_one = change and change.product != NOWHERE and len(self._shares.products) > 1
        product = change.product if change and is_of_one else None
        quote = self._quote(cluster, change, {each.quote.text for each in others if each.quote})
        if quote and len(self._shares.products) == 1:
            quote = quote._replace(product=None)
        theme = row.aspect if isinstance(row.aspect, str) and row.aspect else "Other"
        return Finding(
            cluster,
            self._labels[cluster],
            theme[0].upper() + theme[1:],
            "request" if row.kind == "request" else _KINDS.get(row.polarity, "topic"),
            round(row.share * self._shares.reviews),
            float(row.share),
            quote,
            self._points(cluster, product),
            change,
            None if product is None else self._shares.products["product"][product],
            row.check if self._shares.checks["answers"].any() else "",
            bool(row.corrected),
        )

    def brief(self, chosen: Sequence[Finding]) -> Brief:
        shown = {each.cluster for each in chosen}
        sections = {"Read": [self._read], "Changes": self._what_changed(shown)}
        for name in _SECTIONS:
            top = list(takewhile(shown.__contains__, self._ranked.get(name, [])[:_NAMED]))
            if sentence := self._sentence(name, top):
                sections[_SECTIONS[name][0]] = [sentence]
        sizes = {f.theme: sum(e.reviews for e in chosen if e.theme == f.theme) for f in chosen}
        in_order = sorted(chosen, key=lambda f: (-sizes[f.theme], f.theme, -f.reviews))
        warnings = [*map(reword, self._analysis.source.warnings)] + [
            f"The quote chosen for “{self._labels[cluster]}” is not in these reviews, so another "
            "stands in for it."
            for cluster in self._missing
            if cluster in shown
        ]
        title = " ".join((self._choices.title or "").split()) or _usual_title(self._analysis)
        return Brief(title, sections, in_order, self._caption(chosen), warnings)

    def _what_changed(self, shown: Collection[str]) -> list[str]:
        if not self._analysis.dated:
            return ["The reviews have no dates, so nothing can be said of change."]
        told = [row for row, _ in self._changes[:_CHANGES] if row.cluster in shown]
        lines = [f"“{self._labels[row.cluster]}” {row.description}." for row in told]
        if more := len(self._changes) - len(told):
            return [*lines, f"The full report has {counted(more, 'more change')}."]
        if len(self._changes) < len(self._analysis.changes):  # then something else did change
            return lines or ["Only findings that were left out of this brief have changed."]
        return [*lines, self._notes["changes"]]

    def _sentence(self, section: str, top: Sequence[str]) -> str:
        if not top:
            if section in self._has or section == "topics" or "topics" in self._has:
                return ""
            if section == "drags":
                is_rated = bool(self._analysis.rated)
                return "No complaint goes with a lower rating beyond chance." * is_rated
            return "None was found."
        if section == "drags":
            stars = self._analysis.drivers.set_index("cluster")["stars"]
            figures = [f"{-stars[cluster]:.1f} ★ lower" for cluster in top]
            figures[0] = f"its reviews are {figures[0]}"
        else:
            figures = [percent(self._rows[cluster].share) for cluster in top]
            figures[0] += " of the reviews"
        named = [f"“{self._labels[c]}” ({figure})" for c, figure in zip(top, figures, strict=True)]
        opening = _SECTIONS[section][1].format_map({"is": "is" if len(top) == 1 else "are"})
        return f"{opening} {listed(named)}."

    def _caption(self, chosen: Sequence[Finding]) -> str:
        caption = (
            "A model found these, and can be wrong. Counts and shares cover all the reviews that "
            f"were read. {self._notes['checks']}"
        )
        if any(each.points is not None for each in chosen):
            drawn = self._analysis.trends()
            periods = drawn.points.loc[~drawn.points["few"], "period"]
            caption += (
                f" Charts give the share by {drawn.period}, {periods.iloc[0]} to "
                f"{periods.iloc[-1]}, each on its own scale from zero."
            )
        if left := len(self._columns.keys() & self._choices.left_out):
            caption += f" The author left out {counted(left, 'finding')}."
        return " ".join([caption, *self._analysis.source.notes])

    def _points(self, cluster: str, product: int | None) -> pd.DataFrame | None:
        if not self._analysis.dated:
            return None
        whole = self._analysis.trends()
        points = (whole if product is None else self._analysis.trends(whole.period, product)).points
        points = points[points["cluster"] == cluster]
        drawn = points["period"].isin(whole.points.loc[~whole.points["few"], "period"])
        points = points[drawn & ~points["few"]]
        return points if len(points) > 1 else None

    def _quote(self, cluster: str, change: Change | None, used: Collection[str]) -> Quote | None:
        column = self._columns[cluster]
        text = self._choices.quotes.get(cluster)
        if text and not any(text in each for each in self._analysis.refused.get(cluster, ())):
            everywhere = chain(self._shares.quoted(column), self._in_the_text(text))
            if quote := next((each for each in everywhere if each.text == text), None):
                return quote
            self._missing.append(cluster)
        scope = (change.product, change.quoted_days) if change else (NOWHERE, None)
        shortest = len(self._rows[cluster].label) + _BEYOND_THE_LABEL
        return min(
            islice(self._shares.quoted(column, *scope), _QUOTES_TRIED),
            key=lambda q: (q.text in used, max(len(q.text), _USUAL_QUOTE), len(q.text) < shortest),
            default=None,
        )

    def _in_the_text(self, text: str) -> Iterator[Quote]:
        """After a refit, the model may no longer quote what a person chose."""
        for review in self._analysis.kept[0] if self._analysis.kept else ():
            if text in text_of(review) or any(text in p.text for p in review.keyphrases):
                date = review.date.isoformat() if review.date else None
                yield Quote(text, review.id, review.product, date, review.rating)


def _products(analysis: Analysis) -> str:
    """Their names if they are few and short, or else their number."""
    names = analysis.shares.names
    text = listed([name for name in names if name])
    if all(names) and len(names) <= _NAMED and len(text) <= _TITLE_WIDTH:
        return text
    return counted(sum(map(bool, names)), "product") if any(names) else ""


def _usual_title(analysis: Analysis) -> str:
    if products := _products(analysis):
        return f"What reviewers say about {products}"
    return "What the reviews say"


def _what_was_read(analysis: Analysis) -> str:
    source, products = analysis.source, _products(analysis)
    text = analysis.how_many + f" of {products}" * bool(products) + f" in {source.name}"
    if analysis.dated:
        text += f", written {dates_in_words(*analysis.dates)}"
    if analysis.rated:
        text += f", rated {np.nanmean(analysis.shares.observations.ratings):.1f} on average"
    if source.filter:
        text += f". Filter: {'; '.join(source.filter.conditions)}"
    return f"{text}."
