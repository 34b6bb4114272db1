import pytest

from core import charts
from core.charts._labels import shortened
from core.text.formatting import percent


def rows_of(chart):
    return chart.to_dict()["layer"][0]["encoding"]["y"]["scale"]["domain"]


def test_each_bar_has_its_own_name_under_its_aspect(model, corpus, cluster_of):
    renamed = model.with_clustering({}, {cluster_of["-slow service"]: "long waits"})
    table = renamed.summarize(corpus).properties()
    pair = table["cluster"].isin([cluster_of["-slow service"], cluster_of["+friendly staff"]])
    rows = rows_of(charts.pros_and_cons(table.assign(aspect=table["cluster"].mask(pair, "staff"))))
    assert "− long waits" in rows[rows.index("staff:") + 1 :][:2]


def test_rare_cons_are_still_shown(summary):
    table = summary.properties()
    faint = table.assign(share=table["share"].where(table["polarity"] == "+", 0.01))
    drawn = charts.pros_and_cons(faint.assign(aspect=faint["cluster"]), most=4).data
    assert drawn["kind"].value_counts().to_dict() == {"Pro": 2, "Con": 2}


def test_the_comparison_marks_what_differs(summary):
    table = summary.compare(["Amber Fork", "Saffron Kite"])
    drawn = charts.product_comparison(table, most=50).data
    marked = drawn.loc[drawn["property"].str.endswith("∗"), "cluster"]
    assert set() < set(marked) == set(table.loc[table["differs"] != "", "cluster"])


@pytest.mark.parametrize("ending", ["", " with a two-year warranty and free delivery"])
def test_long_names_keep_what_tells_them_apart(ending):
    names = [f"Acme Wireless Noise Cancelling Headphones, {c}{ending}" for c in ("Black", "Blue")]
    black, blue = shortened(names, 30).values()
    assert ("Black" in black, "Blue" in blue, len(black) <= 32) == (True, True, True)


def test_only_clear_drivers_are_labelled(summary):
    drawn = (
        charts.drivers(summary.drivers().assign(clear=lambda t: t["polarity"] == "-")).layer[1].data
    )
    assert set(drawn.loc[drawn["side"] != 0, "polarity"]) == {"-"}


def test_a_rare_share_never_reads_as_none():
    assert list(map(percent, [0, 0.0002, 0.004, 0.25, 0.996, 1])) == [
        *("0%", "<0.1%", "0.4%", "25%", "99.6%", "100%")
    ]
