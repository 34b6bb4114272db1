"""Drivers, trends and groups on planted data, where the truth is known."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, fisher_exact

from core.reviews._summary.drivers import drivers
from core.reviews._summary.groups import compare_groups
from core.reviews._summary.observations import Observations
from core.reviews._summary.periods import choose_period, cut
from core.reviews._summary.trends import _Counts, trends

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


def changes(observations):
    table = trends(observations, PROPERTIES, None).changes
    return table.dropna(subset="direction").set_index("cluster")


def effects(observations):
    return drivers(observations, PROPERTIES).set_index("cluster")


def shuffles(values):
    return (np.random.default_rng(seed).permutation(values) for seed in range(SHUFFLES))


def test_drivers_are_those_of_statsmodels_with_the_wider_interval(monkeypatch):
    from statsmodels.regression.linear_model import OLS

    monkeypatch.setattr("core.reviews._summary.drivers._ROWS_AT_ONCE", 700)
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


def test_with_dates_shuffled_few_runs_flag_a_trend():
    seen = planted()
    assert sum(len(changes(replace(seen, days=d))) > 0 for d in shuffles(seen.days)) <= MOST_ALARMS


def test_with_groups_shuffled_few_runs_flag_a_difference():
    seen, versions = planted(), np.random.default_rng(0).zipf(1.6, 2000).astype(str)
    tables = (compare_groups(seen, PROPERTIES, pd.Categorical(v), None) for v in shuffles(versions))
    assert sum((table["differs"] != "").any() for table in tables) <= MOST_ALARMS


def test_the_test_of_a_step_is_that_of_cochran_mantel_and_haenszel():
    from statsmodels.stats.contingency_tables import StratifiedTable

    seen = planted(6000, first=lambda days, products: 0.3 + 0.1 * products + 0.03 * (days > 365))
    late, has = (seen.days > START + 365).astype(int), seen.found[:, 0]
    tables = [
        pd.crosstab(late[seen.products == p], has[seen.products == p]).to_numpy() for p in range(3)
    ]
    *_, p_value = _Counts.of(seen.products, late, has[:, None], 2).test(np.array([[0.0, 1.0]]))
    assert p_value.item() == pytest.approx(
        StratifiedTable(tables).test_null_odds(True).pvalue, rel=0.02
    )


@pytest.mark.parametrize("late_count", [3, 5, 8])
def test_a_rare_property_is_not_held_surer_than_fishers_test_holds_it(late_count):
    late, has = (np.arange(1000) < 50).astype(int), np.zeros((1000, 1), bool)
    has[:late_count] = has[-4:] = True
    *_, p_value = _Counts.of(np.zeros(1000, int), late, has, 2).test(np.array([[0.0, 1.0]]))
    assert p_value.item() >= fisher_exact([[late_count, 50 - late_count], [4, 946]]).pvalue


@pytest.mark.parametrize(
    ("first", "wanted"),
    [
        (lambda days, _: 0.1 + 0.25 * (days >= 547), ("rising", False, "2024-07")),
        (lambda days, _: 0.3 - 0.2 * (days >= 181), ("falling", False, "2023-07")),
        (lambda days, _: 0.15 * (days >= 670), ("rising", True, "2024-11")),
        (lambda days, _: 0.05 + 0.25 * (days >= 700), ("rising", False, "2024-12")),
    ],
    ids=["a rise", "a fall", "new", "in the last month"],
)
def test_a_planted_step_is_found_with_its_date(first, wanted):
    found = changes(planted(4000, first=first, days=np.arange(4000) % 730))
    assert list(found.index) == ["0"]
    assert tuple(found.loc["0", ["direction", "new", "since"]]) == wanted


def test_a_step_is_dated_where_it_is_beyond_all_doubt():
    found = changes(planted(30_000, first=lambda days, _: 0.05 + 0.8 * (days >= 547)))
    assert found.at["0", "since"] == "2024-07"


def test_a_steady_rise_is_found():
    found = changes(planted(first=lambda days, _: 0.1 + 0.15 * days / 730))
    assert found["direction"].to_dict() == {"0": "rising"}


def test_a_change_in_the_mix_of_products_is_no_trend():
    days = np.arange(3000) % 730
    products = (np.random.default_rng(1).random(3000) < days / 730).astype(int)
    seen = planted(
        3000, first=lambda _, products: 0.05 + 0.4 * products, days=days, products=products
    )
    assert changes(seen).empty
    assert changes(replace(seen, products=products * 0)).at["0", "direction"] == "rising"
    points = trends(seen, PROPERTIES, "quarter").points.query("cluster == '0'")
    assert points["expected"].to_numpy() == pytest.approx(points["share"].to_numpy(), abs=0.06)


def test_growing_volume_is_no_trend():
    days = (730 * np.random.default_rng(1).random(3000) ** 0.3).astype(int)
    assert changes(planted(3000, days=days)).empty


@pytest.mark.parametrize("month", [(59, 90), (578, 609)])
def test_a_burst_that_has_passed_is_no_trend(month):
    days = np.r_[np.arange(3000) % 730, np.resize(range(*month), 1000)]

    def burst(days, _):
        return 0.05 + 0.5 * ((month[0] <= days) & (days < month[1]))

    assert changes(planted(4000, first=burst, days=days)).empty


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
