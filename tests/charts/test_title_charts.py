import pandas as pd

from core import charts


def test_feature_bars_keep_the_largest_of_either_sign():
    weights = pd.DataFrame({"feature": list("abcd"), "weight": [1.0, -5.0, 0.1, 3.0]})
    chart = charts.feature_bars(weights, most=3)
    assert list(chart.data["feature"]) == ["d", "a", "b"]
    assert chart.to_dict()["encoding"]["x"]["field"] == "weight"


def test_a_learning_curve_has_a_panel_for_each_measure():
    points = [("local model", n, measure, n / 2) for measure in ("error", "gain") for n in (1, 2)]
    curve = pd.DataFrame(points, columns=["part", "iteration", "measure", "value"])
    panels = charts.learning_curve(curve).to_dict()["concat"]
    assert [panel["title"]["subtitle"] for panel in panels] == ["error", "gain"]
    assert list(charts.learning_curve(curve[:2]).data["value"]) == [0.5, 1]
