"""Drivers, trends and groups on planted data, where the truth is known."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, chi2_contingency

from core.reviews._summary.changes import change_table, changes, trends
from core.reviews._summary.comparisons import compare_groups, drivers
from core.reviews._summary.periods import choose_period, cut
from core.reviews._summary.scan import log_ratio
from core.reviews._summary.tally import Observations

START = datetime.date(2023, 1, 1).toordinal()
SHARES = np.geomspace(0.3, 0.004, 20)
PROPERTIES = pd.DataFrame(
    {"cluster": list(map(str, range(len(SHARES)))), "label": "x", "polarity": "-", "kind": None}
)
SHUFFLES = 100
MOST_ALARMS = binom.ppf(0.99, SHUFFLES, 0.05)


def planted(size=2000, seed=0, first=None, days=None, products=None):
    """`first` gives the chance of property 0 from the days and the products."""
    draw = np.random.default_rng(seed)
    days = draw.integers(0, 730, size) if days is None else days
    products = draw.integers(0, 3, size) if products is None else products
    # Wordy reviews have several properties, so that the tests are not independent.
    chances = SHARES * draw.uniform(0.1, 1.9, (size, 1))
    if first:
        chances[:, 0] = first(days, products)
    found = draw.random(chances.shape) < chances
    ratings = draw.choice([1.0, 2, 3, 4, 5], size, p=[0.2, 0.03, 0.03, 0.07, 0.67])
    return Observations(
        products, ratings, START + days, {}, found, found, np.zeros((size, 2), bool)
    )


def changed(observations):
    return change_table(changes(observations).found, PROPERTIES, "ABC")


def effects(observations):
    return drivers(observations, PROPERTIES).set_index("cluster")


def shuffles(values):
    return (np.random.default_rng(seed).permutation(values) for seed in range(SHUFFLES))


def test_drivers_are_those_of_statsmodels_with_the_wider_interval(monkeypatch):
    from statsmodels.regression.linear_model import OLS

    monkeypatch.setattr("core.reviews._summary.comparisons._ROWS_AT_ONCE", 700)
    seen = planted(products=np.arange(2000) % 150)
    design = np.hstack([seen.predicted, np.eye(150)[seen.products]])
    plain, robust = (
        OLS(seen.ratings, design).fit(cov_type=t, use_t=True) for t in ("nonrobust", "HC2")
    )
    table = effects(seen)
    rows = table.index.astype(int)
    assert len(rows) > 15
    assert table["stars"].to_numpy() == pytest.approx(plain.params[rows])
    wider = np.minimum(plain.conf_int()[rows, 0], robust.conf_int()[rows, 0])
    assert table["low"].to_numpy() == pytest.approx(wider)


def test_a_planted_drag_is_found_and_its_companions_are_cleared():
    seen = planted(first=lambda days, products: 0.2)
    has = seen.predicted.copy()
    has[:, 1] |= has[:, 0] & (np.arange(len(has)) % 2 == 0)  # goes with the real cause
    has[:, 2] |= (seen.products == 2) & (np.arange(len(has)) % 2 == 0)  # with a disliked product
    ratings = seen.ratings - 1.5 * has[:, 0] - (seen.products == 2)
    table = effects(replace(seen, predicted=has, ratings=ratings))
    assert list(table.index[table["clear"]]) == ["0"]
    assert table.at["0", "low"] < -1.5 < table.at["0", "high"]
    assert table.at["0", "gain"] == pytest.approx(0.3, abs=0.05)


def test_properties_that_cannot_be_told_apart_get_no_figure():
    seen = planted()
    has = seen.predicted.copy()
    has[:, 1], has[:, 2] = has[:, 0], seen.products == 1
    assert {"0", "1", "2", "3"} & set(effects(replace(seen, predicted=has)).index) == {"3"}
    assert effects(replace(seen, ratings=np.full(2000, 5.0))).empty


def test_with_ratings_shuffled_intervals_cover_zero_as_they_claim():
    seen = planted()
    tables = [effects(replace(seen, ratings=ratings)) for ratings in shuffles(seen.ratings)]
    every = pd.concat(tables)
    assert 0.94 < ((every["low"] < 0) & (every["high"] > 0)).mean() < 0.975
    assert sum(table["clear"].any() for table in tables) <= MOST_ALARMS


def test_with_dates_shuffled_few_runs_report_a_change():
    seen = planted(200, products=np.arange(200) % 2)
    runs = (changes(replace(seen, days=days)) for days in shuffles(seen.days))
    assert sum(bool(run.found or run.overall) for run in runs) <= MOST_ALARMS


def test_with_groups_shuffled_few_runs_flag_a_difference():
    seen, versions = planted(), np.random.default_rng(0).zipf(1.6, 2000).astype(str)
    tables = (compare_groups(seen, PROPERTIES, pd.Categorical(v), None) for v in shuffles(versions))
    assert sum((table["differs"] != "").any() for table in tables) <= MOST_ALARMS


def test_the_likelihood_ratio_is_close_to_that_of_the_g_test():
    table = np.array([[30, 170], [70, 930]])
    ratio = log_ratio(table[:, 0], table.sum(axis=1), table.sum())
    wanted = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic / 2
    assert ratio == pytest.approx(wanted, rel=0.03)
    assert log_ratio(table[::-1, 0], table.sum(axis=1)[::-1], table.sum()) == -ratio


def days_off(date, day):
    return abs(datetime.date.fromisoformat(date).toordinal() - START - day)


@pytest.mark.parametrize(
    ("before", "after", "day", "direction"),
    [
        (0.1, 0.35, 547, "rising"),
        (0.3, 0.1, 500, "falling"),
        (0, 0.15, 670, "new"),
        (0.05, 0.3, 710, "rising"),
    ],
    ids=["a rise", "a fall", "new", "in the last weeks"],
)
def test_a_step_in_one_product_is_found_there_with_its_date(before, after, day, direction):
    def step(days, products):
        return np.where((days >= day) & (products == 1), after, before)

    [found] = changed(planted(9000, first=step)).itertuples()
    assert (found.cluster, found.product, found.direction) == ("0", "B", direction)
    assert days_off(found.since, day) <= 10
    assert (found.before, found.after) == pytest.approx((before, after), rel=0.35)


def test_a_step_too_slight_for_any_one_product_is_found_in_all_together():
    seen = planted(
        3000, first=lambda days, _: 0.1 + 0.1 * (days >= 600), products=np.arange(3000) % 60
    )
    table = change_table(changes(seen).found, PROPERTIES, ["x"] * 60)
    assert table[["cluster", "direction"]].to_numpy().tolist() == [["0", "rising"]]
    assert table["product"].isna().all()


def test_a_step_is_dated_to_the_day_where_it_is_beyond_all_doubt():
    found = changed(planted(8000, first=lambda days, _: 0.05 + 0.9 * (days >= 547)))
    assert found[["product", "since"]].to_numpy().tolist() == [
        [p, "2024-07-01"] for p in found["product"]
    ]
    assert sorted(found["product"]) == ["A", "B", "C"]


def test_the_latest_weeks_are_set_against_those_before_and_not_against_years_ago():
    days = np.arange(9000) % 1500
    shares = np.select([days < 900, days < 1470], [0.3, 0.03], 0.2)
    [found] = changed(
        planted(9000, first=lambda *_: shares, days=days, products=days * 0)
    ).itertuples()
    assert (found.direction, days_off(found.since, 1470) <= 7) == ("rising", True)
    assert found.before == pytest.approx(0.03, abs=0.015)


def test_a_step_of_long_ago_is_a_trend_and_no_news():
    found = changes(planted(4000, first=lambda days, _: 0.3 - 0.2 * (days >= 181)))
    assert (found.found, [change.direction for change in found.overall]) == ([], ["falling"])


def test_a_mistyped_year_does_not_make_the_news_old():
    seen = planted(products=np.zeros(2000, int), first=lambda days, _: 0.1 + 0.3 * (days >= 650))
    seen.days[0] += 7300
    assert changed(seen)["direction"].tolist() == ["rising"]


def test_a_steady_rise_is_found():
    found = changes(planted(first=lambda days, _: 0.1 + 0.2 * days / 730))
    assert [(change.column, change.direction) for change in found.overall] == [(0, "rising")]


def test_a_change_in_the_mix_of_products_is_no_change():
    days = np.arange(3000) % 730
    products = (np.random.default_rng(1).random(3000) < days / 730).astype(int)
    seen = planted(
        3000, first=lambda _, products: 0.05 + 0.4 * products, days=days, products=products
    )
    assert changes(seen).found == changes(seen).overall == []
    assert changes(replace(seen, products=products * 0)).overall[0].direction == "rising"
    points = trends(seen, PROPERTIES, "quarter", None).points.query("cluster == '0'")
    assert points["expected"].to_numpy() == pytest.approx(points["share"].to_numpy(), abs=0.06)


def test_growing_volume_is_no_change():
    days = (730 * np.random.default_rng(1).random(3000) ** 0.3).astype(int)
    assert changed(planted(3000, days=days)).empty


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [(59, 89, "to 31 March 2023"), (547, 669, "from July to October 2024")],
)
def test_a_burst_is_told_once_with_its_dates_and_is_no_trend(first, last, words):
    days = np.r_[np.arange(3000) % 730, np.resize(range(first, last + 1), 1000)]
    shares = 0.02 + 0.3 * ((first <= days) & (days <= last))
    seen = planted(4000, first=lambda *_: shares, days=days, products=days * 0)
    [found] = changed(seen).itertuples()
    assert (found.direction, changes(seen).overall) == ("passed", [])
    assert max(days_off(found.since, first), days_off(found.until, last)) <= 3
    assert (found.earlier, found.before, found.after) == pytest.approx((0.02, 0.32, 0.02), abs=0.03)
    assert words in found.description


@pytest.mark.parametrize(("cause", "version"), [("version", "4.10"), ("date", None)])
def test_a_version_is_named_only_where_it_explains_the_change(cause, version):
    days = np.arange(4000) % 120
    upgraded = days - np.random.default_rng(1).exponential(15, 4000)
    versions = np.array(["4.8", "4.9", "4.10", "4.11"])[np.digitize(upgraded, [30, 70, 100])]
    is_hit = (upgraded if cause == "version" else days) >= 70
    seen = planted(4000, first=lambda *_: 0.03 + 0.2 * is_hit, days=days, products=days * 0)
    seen = replace(seen, found=seen.found[:, :1], fields={"appVersion": pd.Categorical(versions)})
    [found] = changes(seen).found
    assert (found.direction, found.version) == ("rising", version)


@pytest.mark.parametrize(
    ("reviews", "days", "period", "first"),
    [
        (500, 10, "day", "2023-01-01"),
        (6000, 25, "week", "2022-12-26"),
        (3000, 730, "month", "2023-01"),
        (480, 730, "quarter", "2023-Q1"),
        (3000, 7000, "year", "2023"),
    ],
)
def test_the_period_suits_the_data(reviews, days, period, first):
    dates = START + np.linspace(0, days, reviews).astype(int)
    assert (choose_period(dates), cut(dates, period)[1]["period"][0]) == (period, first)


def test_versions_sort_as_versions_and_small_ones_are_pooled():
    versions = np.repeat(["4.10", "4.9", "10.0", "3.1", "3.2", None], [700, 600, 600, 19, 11, 70])
    seen = planted(first=lambda *_: 0.1 + 0.2 * (versions == "4.10"))
    table = compare_groups(seen, PROPERTIES, pd.Categorical(versions), None)
    assert table[["group", "size"]][:5].to_numpy().tolist() == [
        *(["4.9", 600], ["4.10", 700], ["10.0", 600], ["(other)", 30], ["(blank)", 70])
    ]
    assert table.query("differs == 'more'")[["cluster", "group"]].to_numpy().tolist() == [
        ["0", "4.10"]
    ]
    assert set(
        compare_groups(seen, PROPERTIES, pd.Categorical(versions), ["4.9", "10.0"])["differs"]
    ) == {""}
