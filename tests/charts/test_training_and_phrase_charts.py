import pandas as pd
import pytest

from core import InputError, charts

TRACES = pd.DataFrame(
    {
        "chain": 1,
        "sweep": [1, 2, 3, 4, 5],
        "phase": ["phrases", "phrases", "text", "joint", "joint"],
        "log_joint": [-9.0, -8.0, -900.0, -800.0, -700.0],
        "moved": [5, 2, 0, 1, 1],
    }
)
TRACES.attrs["quantities"] = {"log_joint": {"title": "Fit", "apart": "phrases"}}


def contrast(*colours):
    def luminance(colour):
        channels = (int(colour[start : start + 2], 16) / 255 for start in (1, 3, 5))
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_every_colour_stands_out_on_both_backgrounds():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    for colour in charts.CATEGORY_COLOURS:
        assert min(contrast(colour, "#ffffff"), contrast(colour, "#11171c")) >= 3, colour


def test_a_trace_marks_the_phases_and_stops_at_the_chosen_sweep():
    chart = charts.trace(TRACES, "moved", until=4)
    assert list(chart.data["numeral"]) == ["I", "I", "II", "III", "III"]
    assert list(chart.data["moved"].dropna()) == [5, 2, 0, 1]
    assert [layer["mark"]["type"] for layer in chart.to_dict()["layer"]] == ["rule", "text", "line"]


def test_the_first_phases_log_joint_is_drawn_only_on_its_own():
    assert list(charts.trace(TRACES).data.dropna()["sweep"]) == [3, 4, 5]
    assert list(charts.trace(TRACES, until=2).data.dropna()["sweep"]) == [1, 2]


def test_an_unknown_quantity_is_refused_with_the_choices():
    with pytest.raises(InputError, match="log_joint, moved"):
        charts.trace(TRACES, "speed")


def test_the_heat_map_keeps_the_order_of_its_table():
    similarity = pd.DataFrame([[1, 0.2], [0.2, 1]], ["z", "a"], ["z", "a"])
    chart = charts.similarity_heat_map(similarity)
    assert chart.to_dict()["encoding"]["y"]["sort"] == ["z", "a"]
    assert list(chart.data["similarity"]) == [1, 0.2, 0.2, 1]


def test_the_map_names_the_larger_of_two_crowded_clusters_or_the_highlighted_one():
    clusters = pd.DataFrame({"id": ["1", "2", "3"], "label": ["soup", "broth", "staff"]})
    phrases = clusters.assign(
        cluster=clusters["id"], text=clusters["label"], polarity="+", count=[9, 5, 2]
    ).assign(x=[0, 0.01, 1], y=[0, 0.01, 1])[
        ["id", "text", "polarity", "count", "cluster", "x", "y"]
    ]

    def names(**options):
        return list(charts.phrase_map(phrases, clusters, **options).layer[1].data["label"])

    assert names() == ["soup", "staff"]
    assert names(highlight=["2"]) == ["broth"]
    assert names(highlight=[]) == []


def test_a_long_trace_stays_within_altairs_row_limit_and_keeps_its_ends():
    rows = [
        (chain, sweep, "phrases" if sweep <= 51 else "joint", sweep)
        for chain in range(3)
        for sweep in range(1, 1702)
    ]
    traces = pd.DataFrame(rows, columns=["chain", "sweep", "phase", "moved"])
    (drawn,) = charts.trace(traces, "moved").to_dict()["datasets"].values()
    assert {1, 51, 52, 1701} <= {row["sweep"] for row in drawn}
