"""The views of one analysis each: pros and cons, rating, trends, groups and product search."""

from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Review
from core.workspace.frontend import counted, percent
from core.workspace.summaries import Period, change_in_short, scoring_key
from pages.common import ask_for_page, download_table, plain, shortened, show_chart, showing_errors
from pages.common.corpora import values_of
from pages.parts.products.own import start_from
from pages.parts.products.selection import (
    Selection,
    ask_for_property,
    follow_click,
    list_choices,
    listed_button,
    open_view,
    show_quotes,
)

ARROWS = {"rising": "↗", "new": "↗", "falling": "↘", "passed": "↷"}

_PRODUCT = "product"  # the key of the product that Pros and cons shows
_PROPERTIES_AT_FIRST = 12
_FEW_REVIEWS = 10
_UNEXPLAINED_A_PAGE = 5
_LONGEST_UNEXPLAINED = 700  # characters
_CHANGES_IN_SIGHT = 4
_MOST_COMPARED = 5
_MOST_DIFFERENCES_LISTED = 60

_NO_RATINGS = "These reviews have no ratings. If a column holds them, choose it on the Corpus page."
_ONE_PRODUCT = (
    "These reviews have one product, or name none. If a column names the products, choose it on "
    "the Corpus page."
)


def show_pros_and_cons(selection: Selection) -> None:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        product = _ask_for_product(selection)
        properties = selection.summary.properties(product)
        if properties.empty:
            st.info("No property was found in these reviews.")
            return
        _show_bars(selection, properties)
    with right:
        _show_evidence(selection, product, properties)


def _ask_for_product(selection: Selection) -> str | None:
    products = selection.summary.products()
    if len(products) == 1:
        return None
    names = {
        p.product: f"{p.product} ({counted(p.reviews, 'review')}"
        + (")" if pd.isna(p.rating) else f", rated {p.rating:.1f})")
        for p in products.itertuples()
    }
    product: str | None = st.selectbox(
        "Product",
        list(names),
        index=None,
        placeholder=f"All {len(names):,} products together. Choose one…",
        format_func=names.__getitem__,
        key=_PRODUCT,
        persist_state="session",
        label_visibility="collapsed",
    )
    if product and (count := products.set_index("product")["reviews"][product]) < _FEW_REVIEWS:
        st.caption(f"With so few reviews ({count}), the shares are rough.")
    return product


def _show_bars(selection: Selection, properties: pd.DataFrame) -> None:
    # Each side is taken in turn, or the commoner pros would hide every complaint.
    places = properties.groupby(["polarity", "kind"], dropna=False).cumcount()
    leading = properties.loc[places.sort_values(kind="stable").index[:_PROPERTIES_AT_FIRST]]
    shown = properties if st.session_state.get("all_properties") else leading.sort_index()
    show_chart(
        charts.pros_and_cons(shown, most=len(shown)),
        selection.download(properties),
        "pros_and_cons",
        on_select=partial(follow_click, "pros_and_cons"),
        alt="The share of the reviews that have each property",
    )
    has_diamonds = (properties["share"] != properties["overall"]).any()
    diamonds = ", and ◆ the share in all the reviews" * bool(has_diamonds)
    st.caption(f"Click a bar for its quotes. A line is the 95% interval{diamonds}.")
    if len(properties) > _PROPERTIES_AT_FIRST:
        st.toggle(f"Show all {len(properties)} properties", key="all_properties")


def _show_evidence(selection: Selection, product: str | None, properties: pd.DataFrame) -> None:
    row = ask_for_property(selection, properties, "pros_and_cons")
    share, low, high, overall = (
        plain(percent(s)) for s in (row.share, row.low, row.high, row.overall)
    )
    elsewhere = f" In all the reviews: {overall}." if product else ""
    found = f"{'found in ' * row.corrected}{row.reviews:,}"
    st.caption(
        f"**{share}** of the reviews ({found}), likely {low} to {high}.{elsewhere} "
        f"{row.check.capitalize()}."
    )
    show_quotes(selection, row.cluster, product)


def show_drivers(selection: Selection) -> None:
    summary = selection.summary
    if "drivers" not in summary.notes:
        st.info(_NO_RATINGS)
        return
    table = summary.drivers()
    if table.empty:
        st.info("No effect can be measured: the ratings are all alike, or the reviews too few.")
        return
    left, right = st.columns([11, 9], gap="medium")
    with left:
        show_chart(
            charts.drivers(table),
            selection.download(table),
            "drivers",
            on_select=partial(follow_click, "drivers"),
            alt="Each property's share, against the stars that go with it",
        )
        st.caption(f"A faint point may be chance. {summary.notes['drivers']}")
    with right:
        if clear := list(table[table["clear"]].itertuples()):
            st.caption("Clear effects, starting with the one that lowers the mean rating most")
            list_choices(
                selection,
                [(row, f"{row.stars:+.1f} ★ in {percent(row.share)}") for row in clear],
                "drivers",
            )
        row = ask_for_property(selection, table, "drivers")
        st.caption(
            f"Ratings differ by **{row.stars:+z.2f} stars** where it is said, likely "
            f"{row.low:+z.2f} to {row.high:+z.2f}. "
            f"It is in {plain(percent(row.share))} of the reviews. "
            + (
                f"Without it the mean rating would move by **{row.gain:+z.2f}**."
                if row.clear
                else "This may be chance."
            )
        )
        show_quotes(selection, row.cluster)


def show_unexplained(selection: Selection) -> None:
    summary = selection.summary
    if "unexplained" not in summary.notes:
        st.info(_NO_RATINGS)
        return
    table = summary.unexplained()
    st.caption(summary.notes["unexplained"])
    listing = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="center"):
        page = ask_for_page(len(table), _UNEXPLAINED_A_PAGE, f"unexplained_{len(table)}")
        download_table(selection.download(table), "unexplained")
    for place, row in enumerate(table.iloc[page].itertuples()):
        text, action = listing.columns([5, 1], vertical_alignment="center")
        shown = shortened(row.text, _LONGEST_UNEXPLAINED)
        text.markdown(f":small[:orange[**{row.rating:g} ★**] {plain(shown)}]")
        action.button(
            "Make a property", key=f"start_{place}", on_click=start_from, args=(row.text,)
        )


def show_trends(selection: Selection) -> None:
    summary = selection.summary
    if "trends" not in summary.notes:
        st.info(
            "These reviews have no dates. If a column holds them, choose it on the Corpus page."
        )
        return
    table, changes = summary.trends(), summary.changes()
    if table.empty:
        st.info("No property was found in the dated reviews.")
        return
    if len(changes) and "trends_property" not in st.session_state:
        _choose_change(next(changes.itertuples()))
    left, right = st.columns([11, 9], gap="medium")
    with left, st.container(horizontal=True):
        cluster = ask_for_property(selection, table, "trends").cluster
        product = _ask_for_trend_product(list(summary.products()["product"]))
        period: Period | None = st.selectbox(
            "Period",
            [None, *get_args(Period)],
            format_func=lambda name: f"By {name}" if name else "Automatic",
            key="period",
            label_visibility="collapsed",
            width=125,
        )
    own = changes[changes["cluster"] == cluster]
    is_shown = own["product"] == product if product else own["product"].isna()
    told = list(own[is_shown].itertuples())
    chosen = (row for row in told if row.since == st.session_state.get("trends_since"))
    change = next(chosen, told[0] if told else None)
    with left, showing_errors():
        for row in told or own.itertuples():
            st.markdown(f"**{plain(row.label)}** {plain(row.description)}.")
        if own.empty:
            st.markdown("No change of this property was found.")
        _show_trend(selection, summary.over_time(period, product), cluster, change)
    with right:
        _show_changes(selection, changes)
        st.caption(plain(summary.notes["changes"]))
        if change:
            show_quotes_of_change(selection, change)
        else:
            st.caption("Quotes")
            show_quotes(selection, cluster, product)


def show_quotes_of_change(selection: Selection, row: Any, key: str = "evidence") -> None:
    is_fall = row.direction == "falling"

    def is_of_the_time(review: Review) -> bool:
        day = review.date.isoformat() if review.date else ""
        return bool(
            row.compared_from <= day < row.since if is_fall else row.since <= day <= row.until
        )

    st.caption(
        f"Quotes from before {row.since}" if is_fall else f"Quotes from {row.since} to {row.until}"
    )
    product = row.product if pd.notna(row.product) else None
    show_quotes(selection, row.cluster, product, among=is_of_the_time, key=key)


def _ask_for_trend_product(products: list[str]) -> str | None:
    if len(products) == 1:
        return products[0]
    return st.selectbox(
        "Product",
        products,
        index=None,
        placeholder="All products",
        key="trends_product",
        label_visibility="collapsed",
        width=170,
    )


def _show_trend(selection: Selection, points: pd.DataFrame, cluster: str, change: Any) -> None:
    drawn = points[(points["cluster"] == cluster) & ~points["few"]]
    if drawn.empty:
        st.info("No dated review of this product has it.")
        return
    chart = charts.trend(
        points, cluster, since=change and change.since, until=change and change.until
    )
    show_chart(
        chart, selection.download(points), "trends", alt="Its share of each period's reviews"
    )
    mix = " The dashed line is the share expected from each period's mix of products."
    st.caption(
        "The band is the 95% interval."
        + mix * (drawn["expected"].round(6).nunique() > 1)
        + " Periods with only a few reviews are not drawn." * bool(points["few"].any())
        + f" {selection.summary.notes['trends']}"
    )


def _choose_change(row: Any) -> None:
    st.session_state["trends_property"], st.session_state["trends_since"] = row.cluster, row.since
    st.session_state["trends_product"] = row.product if pd.notna(row.product) else None


def _show_changes(selection: Selection, changes: pd.DataFrame) -> None:
    if changes.empty:
        return
    st.caption(f"{counted(len(changes), 'change')} beyond chance")
    scrolls = len(changes) > _CHANGES_IN_SIGHT
    with st.container(gap=None, height=190 if scrolls else "content", border=scrolls):
        for row in changes.itertuples():
            figure = f"{ARROWS[row.direction]} {change_in_short(row)}"
            listed_button(
                selection.title(row),
                figure,
                f"trends_{row.Index}",
                on_click=_choose_change,
                args=(row,),
            )


def show_comparison(selection: Selection) -> None:
    summary = selection.summary
    if not summary.columns:
        st.info(
            "These reviews have one product, or name none, and no other column to compare by. "
            "Columns are chosen on the Corpus page."
        )
        return
    # Nearly everything differs between ratings, so they make a dull first view.
    columns = sorted(summary.columns, key=lambda column: column == "rating")
    with st.container(horizontal=True):
        column = st.selectbox(
            "Compare by",
            columns,
            format_func="By {}".format,
            key="compare_by",
            persist_state="session",
            label_visibility="collapsed",
            width=220,
        )
        values = values_of(_group_of(review, column) for review in selection.corpus)
        chosen = st.multiselect(
            "Groups to compare",
            values,
            placeholder="Each is compared with the rest. Or choose a few…",
            max_selections=_MOST_COMPARED,
            key=f"compared_{hash(tuple(values))}",
            persist_state="session",
            label_visibility="collapsed",
        )
    if len(chosen) == 1:
        st.info("Choose at least one more to compare it with.")
        return
    table = summary.groups(column, chosen or None)
    if table.empty:
        st.info("No property was found in these reviews.")
    elif table["group"].nunique() < 2:
        st.info(f"No group is large enough by itself. Choose some above. {summary.notes['groups']}")
    else:
        _show_differences(selection, table, column)


def _group_of(review: Review, column: str) -> str | None:
    if column == "rating" and review.rating is not None:
        return f"{review.rating:g}"
    if column == "product" and review.product:
        return review.product
    return review.fields.get(column) or review.fields.get(column.removesuffix(" (kept)"))


def _show_differences(selection: Selection, table: pd.DataFrame, column: str) -> None:
    clear, groups = table[table["differs"] != ""], table["group"].nunique()
    count, every = clear["cluster"].nunique(), table["cluster"].nunique()
    left, right = st.columns([11, 9], gap="medium")
    if count:
        left.caption(f"They differ beyond chance in {count} of {every} properties.")
    else:
        left.info(f"No difference beyond chance, in any of the {every} properties.")
    drawing = left.container()
    shown = (
        table
        if left.toggle("Also show differences that may be chance", key="show_chance")
        else clear
    )
    left.caption(selection.summary.notes["groups"])
    if shown.empty:
        return
    with right:
        if groups > _MOST_COMPARED:
            gaps = [
                (r, f"{r.group}: {percent(r.share)}, the rest {percent(r.rest)}")
                for r in clear.itertuples()
            ]
            list_choices(selection, gaps[:_MOST_DIFFERENCES_LISTED], "groups")
        row = ask_for_property(selection, shown.drop_duplicates("cluster"), "groups")
        _show_group_quotes(selection, clear, row.cluster, column)
    with drawing:
        if groups > _MOST_COMPARED:
            chart = charts.group_shares(table, row.cluster)
        else:
            chart = charts.product_comparison(table, most=shown["cluster"].nunique())
        show_chart(chart, selection.download(table), "comparison", alt="The shares in each group")


def _show_group_quotes(
    selection: Selection, clear: pd.DataFrame, cluster: str, column: str
) -> None:
    """From the groups that have it more, if there are any but the pooled ones."""
    values = {_group_of(review, column) for review in selection.corpus}
    more = clear.loc[(clear["cluster"] == cluster) & (clear["differs"] == "more"), "group"]
    named = [group for group in more if group in values]
    st.caption(f"Quotes in {plain(', '.join(named))}" if named else "Quotes")
    among = (lambda review: _group_of(review, column) in named) if named else None
    show_quotes(selection, cluster, among=among)


def show_search(selection: Selection) -> None:
    if len(selection.summary.products()) < 2:
        st.info(_ONE_PRODUCT)
        return
    names, found = selection.summary.names, list(selection.summary.properties()["cluster"])
    having, avoiding = (
        column.multiselect(
            label,
            found,
            format_func=names.__getitem__,
            placeholder="Choose properties",
            # In another model, the same id may be another property.
            key=f"{key}_{selection.run.item.id}_{hash(scoring_key(selection.model))}",
            persist_state="session",
        )
        for column, label, key in zip(
            st.columns(2),
            ("Reviews often say", "Reviews seldom say"),
            ("having", "avoiding"),
            strict=True,
        )
    )
    searched = bool(having or avoiding)
    table = (
        selection.summary.search(having, avoiding=avoiding, strict=True)
        if searched
        else selection.summary.products()
    )
    if table.empty:
        st.info("No product meets all of these criteria. Take one away.")
        return

    def open_product() -> None:
        if rows := st.session_state["matches"]["selection"]["rows"]:
            st.session_state[_PRODUCT] = table["product"].iloc[rows[0]]
            open_view("Pros and cons")

    shares = {
        name: st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)
        for name in table.columns[3:]
        if searched
    }
    titles = {name: name.capitalize() for name in table if name not in shares}
    order = "best match" if searched else "most reviewed"
    rule = (
        " “Often” is at least as often as in all the reviews, and “seldom” at most half as often."
    )
    st.caption(
        f"{counted(len(table), 'product')}, the {order} first. Tick one to open it."
        + rule * searched
    )
    st.dataframe(
        table.dropna(axis="columns", how="all"),
        height=min(350, 35 * len(table) + 38),
        hide_index=True,
        column_config=titles
        | shares
        | {"rating": st.column_config.NumberColumn("Rating", format="%.1f")},
        on_select=open_product,
        selection_mode="single-row",
        key="matches",
        alt="The products that match",
    )
    download_table(selection.download(table), "products")
